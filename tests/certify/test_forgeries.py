"""What a dishonest author might try. Each file is right in every number but the one that the trick changes."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from genbits import InputError, bounds, certify, load_model, save_model, verify
from genbits.checks.findings import Checks, Finding
from genbits.codes import models
from genbits.codes.recipes import Options, Recipe
from genbits.codes.search.spelling import encode
from genbits.tables.groups import group_codes
from genbits.tasks.certify.format_1 import one_row_of_each

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(300, 6))).add_prefix("c")
Y = (X.iloc[:, :4].sum(axis=1) + 0.5 * RNG.normal(size=300) > 0).to_numpy()


@pytest.fixture(scope="module")
def honest():
    model = certify(X, Y).model
    assert isinstance(model.decoded, Recipe)
    return model


def undeclared(model):
    """With every trace of the author's declarations gone."""
    reading = replace(model.reading, independent=False, trust_repeats=False, keep=())
    return replace(model, reading=reading, checks=Checks((Finding("subjects"), Finding("copies"))))


def as_format_1(model):
    return replace(model, derived=None, reading=replace(model.reading, spellings=None), checks=Checks())


def objection(model, *data):
    found = verify(model, *(data or (X, Y)))
    assert not found.holds
    return " ".join(found.objections)


def test_another_model_under_an_honest_code(honest):
    derived = honest.derived
    changes = [{"arrays": derived.arrays | {name: array + 1}} for name, array in derived.arrays.items() if array.size]
    changes += [{"arrays": derived.arrays | {f"1.{name[2:]}": array for name, array in derived.arrays.items()}}]
    changes += [{"classes": derived.classes[::-1]}, {"columns": derived.columns[::-1]}, {"sharpness": 1e3}]
    for change in changes:
        assert "not th" in objection(replace(honest, derived=replace(derived, **change)))


def test_fewer_bits_or_training_rows_as_evidence(honest):
    claim = honest.claim
    for change in ({"bits": 0}, {"evidence_rows": 300}, {"train_errors": 0}):
        forged = replace(claim, **change)
        forged = replace(forged, error_bound=bounds.occam(forged.evidence_rows, forged.train_errors, forged.bits))
        assert "error_bound" in objection(replace(honest, claim=forged))
    assert "known_groups" in objection(replace(honest, claim=replace(claim, known_groups_error_bound=0.01)))


def test_choosing_columns_without_paying():
    chosen = certify(X.iloc[:, :4], Y).model
    assert "does not pay for choosing" in objection(chosen)
    listed = replace(chosen, columns=tuple(X), reading=replace(chosen.reading, dropped=("c4", "c5")))
    assert "does not pay for leaving out" in objection(listed)
    assert objection(replace(chosen, columns=tuple(X)))
    assert "does not pay" in objection(chosen, X.iloc[:, :4].assign(index=X["c5"]), Y)
    assert certify(X, Y, drop=["c4", "c5"]).model.claim.bits > chosen.claim.bits + np.log2(15)


def test_choosing_the_order_of_dates_without_paying(honest):
    assert "order of dates" in objection(replace(honest, reading=replace(honest.reading, date_order="day-first")))


def test_a_bound_over_groups_under_the_shorter_code_of_format_1():
    groups = np.arange(300) // 3
    model = certify(X, Y, groups, family="tree").model
    shorter = replace(model, code=encode(Options(), model.decoded, 300, model.columns))
    assert "does not pay for a bound over groups" in objection(shorter, X, Y, groups)


@pytest.mark.parametrize("family", ["auto", "tree"])
def test_hiding_copies_subjects_or_a_counter_passes_the_arithmetic_alone(family):
    coins = np.random.default_rng(1).integers(2, size=30).repeat(20)
    visits = X[:30].loc[np.arange(30).repeat(20)].reset_index(drop=True)
    near = (visits + 0.01 * np.random.default_rng(2).normal(size=visits.shape)).assign(
        who=np.arange(600) // 20 * 7 % 30
    )
    counted = pd.concat([X, -X], ignore_index=True).assign(stamp=np.arange(600) * 3.5)
    for x, y, options in (
        (visits, coins, {"trust_repeats": True, "groups": "none"}),
        (near.astype({"who": str}).assign(who="m" + near["who"].astype(str)), coins, {"groups": "none"}),
        (counted, np.arange(600) < 300, {"keep": "stamp", "groups": "none"}),
    ):
        model = certify(x, y, family=family, **options).model
        assert "as declared" in verify(model, x, y).answer
        found = verify(undeclared(model), x, y)
        assert (found.holds, bool(found), found.to_dict()["error_bound"]) == (True, False, None)
        assert "Verified" not in found.to_text()


