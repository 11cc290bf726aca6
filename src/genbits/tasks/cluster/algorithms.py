"""The user's own clustering algorithms, each at every setting of its grid."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from genbits.arrays import Ints
from genbits.errors import InputError
from genbits.tables.groups import as_column
from genbits.tables.names import distinct_names
from genbits.wording import listed, quoted

MOST_SETTINGS = 500


@dataclass(frozen=True, eq=False)
class Setting:
    name: str
    algorithm: Any
    parameters: dict[str, Any]

    @property
    def text(self) -> str:
        """The parameters, as they would be typed."""
        shown = {name: f"{value:g}" if isinstance(value, float) else value for name, value in self.parameters.items()}
        return ", ".join(f"{name}={value}" for name, value in shown.items())

    def labels(self, data: Any, seed: int) -> Ints:
        """From 0, with -1 for noise. An estimator that has no seed of its own gets this one."""
        if hasattr(self.algorithm, "get_params"):
            from sklearn.base import clone  # Slow to load, and our own search does without.

            model = clone(self.algorithm).set_params(**self.parameters)
            unseeded = [
                key for key, value in model.get_params().items() if key.endswith("random_state") and value is None
            ]
            try:
                found = model.set_params(**dict.fromkeys(unseeded, seed)).fit_predict(data)
            except ValueError as error:
                raise InputError(f"{self.name}({self.text}) failed: {error} Change its grid.") from error
        else:
            found = self.algorithm(data, **self.parameters)
        if np.ndim(found) != 1 or len(found) != data.shape[0]:
            raise InputError(f"{quoted(self.name)} must return one label for each of the {data.shape[0]:,} rows given.")
        return label_codes(found)[1]


def label_codes(labels: Any) -> tuple[list[str], Ints]:
    """The clusters' names in order, and each object's number among them. An empty label and -1 are in no cluster."""
    column = as_column(labels, "labels")
    distinct, codes = distinct_names(column)
    spelled = pd.Series(distinct, dtype=object)
    numbers = pd.to_numeric(spelled, errors="coerce")
    names = pd.DataFrame({"number": numbers, "name": spelled})[numbers != -1].sort_values(["number", "name"])["name"]
    known = pd.Index(names.unique())
    return known.tolist(), np.r_[known.get_indexer(spelled), -1][codes]


def settings_of(algorithm: Any, grid: Any) -> list[Setting]:
    """Several algorithms come as a list or by name, and their grids likewise. Or one grid serves all that take it."""
    named = _named(algorithm)
    if isinstance(grid, Mapping) and grid and all(isinstance(own, Mapping) for own in grid.values()):
        _require_known(grid, named, "algorithm")
        grids = [grid.get(name, {}) for name in named]
    elif isinstance(grid, list | tuple) and len(named) > 1:
        if len(grid) != len(named):
            raise InputError(f"Give one grid for each of the {len(named)} algorithms, not {len(grid)}.")
        grids = list(grid)
    elif isinstance(grid, Mapping) and len(named) > 1:
        taken = [_parameters(one, grid) for one in named.values()]
        _require_known(grid, [key for own in taken for key in own], "parameter")
        grids = [{key: values for key, values in grid.items() if key in own} for own in taken]
    else:
        grids = [grid] * len(named)
    settings = [
        Setting(name, one, parameters)
        for (name, one), own in zip(named.items(), grids, strict=True)
        for parameters in _expanded(own, one)
    ]
    if not 0 < len(settings) <= MOST_SETTINGS:
        raise InputError(f"A grid must have from 1 to {MOST_SETTINGS} settings.")
    return settings


def _named(algorithm: Any) -> dict[str, Any]:
    if isinstance(algorithm, Mapping):
        return {str(name): _runnable(one) for name, one in algorithm.items()}
    algorithms = list(map(_runnable, algorithm if isinstance(algorithm, list | tuple) else [algorithm]))
    names = [getattr(one, "__name__", type(one).__name__).strip("<>") for one in algorithms]
    return {
        f"{name} {place + 1}" if names.count(name) > 1 else name: one
        for place, (name, one) in enumerate(zip(names, algorithms, strict=True))
    }


def _runnable(algorithm: Any) -> Any:
    if isinstance(algorithm, str):
        algorithm = _by_name(algorithm)
    algorithm = algorithm() if isinstance(algorithm, type) else algorithm
    if not (hasattr(algorithm, "fit_predict") if hasattr(algorithm, "get_params") else callable(algorithm)):
        raise InputError("An algorithm is a scikit-learn estimator with fit_predict, or a function that gives labels.")
    return algorithm


def _by_name(name: str) -> Callable[[], Any]:
    from sklearn import cluster, mixture

    kinds = [getattr(module, own) for module in (cluster, mixture) for own in module.__all__]
    known = {kind.__name__: kind for kind in kinds if hasattr(kind, "fit_predict") and "Feature" not in kind.__name__}
    if found := [kind for own, kind in known.items() if own.lower() == name.lower()]:
        return found[0]
    raise InputError(f"scikit-learn has no clusterer {quoted(name)}. Choose from {listed(sorted(known), 20)}.")


def _expanded(grid: Any, algorithm: Any) -> list[dict[str, Any]]:
    """As scikit-learn's grids. A bare list of values is for a function's second argument."""
    parts = [grid or {}] if grid is None or isinstance(grid, Mapping) else list(grid)
    if not all(isinstance(part, Mapping) for part in parts):
        if hasattr(algorithm, "get_params") or len(arguments := _parameters(algorithm, ())) == 0:
            raise InputError("Say which parameter the grid is for, as in grid={'n_clusters': [2, 3, 4]}.")
        parts = [{arguments[0]: parts}]
    for part in parts:
        _require_known(part, _parameters(algorithm, part), "parameter")
    from sklearn.model_selection import ParameterGrid

    settings = ParameterGrid([{key: _values(own) for key, own in part.items()} for part in parts])
    return list(islice(settings, MOST_SETTINGS + 1))


def _values(given: Any) -> list[Any]:
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not values:
        raise InputError("A parameter of the grid has no values. Give it some.")
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def _parameters(algorithm: Any, wanted: Iterable[str]) -> list[str]:
    if hasattr(algorithm, "get_params"):
        return list(algorithm.get_params())
    arguments = list(inspect.signature(algorithm).parameters.values())[1:]
    return list(wanted) if any(own.kind is own.VAR_KEYWORD for own in arguments) else [own.name for own in arguments]


def _require_known(given: Iterable[str], known: Iterable[str], what: str) -> None:
    if unknown := [name for name in given if name not in known]:
        raise InputError(f"The grid names no known {what}: {listed(unknown)}. Choose from {listed(known, 20)}.")
