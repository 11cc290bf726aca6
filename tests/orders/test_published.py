"""Leaderboards in the shapes that people publish, with made-up numbers. Each is ranked as meant, or asked about."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import genbits

NAMES = [f"m{number}" for number in np.random.default_rng(0).permutation(24)]
"""Best first."""


def ranked(table, **options):
    return genbits.rank(table, capacity=False, **options)


def results(tasks, noise=3.0):
    """A row for each model, with percentages whose mean is in the order of NAMES."""
    rng = np.random.default_rng(len(tasks))
    luck = rng.normal(0, noise, (len(NAMES), len(tasks))) + rng.normal(0, 6, len(tasks))
    values = np.linspace(75, 40, len(NAMES))[:, None] + luck - luck.mean(1, keepdims=True)
    return pd.DataFrame(values.round(2), columns=tasks)


def whole(low, high):
    return np.random.default_rng(high).integers(low, high, len(NAMES))


def open_llm():
    table = results(["IFEval", "BBH", "MATH Lvl 5", "GPQA", "MUSR", "MMLU-PRO"])
    raw = (table / 130 + 0.25).round(2).add_suffix(" Raw")
    about = {"T": whole(0, 3).astype(str), "Model": NAMES, "Average ⬆️": table.mean(axis=1).round(2)}
    extras = {"Hub ❤️": whole(0, 3000), "#Params (B)": whole(1, 70), "CO₂ cost (kg)": whole(1, 99) / 7}
    return pd.concat([pd.DataFrame(about), table, raw], axis=1).assign(**extras, Merged=whole(0, 2) > 0)


def mteb():
    sizes = {"Classification": 12, "Clustering": 11, "Reranking": 4, "Retrieval": 15, "Summarization": 1}
    table = results([f"{task} Average ({size} datasets)" for task, size in sizes.items()], noise=8)
    mean = np.linspace(75, 40, 24)
    table = table.add(mean - table @ np.array([*sizes.values()]) / 43, axis=0).round(2)
    about = {"Rank": range(1, 25), "Model": NAMES, "Model Size (Million Parameters)": whole(30, 7000)}
    about |= {"Embedding Dimensions": whole(3, 40) * 128, "Average (43 datasets)": mean.round(2)}
    return pd.concat([pd.DataFrame(about), table], axis=1)


def cv_results():
    folds = results([f"split{fold}_test_score" for fold in range(5)]) / 100
    about = {"mean_fit_time": whole(1, 50) / 9, "std_fit_time": whole(1, 9) / 99, "param_C": whole(1, 100) / 10}
    summary = {"mean_test_score": folds.mean(axis=1), "std_test_score": folds.std(axis=1)}
    return pd.concat([pd.DataFrame(about), folds], axis=1).assign(params=NAMES, **summary, rank_test_score=range(1, 25))


def helm():
    table = results(["NarrativeQA - F1", "MMLU - EM", "GSM8K - EM", "MedQA - EM"], noise=0.2)
    table.iloc[1, 0] += 15  # The best by mean rank is not the best by mean.
    rate = ((table.rank() - 1) / 23).mean(axis=1)
    return pd.concat([pd.DataFrame({"Model": NAMES, "Mean win rate": rate}), table / 100], axis=1)


def single(**columns):
    return pd.DataFrame({"Rank": range(1, 25), "Model": NAMES} | columns)


SCORES = np.linspace(90, 50, 24).round(1)


def games(**columns):
    """Each model wins 3 of 4 against every worse one. The functions get the sides' numbers, and whether left won."""
    left, right = np.tile(np.transpose([*itertools.permutations(range(24), 2)]), 4)
    won = (left < right) ^ (np.arange(len(left)) < len(left) / 4)
    return pd.DataFrame({name: make(left, right, won) for name, make in columns.items()})


def left(one, other, won):
    return np.array(NAMES)[one]


def right(one, other, won):
    return np.array(NAMES)[other]


def verdict(win, loss):
    return lambda one, other, won: np.where(won, win, loss)


def long(question, value, **extras):
    table = (results([f"q{number}" for number in range(12)]) / 100).assign(model=NAMES)
    return table.melt("model", var_name=question, value_name=value).assign(**extras)


def by_dataset(corner):
    table = results([f"set {letter}" for letter in "abcdefgh"]).set_axis(NAMES).T
    return pd.concat([table, table.mean().to_frame("Average").T]).rename_axis(corner).reset_index()


def perfect(percentages):
    return (percentages / 75).clip(upper=1)


def races():
    rows = itertools.product(range(6), range(24))
    table = pd.DataFrame(
        [(race, NAMES[car], car + 1) for race, car in rows], columns=["raceId", "driverId", "position"]
    )
    return table.assign(points=(11 - table["position"]).clip(0), laps=58, grid=table["position"][::-1].to_numpy())


