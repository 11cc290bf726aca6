"""In a table with a row for each item: which columns of numbers are results, and which are worked out from those."""

import numpy as np
import pandas as pd
from scipy.linalg import norm
from scipy.optimize import nnls
from scipy.special import stdtr

from genbits.arrays import Floats, Ints
from genbits.errors import InputError
from genbits.tables.rankings.columns import Columns
from genbits.tables.rankings.vocabulary import AVERAGES, MEASURES, PLACES, is_summary, says, series, words
from genbits.wording import listed, quoted

_BY_CHANCE = 0.001
_FEWEST_TO_TELL = 7
"""With fewer items, even a reversed order is not that rare."""
_SPARE_ROWS = 3
_CLOSE = 0.06
"""Of the results' own noise. A measurement comes that close to a mean on three spare rows once in 5,000 times."""
_OTHER_SCALE = 5
"""No test's best score is so many times the usual one's, unless it is in other units."""


def result_columns(columns: Columns) -> dict[str, float]:
    """Each with its weight in the mean. A mean among the columns shows which are its parts."""
    if value := columns.given("value"):
        return {value: 1.0}
    scores = columns.scores
    plain = [name for name in scores if not is_summary(name)] or scores
    if not plain:
        raise InputError("No column holds scores. Give a column of names, and columns of numbers.")
    means = [name for name in scores if says(name, AVERAGES) or words(name) in (("score",), ("rating",))]
    fitted = {
        name: _parts(columns, name, [one for one in plain if one != name]) for name in [*means, plain[0], plain[-1]]
    }
    mean, weights = max(fitted.items(), key=lambda entry: len(entry[1]))
    if weights:
        columns.roles[mean] = "mean of the scores"
    else:
        weights = dict.fromkeys(plain, 1.0)
        columns.sign(plain, quietly=True)
        if not columns.options.input:
            _refuse_unlike(plain, _complete(columns, plain))
        if not columns.options.input and not columns.options.by:
            _refuse_other_order(columns, plain, [name for name in means if name not in plain or len(words(name)) == 1])
    if others := [name for name in columns.measured if name not in weights]:
        reason = f"since {quoted(mean)} is the mean of the others" if fitted[mean] else "by their names"
        columns.notes.append(f"Not scores, {reason}: {listed(others)}.")
    return weights


def on_other_scales(sizes: Floats) -> Ints:
    """From each column's largest size. Shares are all on one scale, however small some are."""
    return np.flatnonzero((sizes > _OTHER_SCALE * np.quantile(sizes, 0.5, method="lower")) & (sizes > 1))


def _complete(columns: Columns, names: list[str]) -> Floats:
    values = np.transpose([columns.parsed(name) for name in names])
    return values[np.isfinite(values).all(1)]


def _parts(columns: Columns, name: str, others: list[str]) -> dict[str, float]:
    """The columns of which this one is the mean, the weighted mean or the sum, if it is."""
    trials = [
        (parts, np.full(len(parts), weight))
        for parts in (others, series(others))
        for weight in (1 / max(len(parts), 1), 1.0)
    ]
    mostly = [one for one in others if np.isnan(columns.parsed(one)).mean() < 0.5]
    values = _complete(columns, [name, *mostly])
    if len(mostly) > 1 and len(values) >= len(mostly) + _SPARE_ROWS:
        weights = nnls(values[:, 1:], values[:, 0])[0]
        used = weights > 0.02 * weights.max()
        trials += (
            [([one for one, kept in zip(mostly, used, strict=True) if kept], weights[used])]
            if abs(weights[used].sum() - 1) < 0.02
            else []
        )
    for parts, weights in trials:
        values = _complete(columns, [name, *parts])
        if len(parts) > 1 and len(values) >= _SPARE_ROWS:
            mean, results = values[:, 0], values[:, 1:]
            noise = (results - results.mean(0) - results.mean(1, keepdims=True) + results.mean()) * weights
            fits = [
                one for one in (np.full(len(parts), weights.mean()), weights) if _is_close(mean, results @ one, noise)
            ]
            if fits:
                return dict(zip(parts, (fits[0] / fits[0].mean()).tolist(), strict=True))
    return {}


