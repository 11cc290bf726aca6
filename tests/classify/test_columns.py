import numpy as np
import pandas as pd
import pytest

from genbits import BottleneckClassifier, InputError
from genbits.tables.dates import date_order, to_days
from genbits.tables.table import as_table
from genbits.tasks.fit.inputs import TableInputs


@pytest.fixture(scope="module")
def fitted(make_plants):
    plants = make_plants()
    return BottleneckClassifier(epochs=40, regularisation="medium").fit(plants.drop(columns="kind"), plants["kind"])


def test_each_column_gets_its_role_and_the_telling_one_leads(fitted):
    assert dict(fitted.result_.roles) == {
        "plant_id": "not used (id)",
        "height": "number",
        "weight": "number",
        "soil": "category",
        "sown": "date",
        "remark": "free text",
        "farm": "not used (constant)",
    }
    assert fitted.result_.reliance[0][0] == "height"


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("store_id", [1, 2, 3] * 40, "category"),
        ("CustomerID", range(7000, 7120), "not used (id)"),
        ("number", range(1, 121), "not used (id)"),
        ("lipid", np.arange(120) * 1.7, "number"),
        ("price", np.arange(120) * 37 + 1000, "number"),
        ("dose", [*map(str, range(100)), *["<0.5"] * 20], "number, or one of 1 word"),
        ("rooms", ["1", "2", "3", "4+"] * 30, "category"),
        ("genotype", ["AA", "Aa", "aa"] * 40, "category (letter case counts)"),
        ("month", ["may", "jun", "sep"] * 40, "category"),
        ("grade", pd.Categorical([1, 2, 3] * 40), "category"),
        ("seen", pd.date_range("2020-01-01", periods=120, freq="7h", tz="Europe/Paris"), "date"),
        ("wait", pd.to_timedelta(np.arange(120) * 1.5, "s"), "number"),
        ("count", pd.array([1, None, 3] * 40, "Int64"), "number"),
        ("StartDate", np.arange(45_000, 45_240, 2), "date"),
        ("days_to_date", np.arange(120) * 3, "number"),
        ("amount_paid", np.arange(120) * 37 + 1000, "number"),
        ("sales_to_date", np.arange(120) * 300 + 12_000, "number"),
        ("arrival", [f"{n // 10}:{n % 10}5" for n in range(120) if n % 10 < 6] + [None] * 48, "number"),
        ("mass", [f"{n}.5 kg" for n in range(120)], "number (kg)"),
        ("version", ["1.8.14", "1.9.10", "2.1.11"] * 40, "category"),
        ("blank", [None] * 120, "not used (constant)"),
    ],
)
def test_roles(name, values, role):
    table = as_table(pd.DataFrame({name: values, "other": np.arange(120) / 7}))
    inputs = TableInputs.fit(table.data, None).with_spellings(table.spellings)
    assert inputs.columns[0].describe() == role
    assert np.isfinite(inputs.encode(table.data)).all()


def test_outliers_neither_overflow_nor_flatten_the_other_rows():
    x = np.r_[np.linspace(0, 1, 200), 1e300, np.inf][:, None]
    encoded = TableInputs.fit(x, None).encode(x)[:, 0]
    assert np.ptp(encoded[:200]) > 3
    assert np.abs(encoded).max() <= 4


@pytest.mark.parametrize("words", [("awful", "lovely"), ("糟", "好")])
def test_free_text_is_learned_from(plants, words):
    y = np.arange(240) % 2
    x = (plants["remark"] + " " + np.array(words)[y]).to_frame()
    assert BottleneckClassifier(epochs=30, regularisation="medium").fit(x, y).certificate_.errors == 0


def test_columns_are_matched_by_name_however_they_are_typed(fitted, plants):
    retyped = plants.assign(soil=" " + plants["soil"].str.upper() + ".", sown=pd.to_datetime(plants["sown"]))
    retyped = retyped.drop(columns="plant_id").rename(columns=str.upper).iloc[:, ::-1]
    np.testing.assert_array_equal(fitted.predict_proba(retyped), fitted.predict_proba(plants))


