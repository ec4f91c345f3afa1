"""Held-out probabilities and neighbours become an estimate with an interval."""

import numpy as np
from scipy.special import stdtrit

from ..._data import FloatArray, IntArray
from ..._inference import wilson_interval
from .neighbours import Neighbours

# The first neighbour's distance over the last one's, in about three dimensions and in
# about six. Up to the first, a trend is followed to distance zero. From the second, no
# row is near enough to follow it beyond the first neighbour without other evidence.
_LOW_DIMENSION, _HIGH_DIMENSION = 0.5, 0.7
_CLOSEST_SHARE = 0.25


def estimate_from_probabilities(
    probabilities: FloatArray,
    neighbours: Neighbours | None,
    y: IntArray,
    costs: FloatArray,
    clusterings: list[IntArray],
    confidence: float,
) -> tuple[float, float, float]:
    """Return the least expected cost, and both ends of its interval.

    ``probabilities`` is (n_rows, n_classes), and ``costs`` is ``[true][predicted]``.
    Each clustering gives one code to rows that may depend on each other.
    """
    least, span = costs.min(), np.ptp(costs) or 1.0
    costs = (costs - least) / span
    risks = probabilities @ costs
    losses = costs[y, risks.argmin(axis=1)]
    counted = losses.mean()
    value = (counted + risks.min(axis=1).mean()) / 2
    # No classifier beats the Bayes rule, so only the counted loss can bound it.
    ceiling = max(counted, value)
    # The neighbours' disagreement fixes an error rate, but not an uneven cost.
    if neighbours is not None and np.array_equal(costs, 1 - np.eye(len(costs))):
        predicted = 1 - (probabilities**2).sum(axis=1)
        trust, measured = _measure_noise(predicted, neighbours, y, clusterings)
        sharper = _rescale(min(counted, value), predicted.mean(), measured, len(costs))
        value += trust * (sharper - value)
    value = min(value, (np.bincount(y, minlength=len(costs)) @ costs).min() / len(y))

    size = min(_effective_size(losses, clusters) for clusters in clusterings)
    n_clusters = min(len(np.unique(clusters)) for clusters in clusterings)
    quantile = stdtrit(max(1, n_clusters - 1), (1 + confidence) / 2)
    # Costs between the extremes vary less than a coin with their mean does.
    ratio = (len(y) * losses.var() + 1) / (len(y) * counted * (1 - counted) + 1)
    low = wilson_interval(value, size / ratio, quantile)[0]
    high = _upper_limit(ceiling, ratio, size, quantile)
    # Guessing at random, or always the safest class, costs this at most.
    blind = min(costs.mean(axis=1).max(), costs.max(axis=0).min())
    ends = least + span * np.array([value, low, max(value, min(high, blind))])
    return ends[0], ends[1], ends[2]


def _upper_limit(mean: float, ratio: float, size: float, quantile: float) -> float:
    """Return Wilson's upper limit for losses with ``ratio`` times a coin's variance.

    A coin with faces ``a`` and ``1 - a`` has that mean and variance. Its limit allows
    for costly mistakes that are too rare to have been seen.
    """
    a = (1 - np.sqrt(1 - 4 * (1 - ratio) * mean * (1 - mean))) / 2
    share = np.clip((mean - a) / (1 - 2 * a), 0, 1)
    return a + (1 - 2 * a) * wilson_interval(share, size, quantile)[1]


def _measure_noise(
    predicted: FloatArray,
    neighbours: Neighbours,
    y: IntArray,
    clusterings: list[IntArray],
) -> tuple[float, float]:
    """Compare the noise in the labels with the noise that the pool sees.

    Two labels drawn at one point differ with probability ``1 - sum(p**2)``. The pool
    predicts that rate. A line through the neighbours' rates against their distances
    measures it. Return how far to trust a gap, from 0 to 1, and the measured rate.
    """
    differs = neighbours.labels != y[:, None]
    distances = neighbours.distances.mean(axis=0)
    ratio = distances[0] / (distances[-1] or 1.0)
    reach = max(
        np.interp(ratio, [_LOW_DIMENSION, _HIGH_DIMENSION], [1, 0]),
        # The pool misses a pattern if even the first neighbour agrees more often.
        np.clip(_z_score(predicted - differs[:, 0], clusterings) - 1, 0, 1),
    )
    line = np.column_stack([np.ones_like(distances), distances])
    weights = np.array([1, (1 - reach) * distances[0]]) @ np.linalg.pinv(line)
    by_row = differs @ weights
    trust = np.clip(_z_score(predicted - by_row, clusterings) - 2, 0, 1)
    measured = by_row.mean()

    # In tight clusters the rate levels off at the noise, and the line runs on below it.
    excess = differs - predicted[:, None]
    at_zero, error = _extrapolate_closest(excess, neighbours.distances, clusterings)
    overshoot = predicted.mean() + at_zero - measured
    measured += overshoot * np.clip(overshoot / (error or 1e-9) - 2, 0, 1)
    return float(trust), float(np.clip(measured, 0, predicted.mean()))


def _extrapolate_closest(
    values: FloatArray, distances: FloatArray, clusterings: list[IntArray]
) -> tuple[float, float]:
    """Follow the closest pairs' values down to distance zero, with a standard error.

    Both arrays are (n_rows, n_neighbours).
    """
    is_close = distances <= np.quantile(distances, _CLOSEST_SHARE)
    mean, distance = values[is_close].mean(), distances[is_close].mean()
    centred = (distances - distance) * is_close
    falls = (centred * (values - mean)).sum(axis=1) * distance
    falls /= np.sum(centred**2) or 1.0
    variance = max(_variance_of_sum(falls, clusters) for clusters in clusterings)
    return mean - max(0.0, falls.sum()), float(np.sqrt(variance))


def _rescale(error: float, predicted: float, measured: float, n_classes: int) -> float:
    """Turn the pool's error into the one that goes with the measured rate.

    Cover and Hart's (1967) bound is exact for noise that is the same everywhere. The
    pool shows how uneven the noise is, but only in so far as what it sees is real.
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


def _effective_size(losses: FloatArray, clusters: IntArray) -> float:
    """Count the independent rows that would pin the mean loss down as well."""
    n_rows = len(losses)
    typical_size = np.sum(np.bincount(clusters) ** 2) / n_rows
    # With no errors to tell by, whole clusters are taken to fail together.
    inflation = (_variance_of_sum(losses, clusters) + typical_size) / (
        n_rows * losses.var() + 1
    )
    return n_rows / max(1.0, float(inflation))
