"""Description-length certificates: their arithmetic, their coverage and their guards."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, hypergeom, norm
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from genbits import InputError, certify, load_model, predict, save_model, verify
from genbits.codes.models import Scores, Tree
from genbits.codes.recipes import Options
from genbits.codes.search.spelling import encode
from genbits.releases import Release
from genbits.tasks.certify.featuriser import Featuriser
from genbits.tasks.certify.readable import tree_lines


def noisy(rows, seed=0, columns=3):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns))
    return x, (x[:, 0] + x[:, 1] + 0.5 * rng.normal(size=rows) > 0).astype(int)


def shuffled_digits():
    data, order = load_digits(), np.random.default_rng(0).permutation(1797)
    return data.images[order], data.target[order]


@pytest.fixture(scope="module")
def digits():
    x, y = (part[:700] for part in shuffled_digits())
    return x, y, certify(x, y)


@pytest.mark.parametrize("family", ["tree", "linear"])
def test_the_bound_is_occams_for_the_predictions_and_the_bits(plants, family):
    x, y = plants.drop(columns=["kind", "height"]), plants["kind"]
    result = certify(x, y, family=family, delta=0.01)
    claim, model = result.model.claim, result.model
    assert claim.bits == len(model.code)
    assert claim.train_errors == (model.predict(x) != y).sum()
    assert claim.evidence_rows == len(x) - len(model.quotes) <= len(x) - 3
    level = binom.logcdf(claim.train_errors, claim.evidence_rows, claim.error_bound)
    assert level == pytest.approx(np.log(0.01) - claim.bits * np.log(2), abs=1e-6)
    assert "soil" in model.used_columns
    assert verify(model, x[::-1][x.columns[::-1]], y[::-1])


def test_the_better_family_wins():
    x, y = noisy(1500)
    assert "linear" in certify(x, y, family="readable").sentences[0]
    crossed = certify(x, (x[:, 0] > 0.2) ^ (x[:, 1] > 0), family="readable")
    assert "tree of 3 tests" in crossed.sentences[0]
    assert crossed.model.claim.train_errors == 0
    assert crossed.model.predict(np.array([[1.0, -1, 0]])).tolist() == [True]


def test_every_kind_of_cell_can_decide(make_plants):
    table = make_plants(400).drop(columns="kind")
    table["span"] = [f"{value} mm" for value in table["height"] % 7]
    table["gene"] = np.resize(["Aa", "AA", "aa"], 400)
    truths = {
        "'sown' is 2023": pd.to_datetime(table["sown"]) < "2023-09-01",
        "'remark' has the word 'rain'": table["remark"].str.contains("rain"),
        "'weight' is missing": table["weight"].isna(),
        "'span' is at most": table["height"] % 7 < 3,
        "'gene' is 'Aa'": table["gene"] == "Aa",
    }
    for words, y in truths.items():
        result = certify(table, y, keep=list(table), family="tree")
        assert result.model.claim.train_errors == 0
        assert words in tree_lines(result.model.decoded)[0][1]
        assert verify(result.model, table, y).holds


def test_dropping_columns_saves_no_bits():
    x, y = noisy(300, columns=64)
    table = pd.DataFrame(x).add_prefix("c")
    spare = list(table.columns[2:])
    bare, paid = certify(table[["c0", "c1"]], y, family="tree"), certify(table, y, family="tree", drop=spare)
    assert paid.model.claim.bits >= bare.model.claim.bits + 4
    assert verify(paid.model, table, y)
    assert verify(paid.model, table[["c0", "c1"]], y)
    assert "does not pay" in verify(bare.model, table, y).objections[0]


@pytest.mark.parametrize("ids", [None, "numbers", "names", "words"])
def test_random_labels_certify_nothing_below_chance(ids):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.normal(size=(200, 10))).add_prefix("x")
        if ids:
            spelled = {"numbers": "{}", "names": "k{}", "words": "case number n{}"}[ids]
            table["tag"] = [spelled.format(number) for number in rng.permutation(5000)[:200]]
        result = certify(table, rng.choice(["yes", "no"], 200))
        assert result.certificate.bound > 0.5
        assert "no better than always guessing" in result.verdict


def test_each_kind_of_certificate_covers_the_truth():
    """Inputs of few values make the models short, so these bounds are near enough to the truth to fail sometimes."""
    trials, delta, failures, slack = 40, 0.3, np.zeros(3), []
    for seed in range(trials):
        rng = np.random.default_rng(seed)
        x = rng.integers(2, size=(900, 1))
        y = x[:, 0] ^ (rng.random(900) < 0.2)
        options = {"delta": delta, "family": "tree", "unlabelled": x[600:]}
        among = certify(x[:600], y[:600], **options)
        box = certify(x[:600], y[:600], black_box=x[600:, 0] ^ (rng.random(300) < 0.1), **options)
        errors = (among.model.predict(x[600:]) != y[600:]).sum()
        failures += [
            among.new_rows_certificate.bound < 0.2,
            among.most_unlabelled_errors < errors,
            box.certificate.bound < 0.26,
        ]
        slack.append(among.new_rows_certificate.bound - 0.2)
    assert (failures <= delta * trials).all()
    assert np.mean(slack) < 0.13


def test_theorem_8_is_the_hypergeometric_count():
    x, y = noisy(900)
    result = certify(x[:600], y[:600], unlabelled=x[600:], family="tree")
    claim, most = result.model.claim, result.most_unlabelled_errors
    n, k = claim.evidence_rows, claim.train_errors
    tails = [hypergeom.cdf(k, n + 300, k + b, n) for b in (most, most + 1)]
    assert tails[0] >= 0.05 * 2.0**-claim.bits > tails[1]
    assert "among the 300 unlabelled rows" in str(result)
    assert verify(result.model, x[:600], y[:600])
    assert not verify(result.model, x[:600], y[:600], unlabelled=x[700:])


def test_a_black_box_that_memorises_is_bounded_above_its_true_error():
    x, y = noisy(12_000, seed=1)
    box = KNeighborsClassifier(1).fit(x[:1000], y[:1000])
    result = certify(x[:1000], y[:1000], unlabelled=x[1000:3000], black_box=box)
    assert (box.predict(x[3000:]) != y[3000:]).mean() < result.certificate.bound < 0.45
    assert result.model.claim.disagreements == (box.predict(x[1000:3000]) != result.model.predict(x[1000:3000])).sum()
    assert verify(result.model, x[:1000], y[:1000], unlabelled=x[1000:3000], black_box=box)
    assert not verify(result.model, x[:1000], y[:1000], unlabelled=x[1000:3000], black_box=1 - y[1000:3000])
    with pytest.raises(InputError, match="about a black box"):
        verify(result.model, x[:1000], y[:1000])
    with pytest.raises(InputError, match="not scores"):
        certify(x[:1000], y[:1000], unlabelled=x[1000:3000], black_box=norm.cdf(x[1000:3000, 0]))


def test_training_rows_given_again_are_refused_with_their_count(plants, make_plants):
    x, y = plants.drop(columns="kind"), plants["kind"]
    mixed = pd.concat([plants[:60].assign(plant_id="new"), make_plants(40, seed=1)])
    with pytest.raises(InputError, match="Of 100 test rows, 60 also"):
        certify(x, y, test=(mixed, mixed["kind"]))
    with pytest.raises(InputError, match="Of 100 unlabelled rows, 60 also"):
        certify(x, y, unlabelled=mixed)


def test_rows_that_coincide_by_chance_are_counted_and_kept():
    x, y = noisy(1460)
    x[1:40:2], y[1:40:2] = x[:40:2], y[:40:2]
    x[-10:], y[-10:] = x[100:110], y[100:110]
    result = certify(x[:1090], y[:1090], test=(x[1090:], y[1090:]), family="tree")
    assert result.test_rows == 370
    assert any("Of 370 test rows, 10 also" in note for note in result.notes)


def test_copies_of_rows_buy_no_tighter_bound():
    x, y = noisy(150)
    once = certify(x, y, family="tree").certificate.bound
    many, labels = np.tile(x, (10, 1)), np.tile(y, 10)
    result = certify(many, labels, family="tree")
    assert result.certificate.rows < 150
    assert result.certificate.bound > once - 0.02
    assert verify(result.model, many, labels)
    trusted = certify(many, labels, family="tree", trust_repeats=True)
    assert trusted.certificate.bound < once - 0.05
    assert "author's word" in " ".join(verify(trusted.model, many, labels).result.certificate.assumptions)


def test_groups_count_once():
    x, y = noisy(600)
    groups = pd.Series(np.arange(600) // 4, name="patient")
    result = certify(x, y, groups, family="tree")
    assert result.model.claim.evidence_groups == 150 - len(result.model.quotes)
    assert result.model.claim.train_errors == (result.model.predict(x) != y).sum()
    assert "a new 'patient' group" in str(result)
    assert verify(result.model, x, y, groups)
    with pytest.raises(InputError, match="about groups"):
        verify(result.model, x, y)


def test_a_class_with_one_row_and_a_new_category(plants):
    plants.loc[0, "kind"] = "orchid"
    for family in ("tree", "linear"):
        model = certify(plants[["soil"]], plants["kind"], family=family).model
        assert set(model.predict(pd.DataFrame({"soil": ["peat", "CLAY ", None]}))) <= set(plants["kind"])
        assert model.predict(pd.DataFrame({"Soil": ["CLAY "]})) == model.predict(pd.DataFrame({"soil": ["clay"]}))


def test_truth_values_match_however_they_are_exported():
    x, y = noisy(200)
    model = certify(pd.DataFrame({"paid": y == 1, "size": x[:, 2]}), y - 0.5, keep="paid", family="tree").model
    for spellings in ([0, 1], ["No", "YES"], ["False", "true"]):
        assert model.predict(pd.DataFrame({"paid": spellings})).tolist() == ["-0.5", "0.5"]
    assert "no row has that" in predict(model, pd.DataFrame({"paid": ["ja", "nein"] * 20})).notes[0]
    assert "empty here" in predict(model, pd.DataFrame({"paid": [None] * 40})).notes[0]


def test_edits_outside_the_code_cannot_change_a_verified_model():
    x, y = noisy(300)
    model = certify(x, y, family="tree").model
    reordered = replace(model, columns=model.columns[::-1])
    assert verify(reordered, x, y)
    np.testing.assert_array_equal(reordered.predict(x), model.predict(x))
    unchecked = replace(model, reading=replace(model.reading, dropped=model.columns))
    assert "were dropped" in verify(unchecked, x, y).objections[0]


def test_a_code_may_not_misread_the_order_of_dates():
    days = pd.Series(pd.date_range("2020-01-01", periods=300))
    x, y = pd.DataFrame({"day": days.dt.strftime("%d/%m/%Y")}), days < "2020-06-01"
    model = certify(x, y, family="tree").model
    root = model.decoded.rule.root
    turned = replace(model.decoded, rule=Tree(replace(root, test=replace(root.test, order="month-first"))))
    assert "another order" in verify(replace(model, code=encode(Options(), turned, 300, ["day"])), x, y).objections[0]


def test_the_target_and_a_row_counter_are_no_inputs(plants):
    result = certify(plants[["soil", "kind"]], plants["kind"])
    assert result.model.columns == ("soil",)
    assert verify(result, plants[["soil", "kind"]].reset_index(), plants["kind"])


def test_a_word_among_numbers_is_refused_unless_training_had_some(plants):
    x, asked = plants[["height"]].astype(object), pd.DataFrame({"height": [20, "tall"]})
    with pytest.raises(InputError, match="'tall' at index 1"):
        certify(x, plants["kind"], family="tree").model.predict(asked)
    x.loc[0, "height"] = "unknown"
    model = certify(x, plants["kind"], family="tree").model
    assert model.predict(asked)[0] == "fern"
    assert "count as missing" in predict(model, asked).notes[0]


@pytest.mark.parametrize(
    "x", [np.zeros((2, 1)), np.full((30, 2), np.nan), np.resize([np.inf, -np.inf, 1e308, -1e308, 5e-324], (30, 1))]
)
def test_degenerate_tables_get_a_true_bound(x):
    y = np.arange(len(x)) % 2
    result = certify(x, y)
    assert result.certificate.bound >= 0.5
    assert verify(result.model, x, y)


def test_images_train_a_learner_on_drawn_rows(digits, tmp_path):
    x, y, result = digits
    claim = result.model.claim
    assert claim.evidence_rows == 700 - result.trained_rows < 700
    assert 0 <= (result.model.predict(x) != y).sum() - claim.train_errors <= result.trained_rows
    assert result.to_dict()["readable_error_bound"] is None
    images, labels = shuffled_digits()
    assert (result.model.predict(images[700:]) != labels[700:]).mean() < claim.error_bound < 0.12
    save_model(result, tmp_path / "model")
    order = np.random.default_rng(0).permutation(700)
    with threadpool_limits(2):
        assert verify(load_model(tmp_path / "model"), x[order], y[order])


def test_other_labels_or_another_scale_of_pixels_are_noticed(digits):
    x, y, result = digits
    assert not verify(result.model, x, np.roll(y, 1))
    with pytest.raises(InputError, match="Scale them alike"):
        result.model.predict(x * 255)


def test_rough_features_give_the_exact_answers(monkeypatch):
    rng = np.random.default_rng(0)
    precise = rng.integers(-20, 20, (2000, 6)).astype(np.int16)
    rough = precise + rng.integers(-1, 2, precise.shape).astype(np.int16)
    monkeypatch.setattr(Featuriser, "features", lambda self, items, exact=True: (precise if exact else rough)[items])
    scores = Scores(rng.integers(-5, 5, (6, 4)).astype(float), np.zeros(4))
    assert (scores(rough).argmax(1) != scores(precise).argmax(1)).any()
    predicted = Featuriser(Release("a/b", "0")).predict(scores, np.arange(2000))
    np.testing.assert_array_equal(predicted, scores(precise).argmax(1))
