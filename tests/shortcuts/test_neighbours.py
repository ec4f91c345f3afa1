import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn import model_selection
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from sklearn_holdout import GridSearchCV
from sklearn_holdout._engine import Candidate, CrossValidation, predict_held_out
from sklearn_holdout._splitters.splits import draw_splits

from .parity import AWKWARD, SPLITTERS, assert_parity, make_data, scaled, share_refitted

LOO, K_FOLD = SPLITTERS["leave-one-out"], SPLITTERS["k-fold"]
BOTH = ("predict", "predict_proba")


def grid(kind, sizes=(1, 4), **options):
    return [
        kind(k, weights=weights, **options)
        for k in sizes
        for weights in ("uniform", "distance")
    ]


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize(("cv", "methods"), [(LOO, BOTH[:1]), (K_FOLD, BOTH)])
def test_classifier_matches_refitting(kind, cv, methods):
    X, y = make_data(kind, 3, 16)
    plain, weighted = KNeighborsClassifier(4), KNeighborsClassifier(weights="distance")
    models = [plain, scaled(weighted)] if cv is LOO else [weighted, scaled(plain)]
    assert_parity(models, X, np.array(["a", "b", "c"])[y], cv, methods)


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("cv", ["shuffled", "forward"])
def test_regressor_matches_refitting(kind, cv):
    models = grid(KNeighborsRegressor, [3])
    assert_parity(
        models + [scaled(m) for m in models], *make_data(kind, 0), SPLITTERS[cv]
    )


@pytest.mark.parametrize(
    "options",
    [
        {"p": 1},
        {"p": 3.5},
        {"metric": "chebyshev", "algorithm": "ball_tree"},
        {"algorithm": "brute"},
    ],
    ids=str,
)
@pytest.mark.parametrize("cv", [LOO, K_FOLD])
def test_distances_and_algorithms_take_the_shortcut(options, cv):
    model = KNeighborsRegressor(3, weights="distance", **options)
    models = [model, scaled(model, with_mean=False, copy=False)]
    results = assert_parity(models, *make_data("plain", 0, 20), cv)
    assert [share_refitted(result) for result in results] == [0, 0]


@pytest.mark.parametrize("cv", [LOO, K_FOLD])
def test_real_data_take_the_shortcut(cv):
    X, y = load_breast_cancer(return_X_y=True)
    models = [KNeighborsClassifier(weights="distance"), scaled(KNeighborsClassifier())]
    results = assert_parity(models, X[::8], y[::8], cv, BOTH)
    X, y = load_diabetes(return_X_y=True)
    results += assert_parity(scaled(KNeighborsRegressor()), X[:60], y[:60], cv)
    assert [share_refitted(result) for result in results] == [0] * 3


@pytest.mark.parametrize(
    "options", [{}, {"algorithm": "brute"}, {"algorithm": "brute", "p": 1}]
)
def test_tied_votes_are_decided(options):
    X, _ = make_data(n_rows=40)
    models = grid(KNeighborsClassifier, [2, 4], **options)
    results = assert_parity(models, X, np.arange(40) % 3, K_FOLD)
    assert [share_refitted(result) for result in results] == [0] * 4


def test_only_ties_that_matter_are_refitted():
    X = np.array([0, 1, 2, 10, 11, 12, 30, 34, 39, 45], dtype=float)[:, None]
    y = [0, 0, 0, 0, 0, 1, 1, 1, 1, 1]
    (result,) = assert_parity(KNeighborsClassifier(1), X, y, LOO, BOTH)
    assert list(result.outcomes) == [4]


def test_equal_rows_take_all_the_weight():
    X, y = make_data("plain", 0, 12)
    model = scaled(KNeighborsRegressor(3, weights="distance"))
    (result,) = assert_parity(model, np.tile(X, (2, 1)), np.r_[y, y + 1], LOO)
    assert share_refitted(result) == 0


def test_an_outlier_gets_the_neighbours_of_the_other_rows_scales():
    X, y = make_data("plain", 0, 60)
    X[3, 0] = 40
    (result,) = assert_parity(scaled(KNeighborsRegressor(2)), X, y, LOO)
    assert share_refitted(result) == 0


def test_only_the_fold_that_loses_a_column_or_a_class_is_refitted():
    model = scaled(KNeighborsClassifier())
    X, y = make_data("vanishing column", n_rows=20)
    y[7] = 2
    (result,) = assert_parity(model, X, y, LOO, BOTH)
    assert list(result.outcomes) == [3, 7]


def test_more_neighbours_than_rows_fail_alone():
    models = [KNeighborsRegressor(k) for k in (3, 11, 12)]
    results = assert_parity(models, *make_data("plain", 0, 12), LOO)
    assert [share_refitted(result) for result in results] == [0, 0, 1]
    assert results[2].failure


class Subclass(KNeighborsClassifier):
    pass


@pytest.mark.parametrize(
    "model",
    [
        Subclass(),
        KNeighborsClassifier(metric="cosine"),
        KNeighborsClassifier(weights=np.exp),
        KNeighborsClassifier(0),
        KNeighborsClassifier(p="2"),
    ],
    ids=repr,
)
def test_other_models_are_refitted(model):
    (result,) = assert_parity(model, *make_data(), K_FOLD)
    assert result.engine.startswith("refit")


def test_sparse_data_and_weights_are_left_to_the_model():
    X, y = make_data()
    model, weights = KNeighborsClassifier(), {"sample_weight": np.ones(len(y))}
    results = assert_parity(model, sparse.csr_array(X), y, K_FOLD)
    results += assert_parity(model, X, y, K_FOLD, fit_params=weights)
    assert [share_refitted(result) for result in results] == [1, 1]


def test_large_folds_take_the_shortcut_only_if_models_share_them():
    X, y = make_data(n_rows=3000, n_columns=2)
    models = [scaled(model) for model in grid(KNeighborsClassifier)]
    results = assert_parity(models, X, y, K_FOLD)
    results += assert_parity(models[0], X, y, K_FOLD)
    assert [share_refitted(result) for result in results] == [0, 0, 0, 0, 1]


def test_search_matches_scikit_learn():
    X, y = load_iris(return_X_y=True)
    candidates = {"n_neighbors": range(1, 9), "weights": ["uniform", "distance"]}
    ours, theirs = (
        search(KNeighborsClassifier(), candidates).fit(X, y)
        for search in (GridSearchCV, model_selection.GridSearchCV)
    )
    assert ours.engine_.startswith("shortcut")
    assert ours.best_params_ == theirs.best_params_
    np.testing.assert_allclose(
        ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"]
    )


def test_leave_one_out_holds_no_square_of_the_rows():
    X, y = make_data("plain", 0, 10_000, 2)
    model = Candidate(scaled(KNeighborsRegressor()), (("predict",),))
    tracemalloc.start()
    (result,) = predict_held_out(CrossValidation(X, y, draw_splits(LOO, X, y)), [model])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert share_refitted(result) == 0
    assert peak < len(X) ** 2 / 2


def test_a_flag_is_no_count_of_neighbours():
    assert_parity(grid(KNeighborsClassifier, (3, 5, True)), *make_data(), K_FOLD)


def test_a_tie_matters_even_if_the_listed_targets_are_zero():
    X = np.array([0, 1, 2, 10, 11, 12, 30, 34, 39, 45], dtype=float)[:, None]
    y = np.array([0, 5, 1, 1, 5, 0, 2, 3, 4, 6], dtype=float)
    (result,) = assert_parity(KNeighborsRegressor(1), X, y, LOO)
    assert list(result.outcomes) == [1, 4]
