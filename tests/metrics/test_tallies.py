"""Each tally gives scikit-learn's value, by segment and pooled."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

from sklearn_holdout._metrics import (
    LABELS,
    Outputs,
    Replay,
    find_metric,
    is_ranking,
    response_methods,
)

SEGMENTS = np.repeat([0, 1], [40, 50])
TWO_CLASSES_ONLY = ("precision", "recall", "f1", "jaccard", "roc_auc")
CASES = [
    (name, n_classes)
    for name in metrics.get_scorer_names()
    for n_classes in (0, 2, 3)
    if find_metric(name, classifier=n_classes > 0)
    and (n_classes, name in TWO_CLASSES_ONLY) != (3, True)
    and (n_classes, name) not in [(2, "top_k_accuracy"), (3, "neg_brier_score")]
]


def _draw(name, n_classes, rng):
    if not n_classes:
        return rng.uniform(1, 9, (2, 90))
    truth = rng.randint(n_classes, size=90)
    if response_methods(name) == LABELS:
        return truth, rng.randint(n_classes, size=90)
    # Few distinct scores, so that many tie.
    return truth, rng.dirichlet(np.ones(n_classes), 6)[rng.randint(6, size=90)]


@pytest.mark.parametrize(("name", "n_classes"), CASES)
def test_a_tally_gives_scikit_learns_value(name, n_classes):
    rng = np.random.RandomState(0)
    truth, output = _draw(name, n_classes, rng)
    weights = rng.randint(4, size=90) / 3
    classes = np.arange(n_classes) if n_classes else None

    def expected(at):
        model = Replay({response_methods(name)[-1]: output[at]}, classes)
        scorer = metrics.get_scorer(name)
        score = scorer(model, None, truth[at], sample_weight=weights[at])
        return -score if name.startswith("neg_") else score

    metric = find_metric(name, classifier=n_classes > 0)
    tally = metric.tally(Outputs(truth, output, SEGMENTS, 2, weights, n_classes))
    assert metric.greater_is_better != name.startswith("neg_")
    assert_allclose(metric.value(tally), [expected(i == SEGMENTS) for i in (0, 1)])
    if not is_ranking(name):
        assert_allclose(metric.value(tally.sum(axis=0)), expected(slice(None)))


def test_every_scorer_name_has_a_known_sign_and_method():
    assert all(map(response_methods, metrics.get_scorer_names()))
