"""What each form of card promises its reader."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from parsimon import InputError, ScorecardClassifier, load_model

STYLES = {"terms": {}, "binned": {"style": "binned"}, "bedside": {"max_points": 5}}
each_style = pytest.mark.parametrize("form", STYLES.values(), ids=STYLES)


def applicants(rows=3000, seed=0):
    """The risk falls with income, is U-shaped in age, and is high for the code -999."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "income": random.lognormal(4, 0.5, rows).round(2),
            "age": random.integers(18, 80, rows),
            "home": random.choice(["own", "rent", "other"], rows),
            "insured": random.choice(["yes", "no"], rows, p=[0.7, 0.3]),
            "late": (random.random(rows) < 0.2).astype(int),
            "noise": random.normal(size=rows).round(2),
        }
    )
    logit = 3 - np.log(X.income) * 1.5 + ((X.age - 48) / 20) ** 2 + (X.home == "rent")
    logit += 1.5 * X.late - (X.insured == "yes")
    coded, missing = random.random((2, rows)) < 0.05
    X.loc[coded, "income"], logit[coded] = -999, 1.5
    X.loc[missing, "income"], logit[missing] = np.nan, -4
    return X, (random.random(rows) < 1 / (1 + np.exp(-logit))).to_numpy()


X, Y = applicants()


def fitted(rows=X, y=Y, weights=None, **form):
    return ScorecardClassifier(**form).fit(rows, y, weights)


def totals_along(card, column, values):
    rows = X.iloc[[0] * len(values)].assign(**{column: values})
    return card.total_points(rows)


@pytest.fixture(scope="module")
def binned():
    return fitted(style="binned", scale="600:50:20")


def test_terms_rest_on_many_rows_share_none_and_ask_for_a_yes():
    card = fitted()
    texts = " ".join(term.text for term in card.terms_)
    assert min(term.coverage for term in card.terms_) >= 30
    assert "IF insured = yes ADD -" in texts
    assert "IF late = 1 ADD +" in texts
    ranges = [term.steps for term in card.terms_ if term.steps]
    assert all(each.high - each.low >= 2 * each.step for each in ranges)
    for one, other in combinations(ranges, 2):
        assert one.feature != other.feature or one.high <= other.low or other.high <= one.low


@each_style
def test_a_code_is_noticed_and_scored_apart(form):
    card = fitted(**form)
    assert "-999 is taken for a code" in " ".join(card.notices_)
    risks = card.predict_proba(X)[:, 1]
    assert risks[X.income == -999].mean() == pytest.approx(Y[X.income == -999].mean(), abs=0.08)
    assert not any(
        term.steps and term.steps.low < 0 for term in card.terms_ if "income" in term.text
    )


def test_a_named_code_has_a_bin_and_no_notice():
    card = fitted(style="binned", special={"age": [50], "income": "-999"})
    assert {"IF age = 50", "IF income = -999"} <= {term.when for term in card.terms_}
    assert "taken for a code" not in " ".join(card.notices_)
    assert sum(term.coverage for term in card.terms_ if term.features == ("age",)) == len(X)


def test_zero_is_cut_apart_from_small_values():
    random = np.random.default_rng(0)
    use = random.integers(1, 101, 3000) * (random.random(3000) < 0.8)
    y = random.random(3000) < np.where(use, use / 120, 0.8)
    card = fitted(pd.DataFrame({"use": use}), y, positive=True)
    assert card.predict_proba(pd.DataFrame({"use": [0, 2]}))[:, 1] == pytest.approx(
        [0.8, 0], abs=0.12
    )


@each_style
@pytest.mark.filterwarnings("ignore:Column")
def test_a_forced_trend_holds_and_a_clear_turn_is_otherwise_kept(form):
    ages = np.arange(18, 80)
    turning = totals_along(fitted(**form), "age", ages)
    assert turning[0] > turning[30] < turning[-1]
    for word, sign in (("up", 1), ("down", -1)):
        card = fitted(monotone={"age": word}, require=["age"], **form)
        steps = sign * np.diff(totals_along(card, "age", ages))
        assert steps.min() == 0 < steps.max()


@each_style
def test_a_required_column_is_on_the_card(form):
    assert any("noise" in term.features for term in fitted(require="noise", **form).terms_)


def test_a_required_column_that_cannot_be_used_is_named():
    assert "could not be put" in " ".join(
        fitted(X.assign(one=X.index == 0), require="one").notices_
    )


def test_the_scale_of_relative_weights_changes_nothing():
    weights = np.random.default_rng(0).uniform(0.5, 1.5, len(X))
    assert fitted(weights=weights).terms_ == fitted(weights=weights / weights.sum()).terms_


