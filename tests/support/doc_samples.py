"""The files that the manual's shell examples name: small made-up ones, and the places of public ones."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from genbits.files.demo_tables import demo_tables

PUBLIC = {
    "data/comparisons": ("llmfao_crowd.csv", "llmfao_gpt4.csv"),
    "data/genes": ("golub_expression.csv", "golub_samples.csv", "spellman_yeast.csv", "tcell_10.csv", "tcell_34.csv"),
}
NAMES = list("abcdefgh")


def labelled(rng, target):
    rows = 120
    kind = rng.integers(2, size=rows)
    return pd.DataFrame(rng.normal(4.0 * kind[:, None], 1, (rows, 4)), columns=NAMES[:4]).assign(
        **{target: np.array(["one", "other"])[kind]}
    )


def transactions(rng, rows=9000):
    score, classes = rng.beta(0.3, 0.7, rows), np.array(["honest", "fraud"])
    guesses = {"new": classes[1 * (score > 0.5)], "old": classes[1 * (score > 0.8)]}
    truth, region = classes[1 * (rng.random(rows) < score)], rng.choice(["north", "south", "west"], rows)
    return pd.DataFrame({"truth": truth, "score": score.round(4), "region": region} | guesses)


def houses(rng):
    price = rng.integers(100, 900, 600) * 1000
    return pd.DataFrame({"price": price, "estimate": (price + rng.normal(0, 10_000, 600)).round(2)})


def judged(rng):
    question = np.repeat(np.arange(150), 4)
    return pd.DataFrame({"question": question, "mark": 1 + rng.binomial(9, rng.beta(8, 2, 150)[question])})


def tickets(rng):
    things = {"billing": ["invoice", "refund", "payment"], "network": ["router", "cable", "signal"]}
    rows = [(f"My {thing} has been wrong for {days} days", team) for team in things for thing in things[team]
            for days in range(2, 12)]  # fmt: skip
    return pd.DataFrame(rows, columns=["message", "team"])


def expression(rng):
    levels = rng.normal(size=(3, 20))[np.arange(45) % 3] * 2 + rng.normal(size=(45, 20))
    return pd.DataFrame(levels, [f"g{row}" for row in range(45)]).add_prefix("s").reset_index(names="gene")


def similarities(rng):
    noise = rng.uniform(0, 0.2, (8, 8))
    apart = abs(np.subtract.outer(*[[0, 1, 2, 3, 8, 9, 10, 11]] * 2)) + (noise + noise.T) * (1 - np.eye(8))
    return pd.DataFrame(np.exp(-apart / 4), NAMES, NAMES).reset_index(names="")


def contacts(rng):
    source, target = np.array(NAMES)[np.array(np.triu_indices(8, 1))]
    first, second = rng.poisson(rng.uniform(5, 60, 28), (2, 28))
    return pd.DataFrame({"source": source, "target": target, "first": first, "second": second})


def verdicts(rng, rows=200):
    left = rng.integers(6, size=rows)
    right = (left + rng.integers(1, 6, size=rows)) % 6
    winner = np.where(rng.normal(left - right, 2) > 0, "left", "right")
    prompt = rng.choice([f"prompt {number}" for number in range(20)], rows)
    return pd.DataFrame({"left": np.take(NAMES, left), "right": np.take(NAMES, right), "winner": winner}).assign(
        prompt=prompt
    )


def matches(rng):
    games = verdicts(rng).drop(columns="prompt")
    return games.assign(date=pd.date_range("2021-06-01", periods=200, freq="W"), neutral=rng.random(200) < 0.3)


def benchmark(rng):
    scores = rng.uniform(0.5, 0.7, (12, 1)) + rng.normal(np.linspace(0.2, 0, 6), 0.03, (12, 6))
    return pd.DataFrame(scores.round(3), columns=NAMES[:6]).rename_axis("dataset").reset_index()


TABLES = {
    "DATA.csv": lambda rng: labelled(rng, "label"),
    "train.csv": lambda rng: labelled(rng, "kind"),
    "rest.csv": lambda rng: labelled(rng, "kind").drop(columns="kind"),
    "scored.csv": lambda rng: labelled(rng, "guess"),
    "predictions.csv": transactions,
    "houses.csv": houses,
    "judged.csv": judged,
    "tickets.csv": tickets,
    "expression.csv": expression,
    "samples.csv": lambda rng: pd.DataFrame({"sample": [f"s{n}" for n in range(20)], "class": ["ill", "well"] * 10}),
    "prices.csv": lambda rng: pd.DataFrame(np.exp(rng.normal(0, 0.01, (80, 8)).cumsum(1).cumsum(0)), columns=NAMES),
    "sectors.csv": lambda rng: pd.DataFrame({"stock": NAMES, "sector": ["energy"] * 4 + ["health"] * 4}),
    "contacts.csv": contacts,
    "monday.csv tuesday.csv": similarities,
    "verdicts.csv crowd.csv judge.csv": verdicts,
    "matches.csv": matches,
    "benchmark.csv": benchmark,
    "votes.csv": lambda rng: verdicts(rng).assign(length_left=rng.integers(9, 99, 200), length_right=50),
}


def write_demo_tables():
    for name, table in demo_tables().items():
        table.to_csv(name, index=False)


def write_sample(name, shared):
    """Put the file of that name, if it is a sample's, into the working folder."""
    rng = np.random.default_rng(list(name.encode()))
    for folder, names in PUBLIC.items():
        if name in names:
            Path(name).write_bytes(shared(f"{folder}/{name}").read_bytes())
    for names, make in TABLES.items():
        if name in names.split():
            make(rng).to_csv(name, index=False)
    if name == "cifar10.npz":
        x, y = rng.integers(256, size=(50, 32, 32, 3), dtype=np.uint8), np.arange(50) % 2
        np.savez(name, x_train=x[:40], y_train=y[:40], x_test=x[40:], y_test=y[40:])
    if name == "photos/":
        for number in range(20):
            folder = Path(name, "dark" if number % 2 else "light")
            folder.mkdir(parents=True, exist_ok=True)
            pixels = rng.integers(100, size=(16, 16, 3), dtype=np.uint8) + (0 if number % 2 else 150)
            Image.fromarray(pixels).save(folder / f"{number}.png")
