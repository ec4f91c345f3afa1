"""Inputs on which a number is easily wrong, or a model easily lost."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.multioutput import MultiOutputRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from sklearn_holdout import LeaveOneOut, compare_estimators, evaluate

from .examples import blobs, line

X, y = blobs(30, 30)
ROWS, NUMBERS = line(60)
WEIGHTS = np.random.RandomState(0).uniform(0.5, 3, 60)


@pytest.fixture(autouse=True)
def few_halves(monkeypatch):
    monkeypatch.setattr("sklearn_holdout._metrics.half_samples._N_HALVES", 2)


def _constant(value):
    return lambda rows: np.repeat([value], len(rows), axis=0)


@pytest.mark.parametrize("name", ["r2", "mean_squared_log_error"])
def test_a_placeholder_in_a_row_of_weight_0_changes_nothing(name):
    model, weights = Ridge().fit(ROWS, NUMBERS), WEIGHTS * (np.arange(60) > 4)
    keywords = {"cv": "prefit", "scoring": name, "sample_weight": weights}
    found, expected = (
        compare_estimators([model], ROWS, numbers, **keywords)
        for numbers in (np.where(weights, NUMBERS, -1e9), NUMBERS)
    )
    assert found.to_dict() == expected.to_dict()


def test_a_log_error_skips_no_column_on_which_it_is_undefined():
    truth = np.column_stack([NUMBERS, NUMBERS])
    with pytest.raises(ValueError, match="predictions above -1; got -3"):
        evaluate(_constant([20, -3]), ROWS, truth, scoring="mean_squared_log_error")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_an_infinite_loss_is_a_failure_and_no_tie():
    result = compare_estimators({"a": Ridge(), "b": _constant(1e200)}, ROWS, NUMBERS)
    assert result.tied_with_best == ["a"]
    assert "infinite" in result.failures["b"]


def test_the_metric_tells_what_a_function_predicts():
    counts = NUMBERS.round().astype(int)
    found = evaluate(_constant(20.5), ROWS, counts, scoring="mean_absolute_error")
    assert found.metrics["mean_absolute_error"].value == pytest.approx(
        np.abs(counts - 20.5).mean()
    )
    found = evaluate(_constant([1, 0]), X, np.eye(2)[y], scoring="accuracy")
    assert found.metrics["accuracy"].value == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("model", "target"),
    [
        (MultiOutputRegressor(KNeighborsRegressor()), X[:, :2]),
        (StackingClassifier([("a", GaussianNB())], KNeighborsClassifier(), cv=2), y),
    ],
)
def test_a_wrapper_that_cannot_hand_weights_on_is_only_scored_with_them(model, target):
    result = evaluate(model, X, target, cv=2, sample_weight=WEIGHTS)
    assert "takes no weights" in str(result)


def test_weights_reach_a_pipeline_for_each_output():
    truth = np.column_stack([NUMBERS, NUMBERS**2])
    found, expected = (
        evaluate(model, ROWS, truth, cv=2, sample_weight=WEIGHTS).predictions.y_pred
        for model in (MultiOutputRegressor(make_pipeline(Ridge())), Ridge())
    )
    assert_allclose(found, expected)


@pytest.mark.parametrize(("keyword", "size"), [("groups", 3), ("times", 10)])
def test_a_nested_default_has_no_more_folds_than_the_rows_allow(keyword, size):
    result = evaluate(RidgeCV([1.0]), ROWS, NUMBERS, **{keyword: np.arange(60) % size})
    assert result.metrics["r2"].value > 0.5


@pytest.mark.parametrize(
    "name", ["accuracy", "f1_micro", "f1_samples", "precision_micro", "jaccard_micro"]
)
def test_the_multilabel_baseline_is_the_best_set_of_labels(name):
    sets = np.array([[1, 0, 0, 0], [0, 1, 1, 0], [1, 0, 1, 0], [0, 0, 0, 1]])
    truth = sets.repeat([15, 22, 13, 10], axis=0)
    fraction, _, average = name.partition("_")
    keywords = {"average": average, "zero_division": 0} if average else {}
    score = getattr(metrics, f"{fraction}_score")
    best = max(
        score(truth, np.tile(labels, (60, 1)), sample_weight=WEIGHTS, **keywords)
        for labels in product((0, 1), repeat=4)
    )
    result = compare_estimators(
        [_constant(sets[0])], X, truth, cv="prefit", scoring=name, sample_weight=WEIGHTS
    )
    assert result.baseline.value == pytest.approx(best)


def test_the_baseline_of_the_median_error_is_not_the_median():
    skewed = np.exp(NUMBERS[:41] - 20)
    result = compare_estimators(
        [Ridge()], ROWS[:41], skewed, cv=2, scoring="median_absolute_error"
    )
    middles = np.add.outer(skewed, skewed).reshape(-1, 1) / 2
    best = np.median(np.abs(skewed - middles), axis=1).min()
    assert result.baseline.value == pytest.approx(best)


def test_a_constant_outside_a_metrics_domain_is_no_baseline():
    model = DummyClassifier(strategy="constant", constant=1)
    result = compare_estimators([model], X, y, cv=2, scoring="mean_poisson_deviance")
    assert result.baseline.value == pytest.approx(1)


def test_a_name_that_looks_numbered_loses_no_model():
    models = [(name, GaussianNB()) for name in ("a", "a", "a-1")]
    assert compare_estimators(models, X, y, cv=2).ranking == ["a-2", "a-3", "a-1"]


def test_a_metrics_name_overwrites_no_column():
    scoring = {"low": "recall", "model": "accuracy"}
    result = compare_estimators({"a": GaussianNB()}, X, y, cv=2, scoring=scoring)
    row, recall = result.to_frame().loc["a"], result.evaluations["a"].metrics["low"]
    assert (row["low_metric"], row["low"]) == (recall.value, recall.low)


@pytest.mark.parametrize("unit", [1e-3, 0.3])
def test_one_huge_loss_rounds_away_no_other(unit):
    models = {"good": Ridge(), "bad": DummyRegressor(strategy="constant", constant=5e4)}
    result = compare_estimators(models, ROWS, NUMBERS * unit)
    shown = next(row for row in str(result).splitlines() if "good" in row).split()[2]
    value = result.evaluations["good"].metrics[result.metric].value
    assert float(shown) == pytest.approx(value, rel=0.005)


def test_given_splits_must_hold_positions():
    with pytest.raises(ValueError, match="Index labels are not positions"):
        evaluate(GaussianNB(), X, y, cv=[(range(50), range(50, 70))])


def test_leave_one_out_scores_make_a_roc_curve_only_if_rebalanced():
    keywords = {"estimator": GaussianNB(), "X": X, "y": y, "scoring": "log_loss"}
    assert evaluate(cv=LeaveOneOut(rebalance=True), **keywords).plot(kind="roc").lines
    with pytest.raises(ValueError, match="rebalance=True"):
        evaluate(cv=LeaveOneOut(), **keywords).plot(kind="roc")


@pytest.mark.parametrize(
    ("model", "target"),
    [
        (Ridge(), np.array([*range(59), "NaT"], dtype="m8[D]")),
        (Ridge(), np.ma.masked_equal(np.arange(60.0), 59)),
        (GaussianNB(), np.ma.masked_array(y, np.arange(60) == 59)),
    ],
)
def test_no_kind_of_missing_target_is_scored(model, target):
    with pytest.raises(ValueError, match="found 1, the first in row 59"):
        evaluate(model, X, target)


def test_two_classes_in_another_coding_are_that_models_failure():
    signs = 2 * y - 1
    models = {"other": GaussianNB().fit(X, y), "same": GaussianNB().fit(X, signs)}
    result = compare_estimators(models, X, signs, cv="prefit")
    assert "must give one of -1, 1" in result.failures["other"]
    assert result.evaluations["same"].pos_label == 1


def test_the_report_names_the_classes_that_a_model_never_saw():
    rows, labels = blobs(20, 20, 20)
    model = GaussianNB().fit(rows[labels < 2], labels[labels < 2])
    result = evaluate(model, rows, labels, cv="prefit")
    assert result.metrics["accuracy"].value == pytest.approx(model.score(rows, labels))
    assert "fitted without 2," in str(result)
