"""What could not finish, or fit in memory, is refused before the work starts."""

import numpy as np
import pytest
from sklearn import model_selection
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB

from sklearn_holdout import LeaveOneOut, describe_splits, evaluate

from .examples import blobs, line

X, y = line(120_000)
LABELS = np.arange(len(y)) % 50_000


def _zero(rows):
    return np.zeros(len(rows), dtype=int)


@pytest.fixture(scope="module")
def many():
    return evaluate(_zero, X, LABELS, cv="prefit", scoring=["accuracy", "f1_macro"])


@pytest.mark.parametrize(
    "ask",
    [
        lambda result: result.confusion_matrix,
        lambda result: result.per_class(),
        lambda result: result.plot(kind="confusion_matrix"),
        lambda result: result.plot(kind="roc"),
    ],
)
def test_views_by_class_have_a_limit(many, ask):
    with pytest.raises(ValueError, match=r"can have \d+,000 classes; got 50,000"):
        ask(many)


def test_a_result_with_many_classes_can_still_be_kept(many):
    assert many.to_dict()["confusion_matrix"] is None


def test_a_default_that_needs_too_many_scores_is_left_out(monkeypatch):
    monkeypatch.setattr("sklearn_holdout._data.limits._MOST_SCORES", 89)
    result = evaluate(GaussianNB(), *blobs(10, 10, 10), cv=2)
    assert "30 predictions times 3 classes" in result.left_out["roc_auc_ovr"]
    with pytest.raises(ValueError, match="limit of 89"):
        result.per_class()


@pytest.mark.parametrize(
    ("model", "keywords", "message"),
    [
        (GaussianNB(), {}, "too many to fit"),
        (_zero, {"cv": "prefit", "scoring": "cost", "costs": {}}, "With costs"),
        (_zero, {"cv": "prefit", "scoring": "log_loss"}, "exceed the limit"),
        (Ridge(), {"cv": 100_000}, "too many to draw"),
        (Ridge(), {"cv": model_selection.LeavePOut(2)}, "too many to draw"),
        (Ridge(), {"cv": LeaveOneOut(), "engine": "refit"}, "too many to refit"),
        (DummyRegressor(), {"cv": LeaveOneOut()}, "too many to refit"),
    ],
)
def test_hopeless_work_is_refused(model, keywords, message):
    with pytest.raises(ValueError, match=message):
        evaluate(model, X, LABELS, **keywords)


def test_a_shortcut_serves_a_leave_one_out_that_is_too_large_to_refit():
    result = evaluate(Ridge(), X, y, cv=LeaveOneOut(), scoring="mean_squared_error")
    assert result.metrics["mean_squared_error"].value == pytest.approx(1, abs=0.02)


def test_leave_one_out_finds_a_shared_group_in_the_last_rows():
    groups = np.minimum(np.arange(len(y)), len(y) - 2)
    with pytest.raises(ValueError, match="split 119998 has group 119998"):
        evaluate(Ridge(), X, y, cv=LeaveOneOut(), groups=groups)


def test_an_audit_has_limits_too():
    with pytest.raises(ValueError, match="too many to draw"):
        describe_splits(model_selection.ShuffleSplit(10**6), range(10))
