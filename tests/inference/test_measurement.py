"""Intervals and tests of measurements that are built from plain arrays."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from sklearn_holdout import KFold, LeaveOneOut, TimeSeriesSplit
from sklearn_holdout._inference import Design, Measurement, difference
from sklearn_holdout._inference.scales import Bounded, Linear, Proportions
from sklearn_holdout._inference.tails import SquaredErrors
from sklearn_holdout._inference.uncertainty import Uncertainty
from sklearn_holdout._metrics import measure_mean
from sklearn_holdout._splitters.splits import Splits, draw_splits

N_ROWS = 200


def design_of(cv):
    if cv == "prefit":
        return Design.of(Splits.from_splits([([], np.arange(N_ROWS))], N_ROWS))
    return Design.of(draw_splits(cv, np.zeros((N_ROWS, 1)), None))


def accuracy(design, chance, seed=0):
    """Measure predictions that are each right by this chance."""
    hits = np.random.RandomState(seed).rand(len(design.rows)) < chance
    by_repeat = np.bincount(design.repeats, hits) / N_ROWS
    influence = (hits - by_repeat[design.repeats]) / N_ROWS
    leverage = np.full(len(hits), 1 / N_ROWS)
    return Measurement(
        hits.mean(),
        np.bincount(design.splits, hits) / np.diff(design.bounds),
        Uncertainty.of_influence(design, by_repeat, influence, leverage),
        Proportions(np.array([hits.mean()]), np.ones(1), np.array([N_ROWS])),
        is_count=True,
    )


@pytest.mark.parametrize("cv", ["prefit", KFold(5), KFold(n_repeats=3, random_state=0)])
@pytest.mark.parametrize(("factor", "offset"), [(2, -1), (-1, 0), (-100, 100)])
def test_intervals_and_tests_follow_a_rescaled_metric(cv, factor, offset):
    pair = accuracy(design_of(cv), 0.9), accuracy(design_of(cv), 0.8, seed=1)
    first, second = (each.rescaled(factor).rescaled(1, offset) for each in pair)
    assert first.fold_scores == pytest.approx(factor * pair[0].fold_scores + offset)
    for before, after, shift in [
        (pair[0].estimate(0.95), first.estimate(0.95), offset),
        (difference(*pair, 0.95), difference(first, second, 0.95), 0),
    ]:
        expected = factor * np.array([before.low, before.value, before.high]) + shift
        assert [after.low, after.value, after.high] == pytest.approx(sorted(expected))
        assert after.p_value == pytest.approx(before.p_value)


@pytest.mark.parametrize("sign", [1, -1])
def test_leave_one_out_takes_no_score_below_chance_at_face_value(sign):
    design = design_of(LeaveOneOut())
    guess, collapsed, good = (
        accuracy(design, chance).rescaled(sign) for chance in (0.55, 0.1, 0.95)
    )
    keywords = {"baseline": sign * 0.5, "greater_is_better": sign > 0}
    gap = difference(guess, collapsed, 0.95, **keywords)
    assert gap.p_value > 0.3
    assert gap.low < min(0, gap.value) < max(0, gap.value) < gap.high
    assert difference(good, collapsed, 0.95, **keywords).p_value < 0.001


def test_the_baseline_plays_no_part_in_k_folds():
    pair = (accuracy(design_of(KFold(5)), chance) for chance in (0.55, 0.1))
    assert difference(*pair, 0.95, baseline=0.5).p_value < 0.01


def test_optimism_lowers_only_the_low_end():
    fair, rival = (accuracy(design_of(KFold(5)), chance) for chance in (0.9, 0.6))
    lucky = replace(fair, optimism=0.4)
    for before, after in [
        (fair.estimate(0.95), lucky.estimate(0.95)),
        (difference(fair, rival, 0.95), difference(lucky, rival, 0.95)),
    ]:
        assert (after.low, after.high) == pytest.approx((before.low - 0.4, before.high))
    assert difference(rival, lucky, 0.95).p_value == 1
    assert replace(fair, optimism=2).estimate(0.95).low == 0


def half_width(estimate):
    return (estimate.high - estimate.low) / 2


def losses_by_fold(design, shifts, seed=0):
    """Measure standard normal terms, each split's moved by its shift."""
    rng = np.random.RandomState(seed)
    terms = rng.randn(N_ROWS)[design.rows] + np.asarray(shifts)[design.splits]
    return measure_mean(terms, Linear(), design)


def test_one_pass_over_folds_that_agree_rests_on_the_rows():
    found = losses_by_fold(design_of(KFold(5)), np.zeros(5), seed=1)
    variance = (
        1.2 * found.uncertainty.row_variance + 0.8 * stats.sem(found.fold_scores) ** 2
    )
    assert half_width(found.estimate(0.95)) == pytest.approx(
        1.97 * variance**0.5, rel=0.01
    )
    assert "blend" in found.estimate(0.95).method


def test_one_pass_over_folds_that_disagree_rests_on_the_folds():
    found = losses_by_fold(design_of(KFold(5)), [-9, -3, 0, 3, 9])
    corrected = stats.t.ppf(0.975, 4) * 1.5 * stats.sem(found.fold_scores)
    assert half_width(found.estimate(0.95)) == pytest.approx(corrected, rel=0.1)


