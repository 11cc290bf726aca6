"""Every prior on the convnet, beside none, label smoothing, both together, and doubt.

Usage: python benchmarks/regularisers.py CIFAR10.npz CHECKPOINTS [CASE ...]

Each method's strength is chosen on the first seed's validation rows, and scored on the test rows at three seeds.
The same command resumes from the folder CHECKPOINTS.
"""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import genbits
from genbits.files.datasets import read_dataset
from genbits.tasks.fit.recipes import DEFAULT_BETA

NARROWEST = {"encoder": "convnet", "budget": 1, "augment": "flip-shift"}
VALIDATION_ROWS = 2500
CASES: dict[str, tuple[tuple[float, ...], dict[str, Any]]] = {
    "wrong": ((0.2, 1, 5), {"rows": 5000, "epochs": 15, "label_noise": 0.3}),
    "wrong-long": ((), {"rows": 5000, "epochs": 40, "label_noise": 0.3}),
    "few": ((0.2, 1, 5), {"rows": 1000, "epochs": 20}),
    "all": ((0.2, 1), {"epochs": 2}),
}
"""The multiples of the usual betas that each case tries, and its options. With none, it leaves out the priors."""
SMOOTHINGS, DOUBTS = (0.2, 0.5), (0.3, 0.6)


def swept(data: Any, rows: int | None = None, smoothing: float = 0.0, **options: Any) -> genbits.SweepResult:
    used = rows + VALIDATION_ROWS + 1 if rows else len(data.y)
    # Smoothing spares a twentieth of the rows for its temperature, so the others go without them too.
    taught = rows if rows is None or smoothing else rows - rows // 20
    options |= {"holdout": VALIDATION_ROWS / used, "rows": taught, "smoothing": smoothing}
    return genbits.sweep(data.x[:used], data.y[:used], test=data.test, **NARROWEST, **options)


def show(case: str, method: str, result: genbits.SweepResult) -> None:
    for (prior, beta), runs in result.runs.groupby(["prior", "beta"]):
        mean: pd.Series = runs.mean(numeric_only=True)
        print(
            f"| {case} | {method} | {prior} | {beta:g} | {mean['validation_accuracy']:.1%} "
            f"| {mean['test_accuracy']:.1%} ({100 * runs['test_accuracy'].std():.1f}) "
            f"| {mean['test_calibration_error']:.1%} | {mean['test_latent_bits']:.1f} |",
            flush=True,
        )


def compare(data: Any, case: str, store: genbits.Checkpoints) -> None:
    multiples, options = CASES[case]
    sweep = partial(swept, data, checkpoints=store, **options)

    def best(option: str, values: tuple[float, ...]) -> float:
        trials = {value: sweep(priors="none", seeds=1, **{option: value}).runs for value in values}
        return max(values, key=lambda value: trials[value]["validation_accuracy"].iloc[0])

    smoothing, doubt = best("smoothing", SMOOTHINGS), best("doubt", DOUBTS)
    show(case, f"smoothing {smoothing}", sweep(priors="none", smoothing=smoothing))
    show(case, f"doubt {doubt}", sweep(priors="none", doubt=doubt))
    show(case, "", sweep(priors="none"))
    if not multiples:
        return
    betas = {prior: [round(usual * each, 6) for each in multiples] for prior, usual in DEFAULT_BETA.items()}
    chosen = {prior: [beta] for prior, beta in sweep(betas=betas, seeds=1).chosen if prior != "none"}
    show(case, "", sweep(priors=list(chosen), betas=chosen))
    show(case, f"smoothing {smoothing}", sweep(priors=list(chosen), betas=chosen, smoothing=smoothing))


if __name__ == "__main__":
    cifar, checkpoints, *wanted = sys.argv[1:]
    print("| Case | Labels | Prior | Beta | Validation | Test | Calibration error | Latent bits |")
    for name in wanted or CASES:
        compare(read_dataset(Path(cifar), None), name, genbits.Checkpoints(checkpoints))
