"""Where a report's predictions came from."""

import math
import platform
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator, clone

from ..._data import FloatArray
from ..._inference import Estimate
from ..claim import Claim
from .result import as_json

_LIBRARIES = ("sklearn_holdout", "sklearn", "numpy", "scipy")
_THRESHOLD = re.compile(r",? at a threshold of [\d.e-]+")


@dataclass(frozen=True)
class Provenance:
    """What a report says of its model and data, beside the figures.

    Attributes
    ----------
    title : str
        The model, the rows and the design.
    claim : Claim
        What the intervals are true of.
    notes : tuple of str
        Clauses about the model, each shown as a sentence.
    engine : str
        How the predictions were made.
    run : mapping or None
        What ``describe_run`` gave. None if a stored report did not record it.
    index : pandas Index or None
        That of the rows, if they had one.
    """

    title: str
    claim: Claim
    notes: tuple[str, ...]
    engine: str
    run: Mapping[str, Any] | None
    index: Any = None

    def refusing(self, reason: str | None) -> "Provenance":
        """Withdraw the claim if there is a reason, of which the first is kept."""
        refusal = self.claim.refusal or reason
        return replace(self, claim=replace(self.claim, refusal=refusal))

    def at_threshold(self, threshold: float) -> "Provenance":
        """Name the threshold in the title and the claim, in place of any other."""
        words = f"at a threshold of {threshold:g}"
        title, model = (_THRESHOLD.sub("", x) for x in (self.title, self.claim.model))
        claim = replace(self.claim, model=f"{model} {words}")
        return replace(self, title=f"{title}, {words}", claim=claim)

    def claimed(self, estimate: Estimate) -> Estimate:
        """Take away the interval and the test, if nothing may be claimed."""
        if (reason := self.claim.refusal) is None:
            return estimate
        p_value = None if estimate.p_value is None else math.nan
        return replace(
            estimate,
            low=math.nan,
            high=math.nan,
            method=f"no claim: {reason}",
            p_value=p_value,
        )


def run_as_text(run: Mapping[str, Any] | None) -> dict[str, str]:
    """Spell the record of a run for a reader, by heading."""
    if run is None:
        return {}
    return {
        "Design": f"{run['design']}; cv={run['cv']}, random_state={run['seed']}",
        **{f"Model {name}": str(text) for name, text in run["estimators"].items()},
        "Costs, [true][predicted]": str(run["costs"] or "none"),
        "Weights": "used" if run["weighted"] else "none",
        "Versions": ", ".join(map(" ".join, run["versions"].items())),
    }


def describe_run(
    estimators: Mapping[Any, Any],
    seed: Any,
    design: str,
    cv: Any,
    costs: FloatArray | None,
    *,
    weighted: bool,
) -> dict[str, Any]:
    """Record what it takes to run a report again."""
    modules = (type(each).__module__.partition(".")[0] for each in estimators.values())
    versions = {
        name: getattr(sys.modules.get(name), "__version__", None)
        for name in (*_LIBRARIES, *modules)
    }
    run = {
        "versions": {"python": platform.python_version()}
        | {name: version for name, version in versions.items() if version},
        "seed": seed if seed is None or isinstance(seed, Integral) else repr(seed),
        "design": design,
        "cv": "given splits"
        if np.iterable(cv) and not isinstance(cv, str)
        else repr(cv),
        "estimators": dict.fromkeys(estimators),
        "costs": costs,
        "weighted": weighted,
    }
    run = as_json(run)
    texts = map(_describe, estimators.values())
    return run | {"estimators": dict(zip(run["estimators"], texts, strict=True))}


@dataclass(frozen=True, eq=False)
class _DeferredRepr:
    """An estimator's ``repr``, once it is read. A pipeline's costs as much as a fit."""

    unfitted: Any
    changed_only: bool

    def __str__(self) -> str:
        with config_context(print_changed_only=self.changed_only):
            return repr(self.unfitted)

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return str, (str(self),)


def _describe(estimator: Any) -> _DeferredRepr | str:
    """Return what spells an estimator as it is now, whatever is done to it later."""
    if type(estimator).__repr__ is BaseEstimator.__repr__:
        # A model that is only asked to predict need not be fit to clone.
        with suppress(Exception):
            return _DeferredRepr(clone(estimator), get_config()["print_changed_only"])
    return repr(estimator)
