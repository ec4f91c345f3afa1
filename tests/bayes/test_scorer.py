import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import config_context
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.model_selection import GridSearchCV, KFold, LeaveOneOut, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import minmax_scale, scale

import sklearn_holdout
from sklearn_holdout import (
    BayesBenchmarkScorer,
    BayesClassifier,
    BayesProblem,
    problems,
)
from sklearn_holdout._metrics import RowScorer

from .examples import three_normals, two_normals

PROBLEM = two_normals(costs={("yes", "no"): 3})
X, y = PROBLEM.sample(300, random_state=0)
WEIGHTS = np.random.RandomState(0).exponential(size=len(y))
SCORER = BayesBenchmarkScorer(PROBLEM)
MODEL = GaussianNB().fit(X, y)


def test_the_score_is_minus_the_mean_regret():
    risks = PROBLEM.posterior(X) @ PROBLEM.costs
    chosen = np.where(MODEL.predict(X) == "no", risks[:, 0], risks[:, 1])
    scores = risks.min(axis=1) - chosen
    assert SCORER(MODEL, X, y) == pytest.approx(scores.mean())
    assert SCORER(MODEL, X, y, WEIGHTS) == pytest.approx(
        scores @ WEIGHTS / WEIGHTS.sum()
    )
    assert isinstance(SCORER, RowScorer)
    rows = np.array([7, 7, 250, 3] * 20)
    by_row = SCORER.prepare_row_scores(pd.DataFrame(X), pd.Categorical(y))
    assert by_row(rows, MODEL.predict(X[rows])) == pytest.approx(scores[rows])


def test_the_score_is_unbiased_and_far_steadier_than_accuracy():
    problem = problems.waveform()
    model = LinearDiscriminantAnalysis().fit(*problem.sample(1000, random_state=0))
    X, y = problem.sample(50_000, random_state=1)
    predicted = model.predict(X)
    by_row = BayesBenchmarkScorer(problem).prepare_row_scores(X, y)
    scores = by_row(np.arange(len(y)), predicted)
    whole = BayesBenchmarkScorer(problem, over="population")(model, X[:5], y[:5])
    assert scores.mean() == pytest.approx(whole, abs=5 * stats.sem(scores))
    assert (predicted == y).var() > 8 * scores.var()


def test_the_population_score_ignores_which_rows_are_given():
    scorer = BayesBenchmarkScorer(PROBLEM, over="population")
    excess = PROBLEM.error(MODEL).value - PROBLEM.bayes_error().value
    assert scorer(MODEL, X[:1], y[:1]) == scorer(MODEL, X, y) == pytest.approx(-excess)
    assert scorer(BayesClassifier(PROBLEM), X, y) == 0
    assert scorer.prepare_row_scores(X, y) is None


def test_a_number_is_compared_with_the_counted_error():
    expected = 0.1 - (1 - MODEL.score(X, y, WEIGHTS))
    assert BayesBenchmarkScorer(0.1)(MODEL, X, y, WEIGHTS) == pytest.approx(expected)
    with pytest.raises(ValueError, match="labels like those of y"):
        BayesBenchmarkScorer(0.1)(MODEL, X, y == "yes")


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("in_a_dict", [False, True])
def test_weights_reach_the_scorer_in_a_search(routing, in_a_dict):
    train, test = np.arange(200), np.arange(200, 300)
    model = GaussianNB().fit(X[train], y[train], WEIGHTS[train])
    expected = SCORER(model, X[test], y[test], WEIGHTS[test])
    with config_context(enable_metadata_routing=routing):
        search = GridSearchCV(
            GaussianNB().set_fit_request(sample_weight=True) if routing else model,
            {},
            scoring={"a": SCORER, "b": clone(SCORER)} if in_a_dict else SCORER,
            refit=in_a_dict and "a",
            cv=[(train, test)],
            error_score="raise",
        )
        assert clone(search).fit(X, y, sample_weight=WEIGHTS).best_score_ == expected


def test_weights_can_be_declined_under_routing():
    with config_context(enable_metadata_routing=True):
        scorer = clone(clone(SCORER).set_score_request(sample_weight=False))
        assert not scorer.get_metadata_routing().consumes("score", ["sample_weight"])


def test_other_processes_give_the_same_scores():
    serial = cross_val_score(GaussianNB(), X, y, scoring=SCORER)
    spread = cross_val_score(GaussianNB(), X, y, scoring=SCORER, n_jobs=2)
    assert spread.tolist() == serial.tolist()
    ours = sklearn_holdout.cross_val_score(GaussianNB(), X, y, scoring=SCORER, n_jobs=2)
    assert ours == pytest.approx(serial)


