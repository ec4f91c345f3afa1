"""A model's held-out responses as checked arrays, or the reason why there are none."""

from typing import Any

import numpy as np
from scipy import sparse

from .._data import FloatArray, brief_list
from .._data.target import Target
from .._engine import HeldOutPredictions
from .._metrics import LABELS, PROBABILITIES


class Unavailable(ValueError):
    """A model cannot supply something. The message is a clause that says why."""


def lacks(methods: tuple[str, ...]) -> Unavailable:
    return Unavailable(f"the model has no {' or '.join(methods)}")


class Responses:
    """Arrays follow the held-out rows, and labels are positions in the classes."""

    def __init__(self, held_out: HeldOutPredictions, target: Target) -> None:
        self._held_out, self._target = held_out, target
        self._stacks: dict[str, np.ndarray | None] = {}
        for outcome in held_out.outcomes.values():
            if outcome.fit_failure:
                raise Unavailable(outcome.fit_failure.message)
            if target.kind == "multilabel":
                for method, response in outcome.responses.items():
                    outcome.responses[method] = _by_label(response, outcome.classes)

    def get(self, methods: tuple[str, ...]) -> np.ndarray:
        """Return the responses of the first of ``methods`` that has them all."""
        for method in methods:
            if (stack := self._stack(method)) is not None:
                return stack
        raise self._reason(methods)

    def inspected(self, name: str) -> FloatArray:
        """Return an opaque scorer's value on each split."""
        self._raise_failure(("inspect",))
        outcomes = self._held_out.outcomes
        return np.array([outcomes[split].inspected[name] for split in sorted(outcomes)])

    def scores(self) -> np.ndarray | None:
        """Return the probabilities if they were asked for, else the decision values.

        Of two classes, they are for the positive one.
        """
        try:
            scores = self.get((*PROBABILITIES, "decision_function"))
        except Unavailable:
            return None
        if self._target.kind != "binary":
            return scores
        if scores.ndim == 2:
            return scores[:, self._target.positive].copy()
        return scores if self._target.positive else -scores

    def _stack(self, method: str) -> np.ndarray | None:
        if method not in self._stacks:
            stack = self._held_out.stack((method,), self._target.classes)
            if stack is not None and self._target.classes is None:
                stack = self._as_numbers(stack, method)
            if stack is not None and stack.dtype.kind == "f":
                is_bad = ~np.isfinite(stack) if method in LABELS else np.isnan(stack)
                if is_bad.any():
                    raise Unavailable(f"{method} gave values that are not finite")
            self._stacks[method] = stack
        return self._stacks[method]

    def _as_numbers(self, stack: np.ndarray, method: str) -> np.ndarray | None:
        target = self._target
        if stack.shape[1:] != target.truth.shape[1:] or stack.dtype.kind not in "biuf":
            return None
        if target.kind == "regression" or method not in LABELS:
            return stack.astype(np.float64, copy=False)
        return stack.astype(np.intp) if np.isin(stack, (0, 1)).all() else None

    def _raise_failure(self, methods: tuple[str, ...]) -> None:
        for outcome in self._held_out.outcomes.values():
            for method in methods:
                if failure := outcome.response_failures.get(method):
                    raise Unavailable(failure.message)

    def _reason(self, methods: tuple[str, ...]) -> Unavailable:
        self._raise_failure(methods)
        responses = self._held_out.outcome(0).responses
        if not (given := [method for method in methods if method in responses]):
            return lacks(methods)
        if methods != LABELS:
            return Unavailable(f"{given[0]} gave no score for each class in some fold")
        classes = self._target.classes
        wanted = (
            "a value like y's" if classes is None else f"one of {brief_list(classes)}"
        )
        seen = dict.fromkeys(np.ravel(responses["predict"])[:1000].tolist())
        return Unavailable(
            f"predict must give {wanted} for each row; got {brief_list(seen)}"
        )


def _by_label(response: Any, classes: Any) -> Any:
    """Turn a sparse matrix, or a list of each label's probabilities, into columns."""
    if sparse.issparse(response):
        return response.toarray()
    if isinstance(response, list) and np.ndim(response[0]) == 2:
        return np.column_stack(
            [
                scores @ (np.asarray(labels) == 1)
                for scores, labels in zip(response, classes, strict=True)
            ]
        )
    return response
