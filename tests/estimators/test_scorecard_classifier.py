import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import check_estimator

from parsimon import InputError, ScorecardClassifier, load_model
from parsimon.learners.scorecard.search import CardSearch
from parsimon.models.scorecard.card import Scorecard

SAMPLE = Path(__file__).parent / "samples" / "scorecard-2.json"


def loans(rows, seed=0):
    """Raw cells, a class that a number, a category and a pair of tests decide, and its truth."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "amount": random.integers(500, 20_000, rows).astype(float),
            "home": random.choice(["own", "rent", "other"], rows),
            "age": random.integers(18, 80, rows),
            "guarantor": random.choice(["yes", "no"], rows),
            "noise": random.normal(size=rows),
        }
    )
    logit = X.amount / 5000 + (X.home == "rent") + 3 * ((X.age < 35) & (X.guarantor == "no")) - 4
    truth = 1 / (1 + np.exp(-logit.to_numpy()))
    X.loc[random.random(rows) < 0.03, "amount"] = np.nan
    return X, np.where(random.random(rows) < truth, "bad", "good"), truth


@pytest.fixture(scope="module")
def card():
    return ScorecardClassifier().fit(*loans(2000)[:2])


def test_it_passes_the_checks_of_scikit_learn():
    check_estimator(ScorecardClassifier(), on_skip=None)


def test_it_finds_the_true_terms_and_nearly_the_true_probabilities(card):
    X, y, truth = loans(4000, seed=1)
    assert {frozenset(term.features) for term in card.terms_} >= {
        frozenset(each) for each in (["amount"], ["home"], ["age", "guarantor"])
    }
    assert len(card.terms_) <= 6
    assert log_loss(y, card.predict_proba(X)) < log_loss(y == "bad", truth) + 0.015


def test_the_printed_points_are_what_predicts(card):
    X, by_hand = loans(300, seed=1)[0], card.base_points_
    for term in card.terms_:
        points = int(term.text.rpartition("ADD ")[2])
        if number := re.match(r"FOR EACH (\S+) OF (\w+) FROM (\S+) TO (\S+) .* (\S+)\)", term.text):
            step, low, high, gap = map(float, number.group(1, 3, 4, 5))
            by_hand += points * ((X[number[2]].fillna(gap).clip(low, high) - low) // step)
        else:
            query = re.sub(r" = (\w+)", r" == '\1'", term.when[3:]).replace("AND", "and")
            by_hand += points * X.eval(re.sub(r"\{(.*?)\}", lambda m: str(m[1].split(", ")), query))
    assert (card.total_points(X) == by_hand).all()
    assert card.predict_proba(X)[:, 0] == pytest.approx(1 / (1 + 2 ** (-by_hand / 20)))
    assert ((card.predict(X) == "bad") == (by_hand >= 0)).all()


def test_the_terms_that_explain_a_row_add_up_to_its_totals():
    X, y = load_wine(return_X_y=True, as_frame=True)
    model = ScorecardClassifier().fit(X, y)
    added = [sum(np.multiply(t.points, t.times) for t in terms) for terms in model.explain(X)]
    assert (np.add(added, model.base_points_) == model.total_points(X)).all()
    assert (model.predict(X) == model.total_points(X).argmax(axis=1)).all()
    assert model.score(X, y) > 0.98


def test_the_limits_on_terms_and_tests_hold():
    model = ScorecardClassifier(max_terms=np.int64(2), max_tests=1).fit(*loans(1000)[:2])
    assert len(model.terms_) == 2
    assert max(len(term.tests) for term in model.terms_) == 1


def test_a_weight_is_so_many_copies_in_any_order():
    X, y, _ = loans(300)
    weights = np.random.default_rng(0).integers(4, size=300)
    copies = np.random.default_rng(0).permutation(np.arange(300).repeat(weights))
    weighted = ScorecardClassifier().fit(X, y, weights)
    repeated = ScorecardClassifier().fit(X.iloc[copies], y[copies])
    assert weighted.to_frame().equals(repeated.to_frame())
    assert not weighted.to_frame().equals(ScorecardClassifier().fit(X, y).to_frame())


def test_a_costly_class_is_predicted_from_a_lower_probability():
    X, y, _ = loans(1000)
    model = ScorecardClassifier(error_cost={"bad": 5}).fit(X, y)
    probability = model.predict_proba(X)[:, 0]
    assert ((model.predict(X) == "bad") == (probability > 1 / 6)).all()
    assert probability.mean() == pytest.approx(np.mean(y == "bad"), abs=0.01)


def test_the_recall_asked_for_holds_on_new_rows():
    model = ScorecardClassifier(min_recall=0.9, random_state=0).fit(*loans(4000)[:2])
    X, y, _ = loans(6000, seed=1)
    assert np.mean(model.predict(X)[y == "bad"] == "bad") == pytest.approx(0.9, abs=0.03)


def test_noise_earns_few_terms_and_no_confidence():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(2200, 30))).add_prefix("x")
    X["ticket"], y = random.integers(150, size=2200).astype(str).astype(object) + "t", X.index % 2
    model = ScorecardClassifier().fit(X[:400], y[:400])
    assert log_loss(y[400:], model.predict_proba(X[400:].assign(ticket=X.ticket[0]))) < 0.76


@pytest.mark.parametrize("classes", [2, 5, 10])
@pytest.mark.parametrize("kind", ["numbers", "categories"])
def test_a_card_from_noise_says_so(classes, kind):
    random = np.random.default_rng(classes)
    cells = random.normal(size=(300, 30))
    X = pd.DataFrame(cells if kind == "numbers" else random.choice(list("pqrst"), cells.shape))
    model = ScorecardClassifier().fit(X, random.integers(classes, size=300))
    assert "picked from noise" in " ".join(model.notices_)
    assert classes == 2 or len(model.terms_) <= 2


def test_a_card_from_a_real_pattern_is_not_called_noise():
    assert "noise would" not in " ".join(ScorecardClassifier().fit(*loans(400)[:2]).notices_)


def test_dates_are_ordered_and_identifiers_set_aside():
    days = pd.date_range("2020-01-01", periods=200)
    X = pd.DataFrame({"id": [f"p{at}" for at in range(200)], "seen": days.strftime("%Y-%m-%d")})
    model = ScorecardClassifier().fit(X, days > "2020-05-01")
    assert model.ignored_ == ("id",)
    assert "identifier" in " ".join(model.notices_)
    assert "2020-05-01" in str([term.text for term in model.terms_])
    assert model.predict(pd.DataFrame({"seen": ["2019-06-01", "2024-01-01"]})).tolist() == [0, 1]


def test_every_term_reads_back_from_its_text(card):
    X, y, _ = loans(2000)
    retyped = card.edited([f" {term.text}" for term in card.terms_], X, y)
    assert retyped.terms_ == card.terms_
    assert (retyped.total_points(X) == card.total_points(X)).all()


def test_an_edit_predicts_and_keeps_the_mean_probability(card):
    X, y, _ = loans(2000)
    edited = card.edited(
        ["IF home = rent ADD +40", "FOR EACH 10 OF age FROM 20 TO 70 ADD -5"], X, y
    )
    expected = 40 * (X.home == "rent") - 5 * ((X.age.clip(20, 70) - 20) // 10)
    assert (edited.total_points(X) == edited.base_points_ + expected).all()
    assert edited.terms_[0].coverage == (X.home == "rent").sum()
    assert edited.predict_proba(X).mean(0) == pytest.approx(card.predict_proba(X).mean(0), abs=0.01)


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("home = rent gives 5", "is no term"),
        ("IF home = rent ADD 2.5", "Cannot read the points"),
        ("FOR EACH 1 OF home FROM 0 TO 3 ADD +1", "column of numbers 'home'"),
        ("FOR EACH 1 OF age FROM 50 TO 20 ADD +1", "The end of 'age'"),
    ],
)
def test_a_bad_edit_is_refused(card, term, message):
    with pytest.raises(InputError, match=message):
        card.edited([term], *loans(50)[:2])


def test_an_edit_in_place_is_never_ignored():
    X, y, _ = loans(300)
    model = ScorecardClassifier().fit(X, y)
    model.terms_[0] = replace(model.terms_[0], points=99)
    with pytest.raises(InputError, match="edited"):
        model.predict(X)


def test_a_saved_card_predicts_the_same_and_a_damaged_one_is_refused(card, tmp_path):
    X, path = loans(200, seed=1)[0], tmp_path / "card.json"
    card.save(path)
    assert (load_model(path).predict_proba(X) == card.predict_proba(X)).all()
    stored = json.loads(path.read_text())["content"]["model"]
    stored["terms"][0]["points"] = 0.5
    with pytest.raises(ValueError, match="points"):
        Scorecard.from_dict(stored)


def test_a_stored_card_of_version_2_opens():
    X = pd.DataFrame(
        {"amount": [900, None], "home": ["own", "rent"], "age": [60, 20], "guarantor": "no"}
    )
    assert load_model(SAMPLE).total_points(X).tolist() == [-109, 59]


def test_a_time_limit_leaves_a_partial_card_that_says_so():
    X, y, _ = loans(300)
    with pytest.warns(ConvergenceWarning, match="partial"):
        model = ScorecardClassifier(time_limit=1e-9).fit(X, y)
    assert not model.complete_
    assert "(partial)" in model._repr_html_()
    assert model.predict_proba(X)[:, 0] == pytest.approx(np.mean(y == "bad"), abs=0.01)


def test_ctrl_c_leaves_the_card_so_far(monkeypatch):
    moves = CardSearch.moves

    def interrupted(search, draft):
        if len(draft.shapes) > 1:
            raise KeyboardInterrupt
        return moves(search, draft)

    monkeypatch.setattr(CardSearch, "moves", interrupted)
    model = ScorecardClassifier()
    with pytest.raises(KeyboardInterrupt):
        model.fit(*loans(500)[:2])
    assert model.terms_
    assert not model.complete_


@pytest.mark.parametrize(
    ("parameters", "weights", "message"),
    [
        ({"max_terms": 0}, None, "max_terms"),
        ({"max_tests": 1.5}, None, "max_tests"),
        ({"time_limit": 0}, None, "time_limit"),
        ({"ignore": "salary"}, None, "no column 'salary'"),
        ({"positive": "ugly"}, None, "no class 'ugly'"),
        ({}, [1, 2], "shape"),
        ({}, -1, "from 0"),
        ({}, 0, "zero"),
    ],
)
def test_bad_parameters_are_named(parameters, weights, message):
    with pytest.raises(InputError, match=message):
        ScorecardClassifier(**parameters).fit(*loans(50)[:2], weights)
