"""Cost tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .arrays import FloatArray
from .messages import brief, brief_list


def cost_matrix(costs: Any, classes: np.ndarray) -> FloatArray:
    """Return costs as ``[true][predicted]``; by default every error costs 1."""
    size = len(classes)
    if costs is None or isinstance(costs, Mapping):
        costs = _fill_table(costs or {}, classes)
    try:
        matrix = np.array(costs, dtype=np.float64)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (size, size) or not np.isfinite(matrix).all():
        raise ValueError(
            f"costs must be a {size} x {size} table of finite numbers, "
            f"[true][predicted]; got {brief(costs)}. Or pass a mapping, "
            "{(true, predicted): cost}."
        )
    return matrix


def _fill_table(costs: Mapping[Any, Any], classes: np.ndarray) -> list[list[Any]]:
    position = {label: index for index, label in enumerate(classes.tolist())}
    table = (1 - np.eye(len(classes))).tolist()
    for pair, cost in costs.items():
        if not (
            isinstance(pair, tuple) and len(pair) == 2 and set(pair) <= position.keys()
        ):
            raise ValueError(
                f"costs must be keyed by (true, predicted) labels; got {brief(pair)}. "
                f"The labels are {brief_list(classes)}."
            )
        table[position[pair[0]]][position[pair[1]]] = cost
    return table
