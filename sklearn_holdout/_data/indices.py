"""Rows are paired by position, so pandas indices that say otherwise are an error."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .rows import library_of

# Pairing these with the wrong rows leaks, and nothing else would show it.
_ALWAYS_CHECKED = ("groups", "times", "label_end", "column")


def check_indices(arguments: Mapping[str, Any], *, check_all: bool = False) -> None:
    """Refuse an index that has the labels of the first one in another order.

    Parameters
    ----------
    arguments : mapping
        Per-row arguments by name, ``X`` first. All but pandas objects are skipped.
    check_all : bool, default=False
        ``groups``, ``times``, ``label_end`` and a ``column`` of subgroups are always
        checked. If true, so are the others, unless either index is 0 to n-1 in order:
        a frame rebuilt from an array has that index, whatever the order of its rows.
    """
    indices = [
        (name, data.index)
        for name, data in arguments.items()
        if hasattr(data, "iloc") and library_of(data) == "pandas"
    ]
    for name, index in indices[1:]:
        first_name, first = indices[0]
        if name not in _ALWAYS_CHECKED and (
            not check_all or _is_default(first) or _is_default(index)
        ):
            continue
        if _is_reordering(first, index):
            raise ValueError(
                f"{name} has the index labels of {first_name} in another order, but "
                "rows are paired by position. If the labels say which rows belong "
                f"together, pass {name}.loc[{first_name}.index]. If the order is "
                f"already right, pass {name}.to_numpy()."
            )


def _is_default(index: Any) -> bool:
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def _is_reordering(first: Any, second: Any) -> bool:
    return (
        len(first) == len(second)
        and first.nlevels == second.nlevels
        and not first.equals(second)
        and first.is_unique
        and second.is_unique
        and bool(second.isin(first).all())
        # Indices of two dtypes can be unequal and yet agree label by label.
        and first.tolist() != second.tolist()
    )
