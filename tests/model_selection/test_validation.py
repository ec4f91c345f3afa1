import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import config_context, metrics, model_selection
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from sklearn_holdout import GroupKFold, LeaveOneOut, cross_val_score, cross_validate

from ..shortcuts.parity import make_data, scaled
from .oracle import same_scores

LOO = model_selection.LeaveOneOut()
NAMES = metrics.get_scorer_names()


class FailsWithoutFirstRow(Ridge):
    def fit(self, X, y):
        if X[0, 0] != make_data(n_classes=0)[0][0, 0]:
            raise ArithmeticError("the first row is missing")
        return super().fit(X, y)


@pytest.mark.parametrize(
    ("estimator", "n_classes"),
    [(LogisticRegression(), 2), (LogisticRegression(), 3), (RidgeClassifier(), 2)],
)
@pytest.mark.parametrize("labels", [(0, 1, 2), ("bad", "good", "ugly"), (1, 5, 9)])
def test_every_named_scorer_agrees_for_classifiers(estimator, n_classes, labels):
    X, y = make_data(n_classes=n_classes)
    for name in NAMES:
        same_scores(estimator, X, np.array(labels)[y], cv=3, scoring=name)


@pytest.mark.parametrize("shift", [0, 100])
def test_every_named_scorer_agrees_for_regressors(shift):
    X, y = make_data(n_classes=0)
    for name in NAMES:
        same_scores(Ridge(), X, y + shift, cv=3, scoring=name)


@pytest.mark.parametrize(
    "name", ["roc_auc", "f1", "neg_log_loss", "balanced_accuracy", "precision_macro"]
)
def test_folds_that_lack_a_class_score_and_warn_as_in_scikit_learn(name):
    X, _ = make_data()
    y = np.isin(np.arange(30), [0, 1, 7, 8]).astype(int)
    same_scores(LogisticRegression(), X, y, cv=model_selection.KFold(5), scoring=name)


@pytest.mark.parametrize(
    "container", [np.ndarray.tolist, pd.DataFrame, pl.DataFrame, sparse.coo_matrix]
)
def test_containers_agree(container):
    X, y = make_data()
    same_scores(RidgeClassifier(), container(X), y.tolist(), cv=LOO)


@pytest.mark.parametrize(
    "scoring",
    [
        None,
        ["accuracy", "roc_auc"],
        {"named": "f1", "own": lambda model, X, y: model[-1].coef_[0, 0]},
        lambda model, X, y: {"size": len(y), "slope": model[-1].coef_[0, 0]},
        metrics.make_scorer(metrics.fbeta_score, beta=2),
    ],
)
def test_everything_that_can_be_returned_agrees(scoring):
    found = same_scores(
        scaled(RidgeClassifier()),
        *make_data(),
        scoring=scoring,
        return_train_score=True,
        return_estimator=True,
        return_indices=True,
    )
    assert len({model[0].mean_[0] for model in found["estimator"]}) == 5


def test_unsupervised_and_precomputed_models_agree():
    X, y = make_data()
    same_scores(KMeans(2, random_state=0), X)
    same_scores(SVC(kernel="precomputed"), X @ X.T, y)


@pytest.mark.parametrize("cv", [3, LOO])
def test_weights_reach_the_fit_or_go_where_they_are_routed(cv):
    X, y = make_data(n_classes=0)
    options = {"cv": cv, "params": {"sample_weight": np.arange(1.0, 31)}}
    same_scores(Ridge(), X, y, scoring="neg_mean_squared_error", **options)
    with config_context(enable_metadata_routing=True):
        scorer = metrics.get_scorer("neg_mean_squared_error")
        scorer.set_score_request(sample_weight=True)
        ridge = Ridge().set_fit_request(sample_weight=False)
        same_scores(ridge, X, y, scoring=scorer, **options)


@pytest.mark.parametrize("error_score", [np.nan, -7])
def test_a_failed_fit_gets_the_error_score(error_score):
    X, y = make_data(n_classes=0)
    found = same_scores(FailsWithoutFirstRow(), X, y, error_score=error_score)
    np.testing.assert_equal(found["test_score"][0], error_score)
    with pytest.raises(ArithmeticError, match="first row"):
        cross_val_score(FailsWithoutFirstRow(), X, y, error_score="raise")


