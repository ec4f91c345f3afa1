"""Differences between models on the same splits, and which may be best."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, stdtr

from .._data import FloatArray
from .estimate import Estimate
from .measurement import Measurement
from .scales import Areas, Bounded
from .tails import SquaredErrors
from .uncertainty import Uncertainty, critical_value

# DeLong's normal approximation calls too many differences real in a smaller class.
_LEAST_ROWS_FOR_DELONG = 30
# From this many splits, their number no longer limits a test over repeats.
_MANY_SPLITS = 10


class _TTest(NamedTuple):
    """The variance of a difference, its degrees of freedom, and the test's name."""

    variance: float
    df: float
    method: str


def difference(
    first: Measurement,
    second: Measurement,
    confidence: float,
    *,
    baseline: float = math.nan,
    greater_is_better: bool = True,
    against_average: bool = False,
) -> Estimate:
    """Return the first value minus the second, with an interval and a p-value.

    ``baseline`` is the best constant's value. It matters only near leave-one-out,
    where a tie in the fit breaks against each row left out. A model can then score far
    below chance, so the interval also allows for its being as good as the baseline.

    With ``against_average``, the second value stands for the mean over train sets, as
    in a learning curve. How its models vary is then no source of error.
    """
    gap, nan = first.value - second.value, math.nan
    paired = first.uncertainty - second.uncertainty
    if not (paired.df and first.scale and second.scale):
        return Estimate(gap, nan, nan, confidence, "no test holds here", nan)
    if first.is_count and paired.design.is_one_plain_test:
        return _mcnemar(gap, first.factor, paired, confidence)
    span = max(first.scale.span, second.scale.span)
    variance, df, method = _choose_test(first, second, paired, span, against_average)
    error = abs(first.factor) * math.sqrt(variance)
    if not df:
        return Estimate(gap, nan, nan, confidence, "no test holds here", nan)
    if error <= 1e-12 * max(abs(first.value), abs(second.value)):
        p_value = 1.0 if math.isclose(first.value, second.value) else nan
        method = "no test holds here: the difference never varies"
        return Estimate(gap, nan, nan, confidence, method, p_value)
    gaps = [gap, gap - first.factor * (first.optimism - second.optimism)]
    if not (paired.design.can_test or math.isnan(baseline)):
        better = max if greater_is_better else min
        gaps.append(better(first.value, baseline) - better(second.value, baseline))
    margin = critical_value(confidence, df) * error
    limit = abs(first.factor) * span or math.inf
    low, high = max(-limit, min(gaps) - margin), min(limit, max(gaps) + margin)
    if first.is_approximate or not paired.deviations:
        method = f"approximate {method}"
    p_value = 2 * stdtr(df, -max(0.0, min(gaps), -max(gaps)) / error)
    return Estimate(gap, low, high, confidence, method, p_value)


def _choose_test(
    first: Measurement,
    second: Measurement,
    paired: Uncertainty,
    span: float,
    against_average: bool,
) -> _TTest:
    """Return the test that suits the design, for terms that differ by ``span``."""
    # As in Bonett and Price's interval, each model gets a pseudo-count of one row that
    # it alone gets right: a few disagreements understate how many there could be.
    pseudo_count = paired.pseudo_count(span)
    jackknife_df = paired.jackknife_df if span else paired.satterthwaite_df
    df = min(paired.df, jackknife_df)
    is_one_area = isinstance(first.scale, Areas) and len(first.scale.parts) == 1
    if is_one_area and paired.leverage is not None:
        return _delong(paired.deviations[0], paired.leverage, 2 * pseudo_count)
    if not paired.design.can_test:
        # Near leave-one-out, all of a model's errors hang on one fit's luck, which
        # pairing does not cancel. Adding the errors allows for any correlation.
        variances = (
            m.uncertainty.variance(extra=pseudo_count) for m in (first, second)
        )
        method = f"t test on the sum of both standard errors{paired.describe()}"
        return _TTest(sum(map(math.sqrt, variances)) ** 2, df, method)
    if paired.shows_between_model_variance:
        # Costs also move with the model's threshold, and squared errors with its few
        # wildest predictions.
        is_sensitive = first.is_of_classes or isinstance(
            first.scale, Bounded | SquaredErrors
        )
        varying = first.uncertainty if against_average else paired
        between_models = varying.components.between_models
        variance = _variance_over_repeats(paired, between_models, is_sensitive)
        variance += 2 * pseudo_count
        df = jackknife_df if paired.design.n_splits >= _MANY_SPLITS else df
        source = paired.describe("the variance between the splits' models")
        return _TTest(variance, df, f"paired t test{source}")
    # Many folds hide an unstable model, since their train rows hardly differ.
    ratio = 1 / 2 if first.is_of_classes else 1 / 9
    variance = paired.variance(extra=2 * pseudo_count, least_ratio=ratio)
    return _TTest(variance, df, f"paired t test{paired.describe()}")


