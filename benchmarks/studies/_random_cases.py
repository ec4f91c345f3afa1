"""A model, a grid, data, a splitter and a call, all drawn from one seed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse
from sklearn import discriminant_analysis as discriminants
from sklearn import ensemble, linear_model, model_selection, naive_bayes, neighbors
from sklearn.base import is_classifier
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    Binarizer,
    MaxAbsScaler,
    MinMaxScaler,
    Normalizer,
    PolynomialFeatures,
    RobustScaler,
    StandardScaler,
)
from sklearn.utils.validation import has_fit_parameter

import sklearn_holdout
from tests.shortcuts.parity import AWKWARD, make_data
from tests.shortcuts.tables import LEAVING, draw_steps, make_table

from ._random_searches import SEARCHED_MODELS, SEARCHED_STEPS

# Stands for a share for each class, in a list of choices.
PRIORS = "priors"
_INTERCEPT = {"fit_intercept": [True, True, False]}
_RIDGE = {"alpha": [1e-6, 0.01, 1.0, 30, 1e5], "solver": ["auto", "svd"], **_INTERCEPT}
_COUNTS = {
    "alpha": [1e-10, 1e-3, 0.5, 1, 20],
    "fit_prior": [True, False],
    "class_prior": [None, None, PRIORS],
}
_NEIGHBOURS = {
    "n_neighbors": [1, 2, 3, 5, 8],
    "weights": ["uniform", "distance"],
    "p": [1, 2, 2, 3],
    "algorithm": ["auto", "ball_tree", "brute", "kd_tree"],
}
_TREES = {"n_estimators": [1, 2, 4], "max_depth": [2, None], "random_state": [0]}
_STAGES = {**_TREES, "subsample": [1.0, 0.7], "n_iter_no_change": [None, None, 1]}
_BINNED = {
    "max_iter": [1, 2, 4],
    "min_samples_leaf": [2, 5],
    "early_stopping": [False, False, True],
    "random_state": [0],
}
# The first parameter of each model is the one that a search varies.
MODELS = [
    (linear_model.Ridge, _RIDGE),
    (linear_model.RidgeClassifier, _RIDGE),
    (linear_model.LinearRegression, _INTERCEPT),
    (
        linear_model.LogisticRegression,
        {
            "C": [0.01, 0.3, 1, 100],
            "solver": ["lbfgs", "newton-cholesky"],
            **_INTERCEPT,
        },
    ),
    (
        discriminants.LinearDiscriminantAnalysis,
        {"tol": [1e-4, 1e-4, 1e-8, 0.1], "priors": [None, None, PRIORS]},
    ),
    (
        discriminants.LinearDiscriminantAnalysis,
        {"shrinkage": [None, 0, 1e-4, 0.05, 0.5, 1], "solver": ["lsqr", "eigen"]},
    ),
    (
        discriminants.QuadraticDiscriminantAnalysis,
        {
            "reg_param": [0.0, 1e-3, 0.1, 0.9, 1],
            "tol": [1e-4, 1e-12],
            "priors": [None, None, PRIORS],
        },
    ),
    (
        naive_bayes.GaussianNB,
        {"var_smoothing": [0, 1e-9, 1e-9, 1e-4, 1], "priors": [None, None, PRIORS]},
    ),
    (naive_bayes.MultinomialNB, _COUNTS),
    (naive_bayes.BernoulliNB, {**_COUNTS, "binarize": [0.0, 0.0, 0.3, 1, None]}),
    (
        neighbors.NearestCentroid,
        {
            "shrink_threshold": [None, None, 0.05, 0.5, 3],
            "priors": ["uniform", "uniform", "empirical", PRIORS],
        },
    ),
    (neighbors.KNeighborsClassifier, _NEIGHBOURS),
    (neighbors.KNeighborsRegressor, _NEIGHBOURS),
]
ENSEMBLES = [
    (ensemble.RandomForestClassifier, _TREES),
    (ensemble.RandomForestRegressor, _TREES),
    (ensemble.ExtraTreesClassifier, _TREES),
    (ensemble.ExtraTreesRegressor, _TREES),
    (ensemble.GradientBoostingClassifier, _STAGES),
    (ensemble.GradientBoostingRegressor, _STAGES),
    (ensemble.HistGradientBoostingClassifier, _BINNED),
    (ensemble.HistGradientBoostingRegressor, _BINNED),
]
_SCALERS = [
    *[[]] * 4,
    *[[StandardScaler()]] * 2,
    [StandardScaler(with_mean=False)],
    [StandardScaler(with_std=False, copy=False)],
    [MinMaxScaler()],
    [MinMaxScaler((-1, 1))],
    [MaxAbsScaler()],
    [PolynomialFeatures(include_bias=False), StandardScaler()],
    [Normalizer()],
    [Binarizer(threshold=0.5), MaxAbsScaler(), MinMaxScaler()],
]
_IMPUTERS = [
    SimpleImputer(),
    SimpleImputer(add_indicator=True),
    SimpleImputer(strategy="median"),
    SimpleImputer(strategy="most_frequent"),
]
_SHARED_STEPS = [
    [MinMaxScaler(copy=False)],
    [RobustScaler()],
    [SimpleImputer(), StandardScaler(copy=False)],
    [StandardScaler(), PCA(2, random_state=0)],
    [make_column_transformer((PolynomialFeatures(), [0]), remainder="passthrough")],
]
_CONTAINERS = {
    "array": np.asarray,
    "by column": np.asfortranarray,
    "float32": lambda X: X.astype(np.float32),
    "list": np.ndarray.tolist,
    "pandas": lambda X: pd.DataFrame(X, index=np.arange(len(X))[::-1]).add_prefix("x"),
    "polars": lambda X: pl.DataFrame(X, orient="row"),
    "csr": sparse.csr_matrix,
    "csc": sparse.csc_array,
}
_QUIRKS = {
    **{
        name: change
        for name, change in AWKWARD.items()
        if name not in ("frame", "list")
    },
    "binary": lambda X, rng: X > 0.5,
    "counts": lambda X, rng: rng.poisson(np.minimum(np.abs(X), 50)),
    "dummies": lambda X, rng: np.c_[X, np.eye(3)[rng.integers(3, size=len(X))]],
    "zero column": lambda X, rng: np.c_[X, np.zeros(len(X))],
    "heavy tails": lambda X, rng: X / rng.uniform(size=X.shape) ** 2,
    "offset": lambda X, rng: X + 10.0 ** rng.integers(2, 8),
    "rescaled": lambda X, rng: X * 10.0 ** rng.integers(-9, 10),
}
_LABELS = [
    lambda y: y,
    lambda y: y,
    lambda y: 2.0 * y - 1,
    lambda y: np.array(list("dbeac"))[y],
    lambda y: pd.Series(np.array(list("dbeac"))[y], dtype="category"),
]
# On one-row tests the two libraries are documented to differ for other metrics.
_ROW_MEANS = {
    True: ["accuracy"],
    False: ["neg_mean_squared_error", "neg_mean_absolute_error"],
}
_OF_TARGETS = [None, "r2", "neg_root_mean_squared_error", *_ROW_MEANS[False]]
_OF_LABELS = [None, "accuracy", "balanced_accuracy", "f1_macro", "matthews_corrcoef"]


@dataclass(frozen=True)
class Case:
    """``function`` is called with ``arguments``; a search is then fitted."""

    family: str
    description: str
    function: str
    arguments: dict
    X: object
    y: object
    fit_params: dict


def draw_case(seed):
    rng = np.random.default_rng(seed)
    is_ensemble, shares_steps = rng.random(2) < 0.1
    searches_model, searches_step = seed % 10 in (7, 8), seed % 10 == 9
    models = ENSEMBLES if is_ensemble else MODELS
    kind, choices = _pick(rng, SEARCHED_MODELS if searches_model else models)
    is_ensemble = "n_estimators" in choices if searches_model else is_ensemble
    n_classes = _pick(rng, [2, 2, 3, 5]) if is_classifier(kind()) else 0
    settings = {name: _pick(rng, values) for name, values in choices.items()}
    for name in [name for name, value in settings.items() if value == PRIORS]:
        settings[name] = rng.dirichlet(np.full(n_classes, 3)).tolist()
    model = kind(**settings)
    steps = _pick(rng, _SHARED_STEPS if shares_steps else _SCALERS)
    if kind is naive_bayes.MultinomialNB and rng.random() < 0.9:
        steps = _pick(rng, [[], [StandardScaler(with_mean=False)]])
    layout = _pick(rng, ["clean"] * 3 + ["gaps", "mixed"])
    if layout == "gaps":
        steps = [_pick(rng, _IMPUTERS), *steps]
    elif layout == "mixed":
        steps = draw_steps(rng)
    grid = {}
    if searches_step:
        step, name, sizes = _pick(rng, SEARCHED_STEPS)
        steps, grid = [*steps, step], {f"step{len(steps)}__{name}": sizes}
    estimator = Pipeline(
        [*((f"step{i}", s) for i, s in enumerate(steps)), ("m", model)]
    )
    estimator, prefix = (estimator, "m__") if steps else (model, "")

    one_row_tests = rng.random() < 0.4 and not (is_ensemble or shares_steps)
    n_rows = int(rng.integers(12, 36) if one_row_tests else rng.integers(20, 200))
    if layout == "mixed":
        quirks = [f"{n_rows} rows", _pick(rng, LEAVING)]
        X, y = make_table(n_classes, n_rows, quirks[1], rng.integers(2**32))
    else:
        X, y, quirks = _draw_data(rng, kind, n_classes, n_rows, layout == "gaps")
    function = _pick(rng, ["cross_val_score", "cross_validate", "cross_val_predict"])
    share_of_searches = 0.85 if searches_model else 0.3
    if is_ensemble or shares_steps or grid or rng.random() < share_of_searches:
        function = _pick(rng, ["GridSearchCV", "RandomizedSearchCV"])
    cv = _draw_splitter(rng, function, one_row_tests, n_classes, n_rows)
    grid |= {prefix + next(iter(choices)): next(iter(choices.values()))}
    if "shrinking" in choices:
        grid[prefix + "gamma"] = [model.gamma, 0.1]
    metrics = _list_metrics(model, n_classes, one_row_tests)
    works_in_place = not all(getattr(step, "copy", True) for step in steps)
    if function == "cross_validate" and works_in_place:
        # scikit-learn would scale the test rows in place once for each kind of metric.
        metrics = [_pick(rng, metrics)]
    arguments = _draw_arguments(rng, function, model, grid, metrics)
    if function in ("cross_validate", "GridSearchCV") and rng.random() < 0.2:
        # scikit-learn would score train rows that the fit has already scaled in place.
        arguments["return_train_score"] = not works_in_place
    fit_params = {}
    if has_fit_parameter(model, "sample_weight") and rng.random() < 0.25:
        weights = _pick(rng, [rng.exponential(size=n_rows), rng.integers(1, 4, n_rows)])
        fit_params[prefix + "sample_weight"] = weights
        quirks.append("weights")
    splitter = "bootstrap" if isinstance(cv, list) else cv
    description = f"{function} {steps} {model} {splitter} {arguments} {quirks}"
    arguments |= {"estimator": estimator, "cv": cv}
    description = " ".join(description.split())
    return Case(kind.__name__, description, function, arguments, X, y, fit_params)


def _pick(rng, choices):
    return list(choices)[rng.integers(len(choices))]


def _draw_data(rng, kind, n_classes, n_rows, has_gaps):
    n_columns = int(rng.integers(2, 7))
    X, y = make_data("plain", n_classes, n_rows, n_columns, rng.integers(2**32))
    quirks = [_pick(rng, _QUIRKS) for _ in range(rng.integers(3))]
    if rng.random() < 0.2:
        quirks.append(_pick(rng, ["ties", "duplicate rows", "binary"]))
    notes = [f"{n_rows} rows, {n_classes} classes"]
    if n_classes:
        note = _pick(rng, [*["balanced"] * 4, "apart", "skewed", "one-row class"])
        if note == "apart":
            X += 4 * rng.normal(size=(n_classes, n_columns))[y]
        elif note == "skewed":
            y[rng.random(n_rows) < 0.5] = 0
        elif note == "one-row class":
            y[np.flatnonzero(y == n_classes - 1)[1:]] = 0
        y = _pick(rng, _LABELS)(y)
        notes.append(note)
    for quirk in quirks:
        X = _QUIRKS[quirk](X.astype(float), rng)
    is_count_model = kind in (naive_bayes.MultinomialNB, naive_bayes.BernoulliNB)
    if kind is naive_bayes.MultinomialNB and rng.random() < 0.95:
        X = np.abs(X)
    if has_gaps:
        X = np.where(rng.random(X.shape) < _pick(rng, [0.02, 0.3]), np.nan, X)
    others = ["csr", "csc"] * 2 if is_count_model else []
    container = _pick(rng, [*_CONTAINERS, *["array"] * 8, *others])
    return _CONTAINERS[container](X), y, [*notes, *quirks, container]


def _draw_splitter(rng, function, one_row_tests, n_classes, n_rows):
    seed = int(rng.integers(100))
    if one_row_tests:
        if n_classes and rng.random() < 0.25:
            return sklearn_holdout.LeaveOneOut(rebalance=True, random_state=seed)
        return _pick(rng, [model_selection, sklearn_holdout]).LeaveOneOut()
    partitions = [
        *(4, 5, model_selection.KFold(3)),
        model_selection.KFold(6, shuffle=True, random_state=seed),
    ]
    samples = rng.integers(n_rows, size=(3, n_rows))
    others = [
        model_selection.RepeatedKFold(n_splits=2, n_repeats=2, random_state=seed),
        model_selection.ShuffleSplit(
            4, test_size=0.2, train_size=0.6, random_state=seed
        ),
        model_selection.TimeSeriesSplit(3),
        [(rows, np.setdiff1d(np.arange(n_rows), rows)) for rows in samples],
    ]
    return _pick(rng, partitions + others * (function != "cross_val_predict"))


def _list_metrics(model, n_classes, one_row_tests):
    if one_row_tests:
        return _ROW_MEANS[n_classes > 0]
    if not n_classes:
        return _OF_TARGETS
    metrics = _OF_LABELS + ["roc_auc", "roc_auc", "average_precision"] * (
        n_classes == 2
    )
    if hasattr(model, "predict_proba"):
        metrics += ["neg_log_loss", "neg_log_loss", "neg_brier_score", "roc_auc_ovr"]
    return metrics


def _draw_arguments(rng, function, model, grid, metrics):
    if function == "cross_val_predict":
        methods = ("predict", "predict_proba", "decision_function")
        return {"method": _pick(rng, [m for m in methods if hasattr(model, m)])}
    scoring = _pick(rng, metrics)
    if function == "cross_validate" and scoring:
        return {"scoring": {"a": scoring, "b": _pick(rng, list(filter(None, metrics)))}}
    arguments = {"scoring": scoring}
    if function == "GridSearchCV":
        arguments["param_grid"] = {name: values[-3:] for name, values in grid.items()}
    elif function == "RandomizedSearchCV":
        arguments |= {"param_distributions": grid, "n_iter": 3, "random_state": 0}
    return arguments
