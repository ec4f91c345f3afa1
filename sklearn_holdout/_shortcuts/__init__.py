"""The registry of shortcuts. Each module is imported when its model is first met."""

from importlib import import_module
from typing import Any

from .family import Family, Ladder

_MODULES = {
    "Ridge RidgeClassifier LinearRegression": "ridge",
    "LinearDiscriminantAnalysis": "linear_discriminant",
    "QuadraticDiscriminantAnalysis": "quadratic_discriminant",
    "GaussianNB": "gaussian_bayes",
    "MultinomialNB BernoulliNB": "count_bayes",
    "NearestCentroid": "centroids",
    "KNeighborsClassifier KNeighborsRegressor": "neighbours",
    "LogisticRegression": "logistic",
    "RandomForestClassifier RandomForestRegressor": "forests",
    "ExtraTreesClassifier ExtraTreesRegressor": "forests",
    "GradientBoostingClassifier GradientBoostingRegressor": "boosting",
    "HistGradientBoostingClassifier HistGradientBoostingRegressor": "boosting",
}
_MODULE_OF = {
    name: module for names, module in _MODULES.items() for name in names.split()
}


def find_family(estimator: Any) -> Family | Ladder | None:
    """Return the family of this exact type: a subclass may change the mathematics."""
    if (module := _MODULE_OF.get(type(estimator).__name__)) is None:
        return None
    family = import_module(f"{__name__}.{module}").FAMILY
    return family if type(estimator) in family.parameters else None
