"""What the engine is asked to do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .._data import FloatArray, Labels, encode_labels
from .._splitters.splits import Splits


@dataclass(frozen=True)
class Candidate:
    """An estimator, which is cloned and never changed, and what to ask of each fit.

    Each entry of ``methods`` lists alternatives: the first that a fit has is called.
    Of ``fit_params``, those with an entry per row are cut to the train rows.
    """

    estimator: Any
    methods: tuple[tuple[str, ...], ...] = ()
    fit_params: Mapping[str, Any] = field(default_factory=dict)
    # Called as (fitted estimator, train rows, test rows). It rules out shortcuts.
    inspect: Callable[[Any, np.ndarray, np.ndarray], Any] | None = None


@dataclass(frozen=True)
class CrossValidation:
    """Data, folds, and how to run. ``X`` and ``y`` can be indexed by row."""

    X: Any
    y: Any
    folds: Splits
    # False fits every model whole on every fold.
    save_work: bool = True
    # Whether a solver's optimum may stand in for the point where it would stop.
    allow_near_optimum: bool = False
    # False records a model's errors in its outcomes instead.
    raise_errors: bool = False
    n_jobs: int | None = None
    pre_dispatch: int | str = "2*n_jobs"

    @cached_property
    def labels(self) -> Labels:
        """``y`` as codes, for classifiers of one output."""
        return encode_labels(self.y, "y")

    @cached_property
    def has_labels(self) -> bool:
        """Whether ``y`` is one column of class labels, none of them missing."""
        if len(getattr(self.y, "shape", "1")) != 1:
            return False
        try:
            classes = self.labels.values
        except (TypeError, ValueError):
            return False
        return classes.dtype.kind != "f" or bool(np.all(classes == np.trunc(classes)))

    @cached_property
    def target(self) -> FloatArray | None:
        """``y`` as float64, if it is one column of finite numbers."""
        if len(getattr(self.y, "shape", "1")) != 1:
            return None
        y = np.asarray(self.y)
        if y.ndim != 1 or y.dtype.kind not in "biuf" or not np.isfinite(y).all():
            return None
        return y.astype(np.float64, copy=False)
