"""What the engine is asked to do."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._data import FloatArray, Labels, encode_labels
from .._splitters.splits import Splits


@dataclass(frozen=True)
class Candidate:
    """An estimator, which is cloned and never changed, and what to ask of each fit.

    Attributes
    ----------
    methods : tuple of tuple of str
        Each entry lists alternatives, of which the first that a fit has is called.
    fit_params : mapping
        The keywords of ``fit``. Those with an entry per row are cut to the train rows.
    inspect : callable, optional
        Called as ``inspect(fitted, train_rows, test_rows)`` in the fit's worker.
    wants_probabilities : bool
        Also give ``predict_proba`` where that works. It never fails the candidate or
        stops a shortcut, so ties and rounding may make it differ from a refit's.
    predict_train : bool
        Also respond on each split's train rows.
    keep_estimator : bool
        Keep each split's fitted estimator. Like ``inspect``, this rules out shortcuts.
    inspects_input : bool
        Give ``inspect`` a fourth argument: the very ``X`` that the estimator was
        fitted on, or None if it was fitted step by step.
    """

    estimator: Any
    methods: tuple[tuple[str, ...], ...] = ()
    fit_params: Mapping[str, Any] = field(default_factory=dict)
    inspect: Callable[..., Any] | None = None
    _: KW_ONLY
    wants_probabilities: bool = False
    predict_train: bool = False
    keep_estimator: bool = False
    inspects_input: bool = False

    @property
    def has_methods(self) -> bool:
        return bool(self.methods or self.wants_probabilities)

    @property
    def needs_estimator(self) -> bool:
        return bool(self.inspect or self.keep_estimator)


@dataclass(frozen=True)
class CrossValidation:
    """Data, their splits, and how to run.

    Attributes
    ----------
    X, y : indexable of length n_rows
        As the user gave them. ``y`` may be None.
    save_work : bool
        False fits every candidate whole on every split.
    allow_near_optimum : bool
        Whether a solver's optimum may stand in for the point where it would stop.
    raise_errors : bool
        False records a candidate's errors in its results instead.
    n_jobs, pre_dispatch
        As in joblib.
    """

    X: Any
    y: Any
    splits: Splits
    save_work: bool = True
    allow_near_optimum: bool = False
    raise_errors: bool = False
    n_jobs: int | None = None
    pre_dispatch: int | str = "2*n_jobs"

    def subset(self, splits: Iterable[int]) -> "CrossValidation":
        """Return the same on these splits, which are numbered from 0 again."""
        return replace(self, splits=self.splits.subset(splits))

    @cached_property
    def train_splits(self) -> Splits:
        """The splits with their train rows as test rows."""
        pairs = ((train, train) for train, _ in self.splits)
        return Splits.from_splits(pairs, self.splits.n_rows)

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
