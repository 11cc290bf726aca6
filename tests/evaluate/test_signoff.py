import math

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter
from scipy import stats
from sklearn import metrics

from genbits import InputError, SignOff, evaluate
from genbits.checks.findings import Checks, Finding
from genbits.tasks.evaluate.judgement import Evidence
from genbits.tasks.evaluate.request import Request, check_requirements, decide, sign_off
from genbits.tasks.evaluate.requirements import parsed
from genbits.tasks.evaluate.scopes import Reading

# 90 true and 10 false positives, 30 false and 270 true negatives.
LABELS, GUESSES = np.repeat([1, 0, 1, 0], [90, 10, 30, 270]), np.repeat([1, 0], [100, 300])


def calibrated(rows, seed=0):
    rng = np.random.default_rng(seed)
    scores = rng.beta(0.4, 0.6, rows)
    return (rng.random(rows) < scores).astype(int), scores


def test_binomial_measures_are_scipys_limits_at_their_shares_of_delta():
    result = evaluate(LABELS, GUESSES, require="precision>=80%", tries=2)
    error, precision, recall, false_positives = result.measures
    rest = 0.05 * 0.1 / 4 / 2
    assert precision.low == pytest.approx(stats.beta.ppf(0.05 * 0.9 / 2, 90, 11), rel=1e-8)
    assert precision.high == pytest.approx(stats.beta.isf(rest, 91, 10), rel=1e-8)
    assert error.high == pytest.approx(stats.beta.isf(rest, 41, 360), rel=1e-8)
    assert recall.low == pytest.approx(stats.beta.ppf(rest, 90, 31), rel=1e-8)
    assert false_positives.high == pytest.approx(stats.beta.isf(rest, 11, 270), rel=1e-8)
    assert (recall.value, recall.bits) == (0.75, pytest.approx(math.log2(0.05 / rest)))
    assert result.to_dict()["error_bound"] == evaluate(LABELS, GUESSES, tries=2).certificate.bound


@pytest.mark.parametrize(
    ("level", "start"), [(0.8, "Passes"), (0.88, "Not shown"), (0.92, "Not shown"), (0.99, "Shown to fail")]
)
def test_not_shown_is_kept_apart_from_shown_to_fail(level, start):
    result = evaluate(LABELS, GUESSES, require=f"precision>={level}")
    assert result.answer.startswith(start)
    assert result.passes == (start == "Passes")
    assert (result.more_rows is not None) == (level == 0.88)


def test_the_rows_said_to_be_needed_are_about_enough():
    more = evaluate(LABELS, GUESSES, require="precision>=0.88").more_rows
    times = math.ceil(1 + more / len(LABELS))
    passes = [
        evaluate(np.tile(LABELS, n), np.tile(GUESSES, n), require="precision>=0.88").passes for n in (times - 2, times)
    ]
    assert passes == [False, True]


@pytest.mark.parametrize("sign", [1, -1e6])
def test_a_chosen_threshold_is_near_the_best_that_one_test_could_certify(sign):
    labels, scores = calibrated(20_000)
    scores = scores if sign == 1 else sign / scores
    result = evaluate(labels, scores=scores, require="precision>=0.9")
    hits = np.cumsum(labels[np.argsort(-scores)])
    best = hits[stats.binom.sf(hits - 1, np.arange(1, len(hits) + 1), 0.9) <= 0.05].max()
    assert 0.97 * best <= labels[scores >= result.threshold].sum() <= best
    assert result.of("precision")[0].low == 0.9
    assert result.of("recall")[0].value == labels[scores >= result.threshold].sum() / labels.sum()


def test_few_rows_that_are_well_separated_pass():
    labels = np.repeat([0, 1], [140, 60])
    assert evaluate(labels, scores=np.where(labels, 0.97, 0.05), require="precision>=0.9").passes


def test_no_threshold_is_given_where_none_is_certified():
    labels, scores = calibrated(300)
    short = evaluate(labels, scores=scores, require="precision>=0.9").to_dict()
    assert (short["threshold"], short["passes"], short["error_bound"]) == (None, False, None)
    assert short["more_rows"] > 100
    assert evaluate(labels, scores=1 - scores, require="precision>=0.9").more_rows is None


def test_abstaining_answers_as_often_as_the_requirement_allows():
    labels, scores = calibrated(5000)
    result = evaluate(labels, scores=scores, abstain=True, require="error<=0.1")
    answered = np.maximum(scores, 1 - scores) >= result.threshold
    assert 0.085 < np.mean((scores[answered] > 0.5) != labels[answered]) < 0.1
    assert result.of("abstention")[0].value == pytest.approx(1 - answered.mean())
    sureness = np.maximum(scores, 1 - scores)
    by_loss = evaluate(losses=(scores > 0.5) != labels, scores=sureness, abstain=True, require="mean<=0.1")
    assert by_loss.threshold == result.threshold


