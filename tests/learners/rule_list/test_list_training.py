"""What a list finds, and what it leaves alone, on tables whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from parsimon import XCSClassifier
from parsimon.learners import interactions


def fitted(X, y, *weights, groups=None, **options):
    return XCSClassifier(random_state=0, **options).fit(X, y, *weights, groups=groups)


def smokers(rows, seed=0):
    """The risk runs from 1% to 30%."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.integers(20, 90, rows),
            "smokes": random.choice(["no", "yes"], rows),
            "state": random.choice([f"s{code}" for code in range(50)], rows),
        }
    )
    risks = np.where(X["age"] > 70, np.where(X["smokes"] == "yes", 0.3, 0.1), 0.01)
    return X, np.where(random.random(rows) < risks, "ill", "well"), risks


X, y, RISKS = smokers(4000)


@pytest.fixture(scope="module")
def model():
    return fitted(X, y)


def test_a_risk_that_never_passes_a_half_is_ranked_and_idle_categories_stay_out(model):
    new, true, risks = smokers(4000, seed=1)
    ours = model.predict_proba(new)[:, 0]
    assert roc_auc_score(true == "ill", ours) > roc_auc_score(true == "ill", risks) - 0.02
    assert model.feature_importances_[2] == 0
    assert set(model.predict(new)) == {"well"}
    assert "No risk is high enough" in model._repr_html_()


def test_each_rule_shows_its_risk_lift_and_share(model):
    deciders, ill = np.array([rule.matches(X) for rule in model.rules_]).argmax(axis=0), y == "ill"
    for place, rule in enumerate(model.rules_):
        own = deciders == place
        assert rule.interval[0] <= ill[own].mean() <= rule.interval[1]
        assert rule.interval[0] <= RISKS[own].mean() <= rule.interval[1]
        assert model.predict_proba(X[own])[:, 0] == pytest.approx(rule.risk)
        assert rule.lift == pytest.approx(rule.risk / ill.mean())
        assert rule.share == pytest.approx(ill[own].sum() / ill.sum())
        assert rule.precision == pytest.approx(1 - rule.risk)
    assert model.edited(model.rules_).rules_ == model.rules_


def test_costs_and_thresholds_move_the_decision_and_not_the_groups(model):
    costly = fitted(X, y, error_cost={"ill": 5})
    assert [rule.tests for rule in costly.rules_] == [rule.tests for rule in model.rules_]
    assert [rule.label == "ill" for rule in costly.rules_] == [r.risk > 1 / 6 for r in model.rules_]
    inner = model._model
    low = replace(inner, decision=replace(inner.decision, positive="ill", threshold=0.05))
    assert [rule.label == "ill" for rule in low.parts] == [r.risk > 0.05 for r in model.rules_]


def test_whole_weights_are_copies_and_others_have_no_scale():
    rows, labels, weights = X[:600], y[:600], np.arange(600) % 4
    copies = np.repeat(np.arange(600), weights)[::-1]
    weighted = fitted(rows, labels, weights)
    assert weighted.rules_ == fitted(rows.iloc[copies], labels[copies]).rules_
    assert sum(rule.coverage for rule in weighted.rules_) == weights.sum()
    assert fitted(rows, labels, weights / 7).rules_ == fitted(rows, labels, weights / 700).rules_


def test_noise_gets_a_lone_default_though_each_subject_comes_five_times():
    random, subjects = np.random.default_rng(0), np.repeat(np.arange(100), 5)
    values = random.normal(size=(100, 8))[subjects] + random.normal(size=(500, 8)) / 100
    labels = random.integers(0, 2, 100)[subjects]
    [rule] = fitted(values, labels, groups=subjects).rules_
    assert rule.interval[1] - rule.interval[0] == pytest.approx(0.19, abs=0.01)
    assert len(fitted(values, random.permutation(labels)).rules_) == 1


def test_a_surveys_whole_weights_make_no_evidence_of_noise():
    random = np.random.default_rng(0)
    values, labels = random.normal(size=(400, 5)), random.integers(0, 2, 400)
    [rule] = fitted(values, labels, random.integers(500, 5000, 400)).rules_
    assert rule.interval[1] - rule.interval[0] > 0.09


def test_a_triple_that_matters_only_together_is_found_or_said_to_be_out_of_reach(monkeypatch):
    random = np.random.default_rng(0)
    values = random.binomial(2, 0.5, (2600, 60))
    labels = values[:, [7, 30, 52]].sum(axis=1) % 2 ^ (random.random(2600) < 0.2)
    model = fitted(values[:1600], labels[:1600])
    assert roc_auc_score(labels[1600:], model.predict_proba(values[1600:])[:, 1]) > 0.77
    assert not model.notices_
    monkeypatch.setitem(interactions.scan_interactions.__kwdefaults__, "budget", 2e6)
    assert "the triples of only" in fitted(values[:1600], labels[:1600]).notices_[0]


def test_evolution_goes_on_over_clean_rows_and_ends_early_on_noisy_ones():
    bits = np.random.default_rng(0).integers(0, 2, (3000, 20))
    labels = bits[np.arange(3000), 4 + bits[:, :4] @ [1, 2, 4, 8]]
    model = fitted(bits[:2000], labels[:2000])
    assert model.score(bits[2000:], labels[2000:]) > 0.99
    assert len(model.history_) == 20
    flipped = (bits[:, 0] == 1) ^ (np.arange(3000) % 5 == 0)
    assert len(fitted(bits, flipped).history_) < 10
