"""Checks that tell whether a shortcut handles a parameter's value."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

Check: TypeAlias = Callable[[Any], bool]


def anything(value: Any) -> bool:
    """For a parameter that all models of a call share and that a real fit checks."""
    return True


def unchecked(names: str) -> dict[str, Check]:
    """Allow anything for each of these names, which spaces separate."""
    return dict.fromkeys(names.split(), anything)


def or_none(check: Check) -> Check:
    return lambda value: value is None or check(value)


def is_flag(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def one_of(*choices: str | bool | None) -> Check:
    return lambda value: any(
        type(value) is type(choice) and value == choice for choice in choices
    )


def is_count(value: Any) -> bool:
    return isinstance(value, Integral) and not is_flag(value) and int(value) >= 1


def is_non_negative(value: Any) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < np.inf


def is_positive(value: Any) -> bool:
    return is_non_negative(value) and value > 0


def is_share(value: Any) -> bool:
    return is_non_negative(value) and value <= 1


def is_zero(value: Any) -> bool:
    return value == 0


def is_sequence_or_none(value: Any) -> bool:
    is_vector = isinstance(value, np.ndarray) and value.ndim == 1
    return is_vector or isinstance(value, list | tuple | None)
