"""What times change for subgroups: their baselines, and which get an interval."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from ..._data import FloatArray, IntArray, factorize
from ..._metrics import naive_forecasts
from ..._splitters.splits import Splits
from .outputs import ModelOutputs

_STRETCHES = 10
_LONG_SHARE = 0.4
_LEAST_Z = 1.5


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


def find_too_brief(parts: Sequence[ModelOutputs], whole: ModelOutputs) -> list[bool]:
    """Mark the subgroups that last too briefly for how long the errors persist.

    An interval takes a subgroup's stretches of time as independent. In one that has a
    small share of the tested times, such as a quarter of a year, they are much shorter
    than the whole report's. They are too short if, over all such subgroups, the errors
    of neighbouring stretches go together.
    """
    if whole.design.times is None:
        return [False] * len(parts)
    long = _LONG_SHARE * np.ptp(_times(whole))
    is_brief = [bool(np.ptp(_times(each)) < long) for each in parts]
    stretches = map(_errors_by_stretch, compress(parts, is_brief))
    found = [x[1:] @ x[:-1] / (x @ x) for x in stretches if x @ x > 0]
    # Of n independent terms, the autocorrelation has a mean of about -1 / n and a
    # variance just under 1 / n.
    excess = sum(found) + len(found) / _STRETCHES
    persist = excess > _LEAST_Z * math.sqrt(len(found) / _STRETCHES)
    return [each and bool(persist) for each in is_brief]


def _times(outputs: ModelOutputs) -> IntArray:
    assert outputs.design.times is not None
    return outputs.design.times


def _errors_by_stretch(part: ModelOutputs) -> FloatArray:
    """Return each stretch's mean error, centred; none if there are too few times.

    Without labels, the outcomes stand in for the errors.
    """
    ranks, distinct = factorize(_times(part))
    if len(distinct) < _STRETCHES:
        return np.zeros(0)
    errors = np.abs(part.truth - part.responses.get("predict", 0))
    errors = errors if part.target.classes is None else errors > 0
    errors = errors.reshape(len(ranks), -1).mean(axis=1)
    if part.design.weights is not None:
        errors = errors * part.design.weights
    stretches = ranks * _STRETCHES // len(distinct)
    means = np.bincount(stretches, errors) / np.bincount(stretches)
    return means - means.mean()
