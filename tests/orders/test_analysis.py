import itertools

import choix
import evalica
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, ndtr

import genbits


def games(*results):
    """From (winner, loser, times)."""
    return pd.DataFrame(results, columns=["winner", "loser", "count"])


def board(table, **options):
    return genbits.rank(table, capacity=False, **options).items.set_index("name")


def simulated(rng, truth, rows, ties=0.0, link=expit, unevenness=0.0, luck=0.0, home=0.0):
    """Items are named by their number. Each has its own luck on each of 13 prompts."""
    activity = rng.lognormal(0, unevenness, len(truth))
    left, right = rng.choice(len(truth), (2, rows), p=activity / activity.sum())
    prompt, scores = rng.integers(13, size=rows), truth + rng.normal(0, luck, (13, len(truth)))
    neutral, chance = rng.random(rows) < 0.3, rng.random(rows)
    gaps = scores[prompt, left] - scores[prompt, right] + home * ~neutral
    winner = np.select([chance < link(gaps - ties), chance < link(gaps + ties)], ["left", "tie"], "right")
    table = pd.DataFrame({"left": left, "right": right, "winner": winner, "prompt": prompt, "neutral": neutral})
    return table[left != right]


def coverage(items, truth):
    ranks = stats.rankdata(-truth[items.index.astype(int)])
    return ((items["low"] <= ranks) & (ranks <= items["high"])).mean()


@pytest.mark.parametrize(
    ("spread", "design"),
    [(1, {"unevenness": 1.0, "ties": 0.7}), (0.7, {"link": ndtr}), (0.1, {})],
    ids=["uneven with ties", "Thurstone", "nearly equal"],
)
def test_intervals_cover_and_are_no_wider_than_that_needs(spread, design):
    rng, shares = np.random.default_rng(1), []
    for _ in range(25):
        truth = rng.normal(0, spread, 25)
        shares.append(coverage(board(simulated(rng, truth, 2000, **design).iloc[:, :3]), truth))
    assert 0.93 <= np.mean(shares) <= 0.98


def test_thousands_of_verdicts_on_13_prompts_cover_with_the_prompts_as_groups():
    rng, shares = np.random.default_rng(2), []
    for _ in range(20):
        table = simulated(rng, truth := rng.normal(0, 0.8, 25), 5000, ties=0.5, luck=0.7).drop(columns="neutral")
        shares.append([coverage(board(table, groups="prompt"), truth), coverage(board(table.iloc[:, :3]), truth)])
    grouped, ungrouped = np.mean(shares, 0)
    assert ungrouped < 0.9 < 0.93 <= grouped <= 0.98
    careless, careful = (genbits.rank(table, groups=groups, capacity=False) for groups in (None, table["prompt"]))
    assert (careless.likely_groups, careless.unit, careful.unit) == (("prompt",), "row", "'prompt' group")
    assert "not to new ones" in careless.scope
    assert "new 'prompt' groups like these 13" in careful.scope


def test_ballots_and_scores_cover():
    rng, shares = np.random.default_rng(3), []
    for _ in range(20):
        truth = rng.normal(0, 0.7, 20)
        ballots, scores = truth + rng.gumbel(size=(15, 20)), truth[:, None] + rng.normal(0, 0.3, (20, 2))
        shares.append([coverage(board(ballots, input="ballots", best="high"), truth), coverage(board(scores), truth)])
    assert np.mean(shares, 0) == pytest.approx([0.955] * 2, abs=0.025)


def test_copies_of_a_verdict_add_nothing_within_a_group():
    table = simulated(np.random.default_rng(0), np.linspace(-1, 1, 12), 1500).assign(question=lambda t: t.index)
    once, copied = board(table), board(pd.concat([table] * 6), groups="question")
    np.testing.assert_allclose(copied["standard_error"], once["standard_error"][copied.index], rtol=0.12)


def test_scores_equal_those_of_choix_and_evalica():
    table = simulated(np.random.default_rng(0), np.linspace(-2, 2, 30), 4000, ties=0.5, unevenness=0.5)
    ours = board(table).rename(int).sort_index()["score"]
    sides = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    theirs = evalica.bradley_terry(table["left"], table["right"], [sides[side] for side in table["winner"]], limit=1000)
    wins = np.zeros((30, 30))
    share = table["winner"].map({"left": 1, "tie": 0.5, "right": 0}).to_numpy()
    np.add.at(wins, (table["left"], table["right"]), share)
    np.add.at(wins, (table["right"], table["left"]), 1 - share)
    for peer in (np.log(theirs.scores.sort_index()), choix.ilsr_pairwise_dense(wins)):
        np.testing.assert_allclose(ours, peer - peer.mean(), atol=0.005)


