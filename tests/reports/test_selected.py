"""The winner's score, and a search as the models of a comparison."""

import numpy as np
import pytest
from scipy.stats import loguniform
from sklearn import model_selection
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from sklearn_holdout import (
    GridSearchCV,
    KFold,
    RandomizedSearchCV,
    compare_estimators,
    compare_predictions,
    from_dict,
)

from .examples import blobs, logistic

X, y = blobs(90, 60)


def guesses(n_models, n_rows, seed):
    rng = np.random.RandomState(seed)
    return np.arange(n_rows) % 2, dict(
        enumerate(rng.randint(2, size=(n_models, n_rows)))
    )


@pytest.mark.parametrize("metric", ["accuracy", "error_rate"])
def test_the_correction_is_the_bootstraps(metric):
    truth, models = guesses(12, 200, seed=0)
    is_right = np.array(list(models.values())) == truth
    rng, scores = np.random.RandomState(1), []
    for counts in rng.multinomial(200, np.full(200, 1 / 200), size=3000):
        winner = (is_right @ counts + rng.rand(12)).argmax()
        scores.append(is_right[winner, counts == 0].mean())
    expected = np.mean(scores) if metric == "accuracy" else 1 - np.mean(scores)
    result = compare_predictions(truth, models, scoring=metric)
    assert result.selected.value == pytest.approx(expected, abs=0.004)
    assert abs(result.evaluations[result.best].metrics[metric].value - expected) > 0.02


def test_the_best_of_many_guesses_is_worth_a_guess():
    results = [
        compare_predictions(*guesses(25, 100, seed), scoring="accuracy")
        for seed in range(30)
    ]
    found = [each.selected for each in results]
    assert np.mean([each.value for each in found]) == pytest.approx(0.5, abs=0.02)
    assert sum(each.low < 0.5 < each.high for each in found) >= 28
    assert np.mean([each.high - each.low for each in found]) < 0.3
    text = " ".join(str(results[0]).split())
    assert f"best of 25, its accuracy is {found[0]:.3f}." in text


def test_copies_of_a_row_in_a_group_do_not_shrink_the_correction():
    truth, models = guesses(25, 100, seed=0)
    rows = np.arange(100).repeat(9)
    copied = {name: each[rows] for name, each in models.items()}
    ours = compare_predictions(truth[rows], copied, groups=rows).selected.value
    assert ours == pytest.approx(
        compare_predictions(truth, models).selected.value, abs=0.01
    )


def test_a_clear_winner_keeps_its_score():
    truth, models = guesses(5, 400, seed=0)
    good = np.where(np.arange(400) < 40, 1 - truth, truth)
    result = compare_predictions(truth, models | {"good": good, "twin": good})
    plain, found = result.evaluations["good"].metrics["accuracy"], result.selected
    assert (found.value, found.low) == pytest.approx((plain.value, plain.low))
    assert "Allowing" not in str(result)


@pytest.mark.parametrize(
    "scoring", ["gini", "neg_median_absolute_error", lambda m, X, y: m.score(X, y)]
)
def test_any_kind_of_scorer_is_corrected(scoring):
    noise = np.random.RandomState(0).randn(150, 3)
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": range(1, 12, 2)})
    result = compare_estimators(search, noise, y, scoring=scoring, cv=5)
    plain = result.evaluations[result.best].metrics[result.metric].value
    is_loss = result.metric.endswith("error")
    assert result.selected.value >= plain if is_loss else result.selected.value < plain


@pytest.mark.parametrize("search", [GridSearchCV, model_selection.GridSearchCV])
def test_a_searchs_candidates_are_the_models(search):
    grid, cv = {"logisticregression__C": [1e-3, 0.1, 10]}, KFold(3, random_state=0)
    scoring = ["accuracy", "neg_log_loss"]
    search = search(logistic(), grid, cv=cv, scoring=scoring, refit="neg_log_loss")
    result = compare_estimators(search, X, y)
    assert not hasattr(search, "cv_results_")
    assert (result.metric, set(result.ranking)) == (
        "log_loss",
        {"C=0.001", "C=0.1", "C=10"},
    )
    assert result.params[result.best] == search.fit(X, y).best_params_
    assert result.evaluations[result.best].metrics["log_loss"].value == pytest.approx(
        -search.best_score_, rel=1e-3
    )
    opened = from_dict(result.to_dict())
    assert (opened.params, opened.selected) == (result.params, result.selected)
    with pytest.raises(ValueError, match="unfitted search"):
        compare_estimators(search, X, y)


def test_the_calls_own_arguments_come_first():
    space = {"var_smoothing": loguniform(1e-3, 10)}
    search = RandomizedSearchCV(GaussianNB(), space, n_iter=4, cv=3, random_state=0)
    result = compare_estimators(
        search.set_params(scoring="f1"), X, y, cv=2, scoring="recall"
    )
    assert len(result.evaluations[result.best].fold_scores["recall"]) == 2
    assert list(result.params.values()) == search.fit(X, y).cv_results_["params"]


def test_candidates_that_spell_alike_are_all_kept():
    search = GridSearchCV(GaussianNB(), {"var_smoothing": [0.1, 0.100001, 0.1]})
    assert len(compare_estimators(search, X, y, cv=2).ranking) == 3


def test_too_many_candidates_are_refused_before_any_fit():
    search = GridSearchCV(GaussianNB(), {"var_smoothing": np.arange(1, 1001)})
    rows = np.arange(100_000.0)[:, None]
    with pytest.raises(ValueError, match="1,000 models"):
        compare_estimators(search, rows, rows[:, 0] % 2, cv=5)
