import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon import InputError, read_table
from parsimon.data.binning import quantile_cuts
from parsimon.data.columns import identifier_columns
from parsimon.data.encoding import encode_table
from parsimon.data.table import MISSING
from parsimon.io.frames import as_table
from tests.io.contents import notice

TABLE = as_table(
    {
        "name": [f"p{at}" for at in range(21)],
        "dose": [at / 2 for at in range(21)],
        "legs": [None, *[2, 4] * 10],
        "town": ["Oslo", "Rome", "Bern"] * 7,
        "class": ["a"] * 10 + ["b"] * 11,
    },
    "class",
)


def feature(encoded, name):
    return encoded.features[encoded.names.index(name)]


def test_the_default_says_what_it_did():
    encoded = encode_table(TABLE)
    assert (encoded.ignored, encoded.missing) == (("name",), "ignore")
    assert encoded.bins == {"dose": [2, 4, 6, 8]}
    assert feature(encoded, "dose").codes.tolist() == [0, *np.repeat(range(5), 4)]
    assert feature(encoded, "dose").levels[[0, 1, 4]].tolist() == ["<= 2", "(2, 4]", "> 8"]
    assert feature(encoded, "legs").codes[:3].tolist() == [MISSING, 0, 1]
    assert notice(encoded, "identifier", "'name'", "--keep")
    assert notice(encoded, "'dose' at 2, 4, 6, 8")
    assert notice(encoded, "separates nothing", "1 cell", "'legs'")


def test_strict_changes_nothing():
    encoded = encode_table(TABLE, strict=True)
    assert (encoded.names, encoded.missing) == (TABLE.names, "value")
    assert (encoded.bins, encoded.notices) == ({}, ())
    assert len(feature(encoded, "dose").levels) == 21


def test_an_option_overrides_strict():
    encoded = encode_table(TABLE, strict=True, missing="differs", bins=2, ignore="town")
    assert (encoded.missing, encoded.bins, encoded.ignored) == ("differs", {"dose": [5]}, ("town",))


def test_criteria_by_name():
    def differ(a, b):
        return a[0] != b[0]

    encoded = encode_table(TABLE, bins={"legs": [3, 1]}, tolerance=0.5, criteria={"name": differ})
    assert encoded.bins == {"legs": [1, 3]}
    assert feature(encoded, "legs").codes[1:3].tolist() == [1, 2]
    assert feature(encoded, "dose").tolerance == 0.5
    assert feature(encoded, "dose").levels[3] == 1.5
    assert feature(encoded, "name").differ is differ
    assert feature(encoded, "town").tolerance is None


def test_keep():
    assert encode_table(TABLE, keep=["name"]).ignored == ()


def test_only_the_classes_that_occur_count():
    table = as_table([[1], [2], [3]], ["a", "b", "c"]).take([2, 0])
    encoded = encode_table(table)
    assert (encoded.classes, encoded.labels.tolist()) == (("a", "c"), [1, 0])


def test_a_measurement_as_the_class_is_pointed_out():
    assert notice(encode_table(as_table([[1], [2]] * 15, np.arange(30) / 2)), "--target")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(
            ({option: names}, f"--{option}.* Did you mean 'dose'")
            for option, names in [
                ("ignore", ["dos"]),
                ("keep", ["Dose"]),
                ("bins", {"doze": 2}),
                ("tolerance", {"dos": 1}),
            ]
        ),
        ({"ignore": ["class"]}, "is the class"),
        ({"ignore": ["dose"], "keep": ["dose"]}, "Choose one"),
        ({"ignore": ["dose", "legs", "town"]}, "No feature .* --keep"),
        ({"missing": "drop"}, "ignore, value, differs"),
        ({"bins": 1}, "at least 2"),
        ({"bins": {"dose": [1, np.nan]}}, "A cut of 'dose'"),
        ({"bins": {"town": 2}}, "holds categories"),
        ({"bins": 3, "tolerance": 1}, "cannot both"),
        ({"bins": {"dose": 3}, "tolerance": {"dose": 1}}, "two criteria"),
        ({"tolerance": {"dose": -1}}, "at least 0"),
        ({"criteria": {"dose": 3}}, "functions"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        encode_table(TABLE, **options)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.take(range(10)), "only one class"),
        (TABLE.select([]), "only one column"),
        (as_table([[1]]), "no class"),
    ],
)
def test_bad_tables(table, message):
    with pytest.raises(InputError, match=message):
        encode_table(table)


@given(st.lists(st.integers(-6, 6) | st.integers(), min_size=1, max_size=40), st.integers(2, 9))
def test_bins_are_those_of_the_exact_quantiles(numbers, bins):
    values = np.array(numbers, float)
    ranked = np.sort(values)
    floors = [ranked[step * (len(values) - 1) // bins] for step in range(1, bins)]
    expected = np.unique(np.searchsorted(floors, values), return_inverse=True)[1]
    cuts = quantile_cuts(np.append(values, np.nan), bins)
    found = np.searchsorted(cuts, values)
    assert set(found) == set(range(len(cuts) + 1))
    if expected.any():
        assert found.tolist() == expected.tolist()
    else:
        assert len(cuts) == (ranked[0] != ranked[-1])


def test_cuts_are_the_quantiles_without_stray_digits():
    assert quantile_cuts(np.array([0.1, 0.2, 0.4, 0.7]), 2).tolist() == [0.3]
    assert quantile_cuts(np.array([0.0] * 99 + [5]), 5).tolist() == [0]
    assert quantile_cuts(np.array([5.0] * 99 + [0]), 5).tolist() == [0]


SCATTERED = [at * at + 1000 for at in range(20)]


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("v", [f"p{at}" for at in range(20)], True),
        ("v", [f"p{at}" for at in range(19)], False),
        ("v", [f"p{at % 18}" for at in range(20)], True),
        ("v", [f"p{at % 17}" for at in range(20)], False),
        ("v", [at * 7 % 20 for at in range(20)], True),
        ("v", [at for at in range(30) if at % 4], True),
        ("income", SCATTERED, False),
        ("humidity", SCATTERED, False),
        *((name, SCATTERED, True) for name in ("PatientID", "case no.", "zip_code", "IDNumber")),
        ("id", [at + 0.5 for at in range(20)], False),
    ],
)
def test_identifiers(name, values, expected):
    assert identifier_columns(as_table({name: values})) == ((name,) if expected else ())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("zoo", ("animal_name",)),
        ("splice", ("Instance_name",)),
        ("breast-cancer-wisconsin", ("sample_code_number",)),
        ("clinic", ("patient_id",)),
        ("adult", ()),
    ],
)
def test_identifiers_of_public_tables(data, name, expected):
    assert identifier_columns(read_table(data / "tables" / f"{name}.csv")) == expected
