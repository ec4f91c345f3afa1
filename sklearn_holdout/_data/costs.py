"""Cost tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .arrays import FloatArray
from .messages import brief, brief_list
from .rows import library_of

_OR_A_MAPPING = "Or pass a mapping, {(true, predicted): cost}."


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
            f"[true][predicted]; got {brief(costs)}. {_OR_A_MAPPING}"
        )
    return _align_frame(costs, matrix, classes) if library_of(costs) else matrix


def _align_frame(frame: Any, matrix: FloatArray, classes: np.ndarray) -> FloatArray:
    """Order a frame's costs by its labels, which need not be sorted."""
    in_order = list(range(len(classes)))
    axes = [getattr(frame, axis, in_order) for axis in ("index", "columns")]
    rows, columns = (_find_classes(list(names), classes) for names in axes)
    if rows is not None and columns is not None:
        return matrix[np.ix_(rows, columns)]
    # An axis without labels may be meant to follow the other, or the sorted labels.
    if any(order not in (None, in_order) for order in (rows, columns)):
        raise ValueError(
            "costs must have labels on both its rows and its columns, or have them "
            f"sorted; got {brief_list(axes[0] if rows else axes[1])} on only one. "
            f"{_OR_A_MAPPING}"
        )
    return matrix


def _find_classes(names: list[Any], classes: np.ndarray) -> list[int] | None:
    """Return where each class is among the names, or None if they only number."""
    labels = classes.tolist()
    # The header of a file spells numbers as text.
    for spelled in (labels, list(map(str, labels))):
        if set(names) == set(spelled):
            return list(map(names.index, spelled))
    if all(name in (place, f"column_{place}") for place, name in enumerate(names)):
        return None
    raise ValueError(
        f"costs as a frame must carry the labels, {brief_list(classes)}; got "
        f"{brief_list(names)}. {_OR_A_MAPPING}"
    )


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
