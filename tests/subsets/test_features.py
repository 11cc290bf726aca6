import itertools
import math

import numpy as np
import pandas as pd
import pytest
from memory import at_most_megabytes
from scipy import sparse
from scipy.stats import rankdata
from sklearn import feature_selection as fs
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from space_contract import SpaceContract

from genbits.agreement.capacity import capacity
from genbits.errors import InputError
from genbits.spaces.subsets.space import SubsetSpace
from genbits.tasks.features.analysis import _curve, select_features
from genbits.tasks.features.selectors import NAMED, ranked, resolved


class TestSubsetSpace(SpaceContract):
    @pytest.fixture(params=[(6, 2), (3, 3)])
    def case(self, request):
        parts, size = request.param
        subsets = itertools.combinations(range(parts), size)
        return SubsetSpace(parts, size), np.array([np.isin(range(parts), subset) for subset in subsets])


def test_many_parts_against_exact_integers():
    ways = sum(math.comb(500, j) * math.comb(2500, 200 - j) * 7**j for j in range(201))
    costs = np.repeat([-math.log(7), 0], [500, 2500])
    assert SubsetSpace(3000, 200).log_partition(costs) == pytest.approx(math.log(ways), abs=1e-8)


def study(rng, rows=40, effects=(3,) * 4 + (0,) * 36):
    y = np.arange(rows) % 2
    return rng.normal(size=(rows, len(effects))) + y[:, None] * np.array(effects), y


def test_the_estimate_matches_fresh_studies_of_half_the_size():
    rng, effects = np.random.default_rng(0), np.r_[np.linspace(2, 0.3, 30), np.zeros(270)]
    tops = [set(np.argsort(-fs.f_classif(*study(rng, 20, effects))[0])[:20]) for _ in range(200)]
    true = np.mean([len(one & other) for one, other in itertools.pairwise(tops)])
    results = [select_features(*study(rng, 40, effects), top=20, deals=3) for _ in range(10)]
    assert np.mean([result.found_again for result in results]) == pytest.approx(true, abs=1)
    assert results[0].features["in_both_halves"].sum() == pytest.approx(results[0].found_again)


@pytest.mark.parametrize("selector", ["f", ExtraTreesClassifier(3, max_features=1, max_depth=3, random_state=0)])
def test_pure_noise_repeats_by_chance_alone_even_with_a_fixed_random_state(selector):
    result = select_features(*study(np.random.default_rng(0), effects=[0] * 400), selector, top=10, deals=6)
    assert result.found_again < 1
    assert result.capacity_bits < 0.03 * result.ceiling_bits


@pytest.mark.parametrize(
    "selector",
    [
        *NAMED,
        fs.SelectKBest(k=4),
        fs.SelectFdr(),
        fs.SelectFromModel(LogisticRegression()),
        make_pipeline(StandardScaler(), fs.RFE(LogisticRegression(), n_features_to_select=4, step=6)),
    ],
    ids=str,
)
def test_any_selector_puts_the_strong_features_first(selector):
    x, y = study(np.random.default_rng(0))
    ranks, _ = ranked(resolved(selector, False, 10)[0], x - x.min(0), y, 0)
    assert set(np.argsort(ranks)[:4]) == {0, 1, 2, 3}


@pytest.mark.parametrize(("numeric", "score"), [(False, fs.f_classif), (True, fs.f_regression)])
def test_the_default_score_ranks_as_scikit_learns_does(numeric, score):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(30, 50)), rng.integers(3, size=30)
    x[:, 0] = 0.1
    ours, theirs = (ranked(one, x[:, 1:], y, 0)[0] for one in (resolved("f", numeric, 5)[0], score))
    assert ours.tolist() == theirs.tolist()
    assert ranked(resolved("f", numeric, 5)[0], 1e200 * x, y, 0)[0].tolist() == [50, *ours]


@pytest.mark.parametrize(
    ("shape", "deals", "limit"), [((10**5, 10**5), 20, "250,000,000 cells"), ((40, 10**6), 21, "from 1 to 20")]
)
def test_input_past_a_limit_is_refused_before_it_is_made_dense(shape, deals, limit):
    with at_most_megabytes(50), pytest.raises(InputError, match=limit):
        select_features(sparse.coo_array(shape), np.arange(shape[0]) % 2, deals=deals)


def test_a_selectors_own_count_a_numeric_target_and_missing_cells():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 12))).add_prefix("gene ")
    table["dose"] = table["gene 3"] + table["gene 7"]
    table.iloc[::9, 3] = np.nan
    result = select_features(table, table["dose"], fs.SelectKBest(fs.f_regression, k=2), deals=2)
    assert (set(result.selected["name"]), result.found_again) == ({"gene 3", "gene 7"}, 2)
    assert result.capacity_bits == pytest.approx(math.log2(66), abs=0.01)


def test_ties_and_favouritism_are_no_findings():
    x, y = study(np.random.default_rng(0), effects=[0] * 40)
    tied = select_features(x, y, lambda x, y: np.ones(40), top=10, deals=2)
    assert (tied.found_again, tied.capacity_bits) == pytest.approx((2.5, 0), abs=1e-6)
    biased = select_features(x * 1.5 ** np.arange(40), y, fs.VarianceThreshold(), deals=2)
    assert biased.by_chance == pytest.approx(biased.found_again, abs=0.6)
    assert "shuffled target" in biased.notes[0]


def test_copies_and_groups_stay_in_one_half():
    rng = np.random.default_rng(0)
    x, y = (np.repeat(own, 10, 0) for own in study(rng, 20, [0] * 300))
    near = x + rng.normal(0, 0.01, x.shape)
    assert select_features(near, y, top=10, deals=4).found_again > 3
    assert select_features(near, y, top=10, deals=4, groups=np.arange(200) // 10).found_again < 1.2
    assert select_features(x, y, top=10, deals=4).found_again < 1.2


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"top": 40}, "from 1 to 39"),
        ({"y": np.zeros(40)}, "same in every row"),
        ({"y": np.arange(40), "numeric": False}, "too few to halve"),
        ({"y": np.arange(40) < 2}, "each of two classes"),
        ({"y": [0, 1]}, "one target a row"),
        ({"selector": "chi2"}, "non-negative"),
        ({"selector": KNeighborsClassifier()}, "does not rank"),
        ({"selector": fs.SelectKBest}, "estimator object"),
    ],
)
def test_bad_input(change, complaint):
    x, y = study(np.random.default_rng(0))
    with pytest.raises(InputError, match=complaint):
        select_features(**{"x": x, "y": y} | change)


def test_categories_are_features():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(200, 8))).assign(
        plan=rng.choice(["basic", "plus", "pro"], 200),
        autopay=rng.choice(["Yes", "yes ", "No", ""], 200, p=[0.3, 0.2, 0.45, 0.05]),
        remark=[f"call {row}" for row in range(200)],
    )
    result = select_features(x, (x["plan"] == "pro") | (x["autopay"] == "No"), top=2, deals=3)
    assert sorted(name.casefold() for name in result.selected["name"]) == ["autopay = yes", "plan = pro"]
    assert len(result.features) == 12


@pytest.mark.parametrize("levels", [3, 200])
def test_the_bits_are_those_of_the_general_search(levels):
    rng = np.random.default_rng(0)
    ranks = rankdata(rng.integers(levels, size=(3, 2, 60)) + levels * (np.arange(60) > 7), axis=2)
    general = capacity(SubsetSpace(60, 10), np.log(ranks)).capacity_bits
    assert _curve(ranks, 10).capacity_bits == pytest.approx(general, abs=0.01)
