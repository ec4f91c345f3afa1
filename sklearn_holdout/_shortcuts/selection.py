"""A filter scores each column once, however many it then keeps."""

from copy import copy
from functools import partial
from numbers import Integral
from typing import Any

from sklearn import feature_selection

from .base import NestedSteps
from .checks import is_count, is_positive

_FIXED = ("chi2", "f_classif", "f_regression", "r_regression")
_SEEDED = ("mutual_info_classif", "mutual_info_regression")


def _is_repeatable(score: Any) -> bool:
    """Tell scikit-learn's score functions that give the same scores every time."""
    names: tuple[str, ...] = _FIXED
    if type(score) is partial:
        is_seeded = isinstance(score.keywords.get("random_state"), Integral)
        score, names = score.func, _SEEDED if is_seeded else _FIXED
    return any(score is getattr(feature_selection, name) for name in names)


def _cut(largest: Any, size: Any, X: Any, output: Any) -> tuple[Any, Any]:
    selector = copy(largest)
    setattr(selector, "k" if hasattr(selector, "k") else "percentile", size)
    return selector, selector.transform(X)


SHORTCUT = NestedSteps(
    "columns are scored once a fold",
    {
        "SelectKBest": {"k": is_count, "score_func": _is_repeatable},
        "SelectPercentile": {"percentile": is_positive, "score_func": _is_repeatable},
    },
    _cut,
    varying=("k", "percentile"),
)
