"""Intervals for squared errors, whose largest are usually not in the sample."""

import json
import math

import numpy as np
import pytest
from scipy import stats

from sklearn_holdout import evaluate_predictions, from_dict

RMSE, MSE = "root_mean_squared_error", "mean_squared_error"
SCORING = [RMSE, MSE, "r2", "mean_absolute_error"]


def report(errors, signal=0.0, **keywords):
    predicted = signal * np.random.RandomState(1).randn(*errors.shape)
    return evaluate_predictions(
        predicted + errors, predicted, scoring=SCORING, **keywords
    )


def quantiles(distribution, size):
    return distribution.ppf((np.arange(size) + 0.5) / size)


def test_normal_errors_keep_the_t_interval_on_a_log_scale():
    errors = quantiles(stats.norm, 500)
    found = report(errors).metrics[MSE]
    margin = 1.98 * stats.sem(errors**2) / found.value
    assert np.log([found.value / found.low, found.high / found.value]) == pytest.approx(
        margin, rel=0.02
    )


def test_a_pareto_tail_adds_the_loss_that_one_sample_in_twenty_exceeds():
    tail = stats.pareto(1.5)
    losses = quantiles(tail, 10_000)
    metrics = report(np.sqrt(losses)).metrics
    found = metrics[MSE]
    added = found.high - found.value**2 / found.low
    assert added == pytest.approx(tail.isf(0.05 / 10_000) / 10_000, rel=0.1)
    assert metrics[RMSE].high ** 2 == pytest.approx(found.high)


def test_r2_allows_for_a_row_that_nothing_explains():
    errors = np.sqrt(quantiles(stats.pareto(1.5), 10_000))
    metrics = report(errors * np.resize([1, -1], 10_000), signal=5).metrics
    mse, r2 = metrics[MSE], metrics["r2"]
    added = mse.high - mse.value**2 / mse.low
    variance = mse.value / (1 - r2.value)
    unwidened = 1 - (1 - r2.value) ** 2 / (1 - r2.high)
    assert r2.low == pytest.approx(unwidened * variance / (variance + added))


def test_skewed_errors_are_covered():
    rng, errors = np.random.RandomState(0), stats.lognorm(0.7)
    truths = {RMSE: errors.std(), "r2": 9 / (9 + errors.var())}
    runs = [
        report(errors.rvs(300, random_state=rng) - errors.mean(), signal=3).metrics
        for _ in range(150)
    ]
    for name, truth in truths.items():
        claims = [run[name] for run in runs if math.isfinite(run[name].high)]
        assert len(claims) > 100
        assert np.mean([each.low < truth < each.high for each in claims]) > 0.9


def test_a_tail_without_a_mean_has_no_upper_end():
    result = report(quantiles(stats.t(1.5), 2000))
    found = result.metrics[RMSE]
    assert 0 < found.low < found.value < found.high == math.inf
    assert "absolute error" in found.method
    assert not result.meets(root_mean_squared_error=1e9)
    assert result.meets(mean_absolute_error=10)
    stored = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert from_dict(stored).metrics[RMSE] == found


def test_a_huge_error_of_weight_zero_is_no_tail():
    errors = np.r_[quantiles(stats.norm, 300), np.geomspace(1e2, 1e6, 20)]
    weighted = report(errors, sample_weight=np.arange(320) < 300).metrics[RMSE]
    assert weighted.high == pytest.approx(
        report(errors[:300]).metrics[RMSE].high, rel=0.01
    )


def test_a_heavy_tail_counts_in_any_column():
    errors = np.c_[quantiles(stats.norm, 2000), quantiles(stats.t(1.5), 2000)]
    assert report(errors).metrics[MSE].high == math.inf


@pytest.mark.parametrize("n_wrong", [2, 15])
def test_a_few_equal_errors_among_exact_predictions_are_no_heavy_tail(n_wrong):
    found = report(0.5 * (np.arange(400) < n_wrong), signal=1).metrics[RMSE]
    assert found.value < found.high < 0.5
