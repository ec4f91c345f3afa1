"""Values agree with scikit-learn's metrics, for every name, design and container."""

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import metrics, model_selection
from sklearn.datasets import make_multilabel_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from sklearn_holdout import Holdout, KFold, StratifiedKFold, evaluate

from .examples import blobs, line, logistic


def _multilabel():
    return make_multilabel_classification(90, 6, n_classes=3, random_state=0)


def _two_numbers():
    X, y = line()
    return X, np.column_stack([y, y + X[:, 2] ** 2])


TASKS = {
    "binary": (LogisticRegression(), lambda: blobs(50, 30)),
    "multiclass": (LogisticRegression(), lambda: blobs(40, 30, 20)),
    "multilabel": (OneVsRestClassifier(LogisticRegression()), _multilabel),
    "regression": (Ridge(), line),
    "two outputs": (Ridge(), _two_numbers),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("task", TASKS)
def test_every_name_is_scikit_learns_value_or_a_clear_refusal(
    task, weighted, monkeypatch
):
    monkeypatch.setattr("sklearn_holdout._metrics.half_samples._N_HALVES", 2)
    model, make = TASKS[task]
    X, y = make()
    model = model.fit(X, y)
    weights = np.random.RandomState(0).uniform(0.5, 3, len(y)) if weighted else None
    keywords = {"sample_weight": weights} if weighted else {}
    compared = 0
    for name in metrics.get_scorer_names():
        try:
            result = evaluate(model, X, y, cv="prefit", scoring=name, **keywords)
        except ValueError as error:
            assert "scoring" in str(error)  # noqa: PT017
            continue
        if name.endswith("_ratio"):
            both = metrics.class_likelihood_ratios(y, model.predict(X), **keywords)
            expected = -both[1] if name.startswith("neg_") else both[0]
        else:
            expected = metrics.get_scorer(name)(model, X, y, **keywords)
        estimate = result.metrics[name.removeprefix("neg_")]
        sign = -1 if name.startswith("neg_") else 1
        assert estimate.value == pytest.approx(sign * expected), name
        assert not estimate.low > estimate.value
        assert not estimate.high < estimate.value
        compared += 1
    assert compared >= 10


@pytest.mark.parametrize("counts", [(50, 30), (40, 30, 20)])
def test_fold_scores_are_those_of_cross_validate(counts):
    X, y = blobs(*counts)
    cv = StratifiedKFold(3, n_repeats=2, random_state=0)
    result = evaluate(GaussianNB(), X, y, cv=cv)
    names = [name for name in result.metrics if name != "error_rate"]
    expected = model_selection.cross_validate(GaussianNB(), X, y, cv=cv, scoring=names)
    for name in names:
        assert_allclose(result.fold_scores[name], expected[f"test_{name}"])


def test_label_metrics_are_pooled_over_a_repeat_and_averaged_over_repeats():
    X, y = blobs(40, 30, 6)
    splits = list(KFold(4, n_repeats=2, random_state=0).split(X))
    repeats = [
        model_selection.cross_val_predict(GaussianNB(), X, y, cv=folds)
        for folds in (splits[:4], splits[4:])
    ]
    result = evaluate(GaussianNB(), X, y, cv=splits)
    scores = [metrics.f1_score(y, each, average="macro") for each in repeats]
    assert result.metrics["f1_macro"].value == pytest.approx(np.mean(scores))
    tables = [metrics.confusion_matrix(y, each) for each in repeats]
    assert_allclose(result.confusion_matrix, np.mean(tables, axis=0))
    assert [each["support"] for each in result.per_class().values()] == [40, 30, 6]


def test_auc_compares_rows_within_a_fold_only():
    X, y = blobs(30, 10)
    result = evaluate(logistic(), X, y, cv=KFold(8), engine="refit")
    found = result.predictions
    won = pairs = 0
    for split in range(8):
        truth, scores = (x[found.split == split] for x in (found.y_true, found.y_score))
        contests = scores[truth == 1, None] > scores[truth == 0]
        won, pairs = won + contests.sum(), pairs + contests.size
    assert result.metrics["roc_auc"].value == pytest.approx(won / pairs)


def test_predictions_name_their_rows_and_splits():
    X, y = blobs(30, 20)
    labels = np.array(["no", "yes"])[y]
    cv = Holdout(10, random_state=0)
    ((train, test),) = cv.split(X)
    model = GaussianNB().fit(X[train], labels[train])
    found = evaluate(GaussianNB(), X, labels, cv=cv, pos_label="no").predictions
    assert_array_equal(found.row, test)
    assert_array_equal(found.split, 0)
    assert_array_equal(found.y_true, labels[test])
    assert_array_equal(found.y_pred, model.predict(X[test]))
    assert_allclose(found.y_score, model.predict_proba(X[test])[:, 0])


@pytest.mark.parametrize("model", [GaussianNB(), LogisticRegression()])
def test_pos_label_turns_every_metric(model):
    X, y = blobs(30, 20)
    names = ["precision", "recall", "roc_auc", "average_precision"]
    names += ["positive_likelihood_ratio"]
    turned = evaluate(model.fit(X, y), X, y, cv="prefit", scoring=names, pos_label=0)
    flipped = evaluate(model.fit(X, 1 - y), X, 1 - y, cv="prefit", scoring=names)
    for name in names:
        assert turned.metrics[name].value == pytest.approx(flipped.metrics[name].value)


@pytest.mark.parametrize(
    ("labels", "positive"), [((1, 2), 1), ((2, 3), 3), ((False, True), True)]
)
def test_the_positive_class_is_1_or_else_the_last(labels, positive):
    X, y = blobs(20, 20)
    assert evaluate(GaussianNB(), X, np.array(labels)[y], cv=2).pos_label == positive


@pytest.mark.parametrize(
    ("make_X", "make_y"),
    [
        (np.ndarray.tolist, np.ndarray.tolist),
        (lambda X: pd.DataFrame(X, index=range(len(X), 0, -1)), pd.Series),
        (pl.DataFrame, pl.Series),
        (sparse.coo_array, lambda y: y.astype(object)),
        (np.asfortranarray, lambda y: y[:, None]),
        (np.copy, lambda y: pd.Categorical(y, categories=[1, 0, 7])),
        (np.copy, lambda y: pd.DataFrame({"y": pd.array(y, dtype="Int64")})),
    ],
)
def test_containers_give_the_result_of_clean_arrays(make_X, make_y):
    X, y = blobs(30, 20)
    model = DecisionTreeClassifier(max_depth=2, random_state=0)
    found = evaluate(model, make_X(X), make_y(y), cv=3)
    assert found.metrics == evaluate(model, X, y, cv=3).metrics


def test_multilabel_probabilities_may_come_as_a_list_and_y_may_be_sparse():
    X, y = _multilabel()
    model, cv = RandomForestClassifier(3, random_state=0), KFold(3)
    result = evaluate(model, X, sparse.csr_array(y), cv=cv)
    expected = model_selection.cross_val_score(model, X, y, cv=cv, scoring="roc_auc")
    assert_allclose(result.fold_scores["roc_auc"], expected)
    predicted = model_selection.cross_val_predict(model, X, y, cv=cv)
    recalls = [each["recall"].value for each in result.per_class().values()]
    assert_allclose(recalls, metrics.recall_score(y, predicted, average=None))


def test_a_test_set_may_lack_a_class_that_the_model_knows():
    X, y = blobs(30, 30, 30)
    model, kept = GaussianNB().fit(X, y), y != 1
    result = evaluate(model, X[kept], y[kept], cv="prefit")
    expected = metrics.confusion_matrix(y[kept], model.predict(X[kept]))
    assert_array_equal(result.confusion_matrix, expected)
    assert 0.5 < result.metrics["roc_auc_ovr"].value < 1


def test_shortcuts_and_workers_change_nothing():
    X, y = line()
    quick, refitted = (evaluate(Ridge(), X, y, engine=e) for e in ("auto", "refit"))
    assert quick.engine.startswith("shortcut")
    assert refitted.engine.startswith("refit")
    numbers = ["value", "low", "high"]
    assert_allclose(quick.to_frame()[numbers], refitted.to_frame()[numbers])
    with joblib.parallel_config(backend="threading"):
        spread = evaluate(Ridge(), X, y, engine="refit", n_jobs=2)
    assert spread.metrics == refitted.metrics
