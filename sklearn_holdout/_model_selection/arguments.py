"""A call's data, splits and metadata, arranged as scikit-learn arranges them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sklearn.base import is_classifier
from sklearn.utils import indexable
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    get_routing_for_object,
    process_routing,
)
from sklearn.utils.multiclass import type_of_target

from .._data import IntArray, brief, check_choice, check_indices, count_rows
from .._engine import CrossValidation
from .._meta_estimators import InnerSplits, RowMetadata
from .._meta_estimators.weights import is_routing
from .._splitters.splits import Splits, draw_splits, is_fold_count, read_cv
from .._splitters.traits import split_keywords, traits_of
from .leaks import find_in_params, kept_apart

# With routing off, these go to a splitter that reads them, and not to ``fit``.
_SPLITTERS_ONLY = {"strata", "label_end"}


@dataclass(frozen=True)
class Arguments:
    """What to cross-validate on, with the keywords for each method.

    Attributes
    ----------
    X, y : array-like of shape (n_rows, ...)
        The user's data, in a form that can be indexed by row. ``y`` may be None.
    splitter : splitter or None
        What drew ``splits``; None if the user listed them.
    splits : Splits
        The outer splits, drawn once.
    metadata : RowMetadata
        The groups and times that the splits keep apart, and inner folds therefore must.
    params : mapping
        The keywords as the user gave them.
    split_params, fit_params, score_params : mapping
        Keywords for the splitter, the estimator and the scorer, not yet cut to a fold.
    """

    X: Any
    y: Any
    splitter: Any
    splits: Splits
    metadata: RowMetadata
    params: Mapping[str, Any]
    split_params: Mapping[str, Any]
    fit_params: Mapping[str, Any]
    score_params: Mapping[str, Any]

    def for_engine(
        self, engine: Any, raise_errors: bool, n_jobs: int | None, pre_dispatch: Any
    ) -> CrossValidation:
        saves_work = check_choice(engine, "engine", ("auto", "refit")) == "auto"
        how = {"raise_errors": raise_errors, "pre_dispatch": pre_dispatch}
        return CrossValidation(
            self.X, self.y, self.splits, saves_work, n_jobs=n_jobs, **how
        )


@dataclass(frozen=True)
class DrawnSplitter:
    """Hands splits that are already drawn and checked to scikit-learn's own loop."""

    splits: Splits
    source: Any

    def split(self, *args: Any, **params: Any) -> Iterator[tuple[IntArray, IntArray]]:
        return iter(self.splits)

    def get_n_splits(self, *args: Any, **params: Any) -> int:
        return self.splits.n_splits

    def get_metadata_routing(self) -> Any:
        return get_routing_for_object(self.source)


def check_estimator_argument(estimator: Any) -> None:
    if isinstance(estimator, type) or not hasattr(estimator, "fit"):
        raise TypeError(
            f"estimator must be an object with a fit method; got {brief(estimator)}. "
            "Pass an instance, such as Ridge()."
        )


def read_arguments(
    caller: str,
    estimator: Any,
    X: Any,
    y: Any,
    cv: Any,
    groups: Any,
    times: Any,
    params: Mapping[str, Any] | None,
    scorer: Any = None,
    *,
    has_other_consumers: bool = False,
) -> Arguments:
    """Route ``params``, draw the splits, and refuse those that leak.

    With routing on, a parameter that nobody requests is an error, unless the caller
    ``has_other_consumers``.
    """
    if not isinstance(params, Mapping | None):
        raise TypeError(f"params must be a dict or None; got {brief(params)}.")
    if groups is not None and is_routing():
        raise ValueError(
            "`groups` can only be passed if metadata routing is off. With it on, pass "
            'params={"groups": groups}.'
        )
    n_rows, params = count_rows(X), params or {}
    X, y = indexable(X, y)
    given = find_in_params(params, estimator, cv, n_rows) | {
        name: value
        for name, value in (("groups", groups), ("times", times))
        if value is not None
    }
    cv = read_cv(
        cv,
        stratify=is_fold_count(cv) and _has_classes(estimator, y),
        grouped="groups" in given,
        timed="times" in given,
    )
    if is_routing():
        consumers = {"split": cv, "fit": estimator, "score": scorer}
        routed = _route(caller, consumers, params, has_other_consumers)
    else:
        read = traits_of(cv).reads & _SPLITTERS_ONLY
        split = {name: value for name, value in params.items() if name in read}
        fit = {name: value for name, value in params.items() if name not in split}
        routed = {"split": split, "fit": fit, "score": {}}
    split_params = split_keywords(cv, **given) | routed["split"]
    given |= split_params
    check_indices({"X": X, **given})
    if hasattr(cv, "split") and not is_routing():
        # As in scikit-learn, whose splitters may rely on getting this keyword.
        split_params.setdefault("groups", None)
    splits = draw_splits(cv, X, y, **split_params)
    metadata = RowMetadata()
    if not isinstance(cv, InnerSplits):  # Else the outer call has bound the estimator.
        metadata = kept_apart(splits, cv, X, y, given, split_params)
    keywords = params, split_params, routed["fit"], routed["score"]
    splitter = cv if hasattr(cv, "split") else None
    return Arguments(X, y, splitter, splits, metadata, *keywords)


def _has_classes(estimator: Any, y: Any) -> bool:
    return (
        y is not None
        and is_classifier(estimator)
        and type_of_target(y, input_name="y") in ("binary", "multiclass")
    )


def _route(
    caller: str,
    consumers: Mapping[str, Any],
    params: Mapping[str, Any],
    has_other_consumers: bool,
) -> dict[str, Any]:
    """Return, by method, the parameters that its owner in ``consumers`` requests."""
    router = MetadataRouter(owner=caller)
    for method, consumer in consumers.items():
        mapping = MethodMapping().add(caller="fit", callee=method)
        router.add(method_mapping=mapping, **{method: consumer})
    if has_other_consumers:
        params = {name: params[name] for name in router.consumes("fit", params)}
    routed = process_routing(router, "fit", **params)
    return {method: dict(routed[method][method]) for method in consumers}