def test_the_worst_subgroup_comes_first_and_a_tiny_one_is_marked():
    places = np.repeat(["east", "north", "tiny", "west"], [300, 300, 3, 300])
    wrong = np.concatenate([np.arange(rows) < errors for rows, errors in [(300, 3), (300, 60), (3, 2), (300, 9)]])
    labels = np.arange(len(wrong)) % 2
    result = evaluate(labels, labels ^ wrong, by={"place": places}, require="error<=0.1")
    found = [(measure.subgroup, measure.verdict, measure.too_few) for measure in result.measures[1:]]
    assert found == [
        ("north", "shown to fail", False),
        ("west", "passes", False),
        ("east", "passes", False),
        ("tiny", "not shown", True),
    ]
    assert "where place is 'north'" in result.answer


def test_models_that_share_most_errors_are_told_apart_and_the_winner_pays():
    rng = np.random.default_rng(0)
    labels, order = rng.integers(2, size=4000), rng.permutation(4000)
    result = evaluate(labels, {"old": labels ^ (order < 880), "new": labels ^ (order < 800)})
    difference = result.of("difference")[0]
    assert (result.winner, difference.model) == ("new", "old - new")
    assert 0 < difference.low < 0.02 < difference.high < 0.03
    assert result.error_bound == pytest.approx(stats.beta.isf(0.025, 801, 3200))
    assert "'new' is better than 'old'" in result.to_text()


def test_costs_may_price_an_answer_that_is_no_class():
    costs = pd.DataFrame([[0, 1, 0.2], [9, 0, 0.2]], ["ok", "bad"], ["ok", "bad", "review"])
    cost = evaluate(["ok", "bad"] * 50, ["ok", "bad"] * 48 + ["review", "ok", None, "bad"], costs=costs).measures[0]
    assert cost.value == pytest.approx((0.2 + 9 + 9) / 100)


def test_a_regressions_quantile_is_an_order_statistic():
    errors = np.arange(1, 201) / 10
    within, quantile = evaluate(np.arange(200), np.arange(200) + errors, tolerance=0.3).measures
    assert within.value == 3 / 200
    assert quantile.value == pytest.approx(18)
    assert quantile.high == pytest.approx(errors[int(stats.binom.ppf(0.975, 200, 0.9))])
    assert evaluate(np.arange(9), np.arange(9), quantile=0.9).measures[0].high is None
    assert evaluate(np.arange(200), np.arange(200) + errors).measures[0].name == "error_quantile"


def test_groups_use_every_row_whatever_the_order():
    rng, gains = np.random.default_rng(0), []
    groups, labels = np.repeat(np.arange(200), 10), rng.integers(2, size=2000)
    for _ in range(10):
        guesses, order = labels ^ (rng.random(2000) < rng.beta(1, 9, 200)[groups]), rng.permutation(2000)
        bound = evaluate(labels, guesses, groups=groups).certificate.bound
        assert bound == evaluate(labels[order], guesses[order], groups=groups[order], seed=1).certificate.bound
        gains.append(evaluate(labels[::10], guesses[::10]).certificate.bound - bound)
    assert np.mean(gains) > 0.01


def test_probabilities_give_a_rule_that_can_be_stored_and_applied():
    labels, scores = calibrated(4000)
    probabilities, request = np.column_stack([1 - scores, scores]), Request(parsed("precision>=0.85"), "yes")

    def judged(checks=Checks(), readings=(Reading(),)):  # noqa: B008
        return sign_off(labels, probabilities, ["no", "yes"], request, Evidence(4000, 0.05, checks, (), readings))

    stored = TypeAdapter(SignOff).validate_json(TypeAdapter(SignOff).dump_json(judged()))
    assert (decide(stored, probabilities) == (scores >= judged().threshold)).all()
    assert stored.to_dict() == judged().to_dict()
    assert (
        judged(readings=(Reading(), Reading(kept=(labels == 0) | (np.arange(4000) < 2000)))).threshold
        > stored.threshold
    )
    withheld = judged(Checks((Finding("drift", "withheld", "The rows drift."),)))
    assert (withheld.passes, withheld.threshold) == (False, None)
    assert {(measure.low, measure.high) for measure in withheld.measures} == {(None, None)}


