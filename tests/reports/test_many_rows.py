"""Large tables, rare classes and long clusters, where small-sample rules misfire."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_holdout import (
    Estimate,
    compare_estimators,
    compare_predictions,
    evaluate,
    evaluate_predictions,
)

from .test_plots import band_of

N_ROWS = 30_000
DAYS = np.arange(N_ROWS) // 100


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_hard_period_does_not_make_a_clear_winner_lucky(rng):
    y = rng.normal(size=N_ROWS) * np.exp(rng.normal(0, 0.25, 10))[DAYS // 30]
    models = {k: rng.normal(0, 0.3 if k else 0.2, N_ROWS) for k in range(10)}
    found = compare_predictions(y, models, times=DAYS, scoring="mean_absolute_error")
    assert found.tied_with_best == [0]
    best = found.evaluations[0].metrics["mean_absolute_error"]
    assert found.selected.value == pytest.approx(best.value, abs=0.001)


@pytest.mark.parametrize("design", [{"times": DAYS}, {"groups": DAYS % 12}])
def test_long_clusters_do_not_swamp_a_rare_class(rng, design):
    y = rng.random(N_ROWS) < 0.005
    risk = np.where(y ^ (rng.random(N_ROWS) < 0.001), 0.8, 0.001)
    report = evaluate_predictions(y, y_score=risk, scoring="brier_score", **design)
    assert report.beats_baseline
    assert report.metrics["brier_score"].high < report.baseline.value


@pytest.mark.parametrize("rate", [0.0002, 0.002])
def test_rare_errors_that_come_in_bursts_are_still_covered(rng, rate):
    groups, held = np.arange(12_000) % 12, []
    for _ in range(150):
        is_wrong = rng.random(12_000) < rate * rng.gamma(0.5, 2, 12)[groups]
        y = groups % 2
        found = evaluate_predictions(
            y, y ^ is_wrong, groups=groups, scoring="error_rate"
        )
        held.append(
            found.metrics["error_rate"].low < rate < found.metrics["error_rate"].high
        )
    assert np.mean(held) >= 0.93


def test_a_period_across_two_windows_is_as_sure_as_one_within_a_window(rng):
    X = rng.normal(size=(N_ROWS, 1))
    report = evaluate(Ridge(), X, X[:, 0] + rng.normal(size=N_ROWS), times=DAYS)
    period = np.select([abs(DAYS - 100) < 20, abs(DAYS - 225) < 20], ["two", "one"], "")
    by = report.by(period)
    one, two = (by[k].metrics["mean_absolute_error"] for k in ("one", "two"))
    assert two.low < np.sqrt(2 / np.pi) < two.high
    assert two.high - two.low < 2.5 * (one.high - one.low)


def test_a_band_with_times_stays_near_its_curve(rng):
    y = rng.random(N_ROWS) < 0.4
    report = evaluate_predictions(y, y_score=y + rng.normal(size=N_ROWS), times=DAYS)
    low, high = band_of(report.plot(kind="roc"), 0.1)
    assert low < stats.norm.sf(stats.norm.isf(0.1) - 1) < high < low + 0.1


def test_a_band_does_not_depend_on_the_seed_that_made_the_data(rng):
    y = rng.random(200_000) < 0.3
    report = evaluate_predictions(y, y_score=y + rng.normal(size=len(y)))
    assert 0.005 < np.ptp(band_of(report.plot(kind="roc"), 0.25)) < 0.015


def test_the_calibration_plot_shows_the_few_high_probabilities(rng):
    risk = np.r_[rng.beta(1, 100, N_ROWS), rng.uniform(0.8, 1, 300)]
    y = rng.random(len(risk)) < np.where(risk > 0.8, 0.3, risk)
    ax = evaluate_predictions(y, y_score=risk).plot(kind="calibration")
    predicted, observed = ax.lines[0].get_xydata()[-1]
    assert predicted > 0.8
    assert observed == pytest.approx(0.3, abs=0.1)


def test_a_narrow_interval_prints_its_ends_apart():
    assert (
        str(Estimate(0.99912, 0.99896, 0.99931, 0.95, "")) == "0.9991 [0.9990, 0.9993]"
    )


@pytest.mark.parametrize("engine", ["auto", "refit"])
def test_a_fitted_step_that_works_in_place_leaves_a_frame_alone(rng, engine):
    X = pd.DataFrame(rng.normal(5, 1, size=(200, 2)))
    y, before = X[0] + rng.normal(size=200) > 5, X.copy()
    scaled = make_pipeline(StandardScaler(copy=False), LogisticRegression())
    models = {
        "scaled": scaled.fit(X.copy(), y),
        "plain": LogisticRegression().fit(X, y),
    }
    expected = [model.score(X.copy(), y) for model in models.values()]
    found = compare_estimators(models, X, y, cv="prefit", engine=engine).evaluations
    pd.testing.assert_frame_equal(X, before)
    assert [found[k].metrics["accuracy"].value for k in models] == expected
