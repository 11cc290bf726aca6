"""What everything.py runs. everything_calls.py has each feature's inputs, Python call and peer."""

from typing import NamedTuple


class Case(NamedTuple):
    """The `arguments` follow the feature's name, and may have {} for the size. `before` is an untimed command."""

    sizes: tuple[int, int, int]
    unit: str
    arguments: str
    peer: str
    before: str = ""


LABELLED = "data.csv --target y"
CASES = {
    "bound": Case(
        (100, 100_000, 1_000_000),
        "rows",
        f"holdout {LABELLED} --predicted guess",
        "scikit-learn's confusion matrix, and scipy's exact binomial interval",
    ),
    "fit": Case((100, 2000, 20_000), "rows of 20", f"{LABELLED} --out model", "`MLPClassifier`"),
    "predict": Case(
        (100, 20_000, 200_000),
        "rows of 20",
        "model data.csv --out classes.csv",
        "`MLPClassifier.predict_proba`",
        before="fit train.csv --target y --epochs 1 --out model",
    ),
    "certify": Case(
        (100, 5000, 50_000),
        "rows of 20",
        f"{LABELLED} --out model",
        "A decision tree, and the exact binomial interval on a fifth held out",
    ),
    "verify": Case(
        (100, 5000, 50_000),
        "rows of 20",
        "model data.csv",
        "Reading the file with pandas",
        before=f"certify {LABELLED} --out model",
    ),
    "audit": Case(
        (100, 2000, 20_000),
        "rows of 20",
        f"{LABELLED} --learner logistic",
        "Its 100 logistic regressions alone, in one process",
    ),
    "sweep": Case(
        (100, 1000, 10_000),
        "rows of 20",
        f"{LABELLED} --priors none,vib --betas 0.001 --seeds 2 --epochs 20",
        "As many runs of `MLPClassifier`: four of 20 epochs, in one process",
    ),
    # 950 vertices have ten times the edges of 300.
    "tree": Case((100, 300, 950), "vertices", "data.csv", "100 bootstrap trees with NumPy and scipy"),
    "cluster": Case((100, 1000, 10_000), "rows of 20", "data.csv", "Gaussian mixtures of 1 to 12 components, by BIC"),
    "shift": Case((100, 10_000, 100_000), "rows of 10", "data.csv second.csv", "One mean KL divergence with scipy"),
    "rank": Case((100, 10_000, 100_000), "games", "data.csv", "100 bootstrap fits with evalica"),
    "features": Case((100, 2000, 20_000), "columns", LABELLED, "scikit-learn's F-test on 40 halves"),
    "channel": Case((100, 200, 2000), "pairs", "trees --pairs {}", "Permuting each pair's costs in all 5,040 ways"),
}