READ = {
    "Open LLM": open_llm,
    "MTEB": mteb,
    "cv_results_": cv_results,
    "an unnamed mean": lambda: (table := results(list("wxyz"))).assign(bench=table.mean(axis=1), model=NAMES)[
        ["model", "bench", *"wxyz"]
    ],
    "Arena's page": lambda: single(**{"Arena Score": 1000 + 4 * SCORES, "95% CI": "+4/-5", "Votes": whole(900, 9999)}),
    "Arena's ratings": lambda: single(rating=SCORES, variance=1.1, rating_q975=SCORES + 2, rating_q025=SCORES - 2),
    "ends and tokens": lambda: single(score=SCORES, lower=SCORES - 1, upper=SCORES + 2, avg_tokens=whole(400, 700)),
    "a harness": lambda: single(acc=SCORES / 100, acc_stderr=0.01),
    "mean, std and count": lambda: single(mean=SCORES, std=2.5, count=5),
    "perfect scores": lambda: by_dataset("Dataset").apply(lambda own: own if own.name == "Dataset" else perfect(own)),
    "questions": lambda: long("example_id", "pass1", benchmark_id="b"),
    "questions of any name": lambda: long("qid", "score"),
    "SWE-bench": lambda: (
        pd.DataFrame(np.arange(30)[:, None] >= np.arange(24), columns=NAMES)
        .astype(str)
        .rename_axis("instance_id")
        .reset_index()
    ),
    "football-data": lambda: games(Home=left, Away=right, HG=verdict(2, 0), AG=verdict(1, 3), Res=verdict("H", "A")),
    "a margin": lambda: games(
        home_team=left, away_team=right, home_score=verdict(9, 3), away_score=verdict(3, 7), result=verdict(6, -4)
    ),
    "lichess": lambda: games(
        white_id=left, black_id=right, winner=verdict("white", "black"), white_rating=verdict(1500, 1400)
    ),
    "PGN": lambda: games(White=left, Black=right, Result=verdict("1-0", "0-1")),
    "fights": lambda: games(red_fighter=left, blue_fighter=right, Winner=verdict("Red", "Blue")),
    "Arena-Hard's verdicts": lambda: games(model_a=left, model_b=right, verdict=verdict("A>>B", "B>A")),
    "AlpacaEval's shares": lambda: games(generator_1=left, generator_2=right, preference=verdict(1.02, 1.97)),
    "totals": lambda: games(
        model_a=left, model_b=right, wins_a=verdict(7, 2), wins_b=verdict(1, 5), ties=verdict(1, 0)
    ),
}
ASKED = {
    "HELM": (helm, "--by order", {"by": "order"}),
    "Kaggle": (lambda: single(Score=SCORES / 100, Entries=whole(1, 300)), "--drop", {"value": "Score", "size": 5000}),
    "Papers with Code": (
        lambda: single(**{"Top 1 Accuracy": SCORES, "Top 5 Accuracy": SCORES / 2 + whole(45, 52), "Year": 2020}),
        "'Rank' follows 'Top 1 Accuracy'",
        {"value": "Top 1 Accuracy", "size": 50_000},
    ),
    "two subjects": (
        lambda: single(math_score=SCORES, math_se=2.0, art_score=SCORES[::-1], art_se=2.5),
        "with --value",
        {"value": "math_score"},
    ),
    "a plus or minus": (lambda: single(score=[f"{one} ± 1.2" for one in SCORES]), "--error", {"error": "score"}),
    "Formula 1": (races, "with --value", {"value": "position"}),
    "data sets by models": (lambda: by_dataset("Dataset"), "--best", {"best": "high"}),
    "a corner for both": (lambda: by_dataset("dataset\\model"), "--best", {"best": "high"}),
    "a corner for the header": (lambda: by_dataset("Methods:"), "--best", {"best": "high"}),
    "large errors": (lambda: by_dataset("dataset").set_index("dataset").rsub(120).div(100), "--best", {"best": "low"}),
    "no corner": (lambda: by_dataset("name"), "--question 'name'", {"question": "name", "best": "high"}),
    "no names for the rows": (
        lambda: by_dataset("name")[NAMES],
        "--input questions",
        {"input": "questions", "best": "high"},
    ),
    "a square of wins": (
        lambda: pd.DataFrame(np.where(np.tri(24), 1, 3), NAMES, NAMES).iloc[::-1].reset_index(),
        "--input comparisons",
        {"input": "comparisons"},
    ),
    "error rates": (lambda: by_dataset("dataset").set_index("dataset").rsub(100).div(100), "--best", {"best": "low"}),
    "metrics": (lambda: long("dataset", "acc", loss=lambda table: 1 - table["acc"]), "--value", {"value": "loss"}),
    "labels from 0": (
        lambda: games(model_a=left, model_b=right, winner=verdict(0, 1)),
        "--verdicts",
        {"verdicts": {0: "left", 1: "right"}},
    ),
    "a five-point scale": (
        lambda: games(model_a=left, model_b=right, preference=verdict(2, 4)),
        "--verdicts",
        {"verdicts": {1: "left", 5: "right"}},
    ),
    "totals by other names": (
        lambda: games(model_a=left, model_b=right, pro=verdict(7, 2), contra=verdict(1, 5)),
        "--wins",
        {"wins": ["pro", "contra"]},
    ),
}


