"""A model taken apart into steps that can be fitted, and shared, one by one."""

import io
import pickle
from collections.abc import Hashable, Mapping
from copy import copy
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from sklearn import get_config

from .._shortcuts.base import is_exactly
from .cross_validation import Candidate


@dataclass(frozen=True)
class Step:
    """An unfitted estimator and the keywords of its ``fit``."""

    estimator: Any
    fit_params: Mapping[str, Any]

    def key(self) -> Hashable:
        """Return a value that only steps that would be fitted alike share."""
        params = tuple((name, id(value)) for name, value in self.fit_params.items())
        return _fingerprint(self.estimator), params


def split_steps(candidate: Candidate) -> list[Step]:
    """List a plain pipeline's working steps. Any other model is one step."""
    if not _is_plain_pipeline(candidate):
        return [Step(candidate.estimator, candidate.fit_params)]
    return [
        Step(
            step,
            {
                key.split("__", 1)[1]: value
                for key, value in candidate.fit_params.items()
                if key.startswith(f"{name}__")
            },
        )
        for name, step in candidate.estimator.steps
        if not _is_skipped(step)
    ]


def join_steps(candidate: Candidate, fitted: list[Any]) -> Any:
    """Put the fitted steps of a plain pipeline together again."""
    remaining = iter(fitted)
    pipeline = copy(candidate.estimator)
    pipeline.steps = [
        (name, step if _is_skipped(step) else next(remaining))
        for name, step in pipeline.steps
    ]
    return pipeline


def has_callbacks(estimator: Any) -> bool:
    """Tell whether something waits to be told of this estimator's fits."""
    return any("_callbacks" in name for name in getattr(estimator, "__dict__", ()))


def _fingerprint(value: Any) -> Hashable:
    """Return bytes that only equal objects share, or a unique value."""
    buffer = io.BytesIO()
    try:
        _IdentityPickler(buffer).dump(value)
    except Exception:  # What cannot be compared is not shared.
        return object()
    return buffer.getvalue()


class _IdentityPickler(pickle.Pickler):
    """Stands for functions and classes by identity, so lambdas compare too."""

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, FunctionType | type) and obj is not int:
            return int, (id(obj),)
        return NotImplemented


def _is_skipped(step: Any) -> bool:
    return step is None or (isinstance(step, str) and step == "passthrough")


def _is_plain_pipeline(candidate: Candidate) -> bool:
    """Anything else, an invalid pipeline too, is left to its own ``fit``."""
    pipeline = candidate.estimator
    is_pipeline = is_exactly(pipeline, "sklearn.pipeline", "Pipeline")
    if not is_pipeline or has_callbacks(pipeline):
        return False
    options = pipeline.get_params(deep=False)
    reserved = set(options)
    steps = options.pop("steps")
    # The default from scikit-learn 1.10 on, which only acts on routed parameters.
    if options["transform_input"] == ("X_val",):
        del options["transform_input"]
    if any(value is not None and value is not False for value in options.values()):
        return False
    if not steps or any(len(pair) != 2 or "__" in pair[0] for pair in steps):
        return False
    *transformers, last = (step for _, step in steps)
    working = [step for step in transformers if not _is_skipped(step)]
    prefixes = tuple(f"{name}__" for name, step in steps if not _is_skipped(step))
    return (
        len({name for name, _ in steps} - reserved) == len(steps)
        and all(hasattr(step, "transform") for step in working)
        and all(hasattr(step, "get_params") for step in (*working, last))
        and all(key.startswith(prefixes) for key in candidate.fit_params)
        and not (candidate.fit_params and get_config()["enable_metadata_routing"])
    )