def _variance_over_repeats(
    paired: Uncertainty, between_models: float, is_sensitive: bool
) -> float:
    """Return the jackknife variance, plus the larger of two signs of instability.

    The constants are from the simulations in doc/evidence.rst.
    """
    of_rows = paired.of_fixed_model().variance()
    interaction = paired.components.interaction
    # The splits' models share most of their rows, so models fitted on new data vary
    # more: by up to the factor of the delete-d jackknife (Shao and Wu, 1989).
    delete_d = 1 / paired.design.test_to_train
    hidden = max(1.0, delete_d / 4)
    between_models *= max(hidden, delete_d) if is_sensitive else hidden
    # A row that sways the models also sways the other rows' scores. That covariance
    # cannot be estimated (Bengio and Grandvalet, 2004), but grows with the interaction.
    covariance = min(2.5 * hidden * interaction - 0.1 * of_rows, 0.7 * hidden * of_rows)
    return of_rows + max(between_models, covariance)


def _delong(
    deviations: FloatArray, leverage: FloatArray, pseudo_count: float
) -> _TTest:
    """Return the test of DeLong, DeLong and Clarke-Pearson (1988) for two AUCs.

    A class's rows share half of the leverage, which gives each its class's size.
    """
    class_sizes = 1 / (2 * leverage)
    fewest = round(class_sizes.min())
    if fewest < 2:
        return _TTest(math.inf, 0, "DeLong's test")
    variance = float(deviations**2 @ (class_sizes / (class_sizes - 1)))
    # Between a perfect score and a constant one, DeLong's variance is 0.
    if fewest >= _LEAST_ROWS_FOR_DELONG and variance > 1e-12 * pseudo_count:
        return _TTest(variance, math.inf, "DeLong's test")
    return _TTest(variance + pseudo_count, fewest - 1, "t test on DeLong's variance")


def _mcnemar(
    gap: float, factor: float, paired: Uncertainty, confidence: float
) -> Estimate:
    """Return McNemar's (1947) exact test, with Bonett and Price's (2012) interval."""
    n_rows = len(paired.design.rows)
    lead = round(gap / factor * n_rows)
    disagreements = round(paired.row_variance * n_rows**2 + lead**2 / n_rows)
    fewer = (disagreements - abs(lead)) // 2
    p_value = min(1.0, 2 * bdtr(fewer, disagreements, 0.5)) if lead else 1.0
    centre = lead / (n_rows + 2)
    variance = ((disagreements + 2) / (n_rows + 2) - centre**2) / (n_rows + 2)
    margin = critical_value(confidence, math.inf) * math.sqrt(variance)
    ends = factor * np.clip([centre - margin, centre + margin], -1, 1)
    low, high = min(gap, *ends), max(gap, *ends)
    method = "Bonett-Price interval, exact McNemar test"
    return Estimate(gap, low, high, confidence, method, p_value)


def confidence_set(
    ranking: Sequence[int], p_value: Callable[[int, int], float | None], level: float
) -> list[int]:
    """Return the models, best first, that are not shown to be worse than another.

    While the clearest difference among those left survives Bonferroni's correction for
    all their pairs, its loser goes. So the chance of dropping any of the truly best,
    however many they are, is at most ``1 - level``. This is a model confidence set
    (Hansen, Lunde and Nason, 2011).
    """
    tests = [
        (p, better, worse)
        for better, worse in combinations(ranking, 2)
        if (p := p_value(better, worse)) is not None and not math.isnan(p)
    ]
    left = set(ranking)
    for p, better, worse in sorted(tests):
        if better in left and worse in left:
            if p * math.comb(len(left), 2) >= 1 - level:
                break
            left.remove(worse)
    return [model for model in ranking if model in left]