def _is_close(mean: Floats, worked_out: Floats, noise: Floats) -> bool:
    return bool(norm(mean - worked_out) < _CLOSE * norm(noise.ravel()) * np.sqrt(noise.shape[1]) / 2)


def _refuse_other_order(columns: Columns, plain: list[str], means: list[str]) -> None:
    """The table's own ranking, by a mean or a place, may rest on something other than these columns' mean."""
    places = [name for name in columns.measured if {*words(name)} <= PLACES and len(columns.frame) >= _FEWEST_TO_TELL]
    for name in [*means[:1], *places] if len(plain) > 1 else ():
        values = _complete(columns, [name, *plain])
        ours = "To rank by the columns' mean, pass --input scores."
        if name in plain or (name in means and len(values) > 2 and not _agree(values[:, 0], values[:, 1:].mean(1))):
            raise InputError(
                f"{quoted(name)} is not the mean of {listed((one for one in plain if one != name), 4)}. To rank by it, "
                f"pass it as --value, with --error or --size. {ours} For their mean rank, pass --by order."
            )
        followed = [one for one, column in zip(plain, values.T[1:], strict=True) if _agree(values[:, 0], column)]
        if name in places and followed and not _agree(values[:, 0], values[:, 1:].mean(1)):
            raise InputError(
                f"{quoted(name)} follows {quoted(followed[0])} alone. To rank by that, pass it as --value, with "
                f"--error or --size. {ours}"
            )


def _agree(first: Floats, second: Floats) -> bool:
    """Whether no pair is in one order in the first and the other in the second, or else every pair is."""
    steps = [np.diff(second[np.lexsort((way * second, first))]) * way for way in (1, -1)]
    return any((one >= -1e-9).all() for one in steps)


def _refuse_unlike(names: list[str], values: Floats) -> None:
    """Scores are averaged, so all must measure one thing."""
    remedy = "--drop what is no score, or pass --input scores to average them all."
    if len(names) / 2 < len(repeats := series(names)) < len(names):
        others = listed(name for name in names if name not in repeats)
        raise InputError(f"{listed(repeats, 3)} repeat one measurement, but {others} may not. {remedy}")
    if (contrary := _contrary(values)) is not None:
        raise InputError(f"Column {quoted(names[contrary])} runs against the others. {remedy}")
    if len(derived := _dependent(values)) > 2:
        related = listed(names[column] for column in derived)
        raise InputError(f"One of {related} is worked out from the others, as points are from wins. {remedy}")
    large = [names[column] for column in on_other_scales(np.abs(values).max(0, initial=0))]
    if large and not repeats and not all(says(name, MEASURES) for name in names):
        raise InputError(f"{listed(large)} and the other columns are on different scales. {remedy}")


def _contrary(values: Floats) -> int | None:
    """A column whose ranks correlate negatively with the others', beyond chance."""
    if len(values) < _FEWEST_TO_TELL:
        return None
    own = pd.DataFrame(values).rank().to_numpy() - (len(values) + 1) / 2
    rest = own.sum(1, keepdims=True) - own
    correlations = (own * rest).sum(0) / np.sqrt((own**2).sum(0) * (rest**2).sum(0)).clip(1e-9)
    worst, freedom = correlations.min(), len(values) - 2
    chance = stdtr(freedom, worst * np.sqrt(freedom / max(1 - worst**2, 1e-12)))
    return int(correlations.argmin()) if chance * len(correlations) < _BY_CHANCE else None


def _dependent(values: Floats) -> Ints:
    """The columns of an exact linear relation, which noisy measurements never have. Copies of a column aside."""
    if len(values) < values.shape[1] + _SPARE_ROWS:
        return np.zeros(0, int)
    varying = np.flatnonzero(np.ptp(values, 0))
    scaled = values[:, varying] / np.ptp(values, 0)[varying]
    standard = (scaled - scaled.mean(0)) / scaled.std(0)
    distinct = np.sort(np.unique(standard.round(6) + 0.0, axis=1, return_index=True)[1])
    strengths, relations = np.linalg.eigh(standard[:, distinct].T @ standard[:, distinct] / len(values))
    return varying[distinct][(np.abs(relations[:, strengths < 1e-13]) > 1e-4).any(1)]
