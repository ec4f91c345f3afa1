"""Differences between models on the same splits, and which may be best."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from scipy.special import bdtr, stdtr

from .estimate import Estimate
from .measurement import Measurement
from .scales import Proportions
from .uncertainty import Uncertainty, critical_value


def difference(first: Measurement, second: Measurement, confidence: float) -> Estimate:
    """Return the first value minus the second, with an interval and a p-value."""
    gap, uncertainty = (
        first.value - second.value,
        first.uncertainty - second.uncertainty,
    )
    span = max(each.scale.span if each.scale else 0.0 for each in (first, second))
    df = uncertainty.df if span else uncertainty.satterthwaite_df
    if not (uncertainty.design.can_test and df and first.scale and second.scale):
        nan = math.nan
        return Estimate(gap, nan, nan, confidence, "no test holds here", nan)
    if first.is_count and uncertainty.design.is_one_plain_test:
        return _mcnemar(gap, uncertainty, confidence)
    is_of_classes = isinstance(first.scale, Proportions) and not first.is_count
    error = math.sqrt(_variance(uncertainty, span, is_of_classes))
    if error <= 1e-12 * max(abs(first.value), abs(second.value)):
        p_value = 1.0 if math.isclose(first.value, second.value) else math.nan
        method = "no test holds here: the difference never varies"
        return Estimate(gap, math.nan, math.nan, confidence, method, p_value)
    margin, limit = critical_value(confidence, df) * error, span or math.inf
    source = uncertainty.describe()
    if uncertainty.shows_between_model_variance:
        source = uncertainty.describe("the variance between the splits' models")
    is_approximate = first.is_approximate or not uncertainty.deviations
    return Estimate(
        gap,
        max(-limit, gap - margin),
        min(limit, gap + margin),
        confidence,
        f"{'approximate ' if is_approximate else ''}paired t test{source}",
        2 * stdtr(df, -abs(gap) / error),
    )


def _variance(uncertainty: Uncertainty, span: float, is_of_classes: bool) -> float:
    """Return the variance of a difference whose terms differ by at most ``span``."""
    # As in Bonett and Price's interval, each model gets a pseudo-count of one row that
    # it alone gets right: a few disagreements understate how many there could be.
    pseudo_count = (
        2 * uncertainty.cluster_size * (span / uncertainty.effective_rows) ** 2
    )
    if uncertainty.shows_between_model_variance:
        # The splits' models share most of their rows, so models fitted on new data vary
        # more, by the factor of the delete-d jackknife (Shao and Wu, 1989).
        between_models = (
            uncertainty.between_model_variance / uncertainty.design.test_to_train
        )
        return (
            uncertainty.of_fixed_model().variance(extra=pseudo_count) + between_models
        )
    # Many folds hide an unstable model, since their train rows hardly differ. A class's
    # precision and recall follow its threshold, and so suffer most.
    return uncertainty.variance(
        extra=pseudo_count, least_ratio=1 / 4 if is_of_classes else 1 / 9
    )


def _mcnemar(gap: float, uncertainty: Uncertainty, confidence: float) -> Estimate:
    """Return McNemar's (1947) exact test, with Bonett and Price's (2012) interval."""
    n_rows = len(uncertainty.design.rows)
    lead = round(gap * n_rows)
    disagreements = round(uncertainty.row_variance * n_rows**2 + gap * lead)
    fewer = (disagreements - abs(lead)) // 2
    p_value = min(1.0, 2 * bdtr(fewer, disagreements, 0.5)) if lead else 1.0
    centre = lead / (n_rows + 2)
    variance = ((disagreements + 2) / (n_rows + 2) - centre**2) / (n_rows + 2)
    margin = critical_value(confidence, math.inf) * math.sqrt(variance)
    low, high = np.clip([min(gap, centre - margin), max(gap, centre + margin)], -1, 1)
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
