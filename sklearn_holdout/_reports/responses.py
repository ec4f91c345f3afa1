"""The engine's held-out predictions, checked against the target of a report."""

from typing import Any

import numpy as np
from scipy import sparse

from .._data import FloatArray, brief_list
from .._data.target import Target
from .._engine import RESPONSE_METHODS, HeldOutPredictions
from .._inference import Design
from .results.outputs import ModelOutputs, Unavailable


def read_outputs(
    held_out: HeldOutPredictions,
    target: Target,
    design: Design,
    weights: FloatArray | None,
) -> ModelOutputs:
    """Keep the responses that fit the target. A model must at least predict."""
    results = [held_out.outcomes[split] for split in sorted(held_out.outcomes)]
    responses: dict[str, np.ndarray] = {}
    faults: dict[str, str] = {}
    for result in results:
        if result.fit_failure:
            raise Unavailable(result.fit_failure.message)
        for method, failure in result.response_failures.items():
            faults.setdefault(method, failure.message)
        if target.kind == "multilabel":
            for method, response in result.responses.items():
                result.responses[method] = _by_label(response, result.classes)
    for method in RESPONSE_METHODS:
        if method in held_out.outcome(0).responses and method not in faults:
            try:
                responses[method] = _checked(held_out, method, target)
            except Unavailable as reason:
                faults[method] = str(reason)
    if "predict" in faults:
        raise Unavailable(faults["predict"])
    fold_scores = {
        name: np.array([result.inspected[name] for result in results])
        for name in (results and "inspect" not in faults and results[0].inspected) or ()
    }
    return ModelOutputs(design, target, weights, responses, fold_scores, faults)


def _checked(held_out: HeldOutPredictions, method: str, target: Target) -> np.ndarray:
    stack = held_out.stack((method,), target.classes)
    if stack is not None and target.classes is None:
        stack = _as_numbers(stack, method, target)
    if stack is None and method != "predict":
        raise Unavailable(f"{method} gave no score for each class in some fold")
    if stack is None:
        classes = target.classes
        wanted = (
            "a value like y's" if classes is None else f"one of {brief_list(classes)}"
        )
        given = np.ravel(held_out.outcome(0).responses[method])[:1000].tolist()
        seen = brief_list(dict.fromkeys(given))
        raise Unavailable(f"predict must give {wanted} for each row; got {seen}")
    if stack.dtype.kind == "f":
        is_bad = ~np.isfinite(stack) if method == "predict" else np.isnan(stack)
        if is_bad.any():
            raise Unavailable(f"{method} gave values that are not finite")
    return stack


def _as_numbers(stack: np.ndarray, method: str, target: Target) -> np.ndarray | None:
    if stack.shape[1:] != target.truth.shape[1:] or stack.dtype.kind not in "biuf":
        return None
    if target.kind == "regression" or method != "predict":
        return stack.astype(np.float64, copy=False)
    return stack.astype(np.intp) if np.isin(stack, (0, 1)).all() else None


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
