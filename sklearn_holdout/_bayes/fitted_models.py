"""Asking fitted classifiers and plain functions for their decisions."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from .._data import FloatArray, IntArray, brief
from .decision_rule import DecisionRule
from .densities.base import pool_moments
from .population import Population

_LINEAR_CLASSIFIERS = {
    "LinearDiscriminantAnalysis",
    "LinearSVC",
    "LogisticRegression",
    "LogisticRegressionCV",
    "PassiveAggressiveClassifier",
    "Perceptron",
    "RidgeClassifier",
    "RidgeClassifierCV",
    "SGDClassifier",
}
SCALERS = {"MaxAbsScaler", "MinMaxScaler", "RobustScaler", "StandardScaler"}
_AFFINE_STEPS = SCALERS | {"PCA", "SelectKBest", "TruncatedSVD", "VarianceThreshold"}


def sklearn_name(model: Any) -> str:
    """Name a model's type if it is scikit-learn's or ours: subclasses may differ."""
    package = type(model).__module__.partition(".")[0]
    return type(model).__name__ if package in ("sklearn", "sklearn_holdout") else ""


def flatten(model: Any) -> list[Any]:
    """List the steps that rows pass through, with pipelines unpacked."""
    if sklearn_name(model) != "Pipeline":
        return [] if model is None or isinstance(model, str) else [model]
    return [inner for _, step in model.steps for inner in flatten(step)]


def check_classifier(model: Any, population: Population) -> None:
    """Raise unless this is a function, or a classifier fitted on such a problem."""
    if isinstance(model, type) or not (hasattr(model, "predict") or callable(model)):
        raise TypeError(
            "classifier must be a fitted classifier, or a function from rows to "
            f"labels; got {brief(model)}."
        )
    if hasattr(model, "__sklearn_tags__") and hasattr(model, "fit"):
        if is_regressor(model):
            raise TypeError(f"classifier must predict labels; got {brief(model)}.")
        try:
            check_is_fitted(model)
        except NotFittedError:
            raise NotFittedError(
                f"classifier must be fitted; got {brief(model)}. Fit it on "
                "problem.sample(...), or call problem.asymptotic_error."
            ) from None
    n_features = getattr(model, "n_features_in_", population.n_features)
    if n_features != population.n_features:
        raise ValueError(
            f"classifier was fitted on {n_features} column(s), but the problem has "
            f"{population.n_features}. Put any preprocessing in a pipeline."
        )
    if hasattr(model, "classes_"):
        population.encode(model.classes_, "The classifier's classes_")


def predict(model: Any, X: Any) -> Any:
    """Return the labels that a classifier or a function gives."""
    return model.predict(X) if hasattr(model, "predict") else model(X)


def predict_codes(model: Any, population: Population, points: FloatArray) -> IntArray:
    """Return the classes predicted for the problem's own points."""
    labels = predict(model, _as_input(model, points))
    return population.encode(labels, "The classifier's output", len(points))


def _feature_names(model: Any) -> Any:
    """Find the names also where a pipeline hides them, by skipping its first step."""
    if (names := getattr(model, "feature_names_in_", None)) is not None:
        return names
    first = flatten(_unwrap(model))[0]
    return None if first is model else _feature_names(first)


def _unwrap(model: Any) -> Any:
    """Return the model that predicts for a search or a frozen estimator."""
    while (name := sklearn_name(model)).endswith("SearchCV") or "Frozen" in name:
        model = model.estimator if "Frozen" in name else model.best_estimator_
    return model


def _as_input(model: Any, points: FloatArray) -> Any:
    """Copy the points, which a model may overwrite, under any names that it knows."""
    if (names := _feature_names(model)) is None:
        return points.copy()
    import narwhals as nw

    columns = dict(zip(names, points.T.copy(), strict=True))
    backend: Any = "pandas" if find_spec("pandas") else "polars"
    return nw.from_dict(columns, backend=backend).to_native()


def linear_rule(model: Any, population: Population) -> DecisionRule | None:
    """Read the rule off a model known to be linear, if the classes are normal."""
    if population.normal_parts is None:
        return None
    model = _unwrap(model)
    *steps, last = flatten(model)
    if not _is_linear(last) or not all(map(_is_affine, steps)):
        return None
    parts = [normal.moments() for _, _, normal in population.normal_parts]
    centre, covariance = pool_moments(np.full(len(parts), 1 / len(parts)), parts)
    probes = np.vstack([centre, centre + np.diag(np.sqrt(np.diag(covariance)))])
    scores = _scores(model, _as_input(model, probes))
    if scores.ndim == 1:
        scores = np.column_stack([np.zeros(len(scores)), scores])
    slopes = (scores[1:] - scores[0]).T / np.diag(probes[1:] - centre)
    return DecisionRule(
        population.encode(last.classes_, "classes_"), centre, scores[0], slopes
    )


def _is_affine(step: Any) -> bool:
    name = sklearn_name(step)
    if name == "ColumnTransformer":
        inner = [each for _, part, _ in step.transformers_ for each in flatten(part)]
        return all(map(_is_affine, inner))
    if name == "FunctionTransformer":
        return step.func is None
    return name in _AFFINE_STEPS and not getattr(step, "clip", False)


def _is_linear(model: Any) -> bool:
    name = sklearn_name(model)
    if name in ("SVC", "NuSVC"):
        return model.kernel == "linear" and len(model.classes_) == 2
    if name == "NearestCentroid":
        return model.metric == "euclidean" and np.ptp(model.class_prior_) == 0
    return name in _LINEAR_CLASSIFIERS and len(model.classes_) > 1


def _scores(model: Any, X: Any) -> FloatArray:
    *steps, last = flatten(model)
    if sklearn_name(last) != "NearestCentroid":
        return model.decision_function(X)
    # Its decision_function standardises the columns, and its predict does not.
    for step in steps:
        X = step.transform(X)
    middle = last.centroids_.mean(axis=0)
    centroids = last.centroids_ - middle
    return (np.asarray(X) - middle) @ centroids.T - (centroids**2).sum(axis=1) / 2
