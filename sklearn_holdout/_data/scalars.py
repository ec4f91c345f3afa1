"""Checks of single-valued arguments."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from .messages import brief, brief_list


def check_count(value: Any, name: str, *, least: int = 1) -> int:
    """Return a whole number of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(
            f"{name} must be a whole number, at least {least}; got {brief(value)}."
        )
    return int(value)


def check_share(value: Any, name: str, *, example: float) -> float:
    """Return a number strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise ValueError(
            f"{name} must lie strictly between 0 and 1; got {brief(value)}. "
            f"Give a share, such as {example}."
        )
    return float(value)


def check_flag(value: Any, name: str) -> bool:
    """Return a Python or NumPy boolean as a ``bool``."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {brief(value)}.")
    return bool(value)


def check_choice(value: Any, name: str, choices: Sequence[str]) -> str:
    """Return one of the strings in ``choices``."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(
            f"{name} must be one of {brief_list(choices)}; got {brief(value)}."
        )
    return value
