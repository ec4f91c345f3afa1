"""Inputs on which the usual tools give a wrong number in silence."""

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics, model_selection
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import sklearn_holdout
from sklearn_holdout import (
    GroupKFold,
    KFold,
    LeaveOneOut,
    StratifiedKFold,
    compare_estimators,
    evaluate,
)

from ..datasets import load_table
from .examples import Counting, blobs, line, logistic


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("r2", metrics.r2_score),
        ("explained_variance", metrics.explained_variance_score),
        ("root_mean_squared_error", metrics.root_mean_squared_error),
        ("median_absolute_error", metrics.median_absolute_error),
        ("f1", metrics.f1_score),
        ("balanced_accuracy", metrics.balanced_accuracy_score),
    ],
)
def test_leave_one_out_pools_the_predictions(name, function):
    is_label = name in ("f1", "balanced_accuracy")
    model, (X, y) = (GaussianNB(), blobs(14, 6)) if is_label else (Ridge(), line(20))
    predicted = model_selection.cross_val_predict(model, X, y, cv=LeaveOneOut())
    estimate = evaluate(model, X, y, cv=LeaveOneOut(), scoring=name).metrics[name]
    assert estimate.value == pytest.approx(function(y, predicted))
    assert estimate.low < estimate.value < estimate.high


def test_leave_one_out_auc_needs_rebalancing():
    table = load_table("MASS/birthwt").drop(columns="bwt")
    X, y, model = table.drop(columns="low"), table["low"], logistic(C=1e-4)
    rebalanced = evaluate(model, X, y, cv=LeaveOneOut(rebalance=True, random_state=0))
    assert rebalanced.metrics["roc_auc"].value == pytest.approx(0.69, abs=0.03)
    plain = evaluate(model, X, y, cv=LeaveOneOut())
    assert "roc_auc" not in plain.metrics
    assert "rebalance=True" in plain.left_out["roc_auc"]
    for name in ("roc_auc", "average_precision"):
        with pytest.raises(ValueError, match="rebalance=True"):
            evaluate(model, X, y, cv=LeaveOneOut(), scoring=name)


@pytest.mark.parametrize(
    ("counts", "names"),
    [
        ((20, 2), ["roc_auc", "average_precision"]),
        (
            (20, 20, 2),
            ["roc_auc_ovr", "roc_auc_ovr_weighted", "d2_absolute_error_score"],
        ),
        ((20, 20, 1), ["roc_auc_ovr", "roc_auc_ovo", "top_k_accuracy"]),
    ],
)
def test_a_fold_that_lacks_a_class_still_gives_finite_values(
    counts, names, monkeypatch
):
    monkeypatch.setattr("sklearn_holdout._metrics.half_samples._N_HALVES", 4)
    scoring = ["neg_log_loss", "brier_score", *names]
    result = evaluate(LogisticRegression(), *blobs(*counts), cv=5, scoring=scoring)
    for estimate in result.metrics.values():
        assert np.isfinite([estimate.value, estimate.low, estimate.high]).all()


def test_per_class_figures_go_to_the_right_class_when_a_fold_lacks_one():
    X, y = blobs(3, 30, 30)
    order = np.argsort(y, kind="stable")
    X, y, cv = X[order], np.array(["a", "b", "c"])[y[order]], KFold(7)
    predicted = model_selection.cross_val_predict(GaussianNB(), X, y, cv=cv)
    expected = metrics.precision_recall_fscore_support(
        y, predicted, average=None, zero_division=0
    )
    frame = evaluate(GaussianNB(), X, y, cv=cv).per_class().to_frame()
    assert list(frame.index) == ["a", "b", "c"]
    assert_allclose(frame[["precision", "recall", "f1", "support"]].T, expected)


def test_text_labels_give_the_right_f1_and_cost_and_name_the_positive_class():
    X, y = blobs(30, 50)
    y = np.array(["bad", "good"])[y]
    model = GaussianNB().fit(X, y)
    predicted = model.predict(X)
    result = evaluate(model, X, y, cv="prefit", costs={("bad", "good"): 5})
    costs = (predicted != y) * np.where(y == "bad", 5, 1)
    assert next(iter(result.metrics)) == "cost"
    assert result.metrics["cost"].value == pytest.approx(costs.mean())
    f1 = metrics.f1_score(y, predicted, pos_label="good")
    assert result.metrics["f1"].value == pytest.approx(f1)
    assert "The positive class is 'good'." in str(result)


def test_a_default_that_the_model_cannot_supply_is_left_out_but_a_request_is_refused():
    X, y = blobs(20, 20, 20)
    result = evaluate(SVC(), X, y, cv=3)
    assert dict(result.left_out) == {"roc_auc_ovr": "the model has no predict_proba"}
    assert "roc_auc_ovr is left out" in str(result)
    with pytest.raises(ValueError, match=r"roc_auc_ovr.*no predict_proba"):
        evaluate(SVC(), X, y, scoring="roc_auc_ovr")


