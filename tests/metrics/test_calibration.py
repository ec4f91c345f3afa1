"""The calibration figures are those of statsmodels, and their variances follow."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit, logit

from sklearn_holdout._inference import Design
from sklearn_holdout._metrics import measure_calibration

from .examples import design_of, folds


def _draw(n_rows, seed=0, stretch=1.5, shift=0.4):
    rng = np.random.RandomState(seed)
    log_odds = rng.normal(-1, 1.2, n_rows)
    return expit(stretch * log_odds + shift), rng.rand(n_rows) < expit(log_odds)


def _values(p, y, design):
    return [each.value for each in measure_calibration(p, y, design).values()]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("stretch", "shift"), [(1.5, 0.4), (0.001, -3), (-4, 0), (1, 12)]
)
def test_the_values_are_those_of_statsmodels(stretch, shift, weighted):
    p, y = _draw(300, 0, stretch, shift)
    weights = (
        np.random.RandomState(1).randint(4, size=300) if weighted else np.ones(300)
    )
    keywords = {"family": sm.families.Binomial(), "freq_weights": weights}
    slope = sm.GLM(y, sm.add_constant(logit(p)), **keywords).fit()
    intercept = sm.GLM(y, np.ones(300), offset=logit(p), **keywords).fit()
    assert_allclose(
        _values(p, y, design_of(300, weights=weights * 1.0)),
        [slope.params[1], intercept.params[0], weights @ y / (weights @ p)],
        1e-6,
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_the_variances_are_the_jackknifes_by_rows_and_by_groups(weighted):
    p, y = _draw(150)
    groups = y.argsort(kind="stable").argsort() // 3
    weights = (
        np.random.RandomState(1).uniform(0.2, 2, 150) if weighted else np.ones(150)
    )
    found = measure_calibration(p, y, design_of(150, weights=weights, groups=groups))
    for index, units in enumerate((np.arange(150), groups)):
        values = [
            _values(p, y, design_of(150, weights=weights * (units != x)))
            for x in np.unique(units)
        ]
        deviations = [each.uncertainty.deviations[index] for each in found.values()]
        assert_allclose(
            [x @ x for x in deviations],
            (len(values) - 1) * np.var(values, axis=0),
            0.15,
        )


def test_repeats_are_averaged():
    (first, y), (second, _) = _draw(200), _draw(200, stretch=0.5)
    both = _values(np.append(first, second), np.tile(y, 2), Design.of(folds(200, 4, 2)))
    each = [_values(p, y, design_of(200)) for p in (first, second)]
    assert_allclose(both, np.mean(each, axis=0))


@pytest.mark.parametrize(
    ("p", "y", "is_defined"),
    [
        ([0.1, 0.2, 0.7, 0.9], [0, 0, 1, 1], [False, True, True]),
        ([0.3, 0.3, 0.3, 0.3], [0, 1, 0, 1], [False, True, True]),
        ([0.1, 0.2, 0.7, 0.9], [0, 0, 0, 0], [False, False, True]),
        ([0.0, 1.0, 0.0, 1.0, 0.5], [0, 1, 1, 0, 1], [True, True, True]),
    ],
)
def test_a_figure_that_the_rows_do_not_determine_is_nan(p, y, is_defined):
    found = measure_calibration(np.array(p), np.array(y) == 1, design_of(len(p)))
    assert [
        np.isfinite(each.estimate(0.95).value) for each in found.values()
    ] == is_defined


def test_the_slopes_optimism_is_its_bias_on_few_rows():
    samples = (_draw(60, seed, stretch=1, shift=0) for seed in range(300))
    slopes = [measure_calibration(*each, design_of(60))["slope"] for each in samples]
    bias = np.mean([each.value for each in slopes]) - 1
    assert np.mean([each.optimism for each in slopes]) == pytest.approx(bias, rel=0.5)
