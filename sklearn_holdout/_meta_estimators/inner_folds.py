"""Searches inside a model get folds that keep the outer groups and times apart.

The splitter is given its rows' groups directly, for each outer fold. So it works for
anything with a ``cv`` parameter, however metadata is routed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn import clone
from sklearn.base import BaseEstimator, is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, get_tags

from .._data import count_rows
from .._splitters import default_splitter
from .._splitters.leakage import split_keywords

_DELEGATED = ("predict", "predict_proba", "decision_function", "classes_")


def inner_splitters(
    estimator: Any, *, stratify: bool, groups: Any, times: Any
) -> dict[str, Any]:
    """Return, by parameter, the nested splitters that need the groups or times."""
    if (groups is None and times is None) or not hasattr(estimator, "get_params"):
        return {}
    params = estimator.get_params()
    found = {}
    for key, cv in params.items():
        path, _, name = key.rpartition("__")
        if name != "cv" or isinstance(cv, str):
            continue
        if cv is None or isinstance(cv, Integral):
            if not _takes_design(params.get(path, estimator), times is not None):
                continue
            cv = default_splitter(
                5 if cv is None else int(cv),
                stratify=stratify,
                grouped=groups is not None,
                timed=times is not None,
            )
        if hasattr(cv, "split") and split_keywords(cv, groups, times):
            found[key] = cv
    return found


def _takes_design(holder: Any, is_timed: bool) -> bool:
    """Encoders take only a number, and forward folds cannot cross-fit every row."""
    is_search = hasattr(holder, "predict") or hasattr(holder, "estimator")
    is_stack = hasattr(holder, "final_estimator")
    cross_fits = is_stack or getattr(holder, "ensemble", None) is False
    return (is_search or is_stack) and not (is_timed and cross_fits)


class WithInnerFolds(BaseEstimator):
    """Fits ``estimator`` with each of ``splitters`` bound to the train rows."""

    def __init__(self, estimator: Any, splitters: dict[str, Any]) -> None:
        self.estimator = estimator
        self.splitters = splitters

    def fit(
        self,
        X: Any,
        y: Any,
        outer_groups: Any = None,
        outer_times: Any = None,
        **params: Any,
    ) -> Self:
        given = self.estimator.get_params()
        bound = {
            key: _Bound(
                cv
                if given[key] is not None
                else _within_reach(cv, outer_groups, outer_times),
                split_keywords(cv, outer_groups, outer_times),
                len(y),
                given[key],
                is_classifier(self),
            )
            for key, cv in self.splitters.items()
        }
        self.estimator_ = clone(self.estimator).set_params(**bound)
        self.estimator_.fit(X, y, **params)
        return self

    def __getattr__(self, name: str) -> Any:
        if name not in _DELEGATED:
            raise AttributeError(name)
        return getattr(vars(self).get("estimator_", self.estimator), name)

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.estimator)


def _within_reach(cv: Any, groups: Any, times: Any) -> Any:
    """Return the default splitter with no more folds than the train rows allow."""
    if times is not None:
        most = max(1, len(np.unique(times)) - 1)
    else:
        most = max(2, len(np.unique(groups)))
    return type(cv)(min(most, cv.n_splits))


@dataclass(frozen=True)
class _Bound:
    """A splitter with its keywords. A part of the rows is split as the user set."""

    splitter: Any
    keywords: dict[str, Any]
    n_rows: int
    original: Any
    stratify: bool

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Any]:
        cv, keywords = self._choose(X, y, groups)
        return cv.split(X, y, **keywords)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        cv, keywords = self._choose(X, y, groups)
        return cv.get_n_splits(X, y, **keywords)

    def _choose(self, X: Any, y: Any, groups: Any) -> tuple[Any, dict[str, Any]]:
        if X is None or count_rows(X) == self.n_rows:
            return self.splitter, self.keywords
        is_users = hasattr(self.original, "split")
        if is_users and groups is None and "groups" in self.keywords:
            raise ValueError(
                f"groups cannot reach {type(self.splitter).__name__}, whose search is "
                "fitted on a part of the train rows. Make that search the outermost "
                "one, or give it a number of folds."
            )
        cv = check_cv(self.original, y, classifier=self.stratify)
        return cv, {"groups": groups}
