"""Held-out predictions as JSON, and back. The manual describes the format."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._data import factorize
from ..._data.target import Target
from ..._inference import Design
from ..._inference.design import relative_weights
from .outputs import ModelOutputs

_LARGEST = np.finfo(np.float64).max


def store_outputs(outputs: ModelOutputs) -> dict[str, Any]:
    """Return what ``restore_outputs`` needs, beside the report's classes."""
    design, target = outputs.design, outputs.target
    return {
        "target": target.kind,
        "y_true": target.truth,
        "costs": target.costs,
        "sample_weight": outputs.weights,
        "row": design.rows,
        "split": outputs.splits,
        "group": design.groups,
        "time": design.times,
        "repeat_of_split": design.repeat_of_split,
        "test_to_train": design.test_to_train,
        "rebalanced": design.is_rebalanced,
        "forecasts": design.forecasts,
        "responses": {
            # JSON has no infinity, and a decision value may be infinite.
            method: each.astype(np.float64).clip(-_LARGEST, _LARGEST)
            if each.dtype.kind == "f"
            else each
            for method, each in outputs.responses.items()
        },
        "dtypes": {name: each.dtype.name for name, each in outputs.responses.items()},
    }


def restore_outputs(
    stored: Mapping[str, Any], classes: np.ndarray | None, pos_label: Any
) -> ModelOutputs:
    def array(key: str, dtype: type) -> Any:
        return None if stored[key] is None else np.array(stored[key], dtype)

    kind, rows = stored["target"], array("row", np.intp)
    truth = array("y_true", float if kind == "regression" else np.intp)
    weights = array("sample_weight", float)
    target = Target(
        kind,
        truth if classes is None else classes[truth],
        truth,
        classes,
        1 if classes is None or kind != "binary" else classes.tolist().index(pos_label),
        array("costs", float),
    )
    splits, split_numbers = factorize(array("split", np.intp))
    design = Design(
        rows,
        splits.searchsorted(np.arange(len(split_numbers) + 1)),
        array("repeat_of_split", np.intp),
        float(stored["test_to_train"]),
        None if weights is None else relative_weights(weights[rows]),
        array("group", np.intp),
        array("time", np.intp),
        bool(stored["rebalanced"]),
        array("forecasts", float),
    )
    with np.errstate(over="ignore"):
        responses = {
            method: np.array(each).astype(stored["dtypes"][method], casting="same_kind")
            for method, each in stored["responses"].items()
        }
    for column in (splits, design.groups, design.times, *responses.values()):
        if column is not None and len(column) != len(rows):
            raise ValueError(f"{len(column):,} entries for {len(rows):,} predictions")
    return ModelOutputs(design, target, weights, responses, split_numbers=split_numbers)
