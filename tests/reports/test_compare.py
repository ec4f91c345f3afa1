import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid
from sklearn.svm import SVC

from sklearn_holdout import (
    BayesBenchmarkScorer,
    BayesClassifier,
    BayesProblem,
    Estimate,
    LeaveOneOut,
    compare_estimators,
    estimate_bayes_error,
    evaluate,
    problems,
)

from .examples import Raising, blobs, line, logistic

X, y = blobs(90, 60)
MODELS = {
    "guess": DummyClassifier(),
    "bayes": GaussianNB(),
    "lda": LinearDiscriminantAnalysis(),
}
PROBLEM = BayesProblem([stats.norm(0), stats.norm(2)])
COSTLY = BayesProblem([stats.norm(0), stats.norm(2)], costs={(1, 0): 4})


@pytest.fixture(scope="module")
def result():
    return compare_estimators(MODELS, X, y, bayes=0.14)


def test_models_are_ranked_and_the_clearly_worse_are_not_tied(result):
    assert result.ranking[-1] == "guess"
    assert result.tied_with_best == result.ranking[:2]
    assert result.best == result.ranking[0]
    assert result.evaluations["bayes"].metrics == evaluate(GaussianNB(), X, y).metrics
    assert "cannot tell it from" in str(result)


def test_a_difference_is_a_minus_b_and_is_antisymmetric(result):
    gap, back = (
        result.difference(*pair, "f1") for pair in [("lda", "guess"), ("guess", "lda")]
    )
    assert gap.value == pytest.approx(result.evaluations["lda"].metrics["f1"].value)
    assert (gap.value, gap.low, gap.p_value) == (-back.value, -back.high, back.p_value)
    assert gap.low > 0
    assert gap.p_value < 0.001
    with pytest.raises(ValueError, match="model must be one of"):
        result.difference("lda", "tree")
    with pytest.raises(ValueError, match="metric must be one of"):
        result.difference("lda", "guess", "r2")


def test_a_loss_ranks_the_smallest_first():
    assert (
        compare_estimators([DummyRegressor(), Ridge()], *line(), cv=3).best == "ridge"
    )


def test_a_list_is_named_as_pipeline_steps_are():
    def first_column(rows):
        return (rows[:, 0] < 0).astype(int)

    models = [GaussianNB(), logistic(), GaussianNB(), first_column, ("mine", SVC())]
    names = {
        "gaussiannb-1",
        "gaussiannb-2",
        "logisticregression",
        "first_column",
        "mine",
    }
    assert set(compare_estimators(models, X, y, cv=2).ranking) == names


def test_fitted_models_may_know_different_columns():
    frame = pd.DataFrame(X, columns=list("abcd"))
    models = {names: GaussianNB().fit(frame[list(names)], y) for names in ("ba", "cd")}
    result = compare_estimators(models, frame, y, cv="prefit")
    assert result.tied_with_best == ["ba"]
    accuracy = result.evaluations["ba"].metrics["accuracy"].value
    assert accuracy == pytest.approx(models["ba"].score(frame[["b", "a"]], y))


def test_one_failure_loses_no_other_result():
    models = {
        "ok": GaussianNB(),
        **{m: Raising(m) for m in ("fit", "predict", "predict_proba")},
    }
    result = compare_estimators(models, X, y, cv=3)
    assert result.ranking == ["ok", "predict_proba"]
    assert dict(result.failures) == {
        m: f"RuntimeError: no {m} today" for m in ("fit", "predict")
    }
    assert (
        "no predict_proba today"
        in result.evaluations["predict_proba"].left_out["roc_auc"]
    )
    assert "fit failed: RuntimeError: no fit today." in str(result)
    with pytest.raises(ValueError, match="no fit today"):
        result.difference("ok", "fit")
    result = compare_estimators([SVC(), GaussianNB()], X, y, cv=3, scoring="log_loss")
    assert "no predict_proba" in result.failures["svc"]


def test_if_all_fail_that_is_an_error_with_the_causes():
    with pytest.raises(ValueError, match=r"(?s)Every model failed.*no fit today"):
        compare_estimators([Raising(), Raising("predict")], X, y, cv=2)