def test_two_items_follow_the_binomial():
    result = genbits.rank(games(("a", "b", 600), ("b", "a", 400)))
    assert -result.items["score"].diff()[1] == pytest.approx(np.log(1.5), abs=1e-4)
    assert result.items["standard_error"].sum() == pytest.approx((1000 * 0.6 * 0.4) ** -0.5, rel=0.01)
    assert result.capacity_bits == pytest.approx(1) == result.ceiling_bits


def test_pair_probabilities_come_true():
    rng, claims, facts = np.random.default_rng(4), [], []
    for _ in range(25):
        table = simulated(rng, truth := rng.normal(0, 0.5, 20), 700, ties=0.4).iloc[:, :3]
        above = genbits.rank(table, capacity=False).above
        scores = truth[above.index.astype(int)]
        claims += above.to_numpy().ravel().tolist()
        facts += (scores[:, None] > scores).ravel().tolist()
    pairs = pd.DataFrame({"claim": claims, "fact": facts})
    means = pairs.groupby(pd.cut(pairs["claim"], [0.501, 0.7, 0.9, 0.975, 1])).mean()
    np.testing.assert_allclose(means["fact"], means["claim"], atol=0.04)


def test_tiers_are_the_true_blocks_and_equals_have_one():
    rng = np.random.default_rng(0)
    found = genbits.rank(simulated(rng, np.repeat([1.5, 0, -1.5], 4), 2000), capacity=False)
    assert [sorted(map(int, tier)) for tier in found.tiers] == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]
    equals = genbits.rank(simulated(rng, np.zeros(30), 3000))
    assert len(equals.tiers) == 1
    assert equals.capacity_bits < 1.5


def test_capacity_grows_with_the_data_and_two_tables_are_matched_by_name():
    rng, truth = np.random.default_rng(0), np.linspace(-2, 2, 16)
    few, many, more = (simulated(rng, truth, rows) for rows in (200, 20_000, 20_000))
    assert 2 < genbits.rank(few, deals=2).capacity_bits < 20 < genbits.rank(many, deals=2).capacity_bits
    renamed = more[::-1].rename(columns={"left": "model_a", "right": "model_b"}).query("model_a != 3 and model_b != 3")
    both = genbits.rank(many, renamed)
    assert 0.85 * both.ceiling_bits < both.capacity_bits <= both.ceiling_bits == pytest.approx(40.25, abs=0.01)
    assert any("Only one table has '3'" in note for note in both.notes)
    opposed = genbits.rank(many, more.rename(columns={"left": "right", "right": "left"}))
    assert opposed.capacity_bits == 0
    assert opposed.disagreements[["rank_first", "rank_second"]].iloc[0].sum() == 17


def test_a_table_given_twice_is_not_counted_twice():
    table = simulated(np.random.default_rng(0), np.linspace(-1, 1, 8), 800)
    once, twice = board(table), board(table, second=table)
    np.testing.assert_allclose(twice["standard_error"], once["standard_error"], rtol=0.12)


def test_the_advantage_is_found_and_taken_out():
    rng, truth = np.random.default_rng(0), np.linspace(0, 2, 10)
    table = simulated(rng, truth, 20_000, home=1.0).query("right != 4")
    plain, fair = (genbits.rank(table, advantage=on, capacity=False) for on in (False, True))
    assert fair.advantage == pytest.approx(1, abs=0.06)
    assert fair.items["name"].tolist() == list("9876543210") != plain.items["name"].tolist()
    assert any("--advantage" in note for note in plain.notes)


def test_an_item_seen_in_one_group_is_provisional_and_uncertain():
    table = simulated(np.random.default_rng(0), np.zeros(15), 20_000, luck=0.7)
    items = board(table.query("prompt == 0 or (left != 7 and right != 7)"), groups="prompt")
    assert items.index[items["provisional"]].tolist() == ["7"]
    assert items["standard_error"]["7"] > 2.8 * items["standard_error"].median()


@pytest.mark.parametrize("beaten", ["9", "0"])
def test_a_team_with_one_match_won_is_provisional_and_not_first(beaten):
    table = simulated(np.random.default_rng(0), np.linspace(-2, 2, 10), 1000).astype(str).iloc[:, :3]
    items = board(pd.concat([table, pd.DataFrame([["new", beaten, "left"]], columns=table.columns)]))
    assert items.index[items["provisional"]].tolist() == ["new"]
    assert items["rank"]["new"] > 1
    assert (items["high"] - items["low"]).idxmax() == "new"


