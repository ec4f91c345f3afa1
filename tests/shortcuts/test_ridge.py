import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier
from sklearn.model_selection import KFold, check_cv
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from .parity import AWKWARD, SPLITTERS, assert_parity, make_data, scaled, share_refitted

LOO, K_FOLD = SPLITTERS["leave-one-out"], SPLITTERS["k-fold"]
BOTH = ("predict", "decision_function")


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("cv", SPLITTERS)
def test_regressors_match_refitting(kind, cv):
    models = [Ridge(1e-4), Ridge(30), LinearRegression()]
    assert_parity(
        models + [scaled(m) for m in models], *make_data(kind, 0, 20), SPLITTERS[cv]
    )


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize(("cv", "n_classes"), [(LOO, 3), (K_FOLD, 2)])
def test_classifier_matches_refitting(kind, cv, n_classes):
    X, y = make_data(kind, n_classes, 20)
    methods = ("predict",) if kind == "float32" else BOTH
    models = [RidgeClassifier(), scaled(RidgeClassifier(5))]
    assert_parity(models, X, np.array(["a", "b", "c"])[y], cv, methods)


@pytest.mark.parametrize("kind", ["plain", "wide", "constant column"])
@pytest.mark.parametrize("cv", [LOO, K_FOLD])
@pytest.mark.parametrize("intercept", [True, False])
def test_weights_and_options_take_the_shortcut(kind, cv, intercept):
    X, y = make_data(kind, 0, 20)
    weights = np.random.default_rng(0).exponential(size=len(y))
    model = Ridge(3, fit_intercept=intercept)
    results = assert_parity(model, X, y, cv, fit_params={"sample_weight": weights})
    model = scaled(model, with_mean=intercept, copy=False)
    results += assert_parity(
        model, X, y, cv, fit_params={"ridge__sample_weight": weights}
    )
    assert [share_refitted(result) for result in results] == [0, 0]


@pytest.mark.parametrize("cv", [LOO, K_FOLD])
def test_real_data_take_the_shortcut(cv):
    X, y = load_diabetes(return_X_y=True, scaled=False)
    models = [Ridge(1e-6), Ridge(1e6), scaled(Ridge(100)), LinearRegression()]
    results = assert_parity(models, X[:80], y[:80], cv)
    X, y = load_breast_cancer(return_X_y=True)
    models = [RidgeClassifier(), scaled(RidgeClassifier())]
    results += assert_parity(models, X[::4], y[::4], cv, BOTH)
    assert [share_refitted(result) for result in results] == [0] * 6


@pytest.mark.parametrize("cv", [LOO, K_FOLD])
def test_redundant_dummy_columns_take_the_shortcut(cv):
    X, y = make_data("plain", 0)
    X = np.column_stack([X, np.eye(3)[np.arange(len(y)) % 3]])
    (result,) = assert_parity(LinearRegression(), X, y, cv)
    assert share_refitted(result) == 0


def test_only_the_fold_that_loses_a_column_or_a_class_is_refitted():
    (result,) = assert_parity(scaled(Ridge()), *make_data("vanishing column", 0), LOO)
    assert list(result.outcomes) == [3]
    X, y = make_data()
    y[7] = 2
    (result,) = assert_parity(RidgeClassifier(), X, y, LOO, BOTH)
    assert list(result.outcomes) == [7]


@pytest.mark.parametrize("cv", [KFold(2), KFold(5), SPLITTERS["forward"]])
@pytest.mark.parametrize("side", ["growing column", "jump in y", "wide jump in y"])
def test_train_rows_of_a_far_smaller_scale_than_the_rest(cv, side):
    X, y = make_data("wide" if "wide" in side else "plain", 0, 100)
    if side == "growing column":
        X[:, 0] = np.sort(np.exp(8 * X[:, 0]))
    else:
        y[-20:] += 1e11
    assert_parity(scaled(Ridge()), X, y, cv)


def test_a_trend_takes_the_shortcut():
    X, y = make_data("plain", 0, 100)
    X[:, 0] = 2000 + np.arange(100)
    (result,) = assert_parity(Ridge(), X, y + X[:, 0], SPLITTERS["forward"])
    assert share_refitted(result) == 0


@pytest.mark.parametrize("sparse_columns", [slice(None), slice(1)], ids=["all", "one"])
@pytest.mark.parametrize("steps", [[], [FunctionTransformer()]], ids=["bare", "behind"])
def test_sparse_columns_of_a_frame_are_left_to_the_sparse_solver(sparse_columns, steps):
    X, y = make_data("unequal scales", 2, 60, 12)
    frame = pd.DataFrame(X * (np.random.default_rng(0).random(X.shape) < 0.3))
    kinds = dict.fromkeys(frame.columns[sparse_columns], pd.SparseDtype(float, 0))
    models = [make_pipeline(*steps, RidgeClassifier(alpha)) for alpha in (0.01, 1)]
    results = assert_parity(models, frame.astype(kinds), y, K_FOLD, BOTH)
    assert [share_refitted(result) for result in results] == [1, 1]


@pytest.mark.parametrize("order", ["shuffled", "by the first column"])
def test_train_sets_that_grow_and_start_again_take_the_shortcut(order):
    X, y = make_data("plain", 0, 100)
    rows = np.arange(100) if order == "shuffled" else X[:, 0].argsort()
    splits = [
        (train[:n], rows) for train in (rows, rows[::-1]) for n in (9, 20, 20, 40)
    ]
    (result,) = assert_parity(scaled(Ridge()), X, y, check_cv(splits))
    assert share_refitted(result) == 0
