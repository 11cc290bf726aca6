"""The CPU time of `tree --algorithm learned` beside `--algorithm gibbs`, edge probabilities included.

Usage: python benchmarks/learned_speed.py [GRAPHS_FOLDER]

The folder has sp500_prices.csv and hospital_contacts_twice.csv.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from planted import true_costs
from scipy import sparse

import genbits
from genbits.spaces.trees.graph import Graph


def compare(name: str, repeats: int, *data: Any, direction: str | None = None) -> None:
    seconds = {"gibbs": 0.0, "learned": 0.0}
    for algorithm in [*seconds] * repeats:
        start = time.process_time()
        result = genbits.spanning_tree(*data, direction=direction, algorithms=[algorithm])
        len(result.edges)
        seconds[algorithm] += (time.process_time() - start) / repeats
    bits = " | ".join(f"{curve.capacity_bits:,.1f}" for curve in result.curves.values())
    gibbs, learned = seconds.values()
    print(f"| {name} | {gibbs:.3f} s | {learned:.3f} s | {learned / gibbs:.1f} | {bits} |", flush=True)


def noisy(vertices: int, freedom: float) -> np.ndarray:
    graph, rng = Graph(vertices), np.random.default_rng(0)
    return true_costs(graph, False, rng) + 2 * rng.standard_t(freedom, (2, graph.edges))


if __name__ == "__main__":
    len(genbits.spanning_tree(*noisy(30, 1.5), direction="cost", algorithms=["learned"]).edges)
    len(genbits.spanning_tree(*[sparse.diags_array([np.ones(4)], offsets=[1])] * 2, direction="cost").edges)
    print("| Input | Gibbs | Learned | Ratio | Gibbs's bits | Learned bits |")
    for vertices, repeats in ((50, 20), (300, 2), (1000, 1)):
        for noise, freedom in (("Student-t", 1.5), ("Gaussian", 1e9)):
            compare(f"{vertices:,} vertices, {noise}", repeats, *noisy(vertices, freedom), direction="cost")
    for folder in map(Path, sys.argv[1:]):
        compare("Hospital", 10, pd.read_csv(folder / "hospital_contacts_twice.csv"), direction="similarity")
        compare("Stocks", 1, pd.read_csv(folder / "sp500_prices.csv"))
