"""Test error of the defaults beside scikit-learn's, on the same five splits.

Usage: python benchmarks/tables.py FOLDER    (holding bank-additional.csv and penguins_raw.csv)
"""

import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from genbits import BottleneckClassifier


def tables(folder: Path) -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    for name, separator, target in (("bank-additional", ";", "y"), ("penguins_raw", ",", "Species")):
        table = pd.read_csv(folder / f"{name}.csv", sep=separator)
        yield name, table.drop(columns=target), table[target]
    yield "digits", *load_digits(return_X_y=True, as_frame=True)
    yield "breast cancer", *load_breast_cancer(return_X_y=True, as_frame=True)


def scaled(peer: BaseEstimator) -> BaseEstimator:
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    return make_pipeline(columns, peer)


def main(folder: Path) -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    print("| Table | genbits | Its bound | LogisticRegression | MLPClassifier | Slowest fit | MLPClassifier's |")
    for name, x, y in tables(folder):
        errors, seconds, bounds = np.zeros((3, 5)), np.zeros((3, 5)), []
        for seed in range(5):
            x_train, x_test, y_train, y_test = train_test_split(x, y, test_size=0.25, random_state=seed)
            ours = BottleneckClassifier()
            models = ours, scaled(LogisticRegression(max_iter=1000)), scaled(MLPClassifier(random_state=0))
            for index, model in enumerate(models):
                start = time.perf_counter()
                model.fit(x_train, y_train)
                seconds[index, seed] = time.perf_counter() - start
                errors[index, seed] = 1 - model.score(x_test, y_test)
            bounds.append(ours.certificate_.bound)
        error, linear, network = errors.mean(1)
        print(
            f"| {name} | {error:.2%} | {np.mean(bounds):.1%} | {linear:.2%} | {network:.2%} "
            f"| {seconds[0].max():.1f} s | {seconds[2].max():.1f} s |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
