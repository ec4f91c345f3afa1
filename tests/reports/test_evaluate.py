import json
import pickle
from dataclasses import FrozenInstanceError

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics, model_selection
from sklearn.cluster import KMeans
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from sklearn_holdout import (
    GroupKFold,
    Holdout,
    KFold,
    LeaveOneOut,
    StratifiedKFold,
    TimeSeriesSplit,
    evaluate,
)

from .examples import Raising, blobs, line

X, y = blobs(36, 24)
ROWS = np.arange(60)


@pytest.fixture(scope="module")
def result():
    return evaluate(GaussianNB(), X, y)


@pytest.mark.parametrize(
    ("keywords", "words", "n_splits"),
    [
        ({}, "5-fold cross-validation repeated 5 times", 25),
        ({"cv": 3}, "3-fold cross-validation,", 3),
        ({"groups": ROWS % 10}, "in 10 groups, 5-fold cross-validation repeated", 25),
        ({"groups": ROWS % 3}, "in 3 groups, 3-fold cross-validation,", 3),
        ({"times": ROWS[::-1]}, "5 folds forward in time", 5),
        ({"times": ROWS // 2, "groups": ROWS % 2}, "5 folds forward in time", 5),
        ({"cv": TimeSeriesSplit(1)}, "the latest 30 held out", 1),
        ({"cv": model_selection.TimeSeriesSplit(2)}, "2 folds forward in time", 2),
        ({"cv": Holdout(20, random_state=0)}, "20 held out", 1),
        ({"cv": model_selection.ShuffleSplit(4, random_state=0)}, "4 holdouts", 4),
        ({"cv": LeaveOneOut()}, "leave-one-out", 60),
        ({"cv": [(ROWS < 30, ROWS >= 30), (ROWS, [])]}, "30 held out", 1),
    ],
)
def test_every_design_is_named_and_gives_an_interval(keywords, words, n_splits):
    result = evaluate(GaussianNB(), X, y, **keywords)
    text = " ".join(str(result).split())
    assert words in text
    subject = "a model trained on" if "forward" in words else "refitted on all rows"
    assert ("that was scored" if n_splits == 1 else subject) in text
    assert len(result.fold_scores["accuracy"]) == n_splits
    for estimate in result.metrics.values():
        assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
        assert estimate.low < estimate.high


def test_default_folds_are_stratified_and_follow_the_seed(result):
    cv = StratifiedKFold(5, n_repeats=5, random_state=0)
    assert_array_equal(
        result.predictions.row, np.hstack([t for _, t in cv.split(X, y)])
    )
    assert evaluate(GaussianNB(), X, y, random_state=1).metrics != result.metrics


def test_strata_in_params_reach_the_splitter():
    cv, strata = StratifiedKFold(2), ROWS // 20
    found = evaluate(GaussianNB(), X, y, cv=cv, params={"strata": strata}).predictions
    assert_array_equal(found.row[:30], next(cv.split(X, strata))[1])


def test_a_date_index_gives_a_time_splitter_its_times():
    frame = pd.DataFrame(X, index=pd.date_range("2024-01-01", periods=60)[::-1])
    found = evaluate(GaussianNB(), frame, y, cv=TimeSeriesSplit(2)).predictions
    assert found.row.max() == 39
    with pytest.raises(ValueError, match="train on the past"):
        evaluate(GaussianNB(), frame, y, cv=model_selection.TimeSeriesSplit(2))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"cv": KFold(3), "groups": ROWS % 6}, "keep groups whole"),
        ({"cv": LeaveOneOut(), "groups": ROWS % 6}, "keep groups whole"),
        ({"cv": KFold(3), "times": ROWS}, "train on the past"),
        ({"cv": GroupKFold(3), "groups": ROWS % 6, "times": ROWS}, "on the past"),
        ({"cv": [(ROWS, ROWS[:9])]}, "must not test on train rows"),
        ({"cv": [([], ROWS)]}, "rows to train on"),
        ({"params": {"groups": ROWS % 6}}, "Pass groups= instead"),
        ({"cv": "prefit"}, "needs fitted estimators"),
        ({"cv": 0.25}, "or one holdout"),
        ({"cv": KFold}, "cv must be"),
        ({"cv": 1}, "at least 2"),
        ({"scoring": "acuracy"}, "Did you mean 'accuracy'"),
        ({"scoring": []}, "at least one"),
        ({"scoring": ["f1", "f1"]}, "twice"),
        ({"scoring": "cost"}, "needs costs"),
        ({"scoring": metrics.f1_score}, "make_scorer"),
        ({"scoring": lambda *_: {"a": 1}}, "one number"),
        ({"scoring": lambda *_: np.nan}, "gave NaN"),
        ({"scoring": lambda *_: 1, "cv": LeaveOneOut()}, "folds of one row"),
        ({"scoring": lambda *_: 1, "sample_weight": y + 1}, "take sample_weight"),
        ({"pos_label": "1"}, "pos_label must be one of 0, 1"),
        ({"costs": {(0, 2): 1}}, "costs must be keyed"),
        ({"confidence": 95}, "confidence must"),
        ({"engine": "fast"}, "engine must"),
        ({"progress": "yes"}, "progress"),
        ({"groups": ROWS[:5]}, "groups has 5 entries"),
        ({"y": None}, "y must hold"),
        ({"y": y[:5]}, "y has 5 entries"),
        ({"y": y * 0}, "at least 2 classes"),
        ({"y": X[:, 0]}, "use a regressor"),
        ({"y": ROWS % 3, "scoring": "f1"}, "Try 'f1_macro'"),
        ({"y": ROWS % 3, "pos_label": 1}, "needs two classes"),
        ({"y": np.c_[y, ROWS % 3]}, "each column on its own"),
        ({"estimator": GaussianNB}, "Pass an instance"),
        ({"estimator": KMeans()}, "got a clusterer"),
        ({"estimator": GaussianNB().fit(X, y)}, 'cv="prefit".*cv=5'),
        ({"estimator": GaussianNB().fit(X, y + 5), "cv": "prefit"}, "one of 0, 1"),
        ({"estimator": Ridge(), "y": np.where(y, np.nan, 1)}, "found 24"),
        ({"estimator": Ridge(), "y": list("ab" * 30)}, "use a classifier"),
        ({"estimator": Ridge(), "scoring": "accuracy"}, "suit a regression"),
        ({"estimator": Ridge(), "costs": [[0, 1], [1, 0]]}, "costs need"),
        ({"estimator": lambda X: X[:, 0] * np.nan, "y": X[:, 0]}, "not finite"),
    ],
)
def test_bad_input_gets_a_short_error(keywords, message):
    with pytest.raises((ValueError, TypeError), match=message) as caught:
        evaluate(**{"estimator": GaussianNB(), "X": X, "y": y, **keywords})
    assert len(str(caught.value)) < 300


