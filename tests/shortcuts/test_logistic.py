import sys
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from sklearn import model_selection
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from sklearn_holdout import GridSearchCV, cross_val_predict, evaluate
from sklearn_holdout._engine import Candidate, CrossValidation, predict_held_out
from sklearn_holdout._splitters.splits import draw_splits

from .parity import AWKWARD, SPLITTERS, assert_parity, make_data, scaled, share_refitted

LOO, K_FOLD = SPLITTERS["leave-one-out"], model_selection.KFold(6)
HAS_ALPHA = "alpha" in LogisticRegression().get_params()
ALL = ("predict", "predict_proba", "decision_function")


def held_out(model, X, y, methods=("predict",), **options):
    cv = CrossValidation(X, y, draw_splits(LOO, X, y), **options)
    (result,) = predict_held_out(cv, [Candidate(model, tuple((m,) for m in methods))])
    return result


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_leave_one_out_labels_match_refitting(kind, n_classes):
    X, y = make_data(kind, n_classes, 21)
    model = LogisticRegression(C=3)
    model = scaled(model) if n_classes == 2 else model
    assert_parity(model, X, np.array(["a", "b", "c"])[y], LOO)


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize(("cv", "n_classes"), [("shuffled", 3), ("forward", 2)])
def test_other_folds_match_refitting(kind, cv, n_classes):
    models = [LogisticRegression(C=C) for C in (0.1, 10)]
    models = [scaled(model) for model in models] if n_classes == 3 else models
    X, y = make_data(kind, n_classes, 40)
    assert_parity(models, X, y, SPLITTERS[cv], ALL, allow_near_optimum=True)