def test_a_unit_is_read_in_a_single_row_and_another_is_refused(plants):
    x = (plants["height"].astype(str) + " cm").to_frame()
    classifier = BottleneckClassifier(epochs=3).fit(x, plants["kind"])
    np.testing.assert_allclose(classifier.predict_proba(x[:1]), classifier.predict_proba(plants)[:1])
    with pytest.raises(InputError, match="'5 mm'"):
        classifier.predict(pd.DataFrame({"height": ["5 mm"]}))


def test_numbered_columns_are_matched_by_name_too(plants):
    x = pd.DataFrame(plants[["height", "weight"]].to_numpy())
    classifier = BottleneckClassifier(epochs=3).fit(x, plants["kind"])
    for same in (x[[1, 0]], x.to_numpy()):
        np.testing.assert_array_equal(classifier.predict_proba(same), classifier.predict_proba(x))


def test_arrow_columns_nullable_labels_and_lists(fitted, plants):
    arrow = plants.convert_dtypes(dtype_backend="pyarrow")
    arrow["sown"] = pd.to_datetime(plants["sown"]).astype("date32[pyarrow]")
    np.testing.assert_array_equal(fitted.predict_proba(arrow), fitted.predict_proba(plants))
    nullable = (plants["kind"] == "fern").astype("boolean")
    assert BottleneckClassifier(epochs=1).fit(plants[["height"]], nullable).classes_.dtype == bool
    with pytest.raises(InputError, match="'soil' has lists"):
        fitted.predict(plants.assign(soil=[[1]] * 240))


def test_a_new_category_works_and_is_named(fitted, plants):
    peat = plants.assign(soil="peat")
    assert fitted.score(peat, plants["kind"]) > 0.8
    assert "'peat'" in fitted.review(peat)[0]


@pytest.mark.parametrize("learned", [(True, False), ("Yes", "No"), ("Y", "N")])
@pytest.mark.parametrize("later", [(1, 0), (1.0, 0.0), ("TRUE", "FALSE"), ("yes", "no"), (True, False)])
def test_a_yes_and_its_no_are_known_in_any_spelling(learned, later):
    own, other = (pd.DataFrame({"paid": list(pair) * 10}) for pair in (learned, later))
    inputs = TableInputs.fit(own, None)
    np.testing.assert_array_equal(inputs.encode(other), inputs.encode(own))
    assert inputs.novelties(other) == []


def test_other_pairs_of_letters_are_no_yes_and_no():
    inputs = TableInputs.fit(pd.DataFrame({"sex": list("FM") * 10}), None)
    assert not inputs.encode(pd.DataFrame({"sex": [0, 1]})).any()


def test_a_missing_column_or_a_word_among_numbers_is_refused(fitted, plants):
    with pytest.raises(InputError, match="no column 'height'"):
        fitted.predict(plants.drop(columns="height"))
    with pytest.raises(InputError, match="'tall' at index 1"):
        fitted.predict(plants[:2].assign(height=[20, "tall"]))


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31",
        "2024/1/31",
        "31.01.2024",
        "1/31/2024",
        "31-Jan-24",
        "January 31, 2024",
        "2024-01-31T00:00Z",
        "45322",
        20240131.0,
    ],
)
def test_date_spellings(text):
    cells = pd.Series([text])
    assert to_days(cells, date_order(cells, None)).tolist() == [np.datetime64("2024-01-31").astype(int)]


def test_day_and_month_are_never_guessed():
    unclear = pd.Series(["01/02/2024"], name="sown")
    with pytest.raises(InputError, match="date_order="):
        date_order(unclear, None)
    assert to_days(unclear, "day-first") - to_days(unclear, "month-first") == 30
    with pytest.raises(InputError, match="one way"):
        date_order(pd.Series(["13/01/2024", "01/13/2024"]), None)


def test_text_is_read_with_the_decimal_mark_of_training():
    doses = np.random.default_rng(0).uniform(0, 4, 100)
    typed = pd.DataFrame({"dose": [f"{dose:.3f}".replace(".", ",") for dose in doses]})
    classifier = BottleneckClassifier(epochs=2, regularisation="light").fit(typed, doses > 2)
    spelled, plain = (classifier.predict_proba(pd.DataFrame({"dose": [cell]})) for cell in ("1,250", 1.25))
    np.testing.assert_array_equal(spelled, plain)
