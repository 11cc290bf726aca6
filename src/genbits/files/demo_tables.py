"""The tables that `genbits demo` writes: three that scikit-learn ships, and a simulated league."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.datasets import load_breast_cancer, load_digits, load_wine

# Bradley-Terry strengths. Some neighbours are too close for the games to tell apart.
TEAMS = {
    "Otters": 2.3,
    "Herons": 2.1,
    "Badgers": 1.9,
    "Foxes": 0.8,
    "Ravens": 0.6,
    "Hares": 0.5,
    "Stoats": 0.3,
    "Voles": -0.8,
    "Newts": -1.0,
    "Moles": -2.2,
}
GAMES = 900


def demo_tables() -> dict[str, pd.DataFrame]:
    """Each table by its file's name."""
    digits, tumours, wines = (load(as_frame=True) for load in (load_digits, load_breast_cancer, load_wine))
    return {
        "digits.csv": digits.data.astype(int).assign(digit=digits.target),
        "tumours.csv": tumours.data.assign(diagnosis=tumours.target_names[tumours.target]),
        "wines.csv": wines.data.assign(cultivar=wines.target_names[wines.target]),
        "games.csv": _games(np.random.default_rng(0)),
    }


def _games(rng: np.random.Generator) -> pd.DataFrame:
    names, strengths = np.array(list(TEAMS)), np.array(list(TEAMS.values()))
    left = rng.integers(len(names), size=GAMES)
    right = (left + rng.integers(1, len(names), size=GAMES)) % len(names)
    won = rng.random(GAMES) < expit(strengths[left] - strengths[right])
    return pd.DataFrame({"left": names[left], "right": names[right], "winner": np.where(won, "left", "right")})