@pytest.mark.parametrize(
    ("options", "scaler"),
    [
        ({"class_weight": "balanced"}, {}),
        ({"fit_intercept": False}, {"with_mean": False, "copy": False}),
        ({"fit_intercept": False}, {}),
        ({"tol": 1e-2}, {"with_std": False}),
    ],
    ids=str,
)
@pytest.mark.parametrize("cv", [LOO, K_FOLD])
def test_options_take_the_shortcut(options, scaler, cv):
    X, y = make_data("plain", 3, 36)
    model = scaled(LogisticRegression(**options), **scaler)
    (result,) = assert_parity(model, X, y // 2, cv)
    assert share_refitted(result) < 0.1


@pytest.mark.parametrize("solver", ["newton-cg", "newton-cholesky"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_newton_solvers_take_the_shortcut(solver, n_classes):
    model = scaled(LogisticRegression(solver=solver, class_weight="balanced"))
    (result,) = assert_parity(model, *make_data("plain", n_classes, 40), LOO)
    assert share_refitted(result) < 0.2


@pytest.mark.parametrize("cv", [LOO, K_FOLD])
def test_weights_take_the_shortcut(cv):
    X, y = make_data(n_rows=40)
    weights = np.random.default_rng(0).exponential(size=len(y))
    params = {"logisticregression__sample_weight": weights}
    (result,) = assert_parity(scaled(LogisticRegression()), X, y, cv, fit_params=params)
    assert share_refitted(result) < 0.1


@pytest.mark.parametrize(("load", "step"), [(load_breast_cancer, 5), (load_wine, 3)])
@pytest.mark.parametrize("cv", [LOO, K_FOLD])
def test_real_data_take_the_shortcut(load, step, cv):
    X, y = load(return_X_y=True)
    (result,) = assert_parity(scaled(LogisticRegression()), X[::step], y[::step], cv)
    assert share_refitted(result) < 0.05


def test_a_label_within_the_stopping_error_is_the_solvers():
    X, y = make_data(n_rows=60, seed=1)
    y = np.random.default_rng(0).permutation(y)
    X += 3
    rough, exact = (
        LogisticRegression(solver="newton-cg", tol=tol) for tol in (0.02, 1e-8)
    )
    results = assert_parity([rough, exact], X, y, LOO)
    labels = [result.stack(("predict",), np.arange(2)) for result in results]
    differing = set(np.flatnonzero(labels[0] != labels[1]))
    assert differing
    assert differing <= set(results[0].outcomes)
    assert share_refitted(results[1]) < 0.1


@pytest.mark.parametrize("cv", [LOO, K_FOLD])
def test_probabilities_are_refitted_unless_a_near_optimum_will_do(cv):
    X, y = make_data(n_rows=24)
    (result,) = assert_parity(LogisticRegression(), X, y, cv, ALL)
    assert result.engine.startswith("refit")


def test_folds_give_the_solvers_own_probabilities():
    cv = model_selection.RepeatedStratifiedKFold(n_repeats=2, random_state=0)
    X, y = make_data(n_rows=1000, n_columns=10)
    model = scaled(LogisticRegression())
    (result,) = assert_parity(model, X, y, cv, ALL, allow_near_optimum=True)
    assert result.engine == "shortcut: logistic regression"


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_leave_one_out_reaches_each_folds_optimum(n_classes, class_weight):
    X, y = make_data("unequal scales", n_classes, 40)
    model = scaled(LogisticRegression(tol=1e-7, class_weight=class_weight))
    result = held_out(model, X, y, ALL, allow_near_optimum=True)
    assert "exact optimum" in result.engine
    assert share_refitted(result) < 0.1
    real = held_out(model, X, y, ALL, save_work=False)
    for method in ALL:
        ours, theirs = (r.stack((method,), np.unique(y)) for r in (result, real))
        np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_a_distant_optimum_gives_no_probabilities():
    model = scaled(LogisticRegression(C=100, solver="newton-cg", tol=0.02))
    result = held_out(model, *make_data(), ALL, allow_near_optimum=True)
    assert result.engine == "refit: the model's solver stops far from its optimum"


@pytest.mark.parametrize("cv", [LOO, K_FOLD])
def test_a_solver_that_does_not_converge_warns_for_every_fold(cv):
    X, y = make_data("unequal scales", n_rows=24)
    model = LogisticRegression(max_iter=5)
    with pytest.warns(ConvergenceWarning) as caught:
        ours = cross_val_predict(model, X, y, cv=cv)
    assert len(caught) == cv.get_n_splits(X)
    with pytest.warns(ConvergenceWarning):
        theirs = model_selection.cross_val_predict(model, X, y, cv=cv)
    np.testing.assert_array_equal(ours, theirs)


def test_the_fold_that_loses_a_class_is_refitted():
    X, y = make_data("vanishing column")
    y[7] = 2
    (result,) = assert_parity(scaled(LogisticRegression()), X, y, LOO)
    assert 7 in result.outcomes
    assert share_refitted(result) < 0.2


class Subclass(LogisticRegression):
    pass


@pytest.mark.parametrize(
    "model",
    [
        Subclass(),
        LogisticRegression(solver="liblinear", random_state=0),
        LogisticRegression(class_weight={0: 3}),
        LogisticRegression(l1_ratio=1),
        LogisticRegression(C=np.inf),
        LogisticRegression(C=-1),
        LogisticRegression(intercept_scaling=-1),
    ],
    ids=repr,
)
def test_other_models_are_refitted(model):
    (result,) = assert_parity(model, *make_data(), K_FOLD)
    assert result.engine.startswith("refit")


def test_sparse_data_and_few_large_folds_are_refitted():
    X, y = make_data()
    results = assert_parity(LogisticRegression(), sparse.csr_array(X), y, K_FOLD)
    results += assert_parity(LogisticRegression(), *make_data(n_rows=50_000), K_FOLD)
    assert [share_refitted(result) for result in results] == [1, 1]


@pytest.mark.parametrize("cv", [LOO, 5])
def test_search_matches_scikit_learn(cv):
    X, y = make_data("plain", 3)
    ours, theirs = (
        search(LogisticRegression(), {"C": [1, 0.01, 10, 1.0]}, cv=cv).fit(X, y)
        for search in (GridSearchCV, model_selection.GridSearchCV)
    )
    assert ours.engine_.startswith("shortcut")
    assert ours.best_index_ == theirs.best_index_
    np.testing.assert_allclose(
        ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"]
    )


@pytest.mark.skipif(not HAS_ALPHA, reason="needs scikit-learn 1.10")
@pytest.mark.parametrize("cv", [LOO, K_FOLD])
def test_alpha_takes_the_shortcut_unless_it_clashes_with_C(cv):
    models = [scaled(LogisticRegression(alpha=alpha)) for alpha in (5, 0.5, 30)]
    results = assert_parity(models, *make_data(n_rows=40), cv)
    assert max(map(share_refitted, results)) < 0.2
    clashing = scaled(LogisticRegression(alpha=2, C=2))
    results = assert_parity([*models, clashing], *make_data(n_rows=40), cv)
    assert results[-1].failure


def test_leave_one_out_holds_no_square_of_the_rows():
    X, y = make_data(n_rows=10_000)
    tracemalloc.start()
    result = held_out(scaled(LogisticRegression()), X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert share_refitted(result) < 0.01
    assert peak < len(X) ** 2 / 2


@pytest.mark.parametrize("solver", ["lbfgs", "newton-cg"])
def test_a_fit_on_all_rows_adds_no_warning(solver):
    X, y = make_data("unequal scales", n_rows=24)
    with pytest.warns(ConvergenceWarning) as caught:
        cross_val_predict(LogisticRegression(solver=solver, max_iter=1), X, y, cv=LOO)
    assert sum(issubclass(w.category, ConvergenceWarning) for w in caught) == len(y)


def test_threads_leave_no_warning_filter_of_ours_behind(monkeypatch):
    """Threads restore each other's filters, so none may be set even for a while."""
    callers, enter = [], warnings.catch_warnings.__enter__

    def watched(self):
        callers.append(sys._getframe(1).f_globals["__name__"])
        return enter(self)

    monkeypatch.setattr(warnings.catch_warnings, "__enter__", watched)
    X, y = make_data(n_rows=40)
    with warnings.catch_warnings(), ThreadPoolExecutor(4) as pool:
        list(pool.map(partial(logistic_report, X, y), [None, LOO] * 2))
        assert ConvergenceWarning not in [entry[2] for entry in warnings.filters]
    assert not [name for name in callers if name.startswith("sklearn_holdout")]


def logistic_report(X, y, cv):
    assert evaluate(LogisticRegression(), X, y, cv=cv).engine.startswith("shortcut")
