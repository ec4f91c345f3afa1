"""The metrics that scikit-learn lacks, in reports and in the drop-in functions."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import ks_2samp
from sklearn import metrics, model_selection
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import make_scorer
from sklearn.naive_bayes import GaussianNB

from sklearn_holdout import GridSearchCV, cross_val_score, cross_validate, evaluate
from sklearn_holdout._data.target import Target
from sklearn_holdout._inference import difference
from sklearn_holdout._metrics import named_scorer

from ..reports.examples import blobs
from .examples import design_of

SCORES = ("decision_function", "predict_proba")
X, Y = blobs(50, 30)


def _ks(y, scores):
    return ks_2samp(*(scores[y == side] for side in np.unique(y))).statistic


def _oracles(negative):
    return {
        "specificity": make_scorer(metrics.recall_score, pos_label=negative),
        "npv": make_scorer(metrics.precision_score, pos_label=negative),
        "gini": make_scorer(
            lambda y, x: 2 * metrics.roc_auc_score(y, x) - 1, response_method=SCORES
        ),
        "ks": make_scorer(_ks, response_method=SCORES),
        "neg_error_rate": make_scorer(metrics.zero_one_loss, greater_is_better=False),
    }


@pytest.mark.parametrize("labels", [(0, 1), (2, 1), ("no", "yes")])
@pytest.mark.parametrize("model", [GaussianNB(), RidgeClassifier()])
def test_reports_and_drop_ins_agree_with_other_ways_to_compute_them(model, labels):
    y, oracles = np.array(labels)[Y], _oracles(labels[0])
    cv, names = model_selection.StratifiedKFold(3), list(oracles)
    expected = model_selection.cross_validate(
        model, X, y, cv=cv, scoring=oracles, return_train_score=True
    )
    found = cross_validate(model, X, y, cv=cv, scoring=names)
    trained = cross_validate(model, X, y, cv=cv, scoring=names, return_train_score=True)
    report = evaluate(model, X, y, cv=cv, scoring=names)
    for name in names:
        assert_allclose(found[f"test_{name}"], expected[f"test_{name}"])
        assert_allclose(trained[f"train_{name}"], expected[f"train_{name}"])
        folds = report.fold_scores[name.removeprefix("neg_")]
        assert_allclose(folds, np.abs(expected[f"test_{name}"]))


@pytest.mark.parametrize("name", ["ks", "neg_error_rate"])
def test_they_work_where_scikit_learn_runs_the_fits(name):
    expected = cross_val_score(LogisticRegression(), X, Y, scoring=name)
    assert_allclose(
        cross_val_score(LogisticRegression(), X, Y, scoring=name, verbose=1), expected
    )
    for verbose in (0, 2):
        search = GridSearchCV(
            LogisticRegression(), {"C": [1.0]}, scoring=name, verbose=verbose
        )
        search = pickle.loads(pickle.dumps(search.fit(X, Y)))
        assert search.best_score_ == pytest.approx(expected.mean())
        assert search.scoring == name
        assert abs(search.score(X, Y) - search.best_score_) < 0.2


@pytest.mark.parametrize("name", ["error_rate", "neg_ks", "neg_cost"])
def test_a_name_with_the_wrong_sign_or_without_costs_is_refused(name):
    with pytest.raises(ValueError, match="not a valid scoring value"):
        cross_val_score(GaussianNB(), X, Y, scoring=name)


def test_more_classes_or_a_lone_class_are_not_scored_in_silence():
    with pytest.raises(ValueError, match="needs a binary target"):
        cross_val_score(
            GaussianNB(), *blobs(20, 20, 20), scoring="npv", error_score="raise"
        )
    lone = [(np.arange(80), np.flatnonzero(Y))]
    with pytest.warns(UndefinedMetricWarning, match="gini is not defined"):
        assert np.isnan(cross_val_score(GaussianNB(), X, Y, scoring="gini", cv=lone))


def test_ginis_interval_is_the_aucs_stretched():
    found = evaluate(GaussianNB(), X, Y, scoring=["gini", "roc_auc"], cv=4).metrics
    gini, area = ([x.value, x.low, x.high] for x in found.values())
    assert_allclose(gini, 2 * np.array(area) - 1)


@pytest.mark.parametrize(("name", "truth"), [("ks", 0.0), ("average_precision", 0.1)])
def test_small_folds_of_noise_do_not_beat_the_baseline(name, truth):
    y = (np.arange(400) % 10 == 0) * 1
    target, design = Target("binary", y, y, np.arange(2)), design_of(400, 20)
    scorer, rng = named_scorer(name, target), np.random.RandomState(0)
    baseline = scorer.measure(scorer.baseline(target, design), target, design)
    found = [scorer.measure(rng.rand(400), target, design) for _ in range(40)]
    assert baseline.value == pytest.approx(truth)
    assert np.mean([each.value for each in found]) > truth + 0.1
    assert sum(each.estimate(0.95).low > truth for each in found) <= 3
    assert sum(difference(each, baseline, 0.95).low > 0 for each in found) <= 3


@pytest.mark.parametrize("name", ["ks", "average_precision"])
def test_the_interval_is_narrow_on_many_rows(name):
    rng = np.random.RandomState(0)
    y = rng.randint(2, size=20_000)
    target = Target("binary", y, y, np.arange(2))
    found = named_scorer(name, target).measure(
        y + rng.normal(size=len(y)), target, design_of(len(y))
    )
    assert 0.01 < found.estimate(0.95).high - found.estimate(0.95).low < 0.03
