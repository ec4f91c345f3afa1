"""How far predicted numbers are from the truth."""

from functools import partial
from typing import Any

import numpy as np
from sklearn import metrics

from ..._data import FloatArray
from ..._inference.scales import Logarithmic, Scale
from ..._inference.tails import SquaredErrors
from ..half_samples import ResampledMetric, apply
from ..influence import ColumnMean
from ..metric import MULTIOUTPUT, NUMBER, weighted_mean, weighted_median
from ..outputs import Outputs
from ..row_mean import RootMean, RowMean

_EPS = np.finfo(float).eps


def _absolute(outputs: Outputs) -> np.ndarray:
    return np.abs(outputs.output - outputs.truth)


def _squared(outputs: Outputs) -> np.ndarray:
    return np.square(outputs.output - outputs.truth)


def _scale_of_squares(outputs: Outputs, *, is_root: bool = False) -> Scale:
    return SquaredErrors(losses=_squared(outputs), is_root=is_root)


def _relative(outputs: Outputs) -> np.ndarray:
    return _absolute(outputs) / np.maximum(np.abs(outputs.truth), _EPS)


def _relative_median(truth: FloatArray, weights: FloatArray) -> np.ndarray:
    return weighted_median(truth, (weights / np.maximum(np.abs(truth.T), _EPS)).T)


def _squared_log(outputs: Outputs) -> np.ndarray:
    # With NaN instead, the mean would skip just the repeats that are worst.
    for side, values in (("y", outputs.truth), ("predictions", outputs.output)):
        if (least := values.min()) <= -1:
            raise ValueError(f"it needs {side} above -1; got {least:.3g}")
    return np.square(np.log1p(outputs.output) - np.log1p(outputs.truth))


def _log_mean(truth: FloatArray, weights: FloatArray) -> np.ndarray:
    return np.expm1(weighted_mean(np.log1p(truth), weights))


def _densest_half(truth: FloatArray, weights: FloatArray) -> Any:
    """Return the middle of the shortest range that holds over half of the weight."""
    if truth.ndim > 1:
        return np.apply_along_axis(_densest_half, 0, truth, weights)
    order = truth.argsort()
    values, reached = truth[order], weights[order].cumsum()
    ends = reached.searchsorted(reached - weights[order] + reached[-1] / 2, "right")
    highs = np.append(values, np.inf)[ends]
    start = (highs - values).argmin()
    return (values[start] + highs[start]) / 2


def _midrange(truth: FloatArray, weights: FloatArray) -> np.ndarray:
    return (truth.min() + truth.max()) / 2


def _resampled(name: str, scale: Scale | None, **declared: Any) -> ResampledMetric:
    function = partial(apply, getattr(metrics, name))
    return ResampledMetric(name, function, scale, **_LOSS | declared)


_LOSS: dict[str, Any] = {"targets": NUMBER, "greater_is_better": False}
ABSOLUTE_ERROR = RowMean(
    "mean_absolute_error", _absolute, best_constant=weighted_median, **_LOSS
)
SQUARED_ERROR = RowMean("mean_squared_error", _squared, _scale_of_squares, **_LOSS)
_MEANS = (
    ABSOLUTE_ERROR,
    SQUARED_ERROR,
    RootMean(
        "root_mean_squared_error",
        _squared,
        partial(_scale_of_squares, is_root=True),
        **_LOSS,
    ),
    RowMean(
        "mean_absolute_percentage_error",
        _relative,
        best_constant=_relative_median,
        **_LOSS,
    ),
    RowMean("mean_squared_log_error", _squared_log, best_constant=_log_mean, **_LOSS),
    RootMean(
        "root_mean_squared_log_error", _squared_log, best_constant=_log_mean, **_LOSS
    ),
)
METRICS = (
    *_MEANS,
    *map(ColumnMean.of, _MEANS),
    _resampled("mean_poisson_deviance", Logarithmic(), is_row_mean=True),
    _resampled("mean_gamma_deviance", Logarithmic(), is_row_mean=True),
    _resampled(
        "median_absolute_error",
        Logarithmic(),
        targets=NUMBER + MULTIOUTPUT,
        best_constant=_densest_half,
    ),
    # A sample's maximum says nothing of how large errors can get.
    _resampled("max_error", None, best_constant=_midrange, takes_weights=False),
)
