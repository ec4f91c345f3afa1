"""Intervals and tests of measurements that are built from plain arrays."""

from dataclasses import replace

import numpy as np
import pytest

from sklearn_holdout import KFold, LeaveOneOut
from sklearn_holdout._inference import Design, Measurement, difference
from sklearn_holdout._inference.scales import Proportions
from sklearn_holdout._inference.uncertainty import Uncertainty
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
