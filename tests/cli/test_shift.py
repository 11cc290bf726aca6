import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import genbits


def test_files_give_the_functions_answer(cli):
    rng = np.random.default_rng(0)
    first, second = rng.normal(0, 2, (100, 3)) + rng.normal(size=(2, 100, 3))
    expected = genbits.shift(first, second)
    names = pd.Index([f"{row}.png" for row in range(100)], name="file")
    pd.DataFrame(first, names, ["cat", "dog", "eel"]).to_csv("a.csv")
    pd.DataFrame(softmax(second, 1), names, ["Cat", "Dog", "Eel"]).iloc[::-1, ::-1].to_csv("b.csv")
    np.save("a.npy", first)
    np.savez("b.npz", second)
    for files in ("a.npy b.npz", "a.csv b.csv"):
        found = cli(f"shift {files} --out out.csv --json").json
        assert found["capacity_bits_per_object"] == pytest.approx(expected.capacity_bits_per_object)
        assert found["beta"] == pytest.approx(expected.beta, rel=1e-2)
    written = pd.read_csv("out.csv", index_col="object")
    assert list(written.index) == list(names)
    assert written["bits"].mean() == pytest.approx(expected.capacity_bits_per_object, abs=1e-5)
    assert cli("shift a.csv b.csv").out.startswith(str(expected))
    cli("shift a.csv b.csv --out out.txt").assert_refused(".csv")
