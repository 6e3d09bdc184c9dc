import pytest

from parsimon.cli.search_text import _interval


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [
        (15_761_000, 15_839_000, "15,700,000 to 15,900,000"),
        (0, 433, "0 to 433"),
        (1_239 * 10**400, 1_241 * 10**400, "1.23e+403 to 1.25e+403"),
    ],
    ids=["close", "small", "huge"],
)
def test_a_printed_interval_is_rounded_outwards(low, high, text):
    assert _interval(low, high) == text