def test_an_invalid_parameter_fails_as_in_a_real_fit():
    with pytest.raises(ValueError, match=r"(?s)All the 5 fits failed.*'alpha'"):
        cross_val_score(Ridge(alpha=-1), *make_data(n_classes=0))


@pytest.mark.parametrize("cv", [None, 3])
@pytest.mark.parametrize("routing", [False, True])
def test_groups_with_default_folds_do_not_leak(cv, routing):
    X, y = make_data()
    groups = np.arange(30) % 6
    given = {"params": {"groups": groups}} if routing else {"groups": groups}
    with config_context(enable_metadata_routing=routing):
        found = cross_validate(SVC(), X, y, cv=cv, return_indices=True, **given)
    assert len(found["test_score"]) == (cv or 5)
    for train, test in zip(*found["indices"].values(), strict=True):
        assert not set(groups[train]) & set(groups[test])


@pytest.mark.parametrize(
    ("name", "n_classes"),
    [
        (None, 0),
        ("r2", 0),
        ("explained_variance", 0),
        ("neg_root_mean_squared_error", 0),
        ("f1", 2),
        ("balanced_accuracy", 2),
        ("roc_auc", 2),
    ],
)
def test_a_metric_that_means_nothing_on_one_row_is_refused(name, n_classes):
    model = RidgeClassifier() if n_classes else Ridge()
    X, y = make_data(n_classes=n_classes)
    with pytest.raises(ValueError, match=r"one row.*evaluate"):
        cross_val_score(model, X, y, cv=LeaveOneOut(), scoring=name)


def test_log_loss_is_averaged_over_one_row_folds():
    X, y = make_data(n_classes=3)
    model = LogisticRegression()
    proba = model_selection.cross_val_predict(
        model, X, y, cv=LOO, method="predict_proba"
    )
    scores = cross_val_score(model, X, y, cv=LOO, scoring="neg_log_loss")
    assert scores.mean() == pytest.approx(-metrics.log_loss(y, proba))


def test_a_callable_on_one_row_folds_behaves_as_in_scikit_learn():
    scorer = metrics.make_scorer(metrics.r2_score)
    found = same_scores(Ridge(), *make_data(n_classes=0), cv=LOO, scoring=scorer)
    assert np.isnan(found["test_score"]).all()


def test_splits_from_a_generator_can_go_to_workers():
    X, y = make_data()

    def scores(n_jobs):
        cv, scoring = GroupKFold(2).split(X, y, y), lambda model, X, y: X.sum()
        return cross_val_score(
            GaussianNB(), X, y, cv=cv, scoring=scoring, n_jobs=n_jobs
        )

    np.testing.assert_array_equal(scores(2), scores(None))


def test_the_callers_data_and_estimator_are_unchanged():
    X, y = make_data()
    model = scaled(DecisionTreeClassifier(), copy=False)
    before = pickle.dumps((X, y, model))
    cross_validate(model, X, y, return_estimator=True)
    assert pickle.dumps((X, y, model)) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "quick"}, "engine.*'quick'"),
        ({"cv": 1}, "cv.*1"),
        ({"cv": iter([])}, "cv gave no splits"),
        ({"cv": GroupKFold()}, "groups"),
        ({"error_score": "ignore"}, "error_score.*'ignore'"),
        ({"scoring": ["accuracy"]}, "cross_validate"),
        ({"scoring": 3}, "scoring.*3"),
        ({"params": [1]}, "params"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cross_val_score(RidgeClassifier(), *make_data(), **options)


def test_metrics_with_different_positive_classes_each_get_their_own_column():
    X, y = np.arange(40.0)[:, None], np.repeat([1, 2], 20)
    scoring = ["average_precision", "roc_auc"]
    found = cross_validate(GaussianNB(), X, y, scoring=scoring, return_train_score=True)
    for side in ("train", "test"):
        assert all(found[f"{side}_{name}"].min() > 0.9 for name in scoring)
