"""A scorer from ``make_scorer`` gets an interval from the predictions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics, model_selection
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import make_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from sklearn_holdout import KFold, LeaveOneOut, compare_estimators, evaluate

from ..reports.examples import blobs, line

CV = KFold(4, shuffle=True, random_state=0)
SCORES = ("decision_function", "predict_proba")


def _words():
    X, y = blobs(50, 30)
    return X, np.array(["no", "yes"])[y]


def _label_sets():
    X, y = blobs(50, 30)
    return X, np.column_stack([y, X[:, 2] > 0])


def _ends(estimate):
    return [estimate.value, estimate.low, estimate.high]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("model", "data", "name", "scorer"),
    [
        (GaussianNB(), _words(), "accuracy", make_scorer(metrics.accuracy_score)),
        (
            GaussianNB(),
            _words(),
            "recall",
            make_scorer(metrics.recall_score, pos_label="yes"),
        ),
        (
            GaussianNB(),
            blobs(40, 30, 20),
            "f1_macro",
            make_scorer(metrics.f1_score, average="macro"),
        ),
        (
            GaussianNB(),
            blobs(40, 30, 20),
            "mean_absolute_error",
            make_scorer(metrics.mean_absolute_error),
        ),
        (
            LogisticRegression(),
            _words(),
            "roc_auc",
            make_scorer(metrics.roc_auc_score, response_method=SCORES),
        ),
        (GaussianNB(), _words(), "log_loss", metrics.get_scorer("neg_log_loss")),
        (
            KNeighborsClassifier(),
            _label_sets(),
            "f1_macro",
            metrics.get_scorer("f1_macro"),
        ),
        (Ridge(), line(), "r2", make_scorer(metrics.r2_score)),
        (
            Ridge(),
            line(),
            "mean_squared_error",
            metrics.get_scorer("neg_mean_squared_error"),
        ),
    ],
)
def test_one_that_equals_a_named_metric_gets_its_interval(
    model, data, name, scorer, weighted
):
    weights = np.random.RandomState(0).rand(len(data[1])) if weighted else None
    scoring = {"made": scorer, "named": name}
    report = evaluate(model, *data, cv=CV, scoring=scoring, sample_weight=weights)
    made, named = (np.array(_ends(report.metrics[key])) for key in scoring)
    assert_allclose(made, named if made[0] > 0 else -named[[0, 2, 1]])
    assert_allclose(np.abs(report.fold_scores["made"]), report.fold_scores["named"])


def test_its_own_positive_class_holds():
    X, y = _words()
    scorer = make_scorer(metrics.f1_score, pos_label="no")
    made = compare_estimators([GaussianNB()], X, y, scoring=scorer, cv=CV)
    named = compare_estimators(
        [GaussianNB()], X, y, scoring="f1", cv=CV, pos_label="no"
    )
    found = made.evaluations[made.best].metrics["score"]
    assert found == named.evaluations[named.best].metrics["f1"]
    assert made.baseline == named.baseline


@pytest.mark.parametrize(
    "scorer",
    [
        make_scorer(metrics.f1_score, average="macro"),
        make_scorer(metrics.fbeta_score, beta=2, average="macro"),
        make_scorer(metrics.cohen_kappa_score),
    ],
)
def test_the_interval_of_a_nearly_perfect_score_stays_in_range(scorer):
    report = evaluate(GaussianNB(), *load_wine(return_X_y=True), scoring=scorer, cv=CV)
    value, low, high = _ends(report.metrics["score"])
    assert 0.5 < low < value < high <= 1


def test_an_unknown_metric_is_pooled_and_its_fold_scores_are_scikit_learns():
    X, y = blobs(60, 12)
    scorer = make_scorer(metrics.fbeta_score, beta=2)
    cv = model_selection.StratifiedKFold(3)
    report = evaluate(GaussianNB(), X, y, scoring=scorer, cv=cv)
    predicted = model_selection.cross_val_predict(GaussianNB(), X, y, cv=cv)
    assert report.metrics["score"].value == metrics.fbeta_score(y, predicted, beta=2)
    expected = model_selection.cross_val_score(
        GaussianNB(), X, y, cv=cv, scoring=scorer
    )
    assert_allclose(report.fold_scores["score"], expected)


def test_one_test_set_and_leave_one_out_get_an_interval():
    X, y = line(40)
    scorer = make_scorer(metrics.mean_pinball_loss, alpha=0.9, greater_is_better=False)
    for model, cv in ((Ridge().fit(X, y), "prefit"), (Ridge(), LeaveOneOut())):
        value, low, high = _ends(
            evaluate(model, X, y, scoring=scorer, cv=cv).metrics["score"]
        )
        assert 4 * value < low < value < high < value / 4 < 0


def test_the_baseline_is_the_best_constant_by_the_scorer():
    X, y = line()
    scorer = make_scorer(metrics.mean_pinball_loss, alpha=0.9, greater_is_better=False)
    result = compare_estimators([Ridge()], X, y, scoring=scorer, cv=CV)
    best = metrics.mean_pinball_loss(y, 0 * y + np.quantile(y, 0.9), alpha=0.9)
    assert result.baseline.value == pytest.approx(-best)


def test_a_total_stays_that_of_a_fold():
    X, y = blobs(120, 120)
    scorer = make_scorer(metrics.accuracy_score, normalize=False)
    report = evaluate(
        GaussianNB(), X, y, cv=CV, scoring={"total": scorer, "share": "accuracy"}
    )
    assert_allclose(
        np.divide(_ends(report.metrics["total"]), 60),
        _ends(report.metrics["share"]),
        0.08,
    )


def test_a_score_that_can_pass_the_perfect_one_is_not_capped_by_it():
    X, y = line()
    scorer = make_scorer(lambda y, predicted: np.mean(predicted - y))
    found = evaluate(Ridge(), X, y, scoring=scorer, cv=CV).metrics["score"]
    assert found.low < 0 < found.high


def test_a_likeness_that_the_real_outputs_belie_is_dropped():
    def halved_if_large(y, predicted):
        return np.mean(y == predicted) / (2 if len(y) > 500 else 1)

    X, y = blobs(300, 300)
    scoring = {"made": make_scorer(halved_if_large), "named": "accuracy"}
    found = evaluate(GaussianNB(), X, y, cv=CV, scoring=scoring).metrics
    assert found["made"].value == pytest.approx(found["named"].value / 2)


def test_an_error_of_the_scorer_is_reported_with_its_cause():
    def broken(y, predicted):
        raise KeyError("price")

    with pytest.raises(ValueError, match="KeyError: 'price'"):
        evaluate(Ridge(), *line(), scoring=make_scorer(broken), cv=CV)
