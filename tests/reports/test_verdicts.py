"""Is it better than guessing, and is the new model no worse than the old?"""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB

from sklearn_holdout import (
    compare_estimators,
    compare_predictions,
    evaluate,
    evaluate_predictions,
)

from ..datasets import load_table
from .examples import Raising, blobs, line, logistic

X, y = blobs(90, 60)


def text_of(result):
    return " ".join(str(result).split())


def wrong_in(truth, rows):
    predicted = np.array(truth)
    predicted[rows] ^= 1
    return predicted


def test_a_model_no_better_than_the_commonest_class_is_called_so():
    loans = load_table("modeldata/lending_club")
    report = evaluate(logistic(), loans.select_dtypes("number"), loans["Class"], cv=5)
    assert report.baseline.value == pytest.approx((loans["Class"] == "good").mean())
    assert not report.beats_baseline
    assert "always answers 'good'" in text_of(report)
    assert text_of(report).endswith("not shown to beat the baseline's 0.9475.")


def test_a_model_that_learns_beats_the_baseline():
    for report in (evaluate(GaussianNB(), X, y), evaluate(Ridge(), *line())):
        assert report.beats_baseline
        assert "not shown" not in text_of(report)


def test_the_difference_from_the_baseline_is_paired():
    predicted = wrong_in(y, slice(40))
    result = compare_predictions(y, {"model": predicted, "zero": 0 * y})
    gap = result.difference("model", "baseline")
    assert gap == result.difference("model", "zero")
    wins, losses = (np.sum((predicted == 1) & (y == side)) for side in (1, 0))
    assert gap.p_value == pytest.approx(binomtest(wins, wins + losses).pvalue)
    assert result.difference("baseline", "model").high == -gap.low
    recall = result.evaluations["model"].metrics["recall"].value
    assert result.difference("model", "baseline", "recall").value == recall - 1


def test_the_best_of_many_must_beat_the_baseline_by_more():
    truth = np.arange(400) % 2
    lucky = wrong_in(truth, slice(165))
    assert evaluate_predictions(truth, lucky).beats_baseline
    rivals = {k: wrong_in(truth, slice(k, 200 + k)) for k in range(20)}
    result = compare_predictions(truth, {"lucky": lucky} | rivals)
    assert not result.beats_baseline
    assert text_of(result).endswith("It is not shown to beat the baseline.")
    assert "6 more rank lower" in text_of(result)


@pytest.mark.parametrize("metric", ["accuracy", "error_rate"])
def test_no_worse_needs_the_worse_end_within_the_margin(metric):
    truth = np.arange(1000) % 2
    models = {"old": wrong_in(truth, slice(100)), "new": wrong_in(truth, slice(5, 115))}
    result = compare_predictions(truth, models)
    behind = -result.difference("new", "old").low
    assert 0.01 < behind < 0.03
    assert result.no_worse("new", than="old", margin=behind + 1e-9, metric=metric)
    assert not result.no_worse("new", than="old", margin=behind - 1e-9, metric=metric)
    assert result.no_worse("old", than="new", metric=metric)
    with pytest.raises(ValueError, match="margin must be"):
        result.no_worse("new", than="old", margin=-0.01)


def test_the_verdict_counts_only_the_models_measured():
    models = {k: DummyClassifier(strategy=k) for k in ("prior", "most_frequent")}
    result = compare_estimators(models | {"a": GaussianNB(), "b": Raising()}, X, y)
    assert text_of(result).endswith("the 2 other models that were measured.")
    frame = result.to_frame()
    assert frame.loc["b", "failure"] == "RuntimeError: no fit today"
    assert frame.loc["a", "f1_low"] == result.evaluations["a"].metrics["f1"].low
    assert f"{result.difference('prior', 'a'):.3f}" in text_of(result)


def test_an_area_from_a_few_of_the_folds_says_so():
    groups = np.arange(120) // 20
    labels = np.isin(groups, (0, 1)) & (np.arange(120) % 2 == 0)
    report = evaluate(GaussianNB(), X[:120], labels, groups=groups)
    n_used = np.isfinite(report.fold_scores["roc_auc"]).sum()
    assert n_used < 25
    assert f"roc_auc comes from {n_used} of 25 folds" in text_of(report)


def test_a_metric_is_found_by_the_name_that_asked_for_it():
    models = [GaussianNB(), LinearDiscriminantAnalysis()]
    result = compare_estimators(models, X, y, cv=3, scoring="neg_brier_score")
    gaps = [
        result.difference(*result.ranking, name)
        for name in ("neg_brier_score", "brier_score")
    ]
    assert gaps[0] == gaps[1]
    # With the sign in doubt, a threshold could be read either way.
    with pytest.raises(ValueError, match="natural sign"):
        result.evaluations[result.best].meets(neg_brier_score=-0.2)
