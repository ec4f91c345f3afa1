"""The registry of shortcuts. A module is imported when its library is first met."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from ._moments import EPSILON, slices
from ._scaling import Fills, Scaler, Scaling
from .base import NestedModels, NestedSteps, Shortcut, is_exactly

# For each public package of estimators, the modules whose SHORTCUT names some of them.
_MODULES = {
    "lightgbm": ("lightgbm",),
    "sklearn.cross_decomposition": ("pls",),
    "sklearn.decomposition": ("pca",),
    "sklearn.discriminant_analysis": ("linear_discriminant", "quadratic_discriminant"),
    "sklearn.ensemble": ("forests", "boosting"),
    "sklearn.feature_selection": ("selection",),
    "sklearn.kernel_ridge": ("kernel_ridge",),
    "sklearn.linear_model": ("ridge", "logistic"),
    "sklearn.naive_bayes": ("gaussian_bayes", "count_bayes"),
    "sklearn.neighbors": ("neighbours", "centroids"),
    "sklearn.svm": ("svm",),
    "xgboost": ("xgboost",),
}


def find_shortcut(
    estimator: Any, *, is_last: bool = True
) -> Shortcut | NestedModels | NestedSteps | None:
    """Return the shortcut for a pipeline's last step, or for an earlier one."""
    fitting = (
        s for s in _shortcuts(estimator) if isinstance(s, NestedSteps) != is_last
    )
    return next(fitting, None)


def _shortcuts(estimator: Any) -> Iterator[Any]:
    """Yield those for this exact class: a subclass may change the mathematics."""
    kind = type(estimator)
    for package, modules in _MODULES.items():
        if is_exactly(estimator, package, kind.__name__):
            for module in modules:
                shortcut = import_module(f"{__name__}.{module}").SHORTCUT
                if kind.__name__ in shortcut.parameters:
                    yield shortcut