def test_rows_reordered_to_suit_format_1s_draw():
    """Labels are coin flips, but the one row of each group that format 1 counted is always of class 1."""
    groups, x = np.arange(1000) // 10, pd.DataFrame({"noise": np.random.default_rng(3).normal(size=1000)})
    y, drawn = np.random.default_rng(4).integers(2, size=1000), one_row_of_each(groups, group_codes(groups, 1000))
    y[drawn[2:]], y[drawn[:2]] = 1, 0
    model = as_format_1(certify(x.iloc[drawn], y[drawn], "none", family="tree").model)
    found = verify(replace(model, reading=replace(model.reading, group="groups", independent=False)), x, y, groups)
    assert model.claim.error_bound < 0.15
    assert found.holds
    assert "on all their rows" in found.withheld


def test_format_1_may_count_fewer_rows_only_for_a_looser_bound():
    model = as_format_1(certify(X, Y, family="tree").model)
    claim = model.claim

    def counting(rows, errors):
        bound = bounds.occam(rows, errors, claim.bits)
        return replace(model, claim=replace(claim, evidence_rows=rows, train_errors=errors, error_bound=bound))

    assert verify(counting(claim.evidence_rows - 40, claim.train_errors - 1), X, Y)
    assert objection(counting(claim.evidence_rows - 1, claim.train_errors - 10))


def test_the_command_exits_3_where_only_a_check_fails(cli):
    pd.concat([X[:60].assign(y=Y[:60])] * 10).to_csv("copies.csv", index=False)
    assert cli("certify copies.csv --trust-repeats --group none --out model").code == 0
    assert cli("verify model copies.csv").code == 0
    save_model(undeclared(load_model("model")), "forged")
    outcome = cli("verify forged copies.csv --json --report page.html")
    fields = json.loads(outcome.out)
    assert (outcome.code, fields["holds"], fields["error_bound"]) == (3, True, None)
    assert "copies" in fields["withheld"]
    assert "Verified" not in Path("page.html").read_text()


def test_damaged_arrays_are_refused_without_being_run(honest, tmp_path):
    save_model(honest, path := tmp_path / "model")
    whole = path.read_text()
    for change in ({"shape": [10**8, 10**8]}, {"shape": [1]}, {"kind": "O"}, {"data": "AAAA"}, {"data": "é"}, None):
        fields = json.loads(whole)
        arrays = fields["derived"]["arrays"]
        arrays["0.weights"] = change and arrays["0.weights"] | change
        path.write_text(json.dumps(fields))
        with pytest.raises(InputError):
            load_model(path).predict(X)


def test_a_stand_in_that_memorises_the_black_box_pays_for_it():
    """The black box flips a coin. A tree with a sliver for each of its 1s agrees with it on every unlabelled row."""
    rng = np.random.default_rng(5)
    x, y = pd.DataFrame({"v": rng.random(10_000)}), (rng.random(10_000) < 0.01).astype(int)
    others = {"unlabelled": pd.DataFrame({"v": rng.random(30)}), "black_box": rng.integers(2, size=30)}
    values, node = np.sort(x["v"]), 0
    for rank in np.sort(values.searchsorted(others["unlabelled"]["v"][others["black_box"] == 1]))[::-1].tolist():
        low, high = (models.Test("v", "at most", place, values[place]) for place in (rank - 1, rank))
        node = models.Branch(low, 0, models.Branch(high, 1, node))
    tree = models.Model(("0", "1"), (), models.Tree(node))
    forged = certify(x, y, family="tree", **others).model
    forged = replace(forged, code=encode(Options(), tree, len(y), forged.columns))
    forged = verify(forged, x, y, **others).result.model
    claim = forged.claim
    unpaid = bounds.surrogate_inductive(claim.evidence_rows, claim.train_errors, claim.bits, 30, claim.disagreements)
    assert unpaid < 0.25 < 0.5 < claim.error_bound

    # Files of earlier releases have the unpaid bound. They verify, but only the paid one is shown.
    found = verify(replace(forged, claim=replace(claim, error_bound=unpaid)), x, y, **others)
    assert found.holds
    assert found.to_dict()["error_bound"] == claim.error_bound
    assert "smaller bound" in found.to_text()
    assert not verify(replace(forged, claim=replace(claim, error_bound=unpaid + 0.01)), x, y, **others).holds