@pytest.mark.parametrize(
    "wrap", [FrozenEstimator, lambda m: make_pipeline(FrozenEstimator(m))]
)
@pytest.mark.parametrize("cv", [None, 5])
def test_a_frozen_model_is_not_scored_on_folds(wrap, cv):
    X, y = blobs(20, 20)
    frozen = wrap(GaussianNB().fit(X, y))
    with pytest.raises(ValueError, match="own training rows"):
        evaluate(frozen, X, y, cv=cv)
    assert evaluate(frozen, X, y, cv="prefit").metrics["accuracy"].value > 0.5


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_both_fit_and_score(routing):
    X, y = blobs(40, 40)
    weights, cv = np.where(y, 6.0, 1.0), StratifiedKFold(4)
    params = {"logisticregression__sample_weight": weights}
    predicted = model_selection.cross_val_predict(
        logistic(), X, y, cv=cv, params=params
    )
    with sklearn.config_context(enable_metadata_routing=routing):
        model = logistic()
        if routing:
            model[0].set_fit_request(sample_weight=False)
            model[1].set_fit_request(sample_weight=True)
        result = evaluate(model, X, y, cv=cv, sample_weight=weights)
    expected = metrics.confusion_matrix(y, predicted, sample_weight=weights)
    assert_allclose(result.confusion_matrix, expected)
    assert result.metrics["accuracy"].value == pytest.approx(expected.trace() / 280)


@pytest.mark.parametrize(
    "model",
    [
        model_selection.GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9]}, cv=2),
        VotingClassifier([("only", GaussianNB())]),
    ],
)
def test_weights_reach_a_wrapped_model(model):
    X, y = blobs(30, 30)
    found, expected = (
        evaluate(each, X, y, cv=2, sample_weight=1 + 9.0 * y).predictions.y_pred
        for each in (model, GaussianNB())
    )
    assert_array_equal(found, expected)


def test_the_report_says_when_a_fit_takes_no_weights():
    X, y = blobs(20, 20)
    result = evaluate(KNeighborsClassifier(), X, y, cv=2, sample_weight=1.0 + y)
    assert "takes no weights" in str(result)


def test_an_unseeded_splitter_gives_every_model_the_same_folds():
    X, y = blobs(30, 30)
    models = [GaussianNB(), GaussianNB()]
    result = compare_estimators(models, X, y, cv=model_selection.ShuffleSplit(3))
    first, second = (each.predictions.row for each in result.evaluations.values())
    assert_array_equal(first, second)


def _no_group_recurs(estimator, X, y):
    assert not estimator.seen_ & set(X[:, 0])
    return 1.0


def _only_the_future(estimator, X, y):
    assert max(estimator.seen_) < X[:, 0].min()
    return 1.0


class _Remembering(GaussianNB):
    def fit(self, X, y):
        self.seen_ = set(X[:, 0])
        return super().fit(X, y)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("library", [model_selection, sklearn_holdout])
@pytest.mark.parametrize(
    ("keyword", "cv", "check"),
    [
        ("groups", None, _no_group_recurs),
        ("groups", GroupKFold(2), _no_group_recurs),
        ("groups", model_selection.LeavePGroupsOut(5), _no_group_recurs),
        ("times", 2, _only_the_future),
        ("times", sklearn_holdout.TimeSeriesSplit(2), _only_the_future),
    ],
)
def test_groups_and_times_reach_a_nested_search(keyword, cv, check, library, routing):
    X, y = blobs(60, 60)
    X[:, 0] = np.arange(120) % 12
    grid = {"var_smoothing": [1e-9]}
    search = library.GridSearchCV(
        _Remembering(), grid, cv=cv, scoring=check, error_score="raise"
    )
    model = make_pipeline("passthrough", search)
    scoring = {"inner": lambda fitted, X, y: fitted[-1].best_score_}
    with sklearn.config_context(enable_metadata_routing=routing):
        result = evaluate(model, X, y, cv=2, scoring=scoring, **{keyword: X[:, 0]})
    assert result.metrics["inner"].value == 1
    assert search.cv is cv


def test_a_model_with_its_own_search_takes_the_outer_design():
    X, y = line()
    groups, alphas = np.arange(80) // 8, [0.1, 10, 30]
    cv, model = GroupKFold(2), make_pipeline(StandardScaler(), RidgeCV(alphas))
    found = evaluate(model, X, y, cv=cv, groups=groups).predictions
    train, test = next(cv.split(X, y, groups))
    inner = list(GroupKFold(5).split(X[train], groups=groups[train]))
    expected = model.set_params(ridgecv__cv=inner).fit(X[train], y[train])
    assert_allclose(found.y_pred[found.split == 0], expected.predict(X[test]))


@pytest.mark.parametrize("cv", [None, "prefit"])
@pytest.mark.parametrize(
    ("model", "data"), [(GaussianNB(), blobs(30, 30)), (Ridge(), line())]
)
def test_identical_models_tie_with_a_p_value_of_1(cv, model, data):
    model = sklearn.clone(model).fit(*data) if cv else model
    result = compare_estimators({"a": model, "b": model}, *data, cv=cv)
    assert result.tied_with_best == ["a", "b"]
    for metric in result.evaluations["a"].metrics:
        gap = result.difference("a", "b", metric)
        assert (gap.value, gap.p_value) == (0, 1)


@pytest.mark.parametrize("cv", [None, "prefit"])
def test_a_perfect_score_has_an_interval_of_some_width_within_the_range(cv):
    X, y = blobs(15, 15, shift=50)
    result = evaluate(GaussianNB().fit(X, y) if cv else GaussianNB(), X, y, cv=cv)
    for name in ("accuracy", "precision", "recall", "f1", "roc_auc"):
        estimate = result.metrics[name]
        assert 0.6 < estimate.low < 0.97
        assert estimate.value == estimate.high == 1


def test_each_fold_is_fitted_once_and_asked_once_for_each_kind_of_prediction():
    Counting.calls.clear()
    scoring = ["accuracy", "f1", "roc_auc", "log_loss", "brier_score"]
    evaluate(Counting(), *blobs(20, 20), cv=4, scoring=scoring)
    assert Counting.calls == {"fit": 4, "predict": 4, "predict_proba": 4}
