"""What times change for subgroups: their baselines, and which get an interval."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..._data import FloatArray, IntArray, factorize
from ..._metrics import naive_forecasts
from ..._splitters.splits import Splits
from .measuring import Measured
from .outputs import ModelOutputs

_STRETCHES = 10
_LONG_SHARE = 0.4
# Independent stretches give about -0.1, as each subgroup's errors add up to 0.
_MOST_AUTOCORRELATION = 0.15


def with_own_forecasts(part: ModelOutputs) -> ModelOutputs:
    """Add the constants of a subgroup's own past to those of all rows.

    Else a model would be credited with the subgroup's level. Its past is its earlier
    held-out rows; a window that has none stands in for its own.
    """
    design, weights = part.design, part.weights
    if design.forecasts is None or design.times is None:
        return part
    times = np.zeros(len(part.target.truth), dtype=np.intp)
    times[design.rows] = design.times
    rows = np.unique(design.rows)
    rows = rows if weights is None else rows[weights[rows] > 0]
    known = times[rows]

    def with_past(test: IntArray) -> tuple[IntArray, IntArray]:
        past = rows[known < times[test].min()]
        last = max(times[test].max(), known.min())
        return past if len(past) else rows[known <= last], test

    tests = np.split(design.rows, design.bounds[1:-1])
    splits = Splits.from_splits(map(with_past, tests), len(times))
    own = naive_forecasts(part.target, splits, times, weights)
    assert own is not None
    forecasts = np.concatenate([design.forecasts, own])
    return replace(part, design=replace(design, forecasts=forecasts))


def find_too_brief(parts: Sequence[Measured], whole: Measured) -> list[bool]:
    """Mark the subgroups that last too briefly for how long the errors persist.

    An interval takes a subgroup's stretches of time as independent. In one that has
    a small share of the tested times, such as a quarter of a year, they are much shorter
    than the whole report's. They are too short if, over all such subgroups, the errors
    of neighbouring stretches go together.
    """
    if (times := whole.outputs.design.times) is None:
        return [False] * len(parts)
    spans = [np.ptp(each.outputs.design.times) for each in parts]  # type: ignore[arg-type]
    is_brief = [bool(span < _LONG_SHARE * np.ptp(times)) for span in spans]
    lagged = total = 0.0
    for part, brief in zip(parts, is_brief, strict=True):
        if brief and (errors := _errors_by_stretch(part)).any():
            lagged += errors[1:] @ errors[:-1] / (errors @ errors)
            total += 1
    return [brief and lagged > _MOST_AUTOCORRELATION * total for brief in is_brief]


def _errors_by_stretch(part: Measured) -> FloatArray:
    """Add up the rows' influence in each stretch, for the first metric that has one."""
    for each in part.measurements.values():
        found = each.uncertainty
        if found.deviations and np.isinf(found.n_resamples):
            ranks, distinct = factorize(found.design.times)  # type: ignore[arg-type]
            if len(distinct) >= _STRETCHES:
                sums = np.bincount(
                    ranks * _STRETCHES // len(distinct), found.deviations[0]
                )
                return sums - sums.mean()
    return np.zeros(0)
