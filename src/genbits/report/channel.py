"""What the page of a coding channel shows."""

from collections.abc import Mapping
from typing import Any

from genbits.agreement.channel import ChannelResult
from genbits.report.drawing import data_url, new_axes, styled
from genbits.report.palette import CHOSEN, HOLDOUT, TRAINING


def channel_page(result: ChannelResult, colours: Mapping[str, str]) -> dict[str, Any]:
    with styled():
        return {"figures": [_errors(result, scale) for scale in ("linear", "log")]}


def _errors(result: ChannelResult, scale: str) -> str:
    table, axes = result.table, new_axes("Bits of the codebook, log₂ M", "Decoding error")
    seen = table if scale == "linear" else table[table["error"] > 0]
    axes.errorbar(seen["bits"], seen["error"], seen["standard_error"], fmt=".-", color=HOLDOUT, label="simulated")
    axes.plot(table["bits"], table["bound"], color="#1b232c", label="valid bound")
    axes.plot(table["bits"], table["approximation"], "--", color=TRAINING, label="talk's approximation")
    axes.axvline(result.threshold_bits, color=CHOSEN, label="threshold")
    axes.axvline(result.capacity_bits, color="#1c9460", linestyle=":", linewidth=2, label="capacity")
    axes.set_yscale(scale)
    axes.locator_params("x", integer=True)
    axes.legend(fontsize=8, frameon=True, edgecolor="none")
    return data_url(axes)