def test_a_models_own_error_is_raised_as_it_is():
    with pytest.raises(RuntimeError, match="no fit today"):
        evaluate(Raising(), X, y)


def test_a_fitted_model_is_refitted_if_folds_are_asked_for_and_is_not_changed():
    model = GaussianNB().fit(X[:10], y[:10])
    before = pickle.dumps(model)
    assert (
        evaluate(model, X, y, cv=3).metrics
        == evaluate(GaussianNB(), X, y, cv=3).metrics
    )
    assert pickle.dumps(model) == before


@pytest.mark.parametrize("cv", [3, "prefit"])
def test_a_step_that_works_in_place_leaves_the_callers_data_alone(cv):
    model = make_pipeline(StandardScaler(copy=False), GaussianNB()).fit(X.copy(), y)
    given = X.copy()
    evaluate(
        model, given, y, cv=cv, scoring=["f1", "roc_auc", lambda m, *xy: m.score(*xy)]
    )
    assert_array_equal(given, X)


def test_a_function_is_a_model_that_learns_nothing():
    result = evaluate(lambda rows: (rows[:, 1] > 0.7).astype(int), X, y)
    assert result.metrics["accuracy"].value == pytest.approx(
        np.mean((X[:, 1] > 0.7) == y)
    )


def test_a_precomputed_kernel_is_cut_on_both_axes():
    found = evaluate(SVC(kernel="precomputed"), X @ X.T, y, cv=3)
    assert found.metrics == evaluate(SVC(kernel="linear"), X, y, cv=3).metrics


