import pandas as pd
import pytest

from parsimon import InputError
from parsimon.io.costs import read_costs
from tests.io.test_formats import workbook

COSTS = {"mean radius": 1200.5, "007": 0, "NA": 3}


@pytest.mark.parametrize(
    "content",
    [
        "feature,cost\nmean radius,1200.5\n007,0\nNA,3\n",
        "mean radius,1200.5\n007,0\nNA,3\n",
        "Prices\n\nTest;Preis\nmean radius;1.200,50 €\n007;0 €\nNA;3 €\nTotal;1.203,50 €\n",
        'cost,days,feature\n"$1,200.50",1,mean radius\n$0,2,007\n$3,2,NA\n',
        workbook(Costs=[["feature", "cost"], *map(list, COSTS.items())]),
        pd.DataFrame({"feature": list(COSTS), "cost": list(COSTS.values())}).to_parquet(),
    ],
    ids=range(6),
)
def test_forms_of_a_cost_file(save, content):
    assert read_costs(save(content)) == COSTS


def test_a_last_feature_is_not_taken_for_a_summary(save):
    assert len(read_costs(save("a,1\nb,2\ntotal protein,3\n"))) == 3
    assert len(read_costs(save("a,1\nb,1\nmean,1\n"))) == 3


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a;1\nb;-2\n", r"Row 3 .* 'b' is negative"),
        ("a;1\nb;free\n", r"'b' is not a number \(free\)"),
        ("a;1\nb;inf\n", "not a number"),
        ("a;1\nb;\n", "'b' is empty"),
        ("a;1\n;2\n", "names no feature"),
        ("a;1\na;2\n", "'a' a second cost"),
        ("a;1.200\nb;950\n", "ambiguous"),
        ("", "no costs"),
    ],
)
def test_bad_costs(save, rows, message):
    with pytest.raises(InputError, match=message):
        read_costs(save("feature;cost\n" + rows))


def test_one_column_is_not_enough(save):
    with pytest.raises(InputError, match="two columns"):
        read_costs(save("cost\n1\n"))
