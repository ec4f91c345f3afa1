"""Kernel ridge and support vector machines, against real fits."""

import numpy as np
import pytest
from sklearn import clone
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import KFold, ParameterGrid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC, SVR

from sklearn_holdout._engine import split_data
from sklearn_holdout._shortcuts.svm.kernel import RadialKernel

from .parity import AWKWARD, SPLITTERS, assert_parity, make_data, scaled, share_refitted

FOLDS = KFold(2, shuffle=True, random_state=0)
KERNELS = ["linear", "rbf", "poly", "laplacian", "cosine"]


def grid(model, **values):
    return [clone(model).set_params(**each) for each in ParameterGrid(values)]


def is_served(results):
    return not any(map(share_refitted, results))


@pytest.mark.parametrize("splitter", SPLITTERS)
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_kernel_ridge_serves_every_penalty(kernel, splitter):
    models = grid(KernelRidge(kernel=kernel), alpha=[0.01, 1, 30])
    weights = {"sample_weight": np.linspace(0.1, 5, 20)} if kernel == "rbf" else {}
    X, y = make_data(n_classes=0, n_rows=20)
    assert is_served(
        assert_parity(models, X, y, SPLITTERS[splitter], fit_params=weights)
    )


@pytest.mark.parametrize(("position", "kind"), list(enumerate(AWKWARD)))
def test_kernel_ridge_on_awkward_data(position, kind):
    X, y = make_data(kind, n_classes=0, n_rows=14)
    model = KernelRidge(kernel=KERNELS[position % 5])
    assert_parity(grid(model, alpha=[1e-9, 0.1]), X, y, SPLITTERS["leave-one-out"])
    for kernel in KERNELS[:3]:
        assert_parity(grid(model, kernel=[kernel], alpha=[1e-13, 1e-7, 1]), X, y, FOLDS)


def test_many_penalties_share_an_eigendecomposition():
    models = grid(KernelRidge(kernel="poly"), alpha=[1e-14, *np.logspace(-1, 3, 12)])
    results = assert_parity(models, *make_data(n_classes=0, n_rows=90), FOLDS)
    assert is_served(results[1:])


def test_a_wild_prediction_does_not_excuse_errors_in_the_others():
    X, y = make_data(n_classes=0, n_rows=12)
    X[3, 0] = 1e5
    (result,) = assert_parity(KernelRidge(300), X, y, SPLITTERS["leave-one-out"])
    assert share_refitted(result) > 0.9


def test_distances_that_lose_their_digits_are_refitted():
    X, y = make_data(n_classes=0, n_rows=12)
    model = KernelRidge(kernel="rbf")
    (result,) = assert_parity(model, X + 1e5, y, SPLITTERS["leave-one-out"])
    assert share_refitted(result) == 1


def test_kernel_ridge_behind_steps():
    X, y = make_data("unequal scales", n_classes=0, n_rows=15)
    models = grid(scaled(KernelRidge(kernel="rbf")), kernelridge__alpha=[0.1, 1, 10])
    for cv in (FOLDS, SPLITTERS["leave-one-out"]):
        assert is_served(assert_parity(models, X, y, cv))
    model = make_pipeline(PolynomialFeatures(), KernelRidge())
    X, y = make_data(n_classes=0, n_rows=15)
    assert is_served(assert_parity(model, X, y, SPLITTERS["leave-one-out"]))


@pytest.mark.parametrize(
    "models", [grid(KernelRidge(), alpha=[1, 2, 3]), grid(SVR(), C=[1, 2, 3])]
)
def test_a_large_kernel_is_not_held(models, monkeypatch):
    monkeypatch.setattr(split_data, "MOST_KERNEL_ROWS", 14)
    results = assert_parity(models, *make_data(n_classes=0), FOLDS)
    assert results[0].engine == "refit: no kernel of more than 14 rows is held"


@pytest.fixture
def held_kernels(monkeypatch):
    """List the values of gamma for which a kernel is computed."""
    gammas, compute = [], RadialKernel.values
    monkeypatch.setattr(
        RadialKernel, "values", lambda self, g: gammas.append(g) or compute(self, g)
    )
    return gammas


@pytest.mark.parametrize(
    ("model", "n_classes"),
    [
        (SVC(), 2),
        (SVC(class_weight="balanced", shrinking=False), 3),
        (SVC(decision_function_shape="ovo"), 4),
        (SVR(epsilon=0.3), 0),
    ],
)
def test_machines_share_a_kernel_for_each_gamma(model, n_classes, held_kernels):
    X, y = make_data(n_classes=n_classes, n_rows=120)
    models = grid(model, C=[30, 0.3, 3], gamma=["scale", "auto", 0.05])
    methods = ("predict", "decision_function")[: 1 + bool(n_classes)]
    weights = {"sample_weight": np.linspace(0.5, 2, 120)}
    assert is_served(assert_parity(models, X, y, FOLDS, methods, weights))
    assert len(held_kernels) == 6


@pytest.mark.parametrize("kind", AWKWARD)
def test_machines_on_awkward_data(kind):
    values = {"C": [0.1, 1, 100], "gamma": ["scale", 50.0]}
    assert_parity(grid(SVR(), **values), *make_data(kind, 0), FOLDS)
    assert_parity(grid(SVC(), **values), *make_data(kind, 3), FOLDS)


def test_the_solver_takes_the_same_path_where_the_kernel_rounds(held_kernels):
    # Far from the origin, a matrix product rounds some values to another float32.
    X, y = make_data(n_classes=0, n_rows=1000, n_columns=40)
    results = assert_parity(grid(SVR(gamma=0.01), C=[1, 3, 30]), X + 50, y, FOLDS)
    assert held_kernels
    assert is_served(results)


def test_a_row_on_the_boundary_is_refitted():
    X = np.array([[-1.3], [-0.7], [0.7], [1.3], [0.0], [2.0]]) + 0.1
    cv = KFold(3)
    results = assert_parity(
        grid(SVC(), C=[0.1, 0.2, 0.3]), X, np.array([0, 0, 1, 1, 0, 1]), cv
    )
    assert not results[2].outcome(2).shortcut


def test_rows_of_two_classes_with_all_but_equal_margins_are_refitted():
    # So narrow a kernel leaves most test rows with the intercept and rounding noise.
    models = grid(SVC(gamma=30), C=[1, 2, 3])
    results = assert_parity(models, *make_data(), FOLDS, ["decision_function"])
    assert share_refitted(results[2]) == 1


def test_no_kernel_is_computed_for_few_support_vectors(held_kernels):
    X, y = make_data(n_rows=400)
    assert_parity(grid(SVC(), C=[1, 10, 100]), X + 20 * y[:, None], y, FOLDS)
    assert not held_kernels
