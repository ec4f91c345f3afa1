"""What the engine gives back."""

import traceback
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._data import BoolArray, FloatArray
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
    """One candidate on one split.

    Attributes
    ----------
    responses : dict
        By method, as the fitted estimator gave them for the test rows.
    classes : ndarray of shape (n_classes,) or None
        The fitted estimator's ``classes_``.
    inspected, estimator
        What the candidate's ``inspect`` returned, and the estimator if it is kept.
    response_failures : dict of Failure
        By method, and under "inspect" if that callback failed.
    train : SplitResult or None
        The responses on the train rows, if they were asked for.
    shortcut, refusal : str
        The name of the shortcut that served this split, or why one gave up.
    """

    responses: dict[str, Any] = field(default_factory=dict)
    classes: Any = None
    inspected: Any = None
    estimator: Any = None
    fit_failure: Failure | None = None
    response_failures: dict[str, Failure] = field(default_factory=dict)
    fit_time: float = 0.0
    response_time: float = 0.0
    train: "SplitResult | None" = None
    shortcut: str = ""
    refusal: str = ""

    @property
    def failure(self) -> Failure | None:
        return self.fit_failure or next(iter(self.response_failures.values()), None)


@dataclass
class HeldOutPredictions:
    """One candidate on every split.

    Attributes
    ----------
    engine : str
        Names the shortcut, or says why there was none.
    outcomes : dict of SplitResult
        By split, for those that were run one by one.
    shortcut : dict of ndarray of shape (n_predictions,) or (n_predictions, n_classes)
        By method, the responses for the other splits, in the order of
        ``splits.test_rows``. Labels are positions in ``classes``.
    train : HeldOutPredictions or None
        The same for splits that test their own train rows, if that was asked for.
    pending : ndarray of shape (n_splits,)
        The splits that ``try_shortcuts`` leaves to ``fit_pending``.
    """

    splits: Splits
    engine: str
    outcomes: dict[int, SplitResult] = field(default_factory=dict)
    shortcut: dict[str, np.ndarray] = field(default_factory=dict)
    classes: np.ndarray | None = None
    shortcut_time: float = 0.0
    train: "HeldOutPredictions | None" = None
    pending: BoolArray = field(default_factory=lambda: np.zeros(0, dtype=bool))

    @property
    def failure(self) -> Failure | None:
        """The first error, if any."""
        failures = (self.outcomes[split].failure for split in sorted(self.outcomes))
        return next(filter(None, failures), None)

    def outcome(self, split: int) -> SplitResult:
        if split in self.outcomes:
            return self.outcomes[split]
        span = self.splits.span(split)
        responses = {method: rows[span] for method, rows in self.shortcut.items()}
        if self.classes is not None and "predict" in responses:
            responses["predict"] = self.classes[responses["predict"]]
        train = self.train.outcome(split) if self.train else None
        return SplitResult(responses, self.classes, train=train)

    def add(self, split: int, outcome: SplitResult) -> None:
        """Store the result of a pending split."""
        self.outcomes[split], self.pending[split] = outcome, False
        if self.train:
            failed = SplitResult(fit_failure=outcome.fit_failure)
            self.train.outcomes[split] = outcome.train or failed

    def times(self) -> tuple[FloatArray, FloatArray]:
        """Return each split's seconds to fit and to respond, sharing a shortcut's."""
        fit = np.full(self.splits.n_splits, self.shortcut_time / self.splits.n_splits)
        respond = np.zeros(self.splits.n_splits)
        for split, outcome in self.outcomes.items():
            fit[split] += outcome.fit_time
            respond[split] = outcome.response_time
        return fit, respond

    def stack(
        self, methods: tuple[str, ...], classes: np.ndarray | None
    ) -> np.ndarray | None:
        """Join the splits' responses, in the order of ``splits.test_rows``.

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
            if part is None or len(part) != self.splits.test_sizes[split]:
                return None
            parts[split] = part
        if len({part.shape[1:] for part in parts.values()}) > 1:
            return None
        if len(parts) == self.splits.n_splits:
            return np.concatenate([parts[split] for split in range(len(parts))])
        if method not in self.shortcut:
            return None
        stack = self.shortcut[method].copy() if parts else self.shortcut[method]
        for split, part in parts.items():
            stack[self.splits.span(split)] = part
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
    return pad_classes(response, method, columns, len(classes))


def pad_classes(
    response: np.ndarray, method: str, columns: np.ndarray, n_classes: int
) -> np.ndarray:
    """Give the classes that a fit never saw the lowest response that there is.

    ``columns`` has the position among all classes of each column of ``response``.
    """
    lowest = 0 if method == "predict_proba" else np.finfo(response.dtype).min
    padded = np.full((len(response), n_classes), lowest, dtype=response.dtype)
    padded[:, columns] = response
    return padded


def _positions(labels: Any, classes: np.ndarray) -> np.ndarray | None:
    try:
        positions = np.minimum(np.searchsorted(classes, labels), len(classes) - 1)
    except (TypeError, ValueError):
        return None
    return positions if np.all(classes[positions] == labels) else None
