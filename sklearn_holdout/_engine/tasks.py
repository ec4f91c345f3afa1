"""Users' data and models become a shortcut's task, or the reason why they cannot."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.preprocessing import StandardScaler

from .._data import FloatArray, check_weights
from .._shortcuts import find_family
from .._shortcuts.family import Family, NotCovered, Scaler, Task, is_flag
from .job import Candidate, CrossValidation
from .refit import choose_methods
from .steps import Step, fingerprint, has_callbacks, split_steps

_METHODS = frozenset({"predict", "predict_proba", "decision_function"})


@dataclass(frozen=True)
class Match:
    """A model that a family understands. Those of one ``key`` are solved together."""

    family: Family
    last: Step
    scaler: Scaler
    methods: frozenset[str]
    key: tuple[Any, ...]


def match_family(model: Candidate) -> Match:
    """Return the model's family and settings, or raise ``NotCovered``."""
    *prefix, last = split_steps(model)
    estimator = last.estimator
    family = find_family(estimator)
    if not isinstance(family, Family):
        name = getattr(estimator, "__name__", type(estimator).__name__)
        raise NotCovered(f"no shortcut for {name}")
    if model.inspect:
        raise NotCovered("a scorer or an option needs the fitted estimator")
    if any(has_callbacks(step.estimator) for step in (*prefix, last)):
        raise NotCovered("callbacks wait for each fit")
    settings = estimator.get_params(deep=False)
    family.check(estimator, settings)
    methods = frozenset(choose_methods(model, estimator))
    if unserved := [
        m for m in methods if m not in _METHODS or not hasattr(estimator, m)
    ]:
        raise NotCovered(f"no shortcut for {unserved[0]}")
    if last.fit_params.keys() - (
        {"sample_weight"} if family.accepts_weights else set()
    ):
        raise NotCovered(f"no shortcut for {', '.join(last.fit_params)} in fit")
    scaler = _as_scaler(prefix)
    fixed = [(k, v) for k, v in settings.items() if k not in family.varying]
    weights = id(last.fit_params.get("sample_weight"))
    key = (type(estimator), fingerprint(fixed), scaler, methods, weights)
    return Match(family, last, scaler, methods, key)


def _as_scaler(prefix: list[Step]) -> Scaler:
    if not prefix:
        return Scaler()
    scaler = prefix[0].estimator
    if len(prefix) == 1 and type(scaler) is StandardScaler and not prefix[0].fit_params:
        settings = scaler.get_params(deep=False)
        if settings.keys() == {"copy", *Scaler._fields} and all(
            map(is_flag, settings.values())
        ):
            return Scaler(bool(scaler.with_mean), bool(scaler.with_std))
    raise NotCovered(
        "no shortcut behind steps other than one unweighted StandardScaler"
    )


@dataclass(frozen=True)
class TaskMaker:
    """Converts a job's data once, for all families."""

    job: CrossValidation

    def make(self, match: Match, *, classifier: bool) -> Task:
        X, epsilon = self._features
        if sparse.issparse(X) and (
            not match.family.accepts_sparse or match.scaler.with_mean
        ):
            raise NotCovered("no shortcut for sparse X")
        if epsilon > np.finfo(float).eps and not (
            classifier and match.methods == {"predict"}
        ):
            raise NotCovered("float32 X makes a refit's real values inexact")
        if min(self.job.folds.test_sizes.min(), self.job.folds.train_sizes.min()) == 0:
            raise NotCovered("a split has an empty side")
        y, n_classes = self._labels() if classifier else (self._target(), 0)
        return Task(
            X,
            y,
            n_classes,
            self._weights(match.last.fit_params.get("sample_weight")),
            match.scaler,
            self.job.folds,
            match.methods,
            epsilon,
            self.job.allow_near_optimum,
        )

    @cached_property
    def _features(self) -> tuple[Any, float]:
        X = self.job.X
        if get_config()["array_api_dispatch"]:
            raise NotCovered("no shortcut under array API dispatch")
        if sparse.issparse(X):
            X = sparse.csr_array(X)
        elif (frame := nw.from_native(X, pass_through=True)) is not X:
            X = _frame_to_array(frame)
        elif isinstance(X, list | tuple) or type(X) in (np.ndarray, np.memmap):
            X = _to_array(X)
        else:
            raise NotCovered(f"no shortcut for X of type {type(X).__name__}")
        if X.ndim != 2 or 0 in X.shape or X.dtype.char not in "?bBhHiIlLqQfd":
            raise NotCovered("X is not a table of numbers")
        epsilon = float(np.finfo(np.float32 if X.dtype.char == "f" else float).eps)
        X = X.astype(np.float64, copy=False)
        # A sparse sum would sort the caller's entries in place.
        if not np.isfinite((X.data if sparse.issparse(X) else X).sum()):
            raise NotCovered("X has missing or infinite values")
        return X, epsilon

    def _labels(self) -> tuple[np.ndarray, int]:
        if not self.job.has_labels or len(self.job.labels.values) < 2:
            raise NotCovered("y is not one column of two or more classes")
        codes, classes = self.job.labels
        return codes.astype(np.intp, copy=False), len(classes)

    def _target(self) -> FloatArray:
        if self.job.target is None:
            raise NotCovered("y is not one column of finite numbers")
        if np.asarray(self.job.y).dtype.char in "ef":
            raise NotCovered("float32 y makes a refit's real values inexact")
        return self.job.target

    def _weights(self, sample_weight: Any) -> FloatArray | None:
        try:
            weights = check_weights(sample_weight, self.job.folds.n_rows)
        except (TypeError, ValueError) as error:
            raise NotCovered("sample_weight is not a weight for each row") from error
        if weights is not None and not weights.all():
            raise NotCovered("no shortcut for weights of zero")
        return weights


def _to_array(values: Any) -> np.ndarray:
    try:
        return np.asarray(values)
    except ValueError as error:
        raise NotCovered("the rows differ in length") from error


def _frame_to_array(frame: Any) -> np.ndarray:
    if not isinstance(frame, nw.DataFrame):
        raise NotCovered("X is not a table of numbers")
    X = frame.to_numpy()
    # Booleans beside numbers, and nullable columns, come out as objects.
    if X.dtype == object and all(
        dtype in (nw.Boolean, nw.Float64) or dtype.is_integer()
        for dtype in frame.schema.values()
    ):
        return frame.select(nw.all().cast(nw.Float64)).to_numpy()
    return X
