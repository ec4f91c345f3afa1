"""Figures derived from a report claim no more than their own rows support."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from sklearn_holdout import (
    KFold,
    LeaveOneGroupOut,
    LeaveOneOut,
    TimeSeriesSplit,
    compare_estimators,
    evaluate,
    evaluate_learning_curve,
    evaluate_predictions,
    from_dict,
)

from .examples import blobs

X, y = blobs(120, 80)


def text(result):
    return " ".join(str(result).split())


def reopened(result):
    return from_dict(json.loads(json.dumps(result.to_dict(predictions=True))))


def noise(n_rows, n_positive, seed=0):
    rng = np.random.RandomState(seed)
    return rng.randn(n_rows, 20), rng.permutation(n_rows) < n_positive


def test_a_verdict_names_its_threshold_and_no_earlier_one():
    report = evaluate(GaussianNB(), X, y).at_threshold(0.1).at_threshold(0.25)
    assert "all rows at a threshold of 0.25 is between" in text(report)
    assert "threshold of 0.1" not in text(report)
    assert "threshold of 0.25" in report.by(X[:, 1] > 0)[True].to_dict()["verdict"]


@pytest.mark.parametrize("cv", [LeaveOneOut(), KFold(20, random_state=0)])
def test_probabilities_that_follow_the_class_shift_get_no_claim(cv):
    report = evaluate(DummyClassifier(), *noise(60, 18), cv=cv)
    assert report.metrics["accuracy"].low < 0.7 < report.metrics["accuracy"].high
    for each in (report, reopened(report)):
        assert "No claim is made" in text(each.at_threshold(0.3))
        assert math.isnan(each.calibration()["intercept"].low)


@pytest.mark.parametrize("cv", [None, LeaveOneOut(), KFold(20, random_state=0)])
def test_probabilities_that_vary_keep_their_claim(cv):
    report = evaluate(GaussianNB(), *noise(60, 18), cv=cv)
    assert "With 95% confidence" in text(report.at_threshold(0.3))


def test_probabilities_that_a_shortcut_left_out_can_be_asked_for():
    rng = np.random.RandomState(3)
    data = LogisticRegression(C=1e-4), rng.randn(60, 5), rng.permutation(60) < 18
    with pytest.raises(ValueError, match=r"shortcut.*neg_log_loss"):
        evaluate(*data, cv=LeaveOneOut()).calibration()
    report = evaluate(*data, cv=LeaveOneOut(), scoring="neg_log_loss")
    assert report.calibration()["observed_over_expected"].value > 0


@pytest.mark.parametrize("signal", [0, 1])
def test_rebalanced_groups_of_one_class_give_a_pooled_area(signal):
    groups = np.arange(100) // 5
    labels = groups % 2
    rows = noise(100, 0)[0] + signal * labels[:, None]
    cv = LeaveOneGroupOut(rebalance=True, random_state=0)
    report = evaluate(SVC(C=0.1), rows, labels, groups=groups, cv=cv, scoring="roc_auc")
    area, found = report.metrics["roc_auc"], report.predictions
    assert area.value == pytest.approx(roc_auc_score(found.y_true, found.y_score))
    assert (area.low > 0.5, area.high > 0.5) == (signal, True)
    assert report.fold_scores["roc_auc"].shape == (20,)
    assert reopened(report).by(groups * 0)[0].metrics["roc_auc"] == area


def test_a_learning_curve_is_rebalanced_as_a_report_is():
    model, cv = SVC(C=0.1, class_weight="balanced"), KFold(30, random_state=0)
    for seed in range(2):
        curve = evaluate_learning_curve(
            model, *noise(60, 30, seed), cv=cv, train_sizes=2, scoring="accuracy"
        )
        assert not any(each.metrics["accuracy"].low > 0.5 for each in curve.evaluations)
        assert "were rebalanced" in text(curve)


def test_a_refusal_reaches_the_excess_and_the_subgroups():
    twice = np.tile(np.arange(200), 2)
    comparison = compare_estimators(
        {"a": GaussianNB()}, X[twice], y[twice], cv=KFold(random_state=0), bayes=0.1
    )
    assert math.isnan(comparison.excess["a"].low)
    parts = text(comparison.evaluations["a"].by(twice % 2))
    assert "No claim is made" in parts
    assert "where the subgroup" not in parts


@pytest.mark.parametrize("trend", [0, 0.5])
def test_a_subgroup_earns_nothing_for_its_own_level(trend):
    times, shop = np.divmod(np.arange(240), 4)
    sales = 50 * shop + trend * times + np.random.RandomState(0).randn(240)
    report = evaluate(Ridge(1e-6), np.eye(4)[shop], sales, times=times, scoring="r2")
    for whole in (report, reopened(report)):
        for part in whole.by(shop).values():
            assert part.metrics["r2"].value < 0.1
            assert not part.beats_baseline


def test_a_subgroup_is_credited_with_real_skill():
    rng, (times, shop) = np.random.RandomState(0), np.divmod(np.arange(240), 4)
    rows = np.column_stack([np.eye(4)[shop], rng.randn(240)])
    sales = 50 * shop + 3 * rows[:, -1] + rng.randn(240)
    report = evaluate(Ridge(1e-6), rows, sales, times=times, scoring="r2")
    assert all(0.8 < x.metrics["r2"].value < 0.97 for x in report.by(shop).values())


@pytest.mark.parametrize(("memory", "most_refused"), [(1, 2), (20, 20)])
def test_periods_show_no_gap_however_long_the_errors_persist(memory, most_refused):
    n_gaps = n_refused = 0
    times = np.arange(300)
    for seed in range(20):
        shocks = np.random.RandomState(seed).randn(299 + memory)
        went_up = np.convolve(shocks, np.ones(memory), "valid") > 0
        report = evaluate_predictions(went_up, times >= 0, times=times)
        page = text(report.by(times // 50))
        n_gaps += "is higher" in page
        n_refused += "too brief" in page
    assert n_gaps <= 2
    assert n_refused <= most_refused


def test_a_few_overlapping_windows_are_not_taken_as_independent():
    times, n_missed = np.arange(300), 0
    cv = TimeSeriesSplit(5, test_size=150, step=2)
    for seed in range(20):
        shocks = np.random.RandomState(seed).randn(309)
        went_up = np.convolve(shocks, np.ones(10), "valid") > 0
        model = DummyClassifier(strategy="constant", constant=True)
        report = evaluate(model, times[:, None], went_up, cv=cv, scoring="accuracy")
        found = report.metrics["accuracy"]
        n_missed += not found.low < 0.5 < found.high
    assert n_missed <= 3


def test_rows_without_weight_do_not_make_a_subgroup_large():
    rows = np.arange(200)
    report = evaluate_predictions(y, y, sample_weight=(rows < 5) | (rows >= 100))
    parts = report.by(rows < 100)
    assert math.isnan(parts[True].metrics["accuracy"].low)
    assert parts[False].metrics["accuracy"].low > 0.9


def test_a_subgroup_has_the_notes_of_its_own_metrics():
    labels = np.r_[2, np.arange(99) % 2]
    report = evaluate_predictions(labels, labels, scoring="f1_macro")
    parts = report.by(np.arange(100) < 50)
    shown = ["one held-out row" in text(x) for x in (report, parts[True], parts[False])]
    assert shown == [True, True, False]


def test_calibration_counts_the_outcomes_that_were_ruled_out():
    risk = np.r_[0, 1, 0, 1, np.linspace(0.1, 0.9, 46)]
    truth = np.r_[1, 0, 0, 1, np.arange(46) % 2]
    assert "In 2 of" in text(evaluate_predictions(truth, y_score=risk).calibration())
    sound = evaluate_predictions(truth[2:], y_score=risk[2:]).calibration()
    assert "probability of 0" not in text(sound)


def test_one_miss_at_a_probability_of_0_does_not_decide_the_slope():
    rng = np.random.RandomState(0)
    risk = rng.beta(0.3, 0.3, 1000)
    truth, votes = rng.rand(1000) < risk, risk.round(2)
    truth[votes.argmin()] = True
    slope = evaluate_predictions(truth, y_score=votes).calibration()["slope"]
    assert 0.75 < slope.low < 1 < slope.high < 1.25
    votes[votes.argmax()] = 1 - 2**-53
    nudged = evaluate_predictions(truth, y_score=votes).calibration()["slope"]
    assert nudged.value == pytest.approx(slope.value, abs=0.01)
    hard = evaluate_predictions(truth, y_score=votes.round()).calibration()
    assert np.isnan([hard["slope"].value, hard["intercept"].value]).all()
    assert hard["observed_over_expected"].value == truth.sum() / votes.round().sum()


def test_given_predictions_name_spellings_of_a_group():
    groups = np.tile(["p7", "P7 ", "a", "b", "c"], 40)
    assert "differ only in case" in text(evaluate_predictions(y, y, groups=groups))


def test_outputs_in_another_order_are_refused():
    truth = pd.DataFrame(X[:, :2], columns=["price", "sales"])
    with pytest.raises(ValueError, match="in the order of y_true's"):
        evaluate_predictions(truth, truth[["sales", "price"]])


def test_scores_for_a_class_that_no_row_has_ask_for_classes():
    with pytest.raises(ValueError, match="classes="):
        evaluate_predictions(y, y_score=np.full((200, 3), 1 / 3))


@pytest.mark.parametrize(
    ("keywords", "scope"),
    [
        ({}, ""),
        ({"groups": np.arange(200) % 50}, " on new groups"),
        (
            {"cv": model_selection.ShuffleSplit(9, train_size=20, random_state=0)},
            " when trained on 20 rows",
        ),
    ],
)
def test_a_win_names_the_data_that_it_holds_for(keywords, scope):
    models = {"line": Ridge(), "mean": DummyRegressor()}
    result = compare_estimators(models, X, X.sum(axis=1), **keywords)
    assert result.to_dict()["verdict"] == f"line is better than mean{scope}."


def test_label_ends_are_never_ignored_in_silence():
    times = np.arange(200)
    keywords = {"times": times, "params": {"label_end": times + 3}}
    with pytest.raises(ValueError, match=r"use sklearn_holdout\.TimeSeriesSplit"):
        evaluate(Ridge(), X, X[:, 0], cv=model_selection.TimeSeriesSplit(), **keywords)
