import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.io.contents import contents, notice, one_column

MEASURED = [at * 1.5 for at in range(15)]


@pytest.fixture
def column(read):
    """The cells of a column as they were read, and the table."""

    def run(values, delimiter=",", **options):
        table = read(one_column(values, delimiter), **options)
        return contents(table)["v"], table

    return run


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1e3", "+2", ".5", "3."], [1000, 2, 0.5, 3]),
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1'234.5", "1 000"], [1234.5, 1000]),
        (["12,34,567", "5"], [1234567, 5]),
        (["−2", "(3.5)", "4.25-", "１２"], [-2, -3.5, -4.25, 12]),
        (["$1,200.50", "-$3", "$4"], [1200.5, -3, 4]),
        (["1,5 €", "2 €"], [1.5, 2]),
        (["12%", "7.5 %", "0"], [12, 7.5, 0]),
        (["70 kg", "65.5kg", "NA"], [70, 65.5, None]),
        (["1", "NA", "N/A", "NaN", "null", "None", "#N/A", "-", "n/a"], [1] + [None] * 8),
        (["1", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"], [1] + [None] * 6),
    ],
)
def test_numbers_as_people_write_them(column, texts, numbers):
    assert column(texts, "\t")[0] == numbers


@pytest.mark.parametrize(
    "texts",
    [
        ["2", "3", "4", "5more"],
        ["1st", "2nd", "4th"],
        ["5 kg", "5 lb"],
        ["1-2", "3-4"],
        ["5k", "900", "12k"],
        ["50%", "0.5", "20%"],
        ["1.2.3", "x"],
    ],
)
def test_categories_that_hold_digits(column, texts):
    assert column(texts)[0] == texts


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=6),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_any_amount_reads_back_under_either_mark(column, cents, marks):
    texts = [f"{each / 100:,.2f}".translate(str.maketrans(",.", marks)) for each in cents]
    assert column(texts, ";")[0] == [each / 100 for each in cents]


@pytest.mark.parametrize(
    ("text", "delimiter", "guess", "other", "settled"),
    [
        ("1,234", "\t", 1234, ",", 1.234),
        ("1,234", ";", 1.234, ".", 1234),
        ("1.234", ";", 1.234, ",", 1234),
    ],
)
def test_an_ambiguous_mark_is_named(column, text, delimiter, guess, other, settled):
    values, table = column([text, "5"], delimiter)
    assert values == [guess, 5]
    assert notice(table, text, str(guess), "--decimal")
    values, table = column([text, "5"], delimiter, decimal=other)
    assert (values, table.notices) == ([settled, 5], ())


def test_another_column_settles_the_mark(read):
    table = read("a;b;class\n1.234;0,5;x\n999;1,5;y\n")
    assert (contents(table)["a"], table.notices) == ([1234, 999], ())


def test_mixed_marks_are_each_read_by_their_own(column):
    values, table = column(["1.5", "2.5", "3,5"], ";")
    assert values == [1.5, 2.5, 3.5]
    assert notice(table, "mixes", "'3,5'")


def test_none_is_a_category_among_words(column):
    values, table = column(["None", "mild", "NA", "?"])
    assert values == ["None", "mild", "NA", None]
    assert notice(table, "'None'", "--na")


def test_the_users_markers_replace_the_usual_ones(column):
    assert column(["None", "mild", "NA", "?"], na=["NA"])[0] == ["None", "mild", None, None]
    assert column(["1", "-999.0", "-999", "x"], na=["-999", "x"])[0] == [1, None, None, None]
    assert column(["1", "None"], na=[])[0] == ["1", "None"]


@pytest.mark.parametrize("codes", [["007", "7", "07"], ["9007199254740993", "9007199254740992"]])
def test_codes_keep_their_digits(column, codes):
    values, table = column([*codes, "NA"])
    assert values == [*codes, None]
    assert notice(table, codes[0], "--numeric")
    assert column(codes, numeric=["v"])[0] == list(map(float, codes))


def test_integers_as_categories(column):
    values, table = column(["10", "2.0", "2", "1.10", "1.1"], categorical=["v"])
    assert values == ["10", "2", "2", "1.10", "1.1"]
    assert table.features[0].categories == ("1.1", "1.10", "2", "10")


def test_a_stray_word_in_a_measurement_is_missing(column):
    values, table = column([*MEASURED, "refused"])
    assert values == [*MEASURED, None]
    assert notice(table, "'refused' (row 17)", "--categorical 'v'")
    assert column([*MEASURED, "refused"], na=["refused"])[1].notices == ()


def test_a_stray_word_among_few_values_makes_categories(column):
    values, table = column([1, 2, 1, 2, "l"])
    assert values == ["1", "2", "1", "2", "l"]
    assert notice(table, "'l' (row 6)", "--numeric 'v'")
    assert column([1, 2, "l"], numeric=["v"])[0] == [1, 2, None]


def test_a_running_number_keeps_its_odd_entry(column):
    assert column([*range(100, 130), "129b"])[0][-2:] == ["129", "129b"]


def test_infinities_are_missing(column):
    values, table = column(["1", "inf", "-Infinity", "1e999"])
    assert values == [1, None, None, None]
    assert notice(table, "infinity", "rows 3, 4 and 5")


@pytest.mark.parametrize("other", ["it's OK", "It's  ok", "It’s ok", "It's ok.", "It's\xa0ok"])
def test_near_spellings_are_apart_until_merged(read, other):
    text = f"a,class\n1,{other}\n2,It's ok\n3,It's ok\n"
    assert len(read(text).target.categories) == 2
    assert notice(read(text), "'class'", "--merge-spellings")
    merged = read(text, merge_spellings=True)
    assert (contents(merged)["class"], merged.notices) == (["It's ok"] * 3, ())


def test_composed_and_decomposed_accents_are_one_category(column):
    assert column(["é", "e\u0301", "é"])[0] == ["é"] * 3


def test_labels(read):
    def labels(*texts, **options):
        return contents(read("a,y\n" + "".join(f"1,{text}\n" for text in texts), **options))["y"]

    assert labels("+", "-") == ["+", "-"]
    assert labels("+1", "-1") == ["+1", "-1"]
    assert labels("1.0", "0", "1", "NA") == ["1", "0", "1"]
    assert labels("1.5", "1.50") == ["1.5", "1.5"]
    assert labels("1.5", "1.50", categorical=["y"]) == ["1.5", "1.50"]
    assert labels("01", "1") == ["01", "1"]
    assert labels("0", "1", "l", numeric=["y"]) == ["0", "1"]
    assert notice(read("a,y\n1,0\n2,1\n3,l\n"), "'l' (row 4)", "--numeric 'y'")


def test_a_doubt_about_many_columns_is_one_short_list(read):
    table = read(",".join(f"c{at}" for at in range(40)) + ",y\n" + "007," * 40 + "a\n")
    assert len(table.notices) == 4
    assert notice(table, "also holds", "32 more")


def test_a_long_column_with_few_repeats(read):
    rows = [f"id{at % 24_000},{at / 4},{'ab'[at % 2]}\n" for at in range(25_000)]
    table = read("name,v,class\n" + "".join(rows) + "name,v,class\nlast,oops,a\n")
    assert len(table.features[0].categories) == 24_001
    assert contents(table)["v"] == [at / 4 for at in range(25_000)] + [None]