@pytest.mark.parametrize("cv", [2, "prefit"])
def test_an_interrupt_is_no_models_failure(cv):
    model = Raising("predict", KeyboardInterrupt).fit(X, y)
    with pytest.raises(KeyboardInterrupt):
        compare_estimators([GaussianNB().fit(X, y), model], X, y, cv=cv, progress=True)


def test_leave_one_out_on_few_rows_calls_no_difference_real():
    result = compare_estimators(MODELS, X[:40], y[:40], cv=LeaveOneOut())
    assert len(result.tied_with_best) == 3
    assert result.difference("lda", "guess").p_value > 0.05


@pytest.mark.parametrize(
    ("keywords", "expected"),
    [
        ({}, 0.6),
        ({"costs": {(1, 0): 5}}, 0.6),
        ({"sample_weight": 1 + 2.0 * y}, 2 / 3),
        ({"scoring": "f1"}, 0.8 / 1.4),
        ({"scoring": "roc_auc"}, 0.5),
        ({"scoring": "log_loss"}, stats.entropy([0.6, 0.4])),
        ({"scoring": "mean_absolute_error"}, 0.4),
    ],
)
def test_the_baseline_is_the_best_constant_label(keywords, expected):
    result = compare_estimators([GaussianNB()], X, y, cv=2, **keywords)
    assert result.baseline.value == pytest.approx(expected)


@pytest.mark.parametrize(
    "name",
    [
        "r2",
        "mean_absolute_error",
        "mean_absolute_percentage_error",
        "mean_squared_log_error",
        "max_error",
    ],
)
def test_no_constant_number_beats_the_baseline(name):
    rows, numbers = line(21)
    numbers = np.exp(numbers - 20)
    constants = {c: DummyRegressor(strategy="constant", constant=c) for c in numbers}
    result = compare_estimators(constants, rows, numbers, cv=2, scoring=name)
    lead = result.evaluations[result.best].metrics[name].value - result.baseline.value
    assert (-lead if name == "r2" else lead) >= -1e-12


def test_a_comparison_pickles_and_gives_a_frame_and_json(result):
    copy = pickle.loads(pickle.dumps(result))
    assert copy.difference("lda", "bayes") == result.difference("lda", "bayes")
    kept = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    frame = result.to_frame()
    assert kept["ranking"] == list(frame.index) == result.ranking
    assert frame.loc["guess", "excess"] == kept["excess"]["guess"]["value"]


def test_a_known_number_is_taken_from_the_error_rate_whatever_ranks():
    result = compare_estimators(MODELS, X, y, cv=3, bayes=0.45, scoring="roc_auc")
    error = evaluate(GaussianNB(), X, y, cv=3).metrics["error_rate"]
    excess = result.excess["bayes"]
    expected = np.array([error.value, error.low, error.high]) - 0.45
    assert [excess.value, excess.low, excess.high] == pytest.approx(expected)
    assert excess.value < 0
    assert "as given" in str(result)


def test_an_estimated_bound_says_so_and_widens_the_excess():
    groups = np.arange(150) % 30
    result = compare_estimators([GaussianNB()], X, y, bayes="estimate", groups=groups)
    alone = estimate_bayes_error(X, y, groups=groups)
    assert result.bayes_error.value == alone.value
    assert result.bayes_error.high == pytest.approx(
        min(alone.high, 1 - result.selected.low)
    )
    error, excess = (
        result.evaluations["gaussiannb"].metrics["error_rate"],
        result.excess["gaussiannb"],
    )
    assert excess.value == pytest.approx(max(0, error.value - result.bayes_error.value))
    assert excess.high - excess.value > error.high - error.value
    assert "Estimated Bayes error" in str(result)


