"""Each metric's variance is that of a jackknife or a bootstrap done by brute force."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklearn_holdout._inference import Design
from sklearn_holdout._metrics import Scorer, named_scorer
from sklearn_holdout._metrics.half_samples import ResampledMetric
from sklearn_holdout._metrics.influence import SmoothMetric

from .examples import cases, design_of, draw, folds

SMOOTH = cases(lambda metric: isinstance(metric, SmoothMetric))


def _setup(name, kind, n_rows, weighted):
    rng = np.random.RandomState(0)
    target, output = draw(kind, Scorer.of(name).methods, n_rows, rng)
    weights = rng.uniform(0.2, 2, n_rows) if weighted else None
    groups = rng.randint(n_rows // 4, size=n_rows)
    design = design_of(n_rows, weights=weights, groups=groups)
    return named_scorer(name, target), output, target, design


def _on_deleting(units, metric, outputs):
    """Return the value without each unit in turn, all as segments of one call."""
    segments, kept = np.nonzero(np.unique(units)[:, None] != units)
    copies = replace(outputs.take(kept), segments=segments, n_segments=segments[-1] + 1)
    return metric.by_segment(copies)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("name", "kind"), SMOOTH)
def test_the_variance_is_the_jackknifes_by_rows_and_by_groups(name, kind, weighted):
    # The few rows at the top of a ranking need a larger sample to act linearly.
    n_rows = 320 if name == "average_precision" else 160
    scorer, output, target, design = _setup(name, kind, n_rows, weighted)
    outputs = scorer.outputs(output, target, design)
    found = scorer.measure(output, target, design).uncertainty.deviations
    for units, deviations in zip(
        (design.rows, design.clusterings[0].codes), found, strict=True
    ):
        values = _on_deleting(units, scorer.metric, outputs)
        expected = (len(values) - 1) * values.var()
        assert deviations @ deviations == pytest.approx(expected, rel=0.12)


@pytest.mark.parametrize(("name", "kind"), SMOOTH)
def test_influence_is_the_derivative_by_a_rows_weight(name, kind):
    scorer, output, target, design = _setup(name, kind, 60, True)
    metric, outputs = scorer.metric, scorer.outputs(output, target, design)
    found = metric.linearise(outputs, design)
    (value,) = metric.by_segment(outputs)
    nudged = (outputs.weights + 1e-7 * row for row in np.eye(60)[:12])
    slopes = [metric.by_segment(replace(outputs, weights=w))[0] - value for w in nudged]
    assert found.by_repeat == pytest.approx([value])
    assert_allclose(found.influence[:12], np.array(slopes) * 1e7, 1e-4, 1e-7)
    assert np.sum(found.leverage * outputs.weights) == pytest.approx(1)


@pytest.mark.parametrize(("name", "kind"), SMOOTH)
def test_each_repeat_has_its_own_influence(name, kind):
    scorer, output, target, _ = _setup(name, kind, 120, False)
    splits = folds(120, 2)
    twice = Design.of(folds(120, 2, n_repeats=2))
    other = output[::-1]
    both = scorer.measure(np.concatenate([output, other]), target, twice)
    each = [scorer.measure(x, target, Design.of(splits)) for x in (output, other)]
    assert both.value == pytest.approx(np.mean([one.value for one in each]))
    variances = [one.uncertainty.row_variance for one in each]
    assert both.uncertainty.row_variance == pytest.approx(np.mean(variances))


@pytest.mark.parametrize(("name", "kind"), SMOOTH)
def test_the_same_predictions_twice_say_no_more(name, kind):
    scorer, output, target, _ = _setup(name, kind, 60, False)
    once = scorer.measure(output, target, design_of(60))
    twice = scorer.measure(
        np.concatenate([output] * 2), target, Design.of(folds(60, 1, 2))
    )
    ends = [x.scale.ends(x.value, once.uncertainty, 0.95) for x in (once, twice)]
    assert_allclose(*ends)
    assert twice.optimism == pytest.approx(once.optimism)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("ks", "binary"),
        ("average_precision", "multiclass"),
        ("roc_auc_ovo", "multiclass"),
    ],
)
def test_a_mean_over_folds_varies_as_its_folds_do(name, kind):
    scorer, output, target, _ = _setup(name, kind, 160, False)
    found = scorer.measure(output, target, design_of(160, 3))
    assert_allclose(found.uncertainty.split_values, found.fold_scores)


@pytest.mark.parametrize("weighted", [False, True])
def test_half_samples_give_the_variance_of_a_mean(weighted, monkeypatch):
    monkeypatch.setattr("sklearn_holdout._metrics.half_samples._N_HALVES", 400)
    exact, output, target, _ = _setup("mean_absolute_error", "regression", 200, False)
    groups = np.abs(output - target.y).argsort().argsort() // 4
    weights = np.random.RandomState(1).lognormal(size=200) if weighted else None
    design = design_of(200, groups=groups, weights=weights)
    metric = ResampledMetric(
        "resampled",
        lambda rows: exact.metric.by_segment(rows)[0],
        exact.metric.scale,
        targets=("regression",),
    )
    found, expected = (
        each.measure(output, target, design).uncertainty
        for each in (Scorer(metric), exact)
    )
    for ours, theirs in zip(found.deviations, expected.deviations, strict=True):
        assert ours @ ours == pytest.approx(theirs @ theirs, rel=0.25)
    assert found.effective_rows == pytest.approx(expected.effective_rows)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("median_absolute_error", "regression"),
        ("mean_poisson_deviance", "regression"),
        ("positive_likelihood_ratio", "binary"),
        ("negative_likelihood_ratio", "binary"),
        ("rand_score", "multiclass"),
        ("f1_samples", "multilabel"),
    ],
)
def test_half_samples_give_the_spread_of_new_samples(name, kind):
    scorer, output, target, _ = _setup(name, kind, 300, False)
    found = scorer.measure(output, target, design_of(300)).uncertainty.row_variance
    target, output = draw(kind, scorer.methods, 300 * 40, np.random.RandomState(1))
    outputs = scorer.outputs(output, target, design_of(300 * 40, 40))
    assert 0.3 < found / scorer.metric.by_segment(outputs).var() < 3
