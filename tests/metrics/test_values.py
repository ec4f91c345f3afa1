"""Each metric gives scikit-learn's value, and declares what is true of it."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier

from sklearn_holdout import KFold, evaluate
from sklearn_holdout._metrics import (
    LABELS,
    Replay,
    Scorer,
    named_scorer,
)

from ..reports.examples import blobs
from .examples import cases, design_of, draw, folds

THEIRS = {name.removeprefix("neg_"): name for name in metrics.get_scorer_names()}
# scikit-learn warns of the first, and refuses the second.
SHARED = [
    case
    for case in cases()
    if case[0] in THEIRS
    and case not in [("top_k_accuracy", "binary"), ("brier_score", "multiclass")]
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
@pytest.mark.parametrize(("name", "kind"), SHARED)
def test_each_segment_has_scikit_learns_value(name, kind):
    rng = np.random.RandomState(0)
    methods = Scorer.of(name).methods
    target, output = draw(kind, methods, 120, rng)
    output = output[rng.randint(40, size=120)]  # So that many scores tie.
    scorer, weights = named_scorer(name, target), None
    if scorer.metric.takes_weights and not name.endswith("_ratio"):
        weights = rng.randint(1, 4, size=120) / 3
    classes = np.arange(3) if kind == "multilabel" else target.classes

    def expected(rows):
        keywords = {} if weights is None else {"sample_weight": weights[rows]}
        model = Replay({methods[-1]: output[rows]}, classes)
        return metrics.get_scorer(THEIRS[name])(model, None, target.y[rows], **keywords)

    scores = np.array([expected(slice(60)), expected(slice(60, None))])
    assert scorer.greater_is_better != THEIRS[name].startswith("neg_")
    outputs = scorer.outputs(output, target, design_of(120, 2, weights=weights))
    sign = 1 if scorer.greater_is_better else -1
    assert_allclose(sign * scorer.metric.by_segment(outputs), scores)
    if target.y.ndim == 1:
        quick = scorer.score_splits(output, target, folds(120, 2), weights)
        assert_allclose(quick[np.isfinite(quick)], scores[np.isfinite(quick)])


def test_every_name_of_scikit_learn_is_in_the_catalogue():
    assert not any(Scorer.of(name).needs_model for name in metrics.get_scorer_names())


@pytest.mark.parametrize(("name", "kind"), cases())
def test_a_scorer_pickles(name, kind):
    target, output = draw(kind, Scorer.of(name).methods, 60, np.random.RandomState(0))
    scorer = named_scorer(name, target)
    outputs = scorer.outputs(output, target, design_of(60))
    copy = pickle.loads(pickle.dumps(scorer))
    assert copy.metric.by_segment(outputs) == scorer.metric.by_segment(outputs)


@pytest.mark.parametrize(("name", "kind"), cases(lambda metric: metric.is_row_mean))
def test_a_row_mean_is_the_mean_of_its_values_on_single_rows(name, kind):
    target, output = draw(kind, Scorer.of(name).methods, 8, np.random.RandomState(0))
    scorer = named_scorer(name, target)
    whole = scorer.outputs(output, target, design_of(8))
    single = replace(whole, segments=np.arange(8), n_segments=8)
    assert_allclose(
        scorer.metric.by_segment(single).mean(), scorer.metric.by_segment(whole)
    )


@pytest.mark.parametrize(
    ("name", "kind"),
    cases(lambda metric: metric.methods == LABELS and metric.takes_weights),
)
def test_no_constant_beats_the_baseline(name, kind):
    rng = np.random.RandomState(0)
    target, output = draw(kind, LABELS, 50, rng)
    scorer = named_scorer(name, target)
    design = design_of(50, weights=rng.lognormal(size=50))

    def value(output):
        (found,) = scorer.metric.by_segment(scorer.outputs(output, target, design))
        return found if scorer.greater_is_better else -found

    others = np.unique(output, axis=0)
    others = others[:: len(others) // 12 + 1]
    values = [value(np.repeat([constant], 50, axis=0)) for constant in others]
    assert value(scorer.baseline(target, design)) >= np.nanmax(values) - 1e-12


@pytest.mark.parametrize("name", ["roc_auc_ovo", "roc_auc_ovo_weighted"])
def test_pairs_of_classes_are_those_that_a_segment_holds(name):
    target, output = draw("multiclass", (), 90, np.random.RandomState(0))
    target.truth[target.truth == 2] = 0
    found = named_scorer(name, target).measure(output, target, design_of(90))
    average = "weighted" if name.endswith("weighted") else "macro"
    assert found.value == pytest.approx(
        metrics.roc_auc_score(
            target.truth, output, multi_class="ovo", average=average, labels=range(4)
        )
    )


def test_a_class_of_one_row_in_a_mean_over_classes_is_named():
    X, y = blobs(30, 30, 1)
    labels, model = np.array(["a", "b", "lone"])[y], KNeighborsClassifier()
    text = " ".join(str(evaluate(model, X, labels, cv=KFold(3))).split())
    assert "lass 'lone' has one held-out row" in text
    assert "weighs" not in str(
        evaluate(model, X, labels, cv=KFold(3), scoring="accuracy")
    )