@pytest.mark.parametrize("problem", [PROBLEM, COSTLY])
def test_with_a_problem_and_data_the_excess_is_the_mean_regret(problem):
    rows, labels = problem.sample(200, random_state=0)
    models = {"rule": BayesClassifier(problem), "fit": NearestCentroid()}
    scoring = {"regret": BayesBenchmarkScorer(problem)}
    result = compare_estimators(models, rows, labels, bayes=problem, scoring=scoring)
    found = result.evaluations["fit"].predictions
    risks = (problem.posterior(rows) @ problem.costs)[found.row]
    regret = np.mean(risks[np.arange(1000), found.y_pred] - risks.min(axis=1))
    assert result.excess["fit"].value == pytest.approx(regret)
    assert result.evaluations["fit"].metrics["regret"].value == pytest.approx(-regret)
    assert result.excess["rule"].value == 0
    assert "Exact Bayes error" in str(result)


def test_a_problems_costs_rank_the_models():
    data = COSTLY.sample(60, random_state=0)
    assert (
        compare_estimators([GaussianNB()], *data, cv=2, bayes=COSTLY).metric == "cost"
    )


def test_without_data_fitted_models_are_ranked_by_their_true_error():
    fitted = LinearDiscriminantAnalysis().fit(*PROBLEM.sample(20, random_state=0))
    models = {"far": lambda rows: (rows[:, 0] > 3).astype(int), "lda": fitted}
    models |= {"rule": BayesClassifier(PROBLEM), "broken": lambda rows: 1 / 0}
    result = pickle.loads(pickle.dumps(compare_estimators(models, bayes=PROBLEM)))
    assert result.ranking == ["rule", "lda", "far"]
    assert list(result.failures) == ["broken"]
    assert str(result).startswith("True error rate")
    far = (stats.norm.sf(3) + stats.norm.cdf(1)) / 2
    assert result.excess["far"].value == pytest.approx(far - stats.norm.sf(1), abs=1e-4)
    assert result.difference("far", "rule").value == pytest.approx(
        result.excess["far"].value
    )
    assert result.difference("far", "rule", "accuracy").high < 0
    assert result.baseline.value == 0.5
    json.dumps(result.to_dict(), allow_nan=False)


def test_without_data_unfitted_models_are_ranked_by_their_limit():
    models = [NearestCentroid(), LinearDiscriminantAnalysis(), SVC()]
    result = compare_estimators(models, bayes=problems.twonorm())
    assert len(result.tied_with_best) == 2
    assert list(result.failures) == ["svc"]
    assert str(result).startswith("Asymptotic error rate")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"estimators": GaussianNB()}, "call evaluate"),
        ({"estimators": logistic()}, "call evaluate"),
        ({"estimators": []}, "at least one"),
        ({"estimators": {"a": "svc"}}, r"estimators\['a'\] must be"),
        ({"estimators": [GaussianNB(), Ridge()]}, "all classifiers or all regressors"),
        ({"estimators": [Ridge()], "bayes": 0.1}, "one class for each row"),
        ({"y": None}, "y must be given"),
        ({"X": None, "y": None, "bayes": 0.1}, "X must be given"),
        ({"bayes": 14}, "bayes must be"),
        ({"bayes": "exact"}, "bayes must be"),
        ({"bayes": "estimate", "sample_weight": y + 1}, "cannot take sample_weight"),
        ({"bayes": PROBLEM, "costs": {(0, 1): 2}}, "must be the problem's"),
        ({"bayes": PROBLEM, "X": X[:, :1] + 9}, "do not come from the problem"),
        ({"bayes": PROBLEM, "X": None, "y": None, "scoring": "f1"}, "needs data"),
        (
            {
                "bayes": PROBLEM,
                "X": None,
                "y": None,
                "estimators": [SVC(), SVC().fit(X, y)],
            },
            "all fitted or all unfitted",
        ),
    ],
)
def test_bad_input_gets_a_short_error(keywords, message):
    with pytest.raises((ValueError, TypeError), match=message) as caught:
        compare_estimators(**{"estimators": MODELS, "X": X, "y": y, **keywords})
    assert len(str(caught.value)) < 300


def test_an_earlier_estimate_serves_as_the_bound():
    bound = Estimate(0.1, 0.05, 0.15, 0.95, "estimated earlier")
    assert "at most 0.150" in str(compare_estimators(MODELS, X, y, cv=2, bayes=bound))
