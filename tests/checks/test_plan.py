"""Each check fires on the fault that it is for, and not on that fault's innocent twin."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.ndimage import gaussian_filter
from sklearn import datasets

from genbits.bounds.results import Certificate
from genbits.checks.alike import Likeness, find_subjects
from genbits.checks.findings import Checks, Finding
from genbits.checks.fresh_rows import check_test_errors, check_unlabelled
from genbits.checks.losses import examine_losses
from genbits.checks.plan import examine


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def alarms(plan):
    return {finding.name: finding.outcome for finding in plan.checks.findings if finding.outcome != "passed"}


def noise(rng, rows, width=4, **more):
    return pd.DataFrame(rng.normal(size=(rows, width))).add_prefix("v").assign(**more)


def herd(rng, spread=0.1):
    """Thirty animals, each with a look and a class of its own, in shuffled rows."""
    who = rng.integers(30, size=600)
    return noise(rng, 600, 6) * spread + rng.normal(size=(30, 6))[who], rng.integers(2, size=30)[who], who


@pytest.mark.parametrize("spread", [0.1, 10])
@pytest.mark.parametrize("spelled", [lambda who: [f"goat {k}" for k in who], lambda who: 3 * who + 100])
def test_subjects_are_found_under_any_name(rng, spelled, spread):
    x, y, who = herd(rng, spread)
    plan = examine(x.assign(tag=spelled(who)), y)
    assert (alarms(plan), plan.subject, plan.bits) == ({"subjects": "both_bounds"}, "tag", 1)
    np.testing.assert_array_equal(plan.groups, pd.factorize(who)[0])


def test_a_column_that_no_model_reads_still_shows_subjects(rng):
    x, y, who = herd(rng)
    assert examine(x.assign(tag=who), y, unused=["tag"]).subject == "tag"


def test_a_whole_number_measurement_that_decides_the_class_is_no_id(rng):
    age = rng.integers(20, 70, 1000)
    assert alarms(examine(noise(rng, 1000, age=age), (age > 50).astype(int))) == {}


def test_unnamed_subjects_withhold_unless_they_are_declared(rng):
    x, y, who = herd(rng)
    assert alarms(examine(x, y)) == {"near_copies": "withheld"}
    assert alarms(examine(x, y, who)) == {}
    assert alarms(examine(x, y, np.arange(600))) == {"near_copies": "withheld"}
    assert alarms(examine(x, y, independent=True)) == {"independence": "declared"}


def test_loose_subjects_show_in_the_order_of_the_file(rng):
    x, y, who = herd(rng, 0.7)
    order = np.argsort(who)
    assert alarms(examine(x.iloc[order], y[order])) == {"runs": "withheld"}


def test_repairs_are_chosen_without_the_unseen_rows(rng):
    x, y, who = herd(rng)
    x, y = pd.concat([x.assign(tag=who), noise(rng, 600, 6, tag=who)]), np.r_[y, rng.integers(2, size=600)]
    assert examine(x, y, seen=np.arange(600)).subject == "tag"
    assert examine(x, y, seen=np.arange(600, 1200)).subject is None


def test_a_running_number_is_left_out_and_a_sorted_measurement_is_not(rng):
    y, rising = np.repeat([0, 1], 200), np.sort(rng.normal(size=400))
    assert examine(noise(rng, 400, stamp=rising), y).left_out == ("stamp",)
    order = rng.permutation(400)
    assert examine(noise(rng, 400, slip=5000 + 3 * order), y[order]).left_out == ("slip",)
    assert examine(noise(rng, 400, size=rising), (rising + 0.1 * rng.normal(size=400) > 0).astype(int)).left_out == ()


def test_a_copy_of_the_target_is_left_out_kept_or_held_against_a_model(rng):
    y = rng.integers(2, size=200)
    x = noise(rng, 200, state=np.array(["shut", "open"])[y], paid=np.where(y, rng.random(200), np.nan))
    assert examine(x, y).left_out == ("state", "paid")
    assert alarms(examine(x, y, keep=["state", "paid"])) == {}
    assert alarms(examine(x, y, uses=["v0"])) == {}
    assert alarms(examine(x, y, uses=["state"])) == {"target_copy": "withheld"}
    alone = examine(x[["state"]], y)
    assert (alarms(alone), alone.left_out) == ({"target_copy": "withheld"}, ())


def test_numbered_subjects_in_a_file_sorted_by_class_count_even_if_they_look_alike(rng):
    tree = np.arange(400) // 8
    plan = examine(noise(rng, 400, tree=tree), (tree >= 30).astype(int))
    assert (plan.left_out, plan.subject) == (("tree",), "tree")


def test_a_copy_of_the_target_may_slip_but_a_good_predictor_stays(rng):
    y = rng.integers(2, size=1000)
    x = noise(rng, 1000, state=y ^ (rng.random(1000) < 0.015), quick_test=y ^ (rng.random(1000) < 0.06))
    assert examine(x, y).left_out == ("state",)


def test_a_shuffled_clock_is_left_out_and_a_deciding_measurement_is_not(rng):
    order = rng.permutation(400)
    x = noise(rng, 400, stamp=np.cumsum(rng.uniform(0.5, 1.5, 400))[order])
    assert examine(x, (order < 150).astype(int)).left_out == ("stamp",)
    assert examine(x, (x["v0"] > 0).to_numpy(int)).left_out == ()


def test_related_columns_that_coincide_in_both_classes_are_no_copies(rng):
    town = rng.integers(60, size=3000)
    x = np.column_stack([town, town // 3, town // 6, town // 12])
    assert examine(x, (rng.random(3000) < 0.2).astype(int)).copies is None


def test_copies_are_joined_and_coincidences_are_not(rng):
    x, y = rng.integers(5, size=(600, 6)), (rng.random(600) < 0.1).astype(int)
    assert examine(x[:, :3], y).copies is None
    assert examine(x, y).copies is None
    rows = np.r_[:600, np.tile(np.flatnonzero(y), 3)]
    copies = examine(x[rows], y[rows]).copies
    np.testing.assert_array_equal(copies, copies[rows])
    assert examine(x[rows], y[rows], trust_repeats=True).copies is None


def test_interpolated_rows_withhold(rng):
    x, y = rng.normal(size=(400, 6)), np.arange(400) < 30
    made = x[:30] + rng.random((8, 30, 1)) * (np.roll(x[:30], 1, 0) - x[:30])
    plan = examine(np.vstack([x, *made]), np.r_[y, np.ones(240)].astype(int), classes=["well", "ill"])
    assert "class 'ill' lie on a straight line" in plan.checks.withheld


def test_flipped_and_dimmed_images_withhold(rng):
    images, y = 128 + 300 * gaussian_filter(rng.normal(size=(200, 14, 20, 3)), (0, 1, 1, 0)), rng.integers(2, size=200)
    assert alarms(examine(images, y)) == {}
    assert alarms(examine(np.vstack([images, 0.8 * images[:, :, ::-1]]), np.tile(y, 2))) == {"near_copies": "withheld"}


def test_drift_withholds_only_where_it_raises_the_error(rng):
    time = rng.random(1500)
    x = noise(rng, 1500, when=pd.Timestamp("2021-01-01") + pd.to_timedelta(time * 700, "D"))
    y = (x["v0"] > 0).to_numpy(int)
    assert alarms(examine(x.assign(v0=x["v0"] + 3 * time), y)) == {"drift": "withheld"}
    assert alarms(examine(x.assign(v1=x["v1"] + time), y)) == {}
    assert alarms(examine_losses(rng.random(1500) < 0.3 * time, x)) == {"drift": "withheld"}
    assert alarms(examine_losses(rng.random(1500) > 0.3 + time / 2, x)) == {}


def test_losses_that_differ_between_subjects_give_both_bounds(rng):
    who, age = np.repeat(np.arange(12), 100), rng.integers(20, 80, 1200)
    columns = pd.DataFrame({"ward": [f"w{k}" for k in who], "age": age})
    assert examine_losses(rng.random(1200) < rng.beta(1, 4, 12)[who], columns).subject == "ward"
    assert examine_losses(rng.random(1200) < (age - 20) / 60, columns).subject is None


def test_the_bound_for_known_wards_is_also_only_for_their_known_patients(rng):
    who = np.arange(3000) // 50
    columns = pd.DataFrame({"ward": [f"w{k % 10}" for k in who], "patient": [f"p{k}" for k in who]})
    losses = rng.random(3000) < (who % 2) / 2 + rng.random(60)[who] / 2
    (values,) = examine_losses(losses, columns).checks.details("both_bounds")
    assert values == "the 10 values of 'ward' and those of 'patient'"


def test_subjects_are_found_without_labels(rng):
    x, _, who = herd(rng, 1)
    columns = pd.DataFrame({"cage": rng.permutation(who), "tag": who})
    assert find_subjects(columns, x.to_numpy()).name == "tag"
    assert find_subjects(columns[["cage"]], x.to_numpy()) is None


def test_likeness_is_the_analysis_of_variance(rng):
    codes = rng.integers(9, size=200)
    values = rng.normal(size=200) + codes / 10
    likeness = Likeness.of(values[:, None], codes)
    assert (likeness.ratio, likeness.chance) == pytest.approx(stats.f_oneway(*(values[codes == k] for k in range(9))))


def test_independent_rows_seldom_raise_an_alarm():
    fired = 0
    for rng in map(np.random.default_rng, range(100)):
        x = noise(rng, 150, 5, shop=rng.integers(25, size=150).astype(str), day=rng.integers(900, size=150)).round(1)
        x["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(x["day"], "D")
        fired += bool(alarms(examine(x, (x["v0"] + rng.normal(size=150) / 2 > 0).to_numpy(int))))
    assert fired <= 2


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_ordinary_tables_raise_no_alarm(name):
    assert alarms(examine(*getattr(datasets, f"load_{name}")(return_X_y=True))) == {}


def test_further_rows_contradict_a_bound_only_beyond_chance(rng):
    most = int(stats.binom.isf(0.01, 200, 0.1))
    found = (check_test_errors(0.1, np.zeros(200), np.arange(200) < errors, False) for errors in (0, most, most + 1))
    assert [finding.outcome for finding in found] == ["passed", "passed", "withheld"]
    x = noise(rng, 900, kind=rng.choice(["a", "b"], 900))
    own, later = x[:500], x[500:].assign(v2=x["v2"] + 0.5)
    assert check_unlabelled(own, x[500:]).outcome == "passed"
    assert "'v2'" in check_unlabelled(own, later).detail


def test_a_withheld_guarantee_shows_no_bound_anywhere():
    certificate = Certificate(0.0123, "the error", 0.05, 400, 1, 0.0, ())
    withheld = Checks((Finding("drift", "withheld", "They drift."),)).on(certificate, certificate)
    assert (withheld.bound, withheld.known_groups_bound, withheld.to_dict()["error_bound"]) == (None, None, None)
    assert "0123" not in repr(withheld)
    assert str(withheld) == "No guarantee is given. They drift."
    assert str(Checks((Finding("drift"),)).on(certificate)) == str(certificate)


def test_one_island_among_independent_rows_is_no_repeated_subject(rng):
    x, y = rng.normal(size=(2000, 5)), rng.integers(2, size=2000)
    x[:180], y[:180] = x[:180] / 10 + 20, 0
    x[180], y[180] = 15, 1
    assert alarms(examine(x, np.where(np.arange(2000) > 180, x[:, 0] > 0, y).astype(int))) == {}


def test_declared_groups_that_share_a_larger_unit_withhold(rng):
    x, y, who = herd(rng, 10)
    x, visits = x.assign(tag=who), pd.factorize(10 * who + rng.integers(6, size=600))[0]
    assert alarms(examine(x, y, visits)) == alarms(examine_losses(y, x, visits)) == {"subjects": "withheld"}
    assert alarms(examine(x, y, visits, keep=["tag"])) == alarms(examine(x, y, who)) == {}


def test_words_are_no_counters_and_have_no_order(rng):
    x, y = noise(rng, 600, url=[rng.bytes(6).hex() for _ in range(600)]), np.repeat([0, 1], 300)
    assert examine(x, y).left_out == ()
    assert examine(x.assign(url=[f"{row:05}" for row in range(600)]), y).left_out == ("url",)
    assert check_unlabelled(x[:300], x[300:]).outcome == "passed"


def test_subjects_that_join_one_after_another_are_no_drift(rng):
    x, y, who = herd(rng)
    x["seen"] = pd.Timestamp("2021-01-01") + pd.to_timedelta(20 * who + rng.integers(9, size=600), "D")
    assert alarms(examine(x, y, who)) == alarms(examine_losses(y, x[["seen"]], who)) == {}


def test_drift_shows_among_subjects_that_stay(rng):
    time, who = rng.random(3000), rng.integers(60, size=3000)
    x = noise(rng, 3000, when=pd.Timestamp("2021-01-01") + pd.to_timedelta(time * 700, "D"))
    assert alarms(examine(x.assign(v0=x["v0"] + 3 * time), (x["v0"] > 0).to_numpy(int), who)) == {"drift": "withheld"}


def test_a_one_hot_target_is_a_copy_and_one_telling_trait_is_not(rng):
    y = rng.integers(4, size=200)
    assert examine(noise(rng, 200, a=y == 0, b=y == 1, c=y == 2), y).left_out == ("a", "b", "c")
    assert examine(noise(rng, 200, a=y == 0), y).left_out == ()


def test_real_rows_of_coarse_measurements_raise_no_alarm(shared):
    calls = pd.read_csv(shared("data/tables/bank-additional.csv"), sep=";")
    x, y = calls.drop(columns=["duration", "y"]), (calls["y"] == "yes").to_numpy(int)
    assert [alarms(examine(x[first:], y[first:])) for first in range(4)] == [{}] * 4


def test_ids_given_out_class_by_class_are_subjects_and_a_telling_measurement_is_not(rng):
    x, _, who = herd(rng)
    assert examine(x.assign(tag=who), (who >= 15).astype(int)).subject == "tag"
    flowers, kind = datasets.load_iris(return_X_y=True)
    assert {examine(flowers[:, 1::2], kind, seen=rng.permutation(150)[:120]).subject for _ in range(10)} == {None}