def test_test_rows_with_fewer_positives_contradict_a_precision_that_passed():
    names, request = ["no", "yes"], Request(parsed("precision>=0.85"))
    (labels, scores), (fresh, fresh_scores) = calibrated(4000), calibrated(4000, seed=1)
    result = sign_off(labels, np.column_stack([1 - scores, scores]), names, request, Evidence(4000, 0.05, Checks(), ()))
    outcomes = [
        check_requirements(result, fresh[kept], np.column_stack([1 - fresh_scores, fresh_scores])[kept], names, request)
        for kept in (fresh >= 0, (fresh == 0) | (np.arange(4000) < 400))
    ]
    assert [finding.outcome for finding in outcomes] == ["passed", "withheld"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"require": "precision"}, "not a requirement"),
        ({"require": "precision>=90"}, "0.9 or 90%"),
        ({"require": "error>=0.1"}, "error<="),
        ({"require": "kappa>=0.5"}, "measures here"),
        ({"require": ["error<=0.1", "error<=0.2"]}, "two levels"),
        ({"positive": 2}, "not one of"),
        ({"threshold": 0.5}, "no meaning"),
        ({"scores": GUESSES}, "Beside predictions= or losses=.*abstain=True"),
        ({"costs": {0: {0: 0, 1: 1}}}, "needs a row"),
        ({"predictions": None, "scores": GUESSES * 3.0}, "need a threshold"),
        ({"predictions": None, "scores": np.where(GUESSES, 1, np.nan)}, "Row 101"),
        ({"labels": None, "predictions": None, "losses": GUESSES / 2}, "least and the most"),
        ({"labels": None, "predictions": None, "losses": GUESSES * 2, "loss_range": (0, 1)}, "outside 0 to 1"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(**{"labels": LABELS, "predictions": GUESSES} | options)


def test_copied_rows_add_no_evidence():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(300, 3))).add_prefix("v").assign(truth=rng.integers(2, size=300))
    rows["guess"] = rows["truth"] ^ (rng.random(300) < 0.2)
    once, thrice = (evaluate("truth", "guess", data=pd.concat([rows] * times, ignore_index=True)) for times in (1, 3))
    assert thrice.certificate.bound == once.certificate.bound
    assert "600 exact copies" in thrice.answer

    oversampled = pd.concat([rows, *[rows[rows["truth"] == 1]] * 5], ignore_index=True)
    assert not evaluate("truth", "guess", data=oversampled, require="precision>=0.9").passes
    assert evaluate("truth", "guess", data=oversampled, require="precision>=0.9", groups="none").passes


def test_f1_and_auc_are_scikit_learns_and_lie_above_their_bounds():
    rng = np.random.default_rng(0)
    score = rng.beta(0.3, 0.6, 3000).round(2)
    truth = (rng.random(3000) < score).astype(int)
    result = evaluate(truth, scores=score, require=["f1>=0.6", "auc>=0.8"])
    (f1,), (auc,) = result.of("f1"), result.of("auc")
    assert result.passes
    assert f1.value > max(metrics.f1_score(truth, score >= other) for other in (0.1, 0.3, 0.5, 0.7)) - 0.01
    assert 0.6 < f1.low < f1.value == pytest.approx(metrics.f1_score(truth, score >= result.threshold))
    assert auc.value - 0.03 < auc.low < auc.value == pytest.approx(metrics.roc_auc_score(truth, score))
    with pytest.raises(InputError, match="only for independent rows"):
        evaluate(truth, scores=score, require="auc>=0.8", groups=np.arange(3000) // 3)


@pytest.mark.parametrize("others", [12, 200])
def test_the_bound_on_the_auc_holds_where_it_varies_most(others):
    """Each positive row scores above all the others or below them all, so the AUC is a binomial share."""
    truth, hits = np.arange(12 + others) < 12, np.arange(13)
    scores = (np.r_[np.arange(12) < count, np.full(others, 0.5)] for count in hits)
    lows = np.array([evaluate(truth, scores=own, require="auc>=0.5").of("auc")[0].low for own in scores])
    failures = [stats.binom.pmf(hits[lows > area], 12, area).sum() for area in np.linspace(0, 1, 500)]
    assert 0.01 < max(failures) <= 0.05


def test_specificity_is_the_false_positive_rate_turned_round():
    assert parsed(["specificity>=90%", "PPV>=0.7"]) == parsed(["fpr<=0.1", "precision>=0.7"])


def test_a_score_for_the_other_class_is_pointed_out():
    truth = np.arange(400) % 2
    score = 0.5 * truth + np.random.default_rng(0).random(400) / 2
    assert "other class" in evaluate(truth, scores=1 - score).to_text()
    assert not evaluate(truth, scores=score).notes


def test_rows_that_only_share_a_few_related_columns_are_no_copies():
    rng = np.random.default_rng(0)
    town, truth = rng.integers(6, size=2000), rng.integers(2, size=2000)
    rows = pd.DataFrame({"town": town, "county": town // 2, "coast": town < 3, "zone": town % 3, "verdict": truth})
    guess = truth ^ (rng.random(2000) < 0.03)
    assert evaluate(truth, guess, data=rows).answer == evaluate(truth, guess).answer


def test_a_trees_probabilities_are_neither_subjects_nor_copies():
    rng = np.random.default_rng(0)
    shares = rng.dirichlet([0.1] * 5, 25)[rng.integers(25, size=3000)]
    truth, guess = (shares.cumsum(1) < rng.random((3000, 1))).sum(1), shares.argmax(1)
    assert evaluate(truth, guess, data=pd.DataFrame(shares).add_prefix("p")).answer == evaluate(truth, guess).answer
