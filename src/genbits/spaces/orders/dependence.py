"""How much noisier the scores are where comparisons come in groups, such as the verdicts on one prompt.

The scatter between the groups' gradients needs no model, but with 13 groups it is a rough guide. A model in which
each item has its own luck in each group is steady, but may be wrong. So the scatter sets the size of the excess
noise, and both shape it: the scatter more, the more groups there are.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from genbits.agreement.halves import deal
from genbits.arrays import Floats, Ints, Mask


def trust_in_scatter(spare_groups: float) -> float:
    """Its share in the noise's shape. Half at 12 groups kept the coverage in simulations with 13 to 100."""
    return spare_groups / (spare_groups + 12)


def cells_of(members: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """A cell is one item in one group. Gives each cell's item, and each entry's cell."""
    cells, cell = np.unique(groups * (items := members.max() + 1) + members, return_inverse=True)
    return cells % items, cell


def sums_by(codes: Ints, values: Floats, size: int = 0) -> Floats:
    return np.bincount(codes, values, size).astype(float, copy=False)


def first_half(groups: Ints, rng: np.random.Generator) -> Mask:
    """The entries of about half the groups."""
    return np.isin(np.arange(len(groups)), deal(np.unique(groups, return_inverse=True)[1], rng)[0])


class InGroups:
    """For evidence whose entries each have one item and one group."""

    members: Ints
    groups: Ints

    @property
    def units(self) -> int:
        return int(np.count_nonzero(np.bincount(self.groups)))

    @cached_property
    def units_seen(self) -> Ints:
        return np.bincount(cells_of(self.members, self.groups)[0])


def outer_sum(rows: sparse.csr_array) -> Floats:
    """`rows.T @ rows`. A dense product does twenty cells in the time that a sparse one takes for one."""
    if 20 * rows.nnz > rows.shape[0] * rows.shape[1]:
        return (dense := rows.toarray()).T @ dense
    return (rows.T @ rows).toarray()


class Dependence:
    """`item`, `in_cell` (the information) and `luck_in_cell` have an entry for each cell.

    Luck of variance 1 adds `luck.T @ luck` to the gradient's covariance, and `luck_in_cell` to its diagonal.
    `gradients` has a row for each group.
    """

    def __init__(
        self,
        item: Ints,
        in_cell: Floats,
        luck_in_cell: Floats,
        luck: sparse.csr_array,
        gradients: sparse.csr_array,
        dispersion: float,
    ) -> None:
        self._luck, self._gradients, items = luck, gradients, item.max() + 1
        self._information = np.bincount(item, in_cell, items).clip(1e-12)
        share = in_cell / self._information[item]
        concentration = np.bincount(item, share**2, items).clip(1e-12)
        # The fit absorbs part of each cell's noise, and all of it where an item has only that cell.
        visible = 1 - 2 * share + concentration[item]
        self._all_luck = np.bincount(item, luck_in_cell, items)
        self._visible_luck = np.bincount(item, visible * luck_in_cell, items)
        scatter = (self._gradients[:, :items].power(2).sum(0) / self._information).sum()
        excess = max(scatter - dispersion * (1 - concentration).sum(), 0)
        self._luck_variance = excess / max((self._visible_luck / self._information).sum(), 1e-9)
        self._excess_share = excess / max(scatter, 1e-12)
        self._dispersion, self._items = dispersion, items
        self._spare_groups = max(float(np.median(1 / concentration)) - 1, 1)
        self._trust = trust_in_scatter(self._spare_groups)

    @property
    def freedom(self) -> float:
        """Satterthwaite's degrees of freedom for one gap's variance. The model pools those of all items."""
        own = self._trust * self._excess_share
        return self._spare_groups / (own**2 + (1 - own**2) / (self._items - 1))

    @property
    def widening(self) -> float:
        """The typical item's standard error, over that with independent comparisons."""
        excess = self._luck_variance * self._all_luck / (self._dispersion * self._information)
        return float(np.sqrt(1 + np.median(excess)))

    def excesses(self) -> tuple[Floats, Floats]:
        """What the groups add to the covariance of the likelihood's gradient: by the model, and by the blend."""
        modelled = self._luck_variance * outer_sum(self._luck)
        scattered = self._excess_share * outer_sum(self._gradients)
        return modelled, (1 - self._trust) * modelled + self._trust * scattered

    def hidden_variances(self) -> Floats:
        """The variance of each score that the scatter cannot show, since the item is in few groups."""
        return self._trust * self._luck_variance * (self._all_luck - self._visible_luck).clip(0) / self._information**2
