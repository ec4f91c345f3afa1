"""The classifiers that are made of their classes' counts, means and spreads."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn import clone, model_selection
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as Linear
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis as Quadratic
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB
from sklearn.neighbors import NearestCentroid

import sklearn_holdout

from .parity import AWKWARD, SPLITTERS, assert_parity, make_data, scaled, share_refitted

LOO, K_FOLD = SPLITTERS["leave-one-out"], SPLITTERS["k-fold"]
MODELS = {
    "linear": Linear(),
    "shrunk": Linear("lsqr", shrinkage=0.2),
    "quadratic": Quadratic(reg_param=0.1),
    "gaussian": GaussianNB(),
    "multinomial": MultinomialNB(),
    "bernoulli": BernoulliNB(binarize=0.4),
    "centroid": NearestCentroid(shrink_threshold=0.1),
}
each_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


def methods_of(model):
    names = ("predict", "predict_proba", "decision_function")
    return tuple(name for name in names if hasattr(model, name))


def both_ways(model):
    return [model, scaled(model, with_mean=type(model) is not MultinomialNB)]


def data_for(model, kind="plain", n_classes=3, n_rows=24, n_columns=3):
    if type(model) is BernoulliNB:
        # With fewer columns, rows would be equal once they are binary.
        n_columns = 25
    X, y = make_data(kind, n_classes, n_rows, n_columns)
    return np.abs(X) if type(model) is MultinomialNB else X, y


def assert_taken(results):
    """No fold was refitted, nor did the check of a real fit have to step in."""
    assert [r.engine for r in results if share_refitted(r)] == []


@each_model
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_data_match_refitting(model, kind):
    methods = ("predict",) if kind == "float32" else methods_of(model)
    results = assert_parity(
        both_ways(model), *data_for(model, kind, 2, 12, 2), LOO, methods
    )
    X, y = data_for(model, kind)
    labels = np.array(["b", "c", "a"])[y]
    results += assert_parity(both_ways(model), X, labels, K_FOLD, methods)
    if kind in ("plain", "frame", "list", "float32"):
        assert all(share_refitted(result) < 0.6 for result in results)


@each_model
@pytest.mark.parametrize(
    "cv",
    [*SPLITTERS.values(), sklearn_holdout.LeaveOneOut(rebalance=True, random_state=0)],
    ids=[*SPLITTERS, "rebalanced"],
)
def test_any_folds_take_the_shortcut(model, cv):
    n_rows = 24 if isinstance(cv, model_selection.LeaveOneOut) else 100
    X, y = data_for(model, n_rows=n_rows)
    assert_taken(assert_parity(both_ways(model), X, y, cv, methods_of(model)))


@each_model
def test_train_sets_may_repeat_rows(model):
    X, y = data_for(model, n_rows=60)
    samples = np.random.default_rng(0).integers(60, size=(3, 60))
    cv = model_selection.check_cv([(r, np.setdiff1d(range(60), r)) for r in samples])
    assert_taken(assert_parity(both_ways(model), X, y, cv, methods_of(model)))


@pytest.mark.parametrize(
    ("model", "name", "values"),
    [
        (Linear("eigen"), "shrinkage", [None, 0.3, 1]),
        (Quadratic(), "reg_param", [0, 0.5, 1]),
        (GaussianNB(), "var_smoothing", [0, 1e-3, 2]),
        (MultinomialNB(), "alpha", [1e-3, 4]),
        (BernoulliNB(), "alpha", [1e-3, 4]),
        (NearestCentroid(priors="empirical"), "shrink_threshold", [None, 0.3]),
    ],
)
@pytest.mark.parametrize("cv", [LOO, K_FOLD])
def test_grids_over_smoothing_take_the_shortcut(model, name, values, cv):
    grid = [clone(model).set_params(**{name: value}) for value in values]
    models = [way for candidate in grid for way in both_ways(candidate)]
    X, y = data_for(model, n_classes=2, n_rows=20)
    assert_taken(assert_parity(models, X, y, cv, methods_of(model)))


def test_invalid_candidates_fail_beside_valid_ones():
    models = [Linear(), Linear(shrinkage=0.5), MultinomialNB(), GaussianNB(priors=[1])]
    results = assert_parity(models, *make_data(), K_FOLD)
    assert [result.failure is None for result in results] == [True] + [False] * 3


@pytest.mark.parametrize("cv", [LOO, K_FOLD])
def test_priors_take_the_shortcut(cv):
    priors = [0.2, 0.5, 0.3]
    models = [
        kind(priors=priors) for kind in (Linear, Quadratic, GaussianNB, NearestCentroid)
    ]
    models += [MultinomialNB(class_prior=priors), MultinomialNB(fit_prior=False)]
    X, y = make_data("plain", 3, 24, 3)
    for model in models:
        assert_taken(assert_parity(model, np.abs(X), y, cv, methods_of(model)))


@pytest.mark.parametrize("name", ["gaussian", "multinomial", "bernoulli"])
@pytest.mark.parametrize("cv", [LOO, K_FOLD])
def test_weights_take_the_shortcut(name, cv):
    model = MODELS[name]
    X, y = data_for(model)
    weights = np.random.default_rng(0).exponential(size=len(y))
    keys = "sample_weight", f"{type(model).__name__.lower()}__sample_weight"
    for way, key in zip(both_ways(model), keys, strict=True):
        assert_taken(assert_parity(way, X, y, cv, methods_of(model), {key: weights}))


@pytest.mark.parametrize("model", [MultinomialNB(alpha=0.1), BernoulliNB()])
@pytest.mark.parametrize("cv", [LOO, K_FOLD])
@pytest.mark.parametrize("dtype", [float, int])
def test_sparse_counts_take_the_shortcut_and_stay_as_they_are(model, cv, dtype):
    counts = np.random.default_rng(0).poisson(0.3, (24, 90)).astype(dtype)
    counts[:, 0], counts[:, 1], counts[5, 1:] = 1, 0, 0
    # As from a vectoriser, the entries of a row are out of order.
    X = sparse.csr_matrix(counts)[:, np.arange(90)[::-1]]
    indices, y = X.indices.copy(), np.arange(24) % 3
    assert_taken(assert_parity(model, X, y, cv, methods_of(model)))
    np.testing.assert_array_equal(X.indices, indices)


@each_model
def test_sparse_rows_behind_a_scaler_match_refitting(model):
    X, y = data_for(model, "ties")
    assert_parity(
        [model, scaled(model, with_mean=False)], sparse.csc_array(X), y, K_FOLD
    )


@each_model
def test_a_class_of_one_row_matches_refitting(model):
    X, y = data_for(model, n_classes=2, n_rows=16)
    y[7] = 2
    (result,) = assert_parity(model, X, y, LOO, methods_of(model))
    assert 7 in result.outcomes
    if model not in (MODELS["quadratic"], MODELS["shrunk"]):
        assert share_refitted(result) < 0.2


@each_model
def test_a_subclass_is_refitted(model):
    subclass = type(type(model).__name__, (type(model),), {})
    (result,) = assert_parity(subclass(**model.get_params()), *data_for(model), K_FOLD)
    assert share_refitted(result) == 1


@each_model
@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
def test_real_data_take_the_shortcut(model, load):
    X, y = load(return_X_y=True)
    assert_taken(assert_parity(both_ways(model)[1], X, y, K_FOLD))


def test_blank_pixels_and_dummy_columns_take_the_shortcut():
    X, y = load_digits(n_class=3, return_X_y=True)
    models = [GaussianNB(), MultinomialNB(), BernoulliNB(), Quadratic(reg_param=0.1)]
    assert_taken(assert_parity(models, X, y, K_FOLD))
    X, y = make_data()
    X = np.column_stack([X, np.eye(3)[np.arange(len(y)) % 3], np.ones(len(y))])
    assert_taken(assert_parity(Linear(), X, y, LOO, methods_of(Linear())))


@pytest.mark.parametrize("model", [*MODELS.values(), RidgeClassifier()])
@pytest.mark.parametrize("kind", ["equal rows", "far apart"])
def test_ties_and_saturated_probabilities_score_as_in_a_refit(model, kind):
    X, y = make_data("plain", 2, 301, 9, seed=2)
    if kind == "equal rows":
        X = np.abs(X)[np.random.default_rng(2).integers(75, size=301)]
    else:
        X = np.abs(X + 4 * y[:, None])
        y[::20] = 1 - y[::20]
    scoring = ["roc_auc", "neg_log_loss"][: 1 + hasattr(model, "predict_proba")]
    ours, theirs = (
        library.cross_validate(model, X, y, cv=4, scoring=scoring)
        for library in (sklearn_holdout, model_selection)
    )
    for name in scoring:
        np.testing.assert_allclose(ours[f"test_{name}"], theirs[f"test_{name}"], 1e-8)


@each_model
def test_small_train_sets_of_a_large_table_are_refitted(model):
    cv = model_selection.ShuffleSplit(3, train_size=100, test_size=10, random_state=0)
    (result,) = assert_parity(model, *data_for(model, n_rows=8000), cv)
    assert result.engine == "refit: too few fits to save any"


@each_model
def test_leave_one_out_holds_a_few_copies_of_the_table(model):
    X, y = data_for(model, n_rows=40_000, n_columns=20)
    tracemalloc.start()
    try:
        sklearn_holdout.cross_val_score(model, X, y, cv=LOO)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 7 * X.nbytes


@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
def test_of_many_classes_only_the_fold_with_a_tie_is_refitted(method):
    X, y = make_data("plain", 6, 120)
    _, test = list(K_FOLD.split(X))[2]
    X[test[y[test] == 4][0]] = X[test[y[test] == 1][0]]
    (result,) = assert_parity(Linear(), X, y, K_FOLD, (method,))
    assert list(result.outcomes) == [2]
