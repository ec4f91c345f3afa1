"""What the engine gives back."""

import traceback
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._data import FloatArray
from .._splitters.splits import Splits


@dataclass(frozen=True)
class Failure:
    """A model's error, as text, since not every exception can leave a worker."""

    message: str
    trace: str

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        return cls(
            f"{type(error).__name__}: {error}",
            "".join(traceback.format_exception(error)),
        )


@dataclass
class SplitResult:
    """One model on one split. Responses are as the fitted model gave them."""

    responses: dict[str, Any] = field(default_factory=dict)
    classes: Any = None
    inspected: Any = None
    fit_failure: Failure | None = None
    # By method; under "inspect" if the model's own callback failed.
    response_failures: dict[str, Failure] = field(default_factory=dict)
    fit_time: float = 0.0
    response_time: float = 0.0

    @property
    def failure(self) -> Failure | None:
        return self.fit_failure or next(iter(self.response_failures.values()), None)


@dataclass
class HeldOutPredictions:
    """One model on every split.

    ``outcomes`` has the splits that were really fitted. ``shortcut`` has the responses
    for the others, in the order of ``folds.test_rows``; there, labels are positions in
    ``classes``.
    """

    folds: Splits
    engine: str
    outcomes: dict[int, SplitResult] = field(default_factory=dict)
    shortcut: dict[str, np.ndarray] = field(default_factory=dict)
    classes: np.ndarray | None = None
    shortcut_time: float = 0.0

    @property
    def failure(self) -> Failure | None:
        """The first error, if any."""
        failures = (self.outcomes[split].failure for split in sorted(self.outcomes))
        return next(filter(None, failures), None)

    def outcome(self, split: int) -> SplitResult:
        if split in self.outcomes:
            return self.outcomes[split]
        span = self.folds.span(split)
        responses = {method: rows[span] for method, rows in self.shortcut.items()}
        if self.classes is not None and "predict" in responses:
            responses["predict"] = self.classes[responses["predict"]]
        return SplitResult(responses, self.classes)

    def times(self) -> tuple[FloatArray, FloatArray]:
        """Return each split's seconds to fit and to respond, sharing a shortcut's."""
        fit = np.full(self.folds.n_splits, self.shortcut_time / self.folds.n_splits)
        respond = np.zeros(self.folds.n_splits)
        for split, outcome in self.outcomes.items():
            fit[split] += outcome.fit_time
            respond[split] = outcome.response_time
        return fit, respond

    def stack(
        self, methods: tuple[str, ...], classes: np.ndarray | None
    ) -> np.ndarray | None:
        """Join the splits' responses, in the order of ``folds.test_rows``.

        The first of ``methods`` that every split answered is used. Given the sorted
        ``classes``, labels become positions in them, and probabilities get a column
        for each. The result is None if the responses cannot be aligned: a split
        failed, predicted an unknown label, or has decision values for fewer classes.
        """
        stacks = (self._stack(method, classes) for method in methods)
        return next((stack for stack in stacks if stack is not None), None)

    def _stack(self, method: str, classes: np.ndarray | None) -> np.ndarray | None:
        parts = {}
        for split, outcome in self.outcomes.items():
            part = _align(outcome, method, classes)
            if part is None or len(part) != self.folds.test_sizes[split]:
                return None
            parts[split] = part
        if len({part.shape[1:] for part in parts.values()}) > 1:
            return None
        if len(parts) == self.folds.n_splits:
            return np.concatenate([parts[split] for split in range(len(parts))])
        if method not in self.shortcut:
            return None
        stack = self.shortcut[method].copy() if parts else self.shortcut[method]
        for split, part in parts.items():
            stack[self.folds.span(split)] = part
        return stack


def _align(
    outcome: SplitResult, method: str, classes: np.ndarray | None
) -> np.ndarray | None:
    if method not in outcome.responses:
        return None
    response = np.atleast_1d(outcome.responses[method])
    if method == "predict" and response.shape[1:] == (1,):
        response = response[:, 0]
    if classes is None:
        return response
    if method == "predict":
        return _positions(response, classes) if response.ndim == 1 else None
    columns = None if outcome.classes is None else _positions(outcome.classes, classes)
    if columns is None:
        return None
    is_complete = np.array_equal(columns, np.arange(len(classes)))
    if method == "decision_function" and is_complete and len(classes) == 2:
        return response if response.ndim == 1 else None
    if response.shape[1:] != (len(columns),):
        return None
    if is_complete or method != "predict_proba":
        return response if is_complete else None
    aligned = np.zeros((len(response), len(classes)), dtype=response.dtype)
    aligned[:, columns] = response
    return aligned


def _positions(labels: Any, classes: np.ndarray) -> np.ndarray | None:
    try:
        positions = np.minimum(np.searchsorted(classes, labels), len(classes) - 1)
    except (TypeError, ValueError):
        return None
    return positions if np.all(classes[positions] == labels) else None