@pytest.mark.parametrize("name", READ)
def test_read_with_no_options(name):
    assert ranked(READ[name]().sample(frac=1, random_state=0).reset_index(drop=True)).items["name"].tolist() == NAMES


@pytest.mark.parametrize("name", ASKED)
def test_the_hint_of_a_refusal_gives_the_right_order(name):
    make, hint, options = ASKED[name]
    with pytest.raises(genbits.InputError, match=hint):
        ranked(make())
    items = ranked(make(), **options).items.set_index("name")
    assert items["rank"][NAMES].is_monotonic_increasing


@pytest.mark.parametrize("make", [open_llm, mteb])
def test_the_score_is_the_published_mean(make):
    table = make()
    np.testing.assert_allclose(ranked(table).items["score"], table.filter(regex="^Average").iloc[:, 0], atol=0.02)


def test_a_given_interval_is_the_uncertainty():
    items = ranked(READ["ends and tokens"]()).items
    np.testing.assert_allclose(items[["score_low", "score", "score_high"]].T, [SCORES - 1, SCORES, SCORES + 2])
    np.testing.assert_allclose(items["standard_error"], 3 / 3.92, rtol=1e-3)
    narrow = ranked(single(score=SCORES, q05=SCORES - 1.645, q95=SCORES + 1.645)).items
    np.testing.assert_allclose(narrow["standard_error"], 1, rtol=1e-3)


def test_totals_are_the_comparisons_that_they_count():
    totals = pd.DataFrame(
        [("a", "b", 600, 400, 50), ("b", "c", 60, 40, 0)], columns=["model_a", "model_b", "wins_a", "wins_b", "ties"]
    )
    rows = [
        ("a", "b", "left", 600),
        ("a", "b", "right", 400),
        ("a", "b", "tie", 50),
        ("b", "c", "left", 60),
        ("b", "c", "right", 40),
    ]
    listed = pd.DataFrame([row[:3] for row in rows for _ in range(row[3])], columns=["left", "right", "winner"])
    pd.testing.assert_frame_equal(ranked(totals).items, ranked(listed).items)
    mirrored = totals.rename(
        columns={"model_a": "model_b", "model_b": "model_a", "wins_a": "wins_b", "wins_b": "wins_a"}
    )
    assert ranked(pd.concat([totals, mirrored])).items["observations"].tolist() == [1050, 1150, 100]


def test_a_third_verdict_is_a_tie_only_if_it_is_rare():
    def table(zeros):
        return pd.DataFrame(
            {"generator_1": "base", "generator_2": "new", "preference": [1] * 60 + [2] * 30 + [0] * zeros}
        )

    gap = -ranked(table(10)).items["score"].diff()[1]
    assert expit(gap) == pytest.approx(0.65, abs=1e-3)
    with pytest.raises(genbits.InputError, match="--verdicts"):
        ranked(table(40))


def test_a_fold_counter_is_no_item_and_iterations_are_averaged():
    folds = pd.DataFrame(np.random.default_rng(0).normal([-5, -2, -7], 0.1, (10, 3)), columns=["M0", "M1", "M2"])
    assert ranked(folds.rename_axis("CV_split").reset_index()).items["name"].tolist() == ["M1", "M0", "M2"]
    once = long("dataset", "accuracy")
    twice = pd.concat([once.assign(iteration=float(n), accuracy=once["accuracy"] + n / 50 - 0.01) for n in (0, 1)])
    pd.testing.assert_frame_equal(ranked(twice).items, ranked(once).items)


def test_a_data_set_is_not_dropped_for_a_word_in_its_name():
    table = results(["Beef", "DiatomSizeReduction", "se", "Wine"]).assign(model=NAMES)
    assert set(ranked(table).items["observations"]) == {4}
    models = by_dataset("dataset").iloc[:, :4].set_axis(["dataset", "SE-ResNet", "ResNet", "VGG"], axis=1)
    board = ranked(models.assign(**{"ResNet std": 0.4}), best="high")
    assert board.items["name"].tolist() == [
        "SE-ResNet",
        "ResNet",
        "VGG",
    ]


