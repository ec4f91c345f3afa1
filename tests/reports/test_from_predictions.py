"""Predictions from anywhere give what the model that made them gives."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from sklearn_holdout import (
    compare_estimators,
    compare_predictions,
    evaluate,
    evaluate_predictions,
)

from .examples import blobs, line

X, y = blobs(90, 60)
RISK = GaussianNB().fit(X, y).predict_proba(X)[:, 1]
DESIGNS = {
    "plain": {},
    "groups": {"groups": np.arange(150) % 25},
    "times": {"times": np.arange(150) // 2},
    "weights": {"sample_weight": np.arange(150) % 4},
}


def assert_same(ours, theirs):
    assert list(ours.metrics) == list(theirs.metrics)
    pairs = zip(ours.metrics.values(), theirs.metrics.values(), strict=True)
    for a, b in [*pairs, (ours.baseline, theirs.baseline)]:
        expected = pytest.approx((b.value, b.low, b.high), nan_ok=True)
        assert (a.value, a.low, a.high) == expected


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("counts", [(90, 60), (60, 50, 40)])
def test_probabilities_give_what_the_fitted_model_gives(design, counts):
    rows, labels = blobs(*counts)
    model = GaussianNB().fit(*blobs(*counts, seed=1))
    shares = model.predict_proba(rows)
    ours = evaluate_predictions(labels, y_score=shares, **DESIGNS[design])
    assert_same(ours, evaluate(model, rows, labels, cv="prefit", **DESIGNS[design]))


@pytest.mark.parametrize("positive", ["bad", "good"])
def test_one_column_is_for_the_positive_class(positive):
    labels = np.array(["bad", "good"])[y]
    model = LogisticRegression().fit(X, labels)
    column = model.predict_proba(X)[:, int(positive == "good")]
    scoring = ["cost", "recall", "roc_auc", "average_precision", "log_loss"]
    keywords = {"pos_label": positive, "costs": {("bad", "good"): 5}}
    assert_same(
        evaluate_predictions(labels, y_score=column, scoring=scoring, **keywords),
        evaluate(model, X, labels, cv="prefit", scoring=scoring, **keywords),
    )


@pytest.mark.parametrize("container", [list, pd.Series, pl.Series])
def test_any_container_gives_the_same(container):
    labels = container(np.array(["no", "yes"])[y].tolist())
    assert_same(
        evaluate_predictions(labels, y_score=container(RISK.tolist())),
        evaluate_predictions(y, y_score=RISK),
    )


def test_columns_follow_classes_or_their_own_names():
    rows, labels = blobs(50, 50, 50)
    shares = GaussianNB().fit(rows, labels).predict_proba(rows)
    expected, order = evaluate_predictions(labels, y_score=shares), [2, 0, 1]
    moved = shares[:, order]
    assert_same(evaluate_predictions(labels, y_score=moved, classes=order), expected)
    frame = pd.DataFrame(moved, columns=list(map(str, order)))
    assert_same(evaluate_predictions(labels, y_score=frame), expected)


def test_a_class_that_the_test_set_lacks_keeps_its_column():
    shares = np.array([[0.7, 0.2, 0.1], [0.1, 0.2, 0.7], [0.2, 0.7, 0.1]])
    report = evaluate_predictions(list("abb"), y_score=shares, classes=list("abc"))
    assert report.confusion_matrix.tolist() == [[1, 0, 0], [0, 1, 1], [0, 0, 0]]


@pytest.mark.parametrize("counts", [(90, 60), (60, 50, 40)])
def test_other_scores_give_only_ranking_metrics(counts):
    rows, labels = blobs(*counts)
    scores = LinearSVC().fit(rows, labels).decision_function(rows)
    report = evaluate_predictions(labels, y_score=scores)
    truth = labels if scores.ndim == 1 else np.eye(3)[labels]
    (area,) = report.metrics.values()
    assert area.value == pytest.approx(metrics.roc_auc_score(truth, scores))
    assert "not from 0 to 1" in report.left_out["accuracy"]
    assert report.confusion_matrix is None
    assert np.isnan(report.predictions.y_pred).all()


def test_labels_beside_scores_are_used_as_given():
    report = evaluate_predictions(y, (RISK > 0.1) * 1, y_score=RISK)
    expected = metrics.recall_score(y, RISK > 0.1)
    assert report.metrics["recall"].value == pytest.approx(expected)


def test_numbers_with_no_class_meaning_are_a_regression():
    rows, numbers = line()
    for truth in (numbers, numbers.round()):
        model = Ridge().fit(rows, truth)
        ours = evaluate_predictions(truth, model.predict(rows))
        assert_same(ours, evaluate(model, rows, truth, cv="prefit"))
    counts = np.arange(100)
    assert "r2" in evaluate_predictions(counts, counts[::-1]).metrics


def test_several_labels_for_each_row():
    truth = (X[:, :3] > 0.5).astype(int)
    model = KNeighborsClassifier().fit(X, truth)
    shares = np.column_stack([each[:, 1] for each in model.predict_proba(X)])
    ours = evaluate_predictions(truth, y_score=shares)
    assert_same(ours, evaluate(model, X, truth, cv="prefit"))


@pytest.mark.parametrize("container", [dict, pd.DataFrame, pl.DataFrame])
def test_a_comparison_is_that_of_the_fitted_models(container):
    models = {"bayes": GaussianNB(), "near": KNeighborsClassifier(1)}
    models = {k: each.fit(*blobs(90, 60, seed=1)) for k, each in models.items()}
    columns = {k: each.predict_proba(X)[:, 1] for k, each in models.items()}
    ours = compare_predictions(y, y_score=container(columns), scoring="roc_auc")
    theirs = compare_estimators(models, X, y, cv="prefit", scoring="roc_auc")
    assert ours.tied_with_best == theirs.tied_with_best
    gaps = [each.difference("bayes", "near") for each in (ours, theirs)]
    assert (gaps[0].low, gaps[0].p_value) == pytest.approx(
        (gaps[1].low, gaps[1].p_value)
    )


def test_a_model_without_the_scores_asked_for_fails_alone():
    result = compare_predictions(y, {"rule": y}, y_score={"a": RISK}, scoring="roc_auc")
    assert result.ranking == ["a"]
    assert "y_score['rule'] was not given" in result.failures["rule"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "got neither"),
        ({"y_pred": y[:-1]}, "y_pred has 149 entries"),
        ({"y_score": RISK[:5]}, "y_score has 5 entries"),
        ({"y_score": np.where(y, RISK, np.nan)}, "y_score must have no missing"),
        ({"y_score": [None, *RISK[1:]]}, "y_score must have no missing"),
        ({"y_score": ["a"] * 150}, "y_score must hold numbers"),
        ({"y_score": RISK * 100, "scoring": "log_loss"}, "not from 0 to 1"),
        ({"y_score": np.c_[RISK, RISK], "scoring": "brier_score"}, "sums to"),
        ({"y_score": np.c_[RISK, RISK, RISK]}, r"must have shape \(150, 2\)"),
        ({"y_pred": RISK}, "Pass probabilities as y_score"),
        ({"y_pred": 2 * y - 1}, "must hold the labels of y_true"),
        ({"y_pred": y, "scoring": "roc_auc"}, "y_score was not given"),
        ({"y_score": RISK, "classes": [1, 2]}, "classes must list each label"),
        ({"y_true": [None, *y[1:]], "y_pred": y}, "y_true must have no missing"),
        ({"y_pred": y, "confidence": 95}, "confidence must"),
        (
            {
                "y_true": pd.Series(y, np.arange(150) + 1),
                "y_score": pd.Series(RISK, np.arange(150) + 1)[::-1],
            },
            "in another order",
        ),
    ],
)
def test_bad_input_gets_a_short_error(keywords, message):
    with pytest.raises(ValueError, match=message) as caught:
        evaluate_predictions(**{"y_true": y, **keywords})
    assert len(str(caught.value)) < 300


def test_one_column_is_no_comparison():
    with pytest.raises(TypeError, match="call evaluate_predictions"):
        compare_predictions(y, y)
