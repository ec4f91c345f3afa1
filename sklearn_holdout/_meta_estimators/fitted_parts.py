"""Whether a model is fitted, and which fitted parts of it refitting would not reset."""

from collections.abc import Iterator, Mapping
from inspect import Parameter, ismethod, signature
from typing import Any

from sklearn import clone
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from .._engine import RESPONSE_METHODS
from .kinds import FROZEN, PIPELINE, is_instance, kind_of
from .parts import last_step, parameters_of, parts_of
from .referents import find_referents, is_users_class

# Their tags do not ask for y, as a few score functions need none.
_SELECTORS = ("SelectKBest", "SelectPercentile", "GenericUnivariateSelect")
# Training in these libraries returns a new object, which predicts but has no ``fit``.
_TRAINING_LIBRARIES = ("lightgbm", "xgboost", "statsmodels")


def learns_nothing(model: Any) -> bool:
    """Tell a function or stateless estimator, which is neither fitted nor unfitted."""
    model = _predictor(model)
    if isinstance(model, BaseEstimator) and hasattr(model, "fit"):
        return not (get_tags(model).requires_fit or _predicts_from_prior(model))
    return not hasattr(model, "fit")


def is_fitted(model: Any) -> bool:
    """Tell whether an estimator can predict as it is, from rows that it has seen."""
    model = _predictor(model)
    if _predicts_from_prior(model) or not hasattr(model, "__sklearn_tags__"):
        names = getattr(model, "__dict__", ())
        return any(name.endswith("_") and not name.startswith("__") for name in names)
    try:
        check_is_fitted(model)
    except NotFittedError:
        return False
    return True


def frozen_parts(model: Any) -> list[Any]:
    """List the fitted models in ``model`` that have seen targets and outlive a refit.

    Those are frozen estimators, and fitted models that a method or function refers to,
    at any depth of the parameters. Frozen preprocessing that reads no ``y`` is not one.
    """
    return list({id(part): part for part in _frozen_in(model)}.values())


def is_wholly_frozen(model: Any) -> bool:
    """Tell whether ``fit`` leaves all of a model as it is."""
    if kind_of(model) is PIPELINE or is_instance(model, "FixedThresholdClassifier"):
        return all(is_wholly_frozen(part.estimator) for part in parts_of(model))
    return learns_nothing(model) or _outlives_clone(model)


def select_fitted_columns(model: Any, X: Any) -> Any:
    """Return the columns of a frame that a model was fitted on, in that order.

    ``X`` itself is returned if it has just those, lacks one, or either has no names.
    """
    columns = list(getattr(X, "columns", ()))
    # LightGBM keeps names as text, with underscores for spaces, and never checks them.
    by_name = {str(column).replace(" ", "_"): column for column in columns}
    by_name |= {column: column for column in columns}
    names = _fitted_columns(model)
    if not names or not by_name.keys() >= set(names):
        return X
    selected = [by_name[name] for name in names]
    return X if selected == columns else X[selected]


def _fitted_columns(model: Any) -> list[str]:
    if (names := getattr(model, "feature_names_in_", None)) is not None:
        return list(names)
    if _is_trained_object(model) and hasattr(model, "feature_name"):
        return model.feature_name()
    if ismethod(model):
        return _fitted_columns(model.__self__)
    if is_instance(model, "FixedThresholdClassifier"):
        return _fitted_columns(model.estimator)
    return []


def _predictor(model: Any) -> Any:
    """Return the innermost estimator that decides whether a model can predict."""
    model = last_step(model)
    if kind_of(model) is FROZEN or (
        is_instance(model, "FixedThresholdClassifier")
        and not hasattr(model, "estimator_")
    ):
        return _predictor(model.estimator)
    return model


def _predicts_from_prior(model: Any) -> bool:
    """Its tags say that it needs no fit, but it does learn from one."""
    return is_instance(model, "GaussianProcessRegressor")


def _frozen_in(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping | list | tuple):
        for entry in value.values() if isinstance(value, Mapping) else value:
            yield from _frozen_in(entry)
    elif _outlives_clone(value):
        if _has_seen_targets(value):
            yield value.estimator if kind_of(value) is FROZEN else value
    elif (parameters := parameters_of(value)) or hasattr(type(value), "fit"):
        yield from _frozen_in(parameters)
        if is_users_class(type(value)):
            yield from filter(_has_seen_targets, find_referents(type(value)))
    elif (callable(value) or hasattr(value, "predict")) and not hasattr(value, "fit"):
        yield from filter(_has_seen_targets, find_referents(value))


def _outlives_clone(value: Any) -> bool:
    if not hasattr(type(value), "fit"):
        return _is_trained_object(value)
    cloning = getattr(type(value), "__sklearn_clone__", None)
    if cloning in (None, BaseEstimator.__sklearn_clone__):
        return False
    return is_fitted(value) and is_fitted(clone(value))


def _is_trained_object(value: Any) -> bool:
    library = str(type(value).__module__).partition(".")[0]
    return library in _TRAINING_LIBRARIES and hasattr(value, "predict")


def _has_seen_targets(value: Any) -> bool:
    if not hasattr(type(value), "fit"):
        return _is_trained_object(value)
    return is_fitted(value) and _is_supervised(value)


def _is_supervised(estimator: Any) -> bool:
    """Tell whether an estimator, or any part of it, predicts or needs ``y``."""
    if kind_of(estimator) is FROZEN:
        return _is_supervised(estimator.estimator)
    if is_instance(estimator, "IterativeImputer"):  # Its model predicts columns of X.
        return False
    if any(_is_supervised(part.estimator) for part in parts_of(estimator)):
        return True
    if kind_of(estimator) is PIPELINE or learns_nothing(estimator):
        return False
    y = signature(estimator.fit).parameters.get("y")
    return (
        any(hasattr(estimator, method) for method in RESPONSE_METHODS)
        or is_instance(estimator, *_SELECTORS)
        or (y is not None and y.default is Parameter.empty)
        or (
            isinstance(estimator, BaseEstimator)
            and get_tags(estimator).target_tags.required
        )
    )