def test_bins_part_the_rows_and_their_figures_are_those_counted_by_hand(binned):
    frame = binned.to_frame()
    assert len(frame) <= 35
    for _, bins in frame.groupby("column"):
        assert (bins.coverage.sum(), bins.positives.sum()) == (len(X), Y.sum())
        good, bad = (bins.coverage - bins.positives) / (~Y).sum(), bins.positives / Y.sum()
        assert bins.woe.tolist() == pytest.approx(np.log(good / bad).tolist())
        assert bins.information_value.iloc[0] == pytest.approx(((good - bad) * bins.woe).sum())
    income = frame[frame.column == "income"]
    assert [tests for [tests] in income.tests[-2:]] == ["income = -999", "income is missing"]
    assert income.rate[:-2].is_monotonic_decreasing
    assert income.points[:-2].is_monotonic_increasing
    assert income.coverage[:-2].min() >= 0.05 * len(X)


def test_a_bin_of_too_few_rows_earns_nothing():
    card = fitted(X.assign(home=X.home.mask(X.index < 3)), style="binned")
    assert [term.points for term in card.terms_ if term.when == "IF home is missing"] == [0]


def test_a_lenders_scale_gives_the_odds(binned):
    risks = binned.predict_proba(X)[:, 1]
    assert (1 - risks) / risks == pytest.approx(50 * 2 ** ((binned.total_points(X) - 600) / 20))
    assert risks.mean() == pytest.approx(Y.mean(), abs=0.005)


def test_a_binned_card_has_a_plot_a_column_and_a_notebook_shows_it(binned):
    assert len(binned.plot().axes) == binned.to_frame().column.nunique()
    assert "<svg" in binned._repr_mimebundle_()["text/html"]
    with pytest.raises(InputError, match="binned"):
        fitted(X[:200], Y[:200]).plot()


def test_a_bedside_score_adds_small_points_from_zero_on_round_thresholds():
    card = fitted(max_points=5, max_terms=7)
    assert (card.base_points_, len(card.terms_)) == (0, 7)
    assert all(len(term.tests) == 1 and 1 <= abs(term.points) <= 5 for term in card.terms_)
    tests = [term.tests[0] for term in card.terms_ if term.features == ("income",)]
    cuts = [cut for test in tests for cut in (test.low, test.high) if 0 < cut < np.inf]
    assert cuts
    assert all(cut == round(cut) for cut in cuts)
    totals, risks = card.total_points(X), card._current().risks()
    for each in risks:
        rows = totals == each["total"]
        assert (each["rows"], each["positives"]) == (rows.sum(), Y[rows].sum())
        assert each["rows"] < 100 or each["risk"] == pytest.approx(each["observed"], abs=0.1)
    assert all(one["risk"] < other["risk"] for one, other in pairwise(risks))


@each_style
def test_a_saved_card_prints_predicts_and_learns_the_same(form, tmp_path):
    card = fitted(X[:800], Y[:800], monotone={"income": "down"}, special={"age": [50]}, **form)
    card.save(tmp_path / "card.json")
    loaded = load_model(tmp_path / "card.json")
    assert loaded._current().grids() == card._current().grids()
    assert (loaded.predict_proba(X) == card.predict_proba(X)).all()
    assert loaded.fit(X[:800], Y[:800]).terms_ == card.terms_


def test_edited_points_get_their_scale_fitted_again():
    card = fitted().edited(["IF late = 1 ADD +2", "IF insured = yes ADD -1"], X, Y)
    late = X.late == 1
    assert card.predict_proba(X)[late, 1].mean() == pytest.approx(Y[late].mean(), abs=0.03)


@pytest.mark.parametrize(("columns", "size"), [(150, 2), (30, 3)])
def test_columns_that_matter_only_together_are_found(columns, size):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.binomial(2, 0.5, (2600, columns)))
    y = rows[[3, 11, 20][:size]].sum(axis=1) % 2 ^ (random.random(2600) < 0.2)
    card = fitted(rows[:1600], y[:1600])
    assert roc_auc_score(y[1600:], card.predict_proba(rows[1600:])[:, 1]) > 0.77


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"style": "bins"}, "style is one of"),
        ({"style": "binned", "max_points": 5}, "Leave out style"),
        ({"max_points": 0}, "max_points"),
        ({"scale": "600:50"}, "POINTS:ODDS:DOUBLE"),
        ({"monotone": {"age": "rising"}}, "up, down or free"),
        ({"monotone": {"home": "up"}}, "'home' holds categories"),
        ({"special": {"agee": 1}}, "no column 'agee'"),
        ({"special": {"age": "old"}}, "'old' .* is no value of 'age'"),
        ({"require": "age", "ignore": "age"}, "Both"),
    ],
)
def test_a_bad_form_is_named(form, message):
    with pytest.raises(InputError, match=message):
        fitted(X[:100], Y[:100], **form)


def test_a_form_for_two_classes_refuses_three():
    with pytest.raises(InputError, match="needs two classes"):
        fitted(X[:100], X.home[:100], style="binned")
