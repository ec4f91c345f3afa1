"""A call's data, splitter and metadata, arranged as scikit-learn arranges them."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from sklearn import get_config
from sklearn.base import is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils import indexable
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    process_routing,
)
from sklearn.utils.multiclass import type_of_target

from .._data import brief, check_choice, check_count, count_rows
from .._splitters import default_splitter
from .._splitters.splits import Splits, draw_splits


@dataclass(frozen=True)
class Request:
    """What to cross-validate on, with the keywords for each party."""

    X: Any
    y: Any
    cv: Any
    split_params: Mapping[str, Any]
    fit_params: Mapping[str, Any]
    score_params: Mapping[str, Any]

    def draw(self) -> Splits:
        return draw_splits(self.cv, self.X, self.y, **self.split_params)

    def has_one_row_tests(self) -> bool:
        """Look at the splits without using up the splitter's random state."""
        splits = deepcopy(self.cv).split(self.X, self.y, **self.split_params)
        return all(count_rows(test) == 1 for _, test in splits)


def is_routing() -> bool:
    return get_config()["enable_metadata_routing"]


def is_fold_count(cv: Any) -> bool:
    return cv is None or isinstance(cv, Integral)


def saves_work(engine: Any) -> bool:
    return check_choice(engine, "engine", ("auto", "refit")) == "auto"


def check_estimator_argument(estimator: Any) -> None:
    if isinstance(estimator, type) or not hasattr(estimator, "fit"):
        raise TypeError(
            f"estimator must be an object with a fit method; got {brief(estimator)}. "
            "Pass an instance, such as Ridge()."
        )


def choose_splitter(cv: Any, estimator: Any, y: Any, groups: Any) -> Any:
    """Return scikit-learn's choice of folds, unless that would ignore the groups."""
    if not is_fold_count(cv):
        return check_cv(cv)
    stratify = (
        y is not None
        and is_classifier(estimator)
        and type_of_target(y, input_name="y") in ("binary", "multiclass")
    )
    n_splits = 5 if cv is None else check_count(cv, "cv", least=2)
    return default_splitter(n_splits, stratify=stratify, grouped=groups is not None)


def make_request(
    caller: str,
    estimator: Any,
    X: Any,
    y: Any,
    *,
    cv: Any,
    groups: Any,
    params: Mapping[str, Any] | None,
    scorer: Any = None,
    has_other_takers: bool = False,
) -> Request:
    """Choose the splitter, and deal out ``groups`` and ``params``.

    Routed parameters that no party requests are an error, unless others may take them.
    """
    if not isinstance(params, Mapping | None):
        raise TypeError(f"params must be a dict or None; got {brief(params)}.")
    count_rows(X)
    X, y = indexable(X, y)
    params = params or {}
    if not is_routing():
        cv = choose_splitter(cv, estimator, y, groups)
        return Request(X, y, cv, {"groups": groups}, params, {})
    if groups is not None:
        raise ValueError(
            "`groups` can only be passed if metadata routing is off. With it on, pass "
            'params={"groups": groups}.'
        )
    cv = choose_splitter(cv, estimator, y, params.get("groups"))
    router = MetadataRouter(owner=caller)
    parties = {"split": cv, "fit": estimator, "score": scorer}
    for method, party in parties.items():
        mapping = MethodMapping().add(caller="fit", callee=method)
        router.add(method_mapping=mapping, **{method: party})
    if has_other_takers:
        params = {name: params[name] for name in router.consumes("fit", params)}
    routed = process_routing(router, "fit", **params)
    return Request(X, y, cv, *(routed[method][method] for method in parties))
