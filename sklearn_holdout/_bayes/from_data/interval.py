"""Held-out probabilities and neighbours become an estimate with an interval."""

import numpy as np
from scipy.special import stdtrit

from ..._data import FloatArray, IntArray
from ..._inference import wilson_interval
from .neighbours import Neighbours

# The first neighbour's distance over the last one's, as in about four dimensions.
_MOST_REACH = 0.55


def combine(
    pooled: FloatArray,
    neighbours: Neighbours | None,
    y: IntArray,
    clusterings: list[IntArray],
    confidence: float,
) -> tuple[float, float, float]:
    """Return the value and both ends. Rows depend on each other within a cluster."""
    is_wrong = (pooled.argmax(axis=1) != y).astype(np.float64)
    counted = is_wrong.mean()
    value = (counted + 1 - pooled.max(axis=1).mean()) / 2
    # No classifier beats the Bayes rule, so only the counted error can bound it.
    ceiling = max(counted, value)
    if neighbours is not None:
        predicted = 1 - (pooled**2).sum(axis=1)
        trust, measured = _measure_noise(predicted, neighbours, y, clusterings)
        error = min(counted, value)
        sharper = _rescale(error, predicted.mean(), measured, pooled.shape[1])
        value += trust * (sharper - value)
    value = min(value, 1 - np.bincount(y).max() / len(y))

    size = min(_effective_size(is_wrong, clusters) for clusters in clusterings)
    n_clusters = min(len(np.unique(clusters)) for clusters in clusterings)
    quantile = stdtrit(max(1, n_clusters - 1), (1 + confidence) / 2)
    low = wilson_interval(value, size, quantile)[0]
    high = wilson_interval(ceiling, size, quantile)[1]
    return value, low, max(value, min(high, 1 - 1 / pooled.shape[1]))


def _measure_noise(
    predicted: FloatArray,
    neighbours: Neighbours,
    y: IntArray,
    clusterings: list[IntArray],
) -> tuple[float, float]:
    """Compare the noise in the labels with the noise that the pool sees.

    Two labels drawn at one point differ with probability ``1 - sum(p**2)``. The pool
    predicts that rate, and the neighbours' rate at distance zero measures it. Return
    how far to trust a gap, from 0 to 1, and the measured rate.
    """
    differs = neighbours.labels != y[:, None]
    distances = neighbours.distances.mean(axis=0)
    line = np.column_stack([np.ones_like(distances), distances])
    at_zero = differs @ np.linalg.pinv(line)[0]
    # In many dimensions no row is near and the line overshoots. So the nearest row
    # must be far nearer than the last, or itself differ less often than predicted.
    is_short = (_MOST_REACH - distances[0] / (distances[-1] or 1.0)) / 0.1
    is_near = max(is_short, _z_score(predicted - differs[:, 0], clusterings))
    is_real = _z_score(predicted - at_zero, clusterings) - 2
    trust = np.clip([is_near, is_real], 0, 1).prod()
    return float(trust), float(np.clip(at_zero.mean(), 0, predicted.mean()))


def _rescale(error: float, predicted: float, measured: float, n_classes: int) -> float:
    """Turn the pool's error into the one that goes with the measured rate.

    Cover and Hart's bound is exact for noise that is the same everywhere. The pool
    shows how uneven the noise is, but only in so far as what it sees is real.
    """
    most = 1 - 1 / n_classes
    rates = np.minimum([predicted, measured], most)
    even_pool, even = most * (1 - np.sqrt(1 - rates / most))
    if not even:
        return 0.0
    return min(error, even * (error / even_pool) ** (measured / predicted))


def _z_score(values: FloatArray, clusterings: list[IntArray]) -> float:
    spread = max(_variance_of_sum(values, clusters) for clusters in clusterings)
    # One more row of unit variance, so that a want of events is no evidence.
    return float(values.sum() / np.sqrt(spread + 1))


def _variance_of_sum(values: FloatArray, clusters: IntArray) -> float:
    return float(np.sum(np.bincount(clusters, weights=values - values.mean()) ** 2))


def _effective_size(is_wrong: FloatArray, clusters: IntArray) -> float:
    """Count the independent rows that would pin the error rate down as well."""
    n_rows = len(is_wrong)
    typical_size = np.sum(np.bincount(clusters) ** 2) / n_rows
    # With no errors to tell by, whole clusters are taken to fail together.
    inflation = (_variance_of_sum(is_wrong, clusters) + typical_size) / (
        n_rows * is_wrong.var() + 1
    )
    return n_rows / max(1.0, float(inflation))