def test_errors_that_round_to_one_are_no_perfect_scores():
    errors = pd.DataFrame(np.random.default_rng(0).uniform(0.5, 1, (60, 4)).round(2), columns=list("wxyz"))
    assert (errors == 1).sum().sum() > 1
    with pytest.raises(genbits.InputError, match="--best"):
        ranked(errors.rename_axis("dataset").reset_index())


@pytest.mark.parametrize(("measure", "first"), [("rmse", "lasso_rmse"), ("acc", "ridge_acc")])
def test_a_measure_in_every_items_name_gives_the_direction(measure, first):
    table = pd.DataFrame({"lasso": [0.61, 0.7, 0.66], "ridge": [0.8, 0.82, 0.9]}).add_suffix(f"_{measure}")
    assert ranked(table.assign(dataset=list("pqr"))).items["name"][0] == first


def test_the_row_numbers_that_r_writes_hide_no_item():
    table = pd.DataFrame({"rownames": range(1, 9), "gain": [5.2, 6, 5, 7, 1, 2, 1, 3], "feed": list("aaaabbbb")})
    assert ranked(table).items["name"].tolist() == ["a", "b"]


def test_numbered_questions_are_no_quantiles():
    right = np.random.default_rng(0).random((3, 300)) < [[0.8], [0.5], [0.2]]
    table = pd.DataFrame(right.astype(int)).add_prefix("q").assign(model=list("abc"))
    np.testing.assert_allclose(ranked(table).items["score"], right.mean(1))


def test_two_named_columns_beside_unnamed_rows_are_asked_about():
    with pytest.raises(genbits.InputError, match="--input questions"):
        ranked(results(["resnet", "vgg"]))


def test_percentages_beside_plain_numbers_are_refused():
    table = pd.DataFrame({"run": [1, 2, 3], "A": ["91.2%", "91.5%", "90.9%"], "B": ["85.1", "85.5", "84.9"]})
    for one in (table, table.set_index("run").T.add_prefix("run ")):
        with pytest.raises(genbits.InputError, match="unit"):
            ranked(one)


def test_units_and_brackets_are_read():
    latency = ranked(pd.DataFrame({"server": list("AABB"), "latency": ["120 ms", "130 ms", "20 ms", "25 ms"]}))
    assert (latency.items["score"].tolist(), latency.symbol) == ([22.5, 125], "ms")
    table = pd.DataFrame({"dataset": list("pq"), "aa": ["79.4(0.0)", "78.6 (0.9)"], "bb": ["75.5(0.8)", "74.5(0.1)"]})
    assert ranked(table, best="high").items["score"].tolist() == [79, 75]
    shares = ranked(pd.DataFrame({"model": list("pq"), "run 1": ["91%", "80%"], "run 2": ["93%", "81%"]}))
    assert "| Score (%) |" in shares.to_markdown()
    assert shares.items["score"].tolist() == [92, 80.5]


def test_a_driver_who_did_not_finish_is_last():
    orders = [["Crash", "Ann", "Bo"]] + [["Ann", "Bo", "Crash"]] * 9
    rows = [(race, name, place + 1) for race, order in enumerate(orders) for place, name in enumerate(order)]
    placed = pd.DataFrame(rows, columns=["race", "driver", "position"])
    crashed = placed.assign(
        position=placed["position"].astype(str).mask(placed.eval("driver == 'Crash' and race > 0"), "DNF")
    )
    pd.testing.assert_frame_equal(ranked(crashed).items, ranked(placed).items)


def test_ballots_of_one_length_are_taken_as_dealt_only_if_favourites_are_on_no_more():
    rng = np.random.default_rng(0)
    liking = np.linspace(1.5, -1.5, 12) + rng.gumbel(size=(400, 12))
    shown = rng.random((400, 12)).argsort(1) < 4

    def ballots(values):
        return pd.DataFrame(np.array(NAMES)[np.argsort(-values)[:, :4]], columns=["1st", "2nd", "3rd", "4th"])

    assert set(ranked(ballots(np.where(shown, liking, -99))).items["name"][:3]) <= set(NAMES[:4])
    with pytest.raises(genbits.InputError, match="--unranked last"):
        ranked(ballots(liking))


@pytest.mark.parametrize(
    ("name", "options", "leader"),
    [
        ("E0_2015-16.csv", "", "Leicester"),
        ("alpaca7b_annotations.json", "", "text_davinci_003"),
        ("arena_hard_leaderboard.csv", "", "gpt-4-turbo-2024-04-09"),
        ("cities.soi", "", "Zurich"),
        ("humaneval.jsonl", "", "claude-3-opus-20240229"),
        ("livebench.csv", "", "claude-3-5-sonnet-20240620"),
        ("results-ucr-128.csv", "accuracy", "resnet"),
    ],
)
def test_published_files(shared, name, options, leader):
    table = genbits.read_table(shared(f"data/leaderboards/{name}"))
    assert ranked(table, value=options or None).items["name"][0] == leader