@pytest.mark.parametrize("only_game", [("D", "A"), ("D", "C"), ("B", "D")])
def test_a_clean_sweep_stays_finite_and_one_game_stays_uncertain(only_game):
    items = board(games(("A", "B", 5), ("B", "C", 3), ("C", "B", 2), (*only_game, 1)))
    assert np.isfinite(items[["score", "standard_error"]].to_numpy()).all()
    assert items.index.drop("D").tolist() == ["A", "B", "C"]
    assert (items.index[0], items["standard_error"].idxmax(), items["provisional"]["D"]) == ("A", "D", True)
    assert items["high"]["D"] > items["low"]["D"]


def test_no_order_is_claimed_between_leagues_that_never_meet():
    result = genbits.rank(games(*((a, b, 40) for a, b in ("ab", "bc", "xy", "yz")), ("p", "q", 1)))
    items = result.items.set_index("name")
    assert items[["rank", "low", "high"]].loc[list("acxzp")].to_numpy().tolist() == [[1, 1, 4], [3, 3, 6]] * 2 + [
        [7, 1, 8]
    ]
    assert result.above.loc[list("abc"), list("xyzpq")].isna().all(axis=None)
    assert result.within_leagues["high"].tolist() == [1, 2, 3, 1, 2, 3, 2, 2]
    assert result.capacity_bits <= np.log2(6 * 6 * 2) + 1e-9


def test_divisions_that_met_once_are_not_taken_to_be_equal():
    inside = [(a, b, 30) for league in ("abcde", "vwxyz") for a, b in itertools.permutations(league, 2)]
    above = genbits.rank(
        games(*inside, ("a", "b", 150), ("y", "z", 150), ("c", "x", 1), ("x", "c", 1)), capacity=False
    ).above
    assert above.loc["a", "b"] > 0.99
    assert above.loc["a", "z"] < 0.85


@pytest.mark.parametrize("times", [1, 3, 20])
def test_a_chain_of_15_items_has_its_best_first(times):
    chain = [f"item {number}" for number in np.random.default_rng(0).permutation(15)]
    items = board(games(*((a, b, times) for a, b in itertools.pairwise(chain))))
    assert items["rank"].to_dict() == {name: place for place, name in enumerate(chain, 1)}
    assert (items["low"] == items["high"]).all() == (times == 20)


def test_equal_records_share_a_rank():
    for table in (games(("a", "b", 9), ("b", "c", 9), ("c", "a", 9)), pd.DataFrame(np.full((3, 2), 7.0))):
        result = genbits.rank(table)
        assert result.items[["rank", "low", "high"]].to_numpy().tolist() == [[1, 1, 3]] * 3
        assert result.capacity_bits < 0.3


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.integers(0, 6), st.integers(1, 6), st.sampled_from(["left", "right", "tie"]), st.integers(1, 60)),
        min_size=2,
        max_size=15,
    ),
    st.booleans(),
)
def test_any_results_give_a_coherent_board_whichever_side_is_left(rows, grouped):
    table = pd.DataFrame(rows, columns=["left", "right", "winner", "count"]).eval("right = (left + right) % 7")
    options = {"groups": np.arange(len(table)) % 3 if grouped else None, "deals": 1}
    result = genbits.rank(table, **options)
    items, above = result.items, result.above.to_numpy()
    assert items.eval(f"1 <= low <= `rank` <= high <= {len(items)}").all()
    assert 0 <= result.capacity_bits <= result.ceiling_bits
    np.testing.assert_allclose(np.nan_to_num(above + above.T, nan=1), 1)
    tier = items["tier"].to_numpy(float, na_value=np.nan)
    assert not (above[tier[:, None] < tier] < 0.975).any()
    mirrored = table.assign(left=table["right"], right=table["left"]).replace({"left": "right", "right": "left"})
    other = board(mirrored, **options)
    np.testing.assert_allclose(other["score"][items["name"]], items["score"], atol=1e-6)


def test_football_and_language_models(shared):
    football = pd.read_csv(shared("data/comparisons/football_results.csv"))
    recent = genbits.rank(football, since=2022, until="2025-12", advantage=True, capacity=False)
    assert {"Spain", "Argentina"} <= set(recent.items["name"][:4])
    assert 0.3 < recent.advantage < 0.8
    crowd = genbits.rank(pd.read_csv(shared("data/comparisons/llmfao_crowd.csv")), capacity=False)
    assert (crowd.items["name"][0], crowd.likely_groups) == ("GPT 4", ("prompt", "worker", "id"))
