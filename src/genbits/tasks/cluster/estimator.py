"""`cluster` as a scikit-learn estimator."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from genbits.arrays import Ints
from genbits.errors import InputError
from genbits.spaces.partitions.missing import nearest_rows
from genbits.tables.cells import strict_numbers
from genbits.tables.table import as_table
from genbits.tasks.cluster.analysis import cluster
from genbits.tasks.cluster.measurements import Replicates
from genbits.tasks.cluster.problem import FEWEST_OBJECTS
from genbits.tasks.displays import ShowsResult


class CapacityClustering(ShowsResult, ClusterMixin, BaseEstimator):
    """Finds the separate groups among the rows, and answers 1 if there are none. `cluster` explains the parameters.

    Attributes:
        n_clusters_, labels_, probabilities_: The groups, and each row's membership of them.
        capacity_: The bits per object that repeat, under the best cost.
        result_: The whole `ClusterResult`.
    """

    def __init__(
        self,
        *,
        costs: Sequence[str] | None = None,
        max_clusters: int = 12,
        scale: str | None = None,
        split: str | None = None,
        replicates: Replicates = None,
        keep_extremes: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.costs = costs
        self.max_clusters = max_clusters
        self.scale = scale
        self.split = split
        self.replicates = replicates
        self.keep_extremes = keep_extremes
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, *, second: Any = None, groups: Any = None) -> Self:
        """`second` is another measurement of the same objects. `y` is ignored."""
        X = self._validated(X, ensure_min_samples=FEWEST_OBJECTS)
        settings = self.get_params()
        state = settings.pop("random_state")
        seed = int(state if isinstance(state, Integral) else check_random_state(state).randint(2**31))
        self.result_ = cluster(X, second, input="observations", groups=groups, seed=seed, **settings)
        self.n_clusters_, self.capacity_ = self.result_.clusters, self.result_.capacity_bits_per_object
        self.labels_ = self.result_.labels[: X.shape[0]].astype(np.int64)
        self.probabilities_ = self.result_.probabilities.to_numpy()[: X.shape[0]]
        return self

    def predict(self, X: Any) -> Ints:
        """The group of each row's nearest fitted row, on the fitted scale and in the main directions.

        So groups of any shape are followed. A row with no cell gets -1.
        """
        check_is_fitted(self)
        problem, X = self.result_.problem, self._validated(X, reset=False)
        if problem.scaling is None or problem.profiles is None:
            raise InputError("Two sparse tables were fitted side by side, so one cannot be placed. Fit on one.")
        columns, scaling = problem.scaling
        if isinstance(X, pd.DataFrame):
            X = strict_numbers(as_table(X).only(columns).data)
        rows = np.asarray(scaling(X), float)
        fitted = problem.profiles.to_numpy()[:, : rows.shape[1]]
        labels = self.result_.groups.labels[nearest_rows(rows, fitted)].astype(np.int64)
        return np.where(np.isnan(rows).all(1), -1, labels)

    def _validated(self, X: Any, **checks: Any) -> Any:
        """A frame of any library keeps its names and its columns of text."""
        X = as_table(X).cells if hasattr(X, "columns") and not isinstance(X, pd.DataFrame) else X
        checks |= {"accept_sparse": "csr", "ensure_all_finite": "allow-nan"}
        return validate_data(self, X, skip_check_array=isinstance(X, pd.DataFrame), **checks)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
