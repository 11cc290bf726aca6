"""Which sorting algorithm keeps the most bits at which noise, and which the most bits per comparison.

Usage: python benchmarks/sorting_noise.py FIGURE.svg [PAIRS]
"""

import sys
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from genbits.report.palette import class_colour
from genbits.spaces.orders.sorting import SORTS, SortingCapacity, sorting_capacities

ITEMS = 10
NOISES = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5)
TITLES = {"fewest": "Orders with the fewest violations", "bayes": "Orders weighed by likelihood"}


def summary(one: SortingCapacity) -> str:
    return f"{one.capacity_bits:.1f} ({one.curve.standard_error:.1f}) at {one.best_stop}, {one.bits_per_comparison:.2f}"


def main(path: Path, pairs: int) -> None:
    figure = Figure(figsize=(8, 5.6), layout="constrained")
    columns = figure.subplots(2, 2, sharex=True, sharey="row").T
    for (total, rate), (posterior, title) in zip(columns, TITLES.items(), strict=True):
        print(f"\n{title}: bits (standard error) at the best stop, and bits per comparison")
        found = []
        for noise in NOISES:
            found.append(sorting_capacities(ITEMS, noise, posterior=posterior, pairs=pairs))
            print(
                f"{noise:4.0%}", *(f"{name} {summary(one)}" for name, one in found[-1].items()), sep=" | ", flush=True
            )
        for number, name in enumerate(SORTS):
            style = {"color": class_colour(number), "label": name}
            total.plot(NOISES, [point[name].capacity_bits for point in found], ".-", **style)
            rate.plot(NOISES, [point[name].bits_per_comparison for point in found], ".-", **style)
        total.set(title=title)
        rate.set(xlabel="Chance that a comparison is wrong")
    for axes, label in zip(columns[0], ("Capacity in bits", "Bits per comparison"), strict=True):
        axes.set(ylabel=label)
    columns[0][0].legend(frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "genbits"}):
        figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 400)
