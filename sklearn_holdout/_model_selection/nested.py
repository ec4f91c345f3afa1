"""A call's groups, times and weights reach the models inside an estimator."""

import inspect
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sklearn.utils.validation import has_fit_parameter

from .._meta_estimators import Binding, bind_metadata, last_step
from .._meta_estimators.binding import bind_whole
from .._meta_estimators.weights import is_routing, uses_weights
from .leaks import is_per_row
from .request import DrawnSplitter, Request


def bind_candidates(request: Request, candidates: Sequence[Any]) -> list[Binding]:
    """Make each candidate ready to fit, and warn once of what cannot be reached."""
    bindings = [_bind(request, candidate) for candidate in candidates]
    for note in dict.fromkeys(note for each in bindings for note in each.notes):
        warnings.warn(f"In this estimator, {note}.", UserWarning, stacklevel=4)
    return bindings


def arguments_for_scikit_learn(
    request: Request, estimator: Any, candidates: Sequence[Any] = ()
) -> dict[str, Any]:
    """Return the keywords with which scikit-learn's own loop keeps to the request.

    ``candidates`` are what that loop will turn ``estimator`` into, if anything.
    """
    candidates = candidates or [estimator]
    params = dict(request.params if is_routing() else request.fit_params)
    if any(
        binding.estimator is not candidate
        or binding.fit_params.keys() != request.fit_params.keys()
        for candidate, binding in zip(
            candidates, bind_candidates(request, candidates), strict=True
        )
    ):
        metadata = replace(request.metadata, weights=_weights(request))
        estimator, keywords = bind_whole(estimator, metadata)
        params |= keywords
    cv = DrawnSplitter(request.splits, request.cv)
    data = {"X": request.X, "y": request.y}
    return {"estimator": estimator, **data, "cv": cv, "params": params}


def _bind(request: Request, candidate: Any) -> Binding:
    metadata, params = request.metadata, dict(request.fit_params)
    if _weights(request) is not None and _cannot_take_weights(request, candidate):
        metadata = replace(metadata, weights=params.pop("sample_weight"))
    return bind_metadata(candidate, request.y, metadata, params)


def _weights(request: Request) -> Any:
    """Return the weights, unless metadata routing has said where they go."""
    weights = None if is_routing() else request.fit_params.get("sample_weight")
    return weights if is_per_row(weights, request.splits.n_rows) else None


def _cannot_take_weights(request: Request, candidate: Any) -> bool:
    """Tell whether ``sample_weight`` must go to a part, or only to the scorers.

    Anywhere else it goes to ``fit`` as in scikit-learn, be that an error.
    """
    if has_fit_parameter(candidate, "sample_weight"):
        return False
    if uses_weights(candidate):
        return True
    fit = getattr(last_step(candidate), "fit", candidate.fit)
    parameters = inspect.signature(fit).parameters.values()
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
    return bool(request.score_params) and not takes_any