@pytest.mark.parametrize("cv", [KFold(10), LeaveOneOut(), 5])
def test_sorted_stratified_and_one_row_folds_pass(cv):
    order = np.argsort(y[:60])
    scores = cross_val_score(
        GaussianNB(), X[order], y[order], scoring=SCORER, cv=cv, error_score="raise"
    )
    assert (scores <= 0).all()


@pytest.mark.parametrize(
    "problem",
    [
        problems.led(),
        problems.ringnorm(),
        three_normals(),
        BayesProblem([stats.uniform(), stats.cauchy()]),
    ],
)
def test_rows_from_the_problem_pass(problem):
    scorer, best = BayesBenchmarkScorer(problem), BayesClassifier(problem)
    for seed, n_rows in enumerate([1, 2, 5, 30, 200, 1000] * 4 + [30_000]):
        X, y = problem.sample(n_rows, random_state=seed)
        assert scorer(best, X.astype(np.float32), y) == 0


@pytest.mark.parametrize("over", ["test", "population"])
@pytest.mark.parametrize(
    "problem", [problems.waveform(), problems.ripley(), problems.ringnorm(), PROBLEM]
)
@pytest.mark.parametrize(
    "spoil",
    [
        lambda X, y: (scale(X), y),
        lambda X, y: (minmax_scale(X), y),
        lambda X, y: (X, np.where(y == y[0], y[y != y[0]][0], y[0])),
        lambda X, y: (X, y[::-1]),
        lambda X, y: (X[:1] * 1000, y[:1]),
    ],
    ids=["standardised", "squeezed", "swapped", "shuffled", "one far row"],
)
def test_rows_from_elsewhere_are_an_error(over, problem, spoil):
    X, y = spoil(*problem.sample(200, random_state=0))
    with pytest.raises(ValueError, match="do not come from the problem"):
        BayesBenchmarkScorer(problem, over=over).prepare_row_scores(X, y)


def test_other_columns_labels_and_values_are_an_error():
    with pytest.raises(ValueError, match="2 column"):
        SCORER(MODEL, X[:, :1], y)
    with pytest.raises(ValueError, match="y must hold the problem's labels"):
        SCORER(MODEL, X, y == "yes")
    with pytest.raises(ValueError, match="output must hold the problem's labels"):
        SCORER(LogisticRegression().fit(X, y == "yes"), X, y)
    with pytest.raises(ValueError, match="row 0 is impossible"):
        BayesBenchmarkScorer(problems.led()).prepare_row_scores([[0.5] * 7], [0])


def test_decision_values_are_not_mistaken_for_rows():
    problem = BayesProblem([stats.norm(-1), stats.norm(1)])
    model = RidgeClassifierCV(scoring=BayesBenchmarkScorer(problem))
    with pytest.raises(ValueError, match="RidgeClassifierCV passes decision values"):
        model.fit(*problem.sample(20, random_state=0))


@pytest.mark.parametrize(
    ("bayes", "options", "message"),
    [
        (problems.led, {}, "bayes must be a BayesProblem"),
        (13.3, {}, "from 0 to below 1"),
        (0.1, {"over": "population"}, "needs a BayesProblem"),
        (PROBLEM, {"over": "train"}, "over must be one of"),
    ],
)
def test_bad_parameters_are_refused_at_once(bayes, options, message):
    with pytest.raises(ValueError, match=message):
        BayesBenchmarkScorer(bayes, **options)


@pytest.mark.parametrize("over", ["test", "population"])
@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("in_a_dict", [False, True])
def test_our_search_gives_scikit_learns_weighted_scores(over, routing, in_a_dict):
    scorer = BayesBenchmarkScorer(PROBLEM, over=over, n_samples=2**8)
    with config_context(enable_metadata_routing=routing):
        model = GaussianNB()
        ours, theirs = (
            search(
                model.set_fit_request(sample_weight=True) if routing else model,
                {"var_smoothing": [1e-9, 0.5]},
                scoring={"score": scorer, "b": scorer} if in_a_dict else scorer,
                refit=False,
                cv=2,
                error_score="raise",
            ).fit(X, y, sample_weight=WEIGHTS)
            for search in (sklearn_holdout.GridSearchCV, GridSearchCV)
        )
    expected = theirs.cv_results_["mean_test_score"]
    assert ours.cv_results_["mean_test_score"] == pytest.approx(expected)


@pytest.mark.parametrize("over", ["test", "population"])
def test_our_functions_let_the_error_for_foreign_rows_through(over):
    scorer = BayesBenchmarkScorer(PROBLEM, over=over)
    with pytest.raises(ValueError, match="do not come from the problem"):
        sklearn_holdout.cross_val_score(GaussianNB(), scale(X), y, scoring=scorer)
    with pytest.raises(ValueError, match="do not come from the problem"):
        sklearn_holdout.GridSearchCV(GaussianNB(), {}, scoring=scorer).fit(scale(X), y)