@pytest.mark.parametrize("cv", [KFold(3), TimeSeriesSplit(5)])
def test_few_folds_and_forward_folds_keep_their_t_quantile(cv):
    design = design_of(cv)
    found = losses_by_fold(design, np.zeros(5))
    error = found.uncertainty.row_variance**0.5
    least = stats.t.ppf(0.975, design.n_splits - 1) * error
    assert half_width(found.estimate(0.95)) >= least - 1e-12


def test_folds_of_different_periods_are_not_blended():
    design = replace(design_of(KFold(5)), times=np.arange(N_ROWS))
    assert "blend" not in losses_by_fold(design, np.zeros(5), 1).estimate(0.95).method


def test_a_few_groups_get_the_t_interval_of_their_means():
    terms, groups = np.random.RandomState(0).randn(N_ROWS), np.arange(N_ROWS) % 4
    terms += np.array([1, -1, 1, -1])[groups]
    design = replace(design_of("prefit"), groups=groups)
    found = measure_mean(terms, Linear(), design).estimate(0.95)
    means = np.bincount(groups, terms) / 50
    expected = stats.t.interval(0.95, 3, means.mean(), stats.sem(means))
    assert (found.low, found.high) == pytest.approx(expected)


def test_a_row_that_dominates_leaves_few_degrees_of_freedom():
    terms = np.r_[100, np.random.RandomState(0).randn(N_ROWS - 1)]
    found = measure_mean(terms, Linear(), design_of("prefit")).estimate(0.95)
    expected = stats.t.ppf(0.975, 2) * stats.sem(terms)
    assert half_width(found) == pytest.approx(expected, rel=0.1)


def test_weighted_rows_are_deleted_in_turn():
    rng = np.random.RandomState(0)
    terms, weights = rng.randn(N_ROWS), np.r_[1, rng.rand(N_ROWS - 1) / 100]
    found = measure_mean(terms, Linear(), replace(design_of("prefit"), weights=weights))
    others = (terms @ weights - terms * weights) / (weights.sum() - weights)
    expected = np.sum((others - found.value) ** 2)
    assert found.uncertainty.row_variance == pytest.approx(expected)


def test_variance_components_are_unbiased():
    design, rng = (
        design_of(KFold(n_repeats=5, random_state=0)),
        np.random.RandomState(0),
    )
    found = []
    for _ in range(200):
        terms = rng.randn(N_ROWS)[design.rows] + 0.5 * rng.randn(len(design.rows))
        terms += 0.2 * rng.randn(25)[design.splits]
        found.append(measure_mean(terms, Linear(), design).uncertainty.components)
    expected = 0.2**2, (0.5**2 + 0.8 * 0.2**2) / N_ROWS
    assert np.mean(found, axis=0) == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize(
    ("n_folds", "scale", "factor"),
    [
        (5, Linear(), 1),
        (5, Bounded(-9, 9), 4),
        (5, SquaredErrors(losses=np.ones(1)), 4),
        (10, Linear(), 9 / 4),
    ],
)
def test_a_difference_over_repeats_adds_the_variance_between_models(
    n_folds, scale, factor
):
    design = design_of(KFold(n_folds, n_repeats=5, random_state=0))
    shifts = np.random.RandomState(0).randn(design.n_splits)
    first, second = (
        replace(losses_by_fold(design, each, seed), scale=scale)
        for seed, each in enumerate([shifts, 0 * shifts])
    )
    within_repeats = shifts.reshape(5, n_folds).var(axis=1, ddof=1).mean()
    expected = 1.96 * np.sqrt(factor * within_repeats)
    assert half_width(difference(first, second, 0.95)) == pytest.approx(
        expected, rel=0.1
    )


@pytest.mark.parametrize(("noise", "inflation"), [(0.1, 1), (0.5, 1.4), (3, 1.7)])
def test_a_difference_over_repeats_grows_with_the_models_disagreement(noise, inflation):
    design, rng = (
        design_of(KFold(n_repeats=20, random_state=0)),
        np.random.RandomState(0),
    )
    jitter = noise * rng.randn(len(design.rows))
    jitter -= (np.bincount(design.splits, jitter) / 40)[design.splits]
    terms = stats.zscore(rng.randn(N_ROWS))[design.rows] + jitter
    first, second = (measure_mean(x, Linear(), design) for x in (terms, 0 * terms))
    expected = 1.98 * np.sqrt(inflation * terms.var() / N_ROWS)
    assert half_width(difference(first, second, 0.95)) == pytest.approx(
        expected, rel=0.02
    )


def test_an_interval_over_repeats_allows_for_one_more_model():
    design = design_of(KFold(n_repeats=5, random_state=0))
    shifts = np.random.RandomState(0).randn(25)
    found = losses_by_fold(design, shifts).estimate(0.95)
    assert half_width(found) == pytest.approx(2.06 * shifts.std(ddof=1), rel=0.15)
