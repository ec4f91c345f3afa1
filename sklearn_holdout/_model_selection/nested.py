"""A call's groups, times and weights reach the models inside an estimator."""

import inspect
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sklearn import get_config
from sklearn.utils.validation import has_fit_parameter

from .._data.rows import is_per_row
from .._meta_estimators import Binding, bind_metadata, last_step
from .._meta_estimators.binding import bind_whole
from .._meta_estimators.weights import is_routing, uses_weights
from .arguments import Arguments, DrawnSplitter


def bind_candidates(arguments: Arguments, candidates: Sequence[Any]) -> list[Binding]:
    """Make each candidate ready to fit, and warn once of what cannot be reached."""
    bindings = [_bind(arguments, candidate) for candidate in candidates]
    notes = [note for each in bindings for note in each.notes]
    for note in dict.fromkeys(notes):
        warnings.warn(f"In this estimator, {note}.", UserWarning, stacklevel=4)
    return bindings


def is_for_scikit_learn(arguments: Arguments, verbose: int) -> bool:
    """Tell whether only its loop offers what is asked, and would score it rightly."""
    is_asked = verbose or get_config()["array_api_dispatch"]
    return is_asked and not arguments.splits.has_one_row_tests


def arguments_for_scikit_learn(
    arguments: Arguments, estimator: Any, candidates: Sequence[Any]
) -> dict[str, Any]:
    """Return the keywords with which scikit-learn's own loop keeps to our rules.

    ``candidates`` are what that loop will fit: ``estimator``, or variants of it.
    """
    params = dict(arguments.params if is_routing() else arguments.fit_params)
    if any(
        binding.estimator is not candidate
        or binding.fit_params.keys() != arguments.fit_params.keys()
        for candidate, binding in zip(
            candidates, bind_candidates(arguments, candidates), strict=True
        )
    ):
        metadata = replace(arguments.metadata, weights=_weights(arguments))
        estimator, keywords = bind_whole(estimator, metadata)
        params |= keywords
    cv = DrawnSplitter(arguments.splits, arguments.splitter)
    data = {"X": arguments.X, "y": arguments.y}
    return {"estimator": estimator, **data, "cv": cv, "params": params}


def _bind(arguments: Arguments, candidate: Any) -> Binding:
    metadata, params = arguments.metadata, dict(arguments.fit_params)
    if _weights(arguments) is not None and _cannot_take_weights(arguments, candidate):
        metadata = replace(metadata, weights=params.pop("sample_weight"))
    return bind_metadata(candidate, arguments.y, metadata, params)


def _weights(arguments: Arguments) -> Any:
    """Return the weights, unless metadata routing has said where they go."""
    weights = None if is_routing() else arguments.fit_params.get("sample_weight")
    return weights if is_per_row(weights, arguments.splits.n_rows) else None


def _cannot_take_weights(arguments: Arguments, candidate: Any) -> bool:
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
    return bool(arguments.score_params) and not takes_any
