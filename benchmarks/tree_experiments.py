"""The talk's experiments: capacity against noise, at 50 and at 10,000 vertices, under both noise models.

Usage: python benchmarks/tree_experiments.py WORK_FOLDER [PUBLISHED.csv]

Each finished point is kept in WORK_FOLDER, so a stopped run resumes. The figure goes there as trees.svg.
PUBLISHED.csv has the columns sigma, prim_bits, kruskal_bits and revdel_bits.
"""

import json
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from planted import noisy_pair

import genbits
from genbits.spaces.trees.gibbs import gibbs_curve
from genbits.spaces.trees.graph import Graph
from genbits.spaces.trees.instance import Instance
from genbits.spaces.trees.shrinking import SHRINKING, shrinking_curve

PAIRS = 400
NOISES = {
    (50, "stated"): (0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 20),
    (50, "planted"): (5, 10, 14, 17, 20, 25, 32, 40, 48, 64, 80),
    (10_000, "stated"): (0.01, 0.1, 1, 10),
    (10_000, "planted"): (10, 15, 20, 25, 30, 40),
}
COLOURS = {"prim": "#1c9460", "kruskal": "#0b62a8", "reverse-delete": "#c4500a", "gibbs": "#8459b5"}
PUBLISHED_KRUSKAL_AT_10_000 = {10: 123_000, 25: 13_100, 40: 91}


def measure(vertices: int, model: str, noise: float) -> dict[str, tuple[float, float]]:
    """For each algorithm, the capacity and the mean of each pair's own peak."""
    graph, rng = Graph(vertices), np.random.default_rng(0)
    if vertices > 50:
        curves = genbits.spanning_tree(*noisy_pair(graph, noise, model == "planted", rng), direction="cost").curves
    else:
        costs = [noisy_pair(graph, noise, model == "planted", rng) for _ in range(PAIRS)]
        pairs = [(Instance(graph, first), Instance(graph, second)) for first, second in costs]
        curves = {name: shrinking_curve(name, pairs) for name in SHRINKING} | {"gibbs": gibbs_curve(pairs)}
    return {name: (curve.capacity_bits, curve.mean_of_pair_peaks) for name, curve in curves.items()}


def main(folder: Path, published: pd.DataFrame | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    figure = Figure(figsize=(10, 7.5), layout="constrained")
    for axes, ((vertices, model), noises) in zip(figure.subplots(2, 2).flat, NOISES.items(), strict=True):
        points = []
        for noise in noises:
            path = folder / f"{vertices}-{model}-{noise}.json"
            if not path.exists():
                path.write_text(json.dumps(measure(vertices, model, noise)))
            points.append(json.loads(path.read_text()))
            print(vertices, model, noise, {name: np.round(bits, 1).tolist() for name, bits in points[-1].items()})
        for name in points[0]:
            # The published curves show each pair's own peak; Gibbs, which they lack, gets the stricter figure.
            axes.plot(noises, [point[name][name != "gibbs"] for point in points], ".-", color=COLOURS[name], label=name)
        if model == "stated":
            axes.set_xscale("log")
        elif vertices > 50:
            axes.plot(*zip(*PUBLISHED_KRUSKAL_AT_10_000.items(), strict=True), "kx", label="published kruskal")
        elif published is not None:
            for name, column in zip(SHRINKING, ("prim_bits", "kruskal_bits", "revdel_bits"), strict=True):
                axes.plot(published["sigma"], published[column], ":", color=COLOURS[name], label=f"published {name}")
        axes.set(title=f"{vertices:,} vertices, {model} model", xlabel="Noise (standard deviation)", ylabel="Bits")
        axes.legend(frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "genbits"}):
        figure.savefig(folder / "trees.svg", metadata={"Date": None})


if __name__ == "__main__":
    main(Path(sys.argv[1]), pd.read_csv(sys.argv[2]) if sys.argv[2:] else None)
