"""Shares, counts and durations become numbers of rows."""

import math
from collections.abc import Mapping
from datetime import timedelta
from numbers import Integral, Real
from typing import Any

import numpy as np

from .durations import Duration, check_duration
from .messages import brief

# Far above the error of arithmetic on a share, and far below one row in a billion.
_ROUNDING_ERROR = 1e-13


def check_size(value: Any, name: str, *, least: int = 1) -> int | float:
    """Return a count as an ``int`` and a share as a ``float``."""
    if isinstance(value, Integral):
        if not isinstance(value, bool | np.timedelta64) and int(value) >= least:
            return int(value)
    elif isinstance(value, Real) and 0 < float(value) < 1:
        # Through text, the float32 0.07 is 0.07 and not 0.0700000003.
        return float(str(value) if isinstance(value, np.floating) else value)
    hint = " A duration needs times." if _is_duration(value) else ""
    raise ValueError(
        f"{name} must be a share strictly between 0 and 1, or a whole number of at "
        f"least {least}; got {brief(value)}.{hint}"
    )


def check_span(value: Any, name: str, *, least: int = 1) -> int | float | Duration:
    """Return a stretch of time: a count of times, a share of rows or a duration."""
    if type(value) is int and value >= least:
        return value
    if _is_duration(value):
        return check_duration(value, name, allow_zero=least == 0)
    return check_size(value, name, least=least)


def _is_duration(value: Any) -> bool:
    return isinstance(value, (str, timedelta, np.timedelta64))


def share_of_rows(share: float, n_rows: int, *, round_up: bool) -> int:
    """Count a share's rows, without letting rounding error add or lose one."""
    rows, slack = share * n_rows, _ROUNDING_ERROR * n_rows
    return max(1, math.ceil(rows - slack)) if round_up else math.floor(rows + slack)


def count_part_rows(sizes: Mapping[str, Any], n_rows: int) -> list[int]:
    """Count the rows of each part, given sizes by argument name, train's first.

    One size may be None: that part takes the rows that the others leave.
    """
    if n_rows < len(sizes):
        raise ValueError(
            f"{len(sizes)} parts need at least {len(sizes)} rows; got {n_rows}."
        )
    given = {k: check_size(size, k) for k, size in sizes.items() if size is not None}
    counts = {
        name: share_of_rows(size, n_rows, round_up=name != "train_size")
        if isinstance(size, float)
        else size
        for name, size in given.items()
    }
    if counts.get("train_size") == 0:
        raise ValueError(
            f"train_size={given['train_size']} leaves no train row out of {n_rows:,} "
            f"rows. Use at least {math.ceil(1e4 / n_rows) / 1e4:g}, or a row count."
        )
    spare = n_rows - sum(counts.values())
    if len(given) < len(sizes):
        counts |= dict.fromkeys(sizes.keys() - given.keys(), spare)
    elif (total := sum(given.values())) <= 1 + _ROUNDING_ERROR and (
        spare < 0 or total >= 1 - _ROUNDING_ERROR
    ):
        counts["train_size"] += spare
    if min(counts.values()) < 1 or sum(counts.values()) > n_rows:
        raise ValueError(
            f"With {_spell(given)}, {n_rows - spare:,} of {n_rows:,} rows are taken. "
            f"Ask for at most {n_rows - len(sizes) + len(given):,} in all, so that "
            "every part has a row."
        )
    _sum_shares(given)
    return [counts[name] for name in sizes]


def complete_shares(sizes: Mapping[str, Any], condition: str) -> list[float]:
    """Return sizes that must all be shares. One may be None, and takes the rest.

    ``condition`` starts the error's sentence, by saying why counts will not do.
    """
    given = {k: check_size(size, k) for k, size in sizes.items() if size is not None}
    if counts := {k: size for k, size in given.items() if isinstance(size, int)}:
        raise ValueError(
            f"{condition}, sizes must be shares; got {_spell(counts)}. Give, say, 0.2."
        )
    rest = 1 - _sum_shares(given)
    if len(given) < len(sizes) and rest < _ROUNDING_ERROR:
        raise ValueError(f"{_spell(given)} leave nothing for the rest. Lower one.")
    return [given.get(name, rest) for name in sizes]


def _sum_shares(sizes: Mapping[str, int | float]) -> float:
    total = sum(size for size in sizes.values() if isinstance(size, float))
    if total > 1 + _ROUNDING_ERROR:
        raise ValueError(
            f"Shares must sum to at most 1; got {_spell(sizes)}. Lower one."
        )
    return total


def _spell(sizes: Mapping[str, Any]) -> str:
    return " and ".join(f"{name}={size}" for name, size in sizes.items())
