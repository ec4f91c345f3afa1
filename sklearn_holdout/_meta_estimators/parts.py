"""The estimators inside an estimator."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from sklearn import clone
from sklearn.base import is_classifier

from .kinds import FROZEN, PIPELINE, SEARCH, PartRows, is_chain, is_instance, kind_of


@dataclass(frozen=True)
class Part:
    """An estimator, and its place in the meta-estimator that holds it.

    Attributes
    ----------
    estimator : estimator
        The part itself.
    parameter : str
        The holder's parameter that it is in.
    index : int or None
        Its position, where that parameter is a list of (name, estimator, ...).
    is_model : bool
        Whether its predictions are used, as opposed to preprocessing.
    hidden_by : str or None
        The class that hides which rows the part is fitted on, if one does.
    is_default : bool
        Whether the holder fits it in place of None. Its folds are the holder's affair.
    """

    estimator: Any
    parameter: str = ""
    index: int | None = None
    is_model: bool = True
    hidden_by: str | None = None
    is_default: bool = False


def parts_of(holder: Any) -> list[Part]:
    """List the estimators that ``holder`` itself fits."""
    kind, name = kind_of(holder), type(holder).__name__
    if kind is PIPELINE:
        return _steps(holder)
    if kind.part_rows is PartRows.UNKNOWN:
        return [
            Part(estimator, is_model=False, hidden_by=name)
            for value in parameters_of(holder).values()
            for _, estimator in _estimators_in(value)
        ]
    hidden_by = name if is_chain(holder) and holder.cv is not None else None
    parts = []
    for parameter in (*kind.models, *kind.transformers):
        value, is_model = getattr(holder, parameter, None), parameter in kind.models
        if value is None and parameter in ("final_estimator", "regressor"):
            parts.append(Part(_default_model(holder), parameter, is_default=True))
        for index, estimator in _estimators_in(value):
            parts.append(Part(estimator, parameter, index, is_model, hidden_by))
    return parts


def walk(estimator: Any) -> Iterator[Part]:
    """Yield the estimator and all that its ``fit`` may fit, at any depth.

    ``is_model`` and ``hidden_by`` are relative to ``estimator``.
    """
    if kind_of(estimator) is FROZEN:
        return
    yield Part(estimator)
    for part in alternatives_of(estimator):
        for inner in walk(part.estimator):
            yield replace(
                inner,
                is_model=part.is_model and inner.is_model,
                hidden_by=part.hidden_by or inner.hidden_by,
                is_default=part.is_default or inner.is_default,
            )


def alternatives_of(holder: Any) -> Iterator[Part]:
    """Yield the parts, and those that a search makes by swapping a step or a ``cv``."""
    parts = parts_of(holder)
    yield from parts
    if kind_of(holder) is not SEARCH or not parts:
        return
    grids = getattr(holder, "param_grid", getattr(holder, "param_distributions", ()))
    for grid in [grids] if isinstance(grids, Mapping) else grids:
        for name, values in grid.items():
            for value in values if isinstance(values, list | tuple) else ():
                if name.rpartition("__")[2] == "cv" or _estimators_in(value):
                    # The name may exist only once another step is swapped in.
                    with suppress(ValueError, AttributeError):
                        swapped = clone(holder.estimator).set_params(**{name: value})
                        yield replace(parts[0], estimator=swapped)


def replace_part(holder: Any, part: Part, estimator: Any) -> None:
    """Put ``estimator`` in the part's place, leaving the holder's old list as it is."""
    if part.index is None:
        setattr(holder, part.parameter, estimator)
        return
    entries = list(getattr(holder, part.parameter))
    name, _, *rest = entries[part.index]
    entries[part.index] = (name, estimator, *rest)
    setattr(holder, part.parameter, entries)


def last_step(estimator: Any) -> Any:
    """Return the last step of a pipeline, however nested, or else the estimator."""
    while hasattr(type(estimator), "named_steps") and estimator.steps:
        estimator = estimator.steps[-1][1]
    return estimator


def parameters_of(estimator: Any) -> dict[str, Any]:
    """Return an estimator's own parameters; none if it does not list them."""
    return estimator.get_params(deep=False) if _is_estimator(estimator) else {}


def _steps(pipeline: Any) -> list[Part]:
    parts, sampler = [], None
    for index, step in _estimators_in(pipeline.steps):
        is_model = index == len(pipeline.steps) - 1 and not sampler
        parts.append(Part(step, "steps", index, is_model, sampler))
        if hasattr(type(step), "fit_resample"):
            sampler = sampler or type(step).__name__
    return parts


def _estimators_in(value: Any) -> list[tuple[int | None, Any]]:
    """Find the estimators in a parameter, each with its index if it is a list."""
    if not isinstance(value, list | tuple):
        return [(None, value)] if _is_estimator(value) else []
    return [
        (index, entry[1])
        for index, entry in enumerate(value)
        if isinstance(entry, list | tuple) and entry[1:] and _is_estimator(entry[1])
    ]


def _is_estimator(value: Any) -> bool:
    return hasattr(type(value), "fit") and hasattr(value, "get_params")


def _default_model(holder: Any) -> Any:
    """Return the final model that scikit-learn fits in place of None."""
    from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeCV

    if is_instance(holder, "TransformedTargetRegressor"):
        return LinearRegression()
    return LogisticRegression() if is_classifier(holder) else RidgeCV()
