"""The annealed estimate of ln Z at 20 items, against the exact value, in its own standard errors.

Usage: python benchmarks/rank_counting.py
"""

import numpy as np

from genbits.spaces.orders.capacity import pair_costs
from genbits.spaces.orders.space import OrderSpace

ITEMS, CASES = 20, 20
EXACT = OrderSpace(ITEMS)
FAMILIES = {
    "linear extensions": lambda rng: EXACT.requiring(np.argwhere(np.triu(rng.random((ITEMS, ITEMS)) < 0.15, 1))),
    "a leaderboard's costs": lambda rng: pair_costs(np.subtract.outer(scores := rng.normal(0, 2, ITEMS), scores)),
    "random costs, sd 1": lambda rng: rng.normal(0, 1, (ITEMS, ITEMS)),
    "random costs, sd 30": lambda rng: rng.normal(0, 30, (ITEMS, ITEMS)),
}

if __name__ == "__main__":
    for family, draw in FAMILIES.items():
        misses, errors = [], []
        for seed in range(10_000, 10_000 + CASES):
            costs = draw(np.random.default_rng(seed))
            estimate, error = OrderSpace(ITEMS, most_exact=1, seed=seed).log_partition_and_error(costs)
            misses.append(abs(estimate - EXACT.log_partition(costs)) / error)
            errors.append(error)
        within = sum(miss < 3 for miss in misses)
        print(f"{family}: {within} of {CASES} within 3, at most {max(misses):.1f}; error {np.mean(errors):.2f} nats")
