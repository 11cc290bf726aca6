"""Which rows an epoch trains on, where time is short. A row that the network is already sure of teaches little."""

import torch
from torch import Tensor

WHOLE_EPOCHS = 2
"""Until then, how sure the network was of a row says mostly when that row came."""
RETURNING = 1 / 4
"""The share of the rows kept that are drawn from the easy ones, lest those be forgotten."""


def rows_kept(unsure: Tensor, labels: Tensor, share: float) -> Tensor:
    """That share of the rows, shuffled: each class's hardest, and a draw of the rest. The classes keep their shares.

    A row is hard if the network is `unsure` of any answer. Going by its loss would gather the wrong labels.
    """
    hardest_first = unsure.argsort(descending=True, stable=True)
    by_class = hardest_first[labels[hardest_first].argsort(stable=True)]
    counts, classes = torch.bincount(labels), labels[by_class]
    place = torch.arange(len(labels), device=labels.device) - (counts.cumsum(0) - counts)[classes]
    hard = place < (1 - RETURNING) * share * counts[classes]
    kept = by_class[(torch.rand_like(unsure) + hard).topk(round(share * len(labels))).indices]
    return kept[torch.randperm(len(kept), device=kept.device)]
