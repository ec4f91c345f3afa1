"""Groups, times and weights reach the models inside an estimator."""

import pickle

import numpy as np
import pytest
from sklearn import clone, config_context, model_selection
from sklearn.ensemble import StackingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sklearn_holdout as ours

from ..shortcuts.parity import make_data
from .oracle import assert_same_table
from .spy import GROUPS, YEARS, Spy, X, each_call, y


def tuned_spy(library=model_selection, cv=2):
    return library.GridSearchCV(Spy(), {"knob": [0]}, cv=cv, error_score="raise")


@each_call
@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("name", ["groups", "times"])
@pytest.mark.parametrize("library", [model_selection, ours])
def test_no_inner_fold_leaks(call, routing, name, library, seen):
    given = {name: {"groups": GROUPS, "times": YEARS}[name]}
    model = make_pipeline(FunctionTransformer(), tuned_spy(library))
    with config_context(enable_metadata_routing=routing):
        call(model, X, y, cv=2, **({"params": given} if routing else given))
    assert len(seen) >= 6
    assert not np.any(seen, axis=0)[int(name == "times")]


@pytest.mark.parametrize("verbose", [0, 1])
def test_inner_folds_follow_groups_in_predictions(verbose, seen):
    ours.cross_val_predict(tuned_spy(), X, y, cv=2, groups=GROUPS, verbose=verbose)
    assert [shares_group for shares_group, _ in seen] == [False] * 6


@pytest.mark.parametrize("library", [model_selection, ours])
def test_inner_folds_follow_a_forward_splitter(library, seen):
    in_order = np.column_stack([np.arange(60.0)] * 3)
    ours.cross_val_score(tuned_spy(), in_order, y, cv=library.TimeSeriesSplit(2))
    assert [saw_future for _, saw_future in seen] == [False] * 6


@pytest.mark.parametrize("verbose", [0, 2])
def test_a_search_binds_a_swapped_step_and_keeps_no_rows(verbose, seen):
    model, grid = Pipeline([("last", Ridge())]), {"last": [tuned_spy()]}
    search = ours.GridSearchCV(model, grid, cv=2, verbose=verbose)
    search.fit(X, y, groups=GROUPS)
    assert [shares_group for shares_group, _ in seen] == [False] * 8
    assert search.estimator is model
    assert type(search.best_estimator_) is Pipeline
    assert search.best_estimator_[-1].cv == 2
    assert b"BoundEstimator" not in pickle.dumps(search)


@pytest.mark.parametrize("cv", [3, ours.StratifiedGroupKFold(3)])
def test_a_nested_search_does_what_a_loop_by_hand_does(cv):
    rng, groups = np.random.default_rng(0), np.arange(300) % 60
    centres = rng.normal(size=(60, 5))
    X = centres[groups] + rng.normal(0, 0.01, (300, 5))
    y = (centres[:, 0] + rng.normal(0, 1, 60) > 0)[groups]
    search = model_selection.GridSearchCV(
        KNeighborsClassifier(), {"n_neighbors": [1, 75]}, cv=cv
    )
    found = ours.cross_validate(
        search, X, y, groups=groups, cv=3, return_estimator=True, return_indices=True
    )
    by_hand = clone(search).set_params(cv=ours.StratifiedGroupKFold(3))
    for fitted, score, train, test in zip(
        found["estimator"], found["test_score"], *found["indices"].values(), strict=True
    ):
        by_hand.fit(X[train], y[train], groups=groups[train])
        assert_same_table(fitted.cv_results_, by_hand.cv_results_)
        assert score == by_hand.score(X[test], y[test])
    assert 75 in [fitted.best_params_["n_neighbors"] for fitted in found["estimator"]]


def test_inner_folds_follow_groups_that_a_users_splitter_keeps_whole(seen):
    class ByParity(model_selection.BaseCrossValidator):
        def _iter_test_masks(self, X, y, groups):
            return groups % 2 == 0, groups % 2 == 1

        def get_n_splits(self, X, y, groups):
            return 2

    ours.cross_val_score(tuned_spy(), X, y, cv=ByParity(), groups=GROUPS)
    assert [shares_group for shares_group, _ in seen] == [False] * 6


def test_an_inner_splitter_that_contradicts_the_groups_is_refused():
    with pytest.raises(ValueError, match="cv of GridSearchCV must follow the groups"):
        ours.cross_val_score(tuned_spy(cv=ours.KFold(2)), X, y, groups=GROUPS)


def test_inner_folds_that_cannot_go_forward_give_one_warning():
    stack = StackingRegressor([("ridge", Ridge())], Ridge(), cv=2)
    search = ours.GridSearchCV(stack, {"ridge__alpha": [1, 2]}, cv=2)
    with pytest.warns(
        UserWarning, match="StackingRegressor ignore the times"
    ) as caught:
        search.fit(X, y, times=YEARS)
    assert len(caught) == 1


@pytest.mark.parametrize("verbose", [0, 2])
def test_weights_reach_the_model_in_a_pipeline(verbose):
    weights = np.exp(2 * y)
    bare = model_selection.GridSearchCV(Ridge(), {"alpha": [1, 1e4]})
    piped = ours.GridSearchCV(
        make_pipeline(Ridge()), {"ridge__alpha": [1, 1e4]}, verbose=verbose
    )
    np.testing.assert_allclose(
        piped.fit(X, y, sample_weight=weights).cv_results_["mean_test_score"],
        bare.fit(X, y, sample_weight=weights).cv_results_["mean_test_score"],
    )
    np.testing.assert_allclose(piped.predict(X), bare.predict(X))
    options = {"params": {"sample_weight": weights}, "cv": 2}
    np.testing.assert_allclose(
        ours.cross_val_score(piped, X, y, verbose=verbose, **options),
        model_selection.cross_val_score(bare, X, y, **options),
    )


def test_a_candidate_that_takes_no_weights_is_only_scored_with_them():
    X, y = make_data()
    grid = {"last": [LogisticRegression(), KNeighborsClassifier()]}
    search = ours.GridSearchCV(Pipeline([("last", LogisticRegression())]), grid)
    expected = clone(search).fit(X, y).cv_results_
    with pytest.warns(UserWarning, match="only weigh the scores"):
        search.fit(X, y, sample_weight=np.ones(len(y)))
    assert_same_table(search.cv_results_, expected)


def test_weights_that_nothing_would_use_are_an_error_as_in_scikit_learn():
    X, y = make_data()
    with pytest.raises(ValueError, match="sample_weight"):
        ours.cross_val_score(
            KNeighborsClassifier(), X, y, params={"sample_weight": np.ones(len(y))}
        )


@pytest.mark.parametrize("scoring", ["ks", "specificity"])
def test_a_nested_search_takes_our_metrics_with_routing_on(scoring):
    X, y = make_data()
    y, weights = y == y[0], np.arange(len(y)) % 3 + 1
    search = ours.GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, scoring=scoring)
    options = {"cv": 2, "sample_weight": weights}
    expected = ours.evaluate(search, X, y, **options).metrics["roc_auc"]
    with config_context(enable_metadata_routing=True):
        assert ours.evaluate(search, X, y, **options).metrics["roc_auc"] == expected


def test_label_ends_reach_the_splitter_with_routing_off():
    params = {"label_end": YEARS + 1}
    expected = list(ours.TimeSeriesSplit(2).split(X, times=YEARS, **params))
    np.testing.assert_allclose(
        ours.cross_val_score(Ridge(), X, y, cv=2, times=YEARS, params=params),
        model_selection.cross_val_score(Ridge(), X, y, cv=expected),
    )
