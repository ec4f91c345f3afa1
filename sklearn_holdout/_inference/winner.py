"""The score of the best of several models, allowing for its having been picked.

This is the bootstrap bias correction of Tsamardinos, Greasidou and Borboudakis (2018):
pick the winner on a resample of the held-out rows, and score it on the rows left out.
To first order, a resample moves all the scores by some normal noise, and the rows left
out move them by its opposite. So only that noise is drawn, from the rows' influence,
and no metric is computed again.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .._data import FloatArray, IntArray
from .estimate import Estimate
from .measurement import Measurement

_N_DRAWS = 2000
# Rows are summed in this many random blocks, which bounds the memory.
_N_BLOCKS = 1024


def estimate_winner(
    ranked: Sequence[Measurement], confidence: float, *, greater_is_better: bool
) -> Estimate:
    """Estimate the true score of the first of these models, which are ranked."""
    best, sign = ranked[0], 1 if greater_is_better else -1
    plain = best.estimate(confidence)
    if len(ranked) == 1:
        return plain
    scores = sign * np.array([each.value for each in ranked])
    noise = _draw_noise(ranked)
    draws, picked = np.arange(len(noise)), (scores + noise).argmax(axis=1)
    optimism = max(0.0, scores[0] - (scores[picked] - noise[draws, picked]).mean())
    value = best.value - sign * optimism
    # The correction is itself uncertain, by about its own size.
    low = value - math.hypot(plain.value - plain.low, optimism)
    high = value + math.hypot(plain.high - plain.value, optimism)
    if best.scale is not None and not math.isnan(low):
        least, most = best.limits
        value, low, high = np.clip([value, low, high], least, most)
    method = f"the best of {len(ranked):,}, less its bootstrap optimism; {plain.method}"
    return replace(plain, value=value, low=low, high=high, method=method)


def _draw_noise(ranked: Sequence[Measurement]) -> FloatArray:
    """Draw the models' joint errors of estimation: shape (n_draws, n_models)."""
    rng, design = np.random.RandomState(0), ranked[0].uncertainty.design
    units = design.rows if design.groups is None else design.groups
    blocks = (rng.permutation(units.max() + 1) % _N_BLOCKS)[units]
    terms = np.nan_to_num([_error_terms(each, blocks) for each in ranked])
    if design.times is not None or not ranked[0].uncertainty.deviations:
        # Then the terms give only the correlations, and the design's own variance the
        # size. It is that of a typical difference from the best: what all models share,
        # such as a hard period, picks no winner, and a wild model must not set it.
        best = ranked[0]
        sizes = np.square(terms - terms[0]).sum(axis=1)
        gaps = (best.uncertainty - each.uncertainty for each in ranked)
        variances = best.factor**2 * np.array([gap.variance() for gap in gaps])
        ratios = variances[sizes > 0] / sizes[sizes > 0]
        terms *= math.sqrt(np.median(ratios)) if len(ratios) else 0.0
    # This factor has the terms' covariance, in no more rows than there are models.
    root = np.linalg.qr(terms.T, mode="r")
    half = rng.standard_normal((_N_DRAWS // 2, len(root))) @ root
    # Opposite draws cancel, so a winner that is never in doubt keeps its score.
    return np.concatenate([half, -half])


def _error_terms(measurement: Measurement, blocks: IntArray) -> FloatArray:
    """Return terms whose squares add up to the variance of a model's score."""
    uncertainty, design = measurement.uncertainty, measurement.uncertainty.design
    if not uncertainty.deviations:
        terms = uncertainty.split_values - uncertainty.split_values.mean()
    elif math.isfinite(uncertainty.n_resamples):
        terms = uncertainty.deviations[-1]
    else:
        # A row's influence on the score is its mean over the repeats.
        n_tests = len(design.rows) / design.n_distinct_rows
        terms = np.bincount(blocks, uncertainty.deviations[0]) / math.sqrt(n_tests)
    return measurement.factor * terms