def test_an_opaque_scorer_gets_fitted_models_and_is_averaged():
    def slope(model, X, y):
        return model.coef_[0, 1]

    cv = KFold(3)
    scoring = {"slope": slope, "loss": "neg_log_loss"}
    result = evaluate(LogisticRegression(), X, y, cv=cv, scoring=scoring)
    expected = model_selection.cross_val_score(
        LogisticRegression(), X, y, cv=cv, scoring=slope
    )
    assert_allclose(result.fold_scores["slope"], expected)
    assert result.metrics["slope"].value == pytest.approx(expected.mean())
    assert "approximate" in result.metrics["slope"].method
    assert result.metrics["loss"].value > 0


def test_meets_looks_at_the_worse_end(result):
    accuracy, error = result.metrics["accuracy"], result.metrics["error_rate"]
    assert result.meets(accuracy=accuracy.low, error_rate=error.high) is True
    assert result.meets(accuracy=accuracy.low + 1e-9) is False
    assert not result.meets(accuracy=0, error_rate=error.high - 1e-9)
    with pytest.raises(ValueError, match="must be one of 'accuracy'"):
        result.meets(accuracy=1, acuracy=0.5)
    with pytest.raises(ValueError, match="must be a number"):
        result.meets(accuracy="high")
    with pytest.raises(TypeError, match="needs a threshold"):
        result.meets()


@pytest.mark.parametrize(
    "keywords",
    [{"scoring": "max_error"}, {"groups": np.zeros(80)}, {"scoring": lambda *_: 1.0}],
)
def test_where_no_interval_holds_nothing_is_claimed(keywords):
    data = line()
    result = evaluate(DummyRegressor().fit(*data), *data, cv="prefit", **keywords)
    name, estimate = next(iter(result.metrics.items()))
    assert np.isnan([estimate.low, estimate.high]).all()
    assert not result.meets(**{name: 1e9})
    assert not result.meets(**{name: -1e9})
    assert "no interval" in str(result)


def test_a_result_is_immutable_also_after_pickling(result):
    for each in (result, pickle.loads(pickle.dumps(result))):
        assert str(each) == str(result)
        with pytest.raises(FrozenInstanceError):
            each.engine = ""
        with pytest.raises(TypeError):
            each.metrics["accuracy"] = 1
        for array in (each.fold_scores["f1"], each.classes, *each.predictions):
            assert not array.flags.writeable


def test_a_result_does_not_follow_later_changes_to_the_data():
    rows, numbers = line()
    weights = np.linspace(1, 2, 80)
    result = evaluate(Ridge(), rows, numbers, cv=2, sample_weight=weights)
    before = result.predictions.y_true.copy()
    numbers[:] = 0
    assert_array_equal(result.predictions.y_true, before)


def test_frame_and_dict_hold_the_numbers(result):
    kept = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    row, scores = result.to_frame().loc["f1"], result.fold_scores["f1"]
    assert kept["metrics"]["f1"]["low"] == row["low"] == result.metrics["f1"].low
    assert kept["confusion_matrix"] == result.confusion_matrix.tolist()
    assert (row["fold_min"], row["fold_max"]) == (scores.min(), scores.max())
    assert result.per_class().to_dict()["1"]["f1"] == pytest.approx(
        kept["metrics"]["f1"]
    )


def test_a_fitted_pipeline_transforms_its_test_rows_once():
    calls = []
    step = FunctionTransformer(lambda rows: calls.append(len(rows)) or rows[:, :2])
    model = make_pipeline(step, LogisticRegression()).fit(X, y)
    calls.clear()
    found = evaluate(model, X, y, cv="prefit").predictions
    assert calls == [len(y)]
    np.testing.assert_array_equal(found.y_pred, model.predict(X))
    np.testing.assert_array_equal(found.y_score, model.predict_proba(X)[:, 1])


def test_the_run_records_the_model_as_it_was_when_it_was_evaluated():
    model = make_pipeline(FunctionTransformer(lambda X: X), GaussianNB())
    before = repr(model)
    report = evaluate(model, X, y, cv=2)
    model.set_params(gaussiannb__var_smoothing=0.5)
    for each in (report, pickle.loads(pickle.dumps(report))):
        assert each.to_dict()["run"]["estimators"] == {"GaussianNB": before}
