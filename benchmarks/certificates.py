"""Certified errors and times through the command line, and the coverage of each kind of certificate.

python benchmarks/certificates.py images FOLDER    # mnist.npz, fashion_mnist.npz and cifar10.npz
python benchmarks/certificates.py pretrained FOLDER
python benchmarks/certificates.py tables FOLDER    # penguins_raw.csv and bank-additional.csv
python benchmarks/certificates.py audit FOLDER     # mnist.npz
python benchmarks/certificates.py coverage
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.neighbors import KNeighborsClassifier

import genbits


def command(*arguments: object) -> tuple[dict[str, Any], float]:
    start = time.perf_counter()
    line = [sys.executable, "-m", "genbits", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(line, capture_output=True, check=True).stdout), time.perf_counter() - start


def certified(data: Path, *options: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        found, seconds = command("certify", data, "--out", f"{scratch}/model", *options)
        checking = command("verify", f"{scratch}/model", data)[1]
    test = f", test error {found['test_error']:.2%}" if "test_error" in found else ""
    print(
        f"{data.name} {' '.join(options)}: at most {found['error_bound']:.4%}; {found['bits']} bits, "
        f"{found['train_errors']} errors in {found['evidence_rows']} of {found['rows']} rows{test}; "
        f"certify {seconds:.1f} s, verify {checking:.1f} s; guessing {found['guessing_error']:.1%}; "
        f"{found['description']}",
        flush=True,
    )


def images(folder: Path, scratch: Path) -> None:
    for name in ("mnist", "fashion_mnist", "cifar10"):
        certified(folder / f"{name}.npz")
    np.savez(scratch / "digits.npz", x=load_digits().images, y=load_digits().target)
    certified(scratch / "digits.npz")


def pretrained(folder: Path, scratch: Path) -> None:
    """The first run computes the features, and later ones find them in the cache."""
    certified(folder / "cifar10.npz", "--encoder", "facebook/dinov2-small")


def tables(folder: Path, scratch: Path) -> None:
    certified(folder / "penguins_raw.csv", "--target", "Species")
    certified(folder / "bank-additional.csv", "--target", "y", "--drop", "duration")
    load_breast_cancer(as_frame=True).frame.to_csv(scratch / "cancer.csv", index=False)
    certified(scratch / "cancer.csv")


def audit(folder: Path, scratch: Path) -> None:
    with np.load(folder / "mnist.npz") as mnist:
        kept = np.isin(mnist["y_train"], (4, 9))
        np.savez(scratch / "pair.npz", x=mnist["x_train"][kept], y=mnist["y_train"][kept])
    for rows in (75, 250, 1000, 4000):
        found, seconds = command("audit", scratch / "pair.npz", "--learner", "logistic", "--rows", rows)
        figures = ", ".join(f"{key} {found[key]:.1%}" for key in ("gap_measured", "gap_estimate", "null_floor"))
        print(f"n = {rows}: {figures}; {seconds:.0f} s", flush=True)


def coverage(trials: int = 200) -> None:
    """Labels are the sign of a + b, flipped one time in ten. 200,000 fresh rows stand for the truth."""

    def drawn(rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        x = rng.normal(size=(rows, 4))
        return x, (x[:, 0] + x[:, 1] > 0) ^ (rng.random(rows) < 0.1)

    fresh, truth = drawn(200_000, np.random.default_rng(10**6))
    margins = []
    for seed in range(trials):
        x, y = drawn(600, np.random.default_rng(seed))
        box = KNeighborsClassifier(1).fit(x[:300], y[:300])
        result = genbits.certify(x[:300], y[:300], unlabelled=x[300:], black_box=box)
        claim = result.model.claim
        most = genbits.bounds.bmax(claim.evidence_rows, 300, claim.train_errors, claim.bits)
        margins.append(
            [
                result.new_rows_certificate.bound - np.mean(result.model.predict(fresh) != truth),
                (most - np.sum(result.model.predict(x[300:]) != y[300:])) / 300,
                claim.error_bound - np.mean(box.predict(fresh[:20_000]) != truth[:20_000]),
            ]
        )
    for name, margin in zip(("new rows", "unlabelled rows", "black box"), np.transpose(margins), strict=True):
        print(f"{name}: fails in {np.sum(margin < 0)} of {trials}; the least margin is {margin.min():.1%}")


if __name__ == "__main__":
    if sys.argv[1] == "coverage":
        coverage()
    else:
        with tempfile.TemporaryDirectory() as folder:
            parts = {part.__name__: part for part in (images, pretrained, tables, audit)}
            parts[sys.argv[1]](Path(sys.argv[2]), Path(folder))
