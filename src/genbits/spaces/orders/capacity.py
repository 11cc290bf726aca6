"""The bits of an order on which two instances agree."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.special import log_ndtr

from genbits.agreement.curve import CapacityCurve
from genbits.agreement.search import search_beta
from genbits.agreement.space import agreement
from genbits.arrays import Floats
from genbits.progress import Progress
from genbits.spaces.orders.annealing import UNREACHABLE, Chain, ladder
from genbits.spaces.orders.space import OrderSpace

HIGHEST_BETA = 20.0
_MOST_EXACT_WORK = 10**6
_ANNEALING_WORK = 10**7
_MOST_POINTS = 150
_SUREST_MARGIN = 30.0


def pair_costs(margins: Floats) -> Floats:
    """-ln Phi(score gap / its standard error), so that a rarely seen item is cheap to put anywhere."""
    costs = -log_ndtr(margins.clip(-_SUREST_MARGIN, _SUREST_MARGIN))
    # What every order pays alike changes no probability.
    return costs - np.minimum(costs, costs.T)


def order_curve(
    pairs: Sequence[Sequence[Floats]], rng: np.random.Generator, jobs: int, progress: Progress
) -> CapacityCurve:
    """Agreement against beta, for pairs of cost matrices: exact where that is quick, and otherwise annealed."""
    space = OrderSpace(len(pairs[0][0]))
    steps = int(np.clip(_ANNEALING_WORK / (len(pairs) * space.items**2), 100, 20_000))
    betas = ladder(max((a + b for a, b in pairs), key=np.sum), HIGHEST_BETA, steps)
    if len(pairs) * space.items * 2**space.items <= _MOST_EXACT_WORK:
        return search_beta(lambda beta: [agreement(space, beta * a, beta * b) for a, b in pairs], *betas[[0, -1]])

    def annealed(summands: Sequence[Floats], own: np.random.Generator) -> tuple[Floats, Floats]:
        return Chain(np.sum(summands, 0), own, UNREACHABLE).log_mean_weights(betas)

    tasks = [summands for first, second in pairs for summands in ([first, second], [first], [second])]
    passes: list[tuple[Floats, Floats]] = []
    progress("Annealing", 0, len(tasks))
    with ThreadPoolExecutor(jobs) as pool:
        for result in pool.map(annealed, tasks, rng.spawn(len(tasks))):
            passes.append(result)
            progress("Annealing", len(passes), len(tasks))
    kept = slice(None, None, math.ceil(steps / _MOST_POINTS))
    logs, errors = np.reshape(passes, (len(pairs), 3, 2, steps))[..., kept].transpose(2, 1, 0, 3)
    nats = (logs[0] - logs[1] - logs[2]).clip(max=space.log_size)
    errors, at_zero = np.linalg.norm(errors, axis=0), ((0, 0), (1, 0))
    return CapacityCurve.from_pairs([0, *betas[kept]], np.pad(nats, at_zero), np.pad(errors, at_zero))
