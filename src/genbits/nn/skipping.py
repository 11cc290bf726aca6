"""Which rows an epoch trains on, where time is short. A row that is already coded in few nats teaches little."""

import torch
from torch import Tensor

WHOLE_EPOCHS = 2
"""Until then, a row's loss says more of when it came than of how hard it is."""
RETURNING = 1 / 3
"""The share of the rows kept that are drawn from the easy ones, lest those be forgotten."""


def rows_kept(losses: Tensor, labels: Tensor, share: float) -> Tensor:
    """That share of the rows, shuffled: each class's hardest, and a draw of the rest. The classes keep their shares."""
    by_loss = losses.argsort(descending=True, stable=True)
    by_class = by_loss[labels[by_loss].argsort(stable=True)]
    counts, classes = torch.bincount(labels), labels[by_class]
    place = torch.arange(len(labels), device=labels.device) - (counts.cumsum(0) - counts)[classes]
    hard = place < (1 - RETURNING) * share * counts[classes]
    kept = by_class[(torch.rand_like(losses) + hard).topk(round(share * len(labels))).indices]
    return kept[torch.randperm(len(kept), device=kept.device)]
