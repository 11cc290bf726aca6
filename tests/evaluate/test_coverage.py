"""Samples from a finite population, whose true figures are known, must seldom give any false statement.

With GENBITS_SLOW=1 each case has 2,000 samples, and `pytest -s` prints how often it failed.
"""

import os

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from genbits import evaluate

TRIALS = 2000 if os.environ.get("GENBITS_SLOW") else 25
COSTS = {0: {0: 0, 1: 1}, 1: {0: 5, 1: 0}}


def population():
    rng, rows = np.random.default_rng(0), 20_000
    score = rng.beta(0.5, 0.5, rows)
    label = (rng.random(rows) < score).astype(int)
    frame = pd.DataFrame({"score": score, "label": label, "region": rng.choice(4, rows, p=[0.5, 0.3, 0.17, 0.03])})
    for model in "abcde":
        frame[model] = label ^ (rng.random(rows) < 0.2)
    # As the threshold falls, precision dips just under 80%, recovers, and sinks again.
    waves = np.array([1, 0.25, 1, 0.6])[np.digitize(frame["score"].rank(ascending=False) / rows, [0.1, 0.14, 0.4])]
    frame["wavy"] = (rng.random(rows) < waves).astype(int)
    frame["rare_loss"] = np.where(rng.random(rows) < 0.02, 10, rng.beta(2, 20, rows))
    frame["value"] = rng.normal(size=rows)
    frame["guess"] = frame["value"] + rng.standard_t(2, rows)
    # Subjects of unequal size, whose rows have like scores.
    frame["subject"] = np.sort(rng.integers(rows // 6, size=rows))[
        (score + rng.normal(0, 0.2, rows)).argsort().argsort()
    ]
    return frame


POPULATION = population()
MEMBERS = list(POPULATION.groupby("subject").indices.values())
CASES = {
    "fixed rule": {"predictions": "a", "positive": 1, "costs": COSTS, "balanced": True},
    "requirement at the truth": {"predictions": "a", "require": "error<=0.2"},
    "subgroups": {"predictions": "a", "by": "region", "require": "precision>=0.8"},
    "five equal models": {"predictions": list("abcde")},
    "threshold for precision": {"scores": "score", "require": "precision>=0.9"},
    "threshold for wavy precision": {"labels": "wavy", "scores": "score", "require": "precision>=0.8"},
    "threshold for recall": {"scores": "score", "require": "recall>=0.8"},
    "threshold for false positives": {"scores": "score", "require": "fpr<=0.1"},
    "threshold for error": {"scores": "score", "require": "error<=0.25"},
    "threshold for F1": {"scores": "score", "require": "f1>=0.7"},
    "AUC": {"scores": "score", "require": "auc>=0.7"},
    "threshold in subgroups": {"scores": "score", "by": "region", "require": ["fpr<=0.5", "recall>=0.5"]},
    "abstaining": {"scores": "score", "abstain": True, "require": "error<=0.1"},
    "rare large losses": {"labels": None, "losses": "rare_loss", "loss_range": (0, 10)},
    "regression": {"labels": "value", "predictions": "guess", "tolerance": 1},
    "groups": {"predictions": "a", "positive": 1, "groups": "subject"},
    "threshold with groups": {"scores": "score", "require": "precision>=0.8", "groups": "subject"},
}


def truth(measure, result, options):
    rows = POPULATION
    weights = 1 / np.bincount(rows["subject"])[rows["subject"]] if "groups" in options else np.ones(len(rows))
    if measure.by:
        weights = weights * (rows[measure.by].to_numpy() == int(measure.subgroup))
    if measure.name == "mean":
        return rows[measure.model].mean()
    true = rows[options["labels"]].to_numpy()
    if measure.name == "auc":
        return roc_auc_score(true, rows[measure.model])
    if measure.name == "difference":
        first, second = (np.mean(rows[model].to_numpy() != true) for model in measure.model.split(" - "))
        return first - second
    predicted, answered = rows[measure.model].to_numpy(), np.ones(len(rows), bool)
    if options.get("abstain"):
        predicted, answered = predicted > 0.5, np.maximum(predicted, 1 - predicted) >= result.rule.threshold
    elif result.rule:
        predicted = predicted >= result.rule.threshold

    def mean(values, among=1):
        return np.average(values, weights=weights * among * answered)

    return {
        "error": lambda: mean(predicted != true),
        "precision": lambda: mean(true, predicted),
        "recall": lambda: mean(predicted, true),
        "false_positive_rate": lambda: mean(predicted, 1 - true),
        "f1": lambda: 2 * mean(predicted * true) / (mean(predicted) + mean(true)),
        "balanced_error": lambda: (mean(predicted, 1 - true) + 1 - mean(predicted, true)) / 2,
        "cost": lambda: mean(np.where(true, 5, 1) * (predicted != true)),
        "abstention": lambda: 1 - answered.mean(),
        "within_tolerance": lambda: mean(abs(predicted - true) <= 1),
        "error_quantile": lambda: np.quantile(abs(predicted - true), 0.9, method="inverted_cdf"),
    }[measure.name]()


def drawn(rng, grouped):
    if not grouped:
        return POPULATION.iloc[rng.integers(len(POPULATION), size=1000)]
    members = [MEMBERS[subject] for subject in rng.integers(len(MEMBERS), size=150)]
    return POPULATION.iloc[np.concatenate(members)].assign(subject=np.repeat(range(150), list(map(len, members))))


@pytest.mark.parametrize("case", CASES)
def test_all_statements_hold_together(case):
    options, rng, failures, passes = {"labels": "label"} | CASES[case], np.random.default_rng(1), 0, 0
    columns = ("labels", "predictions", "scores", "losses", "by", "groups")
    for _ in range(TRIALS):
        rows = drawn(rng, "groups" in options)
        result = evaluate(**options | {name: rows[options[name]] for name in columns if options.get(name)})
        failures += not all(
            measure.low <= truth(measure, result, options) <= (np.inf if measure.high is None else measure.high)
            for measure in result.measures
        )
        passes += bool(result.passes)
    print(f"\n{case}: false in {failures / TRIALS:.2%}, passed in {passes / TRIALS:.0%}")  # noqa: T201
    assert failures <= stats.binom.isf(0.001, TRIALS, 0.05)
    assert passes or not result.rule
