import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC

import sklearn_holdout
from sklearn_holdout import BayesClassifier, BayesProblem, problems
from sklearn_holdout._bayes.true_error import TrueErrors

from .examples import assert_counts_agree, normal, three_normals, two_normals


def fitted(model, problem):
    return model.fit(*problem.sample(200, random_state=0))


def assert_holds(estimate, truth):
    assert abs(estimate.value - truth) <= estimate.high - estimate.low


def test_a_hand_written_rule_gets_its_true_error():
    problem = BayesProblem([stats.norm(), stats.norm(2)])
    estimate = problem.error(lambda X: X[:, 0] > 0.5)
    assert_holds(estimate, (stats.norm.sf(0.5) + stats.norm.sf(1.5)) / 2)
    assert estimate.high - estimate.low < 5e-4


def test_a_linear_rule_behind_a_scaler_has_the_closed_form():
    problem = BayesProblem([normal([1e6, 0]), normal([1e6 + 1, 2])])
    model = fitted(make_pipeline(StandardScaler(), LogisticRegression()), problem)
    slope = model[1].coef_[0] / model[0].scale_
    z = model.decision_function([[1e6, 0], [1e6 + 1, 2]]) / np.linalg.norm(slope)
    expected = (stats.norm.cdf(z[0]) + stats.norm.sf(z[1])) / 2
    assert problem.error(model).value == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize(
    "problem",
    [
        two_normals(costs={("yes", "no"): 4}),
        three_normals(),
        problems.ripley(),
        BayesProblem([normal([k % 3, k // 3], 0.2) for k in range(6)]),
        BayesProblem([stats.norm(k) for k in range(4)]),
        BayesProblem([normal(row) for row in np.eye(3, 6)]),
    ],
)
@pytest.mark.parametrize(
    "model",
    [
        LinearDiscriminantAnalysis(),
        make_pipeline(MinMaxScaler(), "passthrough", LinearSVC()),
        make_pipeline(StandardScaler(), NearestCentroid()),
        GridSearchCV(RidgeClassifier(), {"alpha": [1]}, cv=2),
    ],
)
def test_exact_errors_of_linear_models_agree_with_their_predictions(problem, model):
    exact = problem.error(FrozenEstimator(fitted(model, problem)))
    assert exact.method.startswith("exact")
    assert_holds(problem.error(model.predict, n_samples=2**14), exact.value)


class Contrary(LogisticRegression):
    def predict(self, X):
        return self.classes_[(self.decision_function(X) < 0).astype(int)]


@pytest.mark.parametrize(
    "model",
    [
        Contrary(),
        SVC(),
        make_pipeline(MinMaxScaler(clip=True), LogisticRegression()),
        NearestCentroid(metric="manhattan"),
    ],
)
def test_models_that_only_look_linear_are_integrated(model):
    problem = two_normals()
    estimate = problem.error(fitted(model, problem), n_samples=2**12)
    assert not estimate.method.startswith("exact")
    assert_counts_agree(estimate, problem, model.predict, n_rows=10_000)


def test_any_rule_is_exact_on_a_small_discrete_problem():
    estimate = problems.led().error(lambda X: np.where(X[:, 0] == 1, 8, 1))
    assert estimate.low == estimate.high == pytest.approx(1 - 0.1 * 0.9 * 2)


def test_a_model_fitted_on_a_frame_gets_a_frame():
    problem = two_normals()
    X, y = problem.sample(200, random_state=0)
    named = make_pipeline(make_column_transformer(("passthrough", ["b"])), GaussianNB())
    named.fit(pd.DataFrame(X, columns=["a", "b"]), y)
    plain = GaussianNB().fit(X[:, 1:], y)
    assert problem.error(named) == problem.error(lambda X: plain.predict(X[:, 1:]))


def test_a_mistake_too_rare_to_be_seen_is_still_inside_the_interval():
    problem = BayesProblem([stats.norm(), stats.norm(2)])
    estimate = problem.error(lambda X: (X[:, 0] > 1) & (X[:, 0] < 7), n_samples=2**10)
    assert estimate.high > stats.norm.sf(1) + stats.norm.sf(5) / 2


def test_the_bayes_classifier_has_the_bayes_error_in_either_mode():
    problem = problems.ripley()
    best = BayesClassifier(problem)
    assert (
        problem.error(best) == problem.asymptotic_error(best) == problem.bayes_error()
    )


def test_differences_are_paired_and_one_failure_spoils_nothing():
    problem = BayesProblem([stats.norm(), stats.norm(2)])

    def above(cut):
        return lambda X: X[:, 0] > cut

    def spoiler(X):
        X[:] = 0
        raise RuntimeError("broken")

    def truth(cut):
        return (stats.norm.sf(cut) + stats.norm.sf(2 - cut)) / 2

    linear = fitted(LogisticRegression(), problem)
    models = [spoiler, above(0), above(0.1), above(0), linear, BayesClassifier(problem)]
    losses = TrueErrors(problem, models, asymptotic=False)
    assert list(losses.failures) == [0]
    assert losses.error(1) == problem.error(above(0))
    assert_holds(losses.excess(1), truth(0) - truth(1))
    assert_holds(losses.difference(1, 2), truth(0) - truth(0.1))
    cut = -linear.intercept_[0] / linear.coef_[0, 0]
    assert_holds(losses.difference(4, 1), truth(cut) - truth(0))
    assert losses.difference(1, 2).p_value < 1e-9
    assert losses.difference(1, 3).p_value == losses.difference(4, 4).p_value == 1
    exact = losses.difference(4, 5)
    assert exact.low == exact.high == pytest.approx(truth(cut) - truth(1), abs=1e-12)
    assert exact.p_value == 0


@pytest.mark.parametrize(
    ("classifier", "message"),
    [
        (LogisticRegression(), "must be fitted.*asymptotic_error"),
        (LogisticRegression, "a fitted classifier, or a function"),
        (LinearRegression().fit(np.eye(2), [0, 1]), "must predict labels"),
        (LogisticRegression().fit(np.eye(2), [0, 1]), "problem's labels, 'no', 'yes'"),
        (LogisticRegression().fit(np.eye(2, 3), ["no", "yes"]), "fitted on 3 column"),
        (lambda X: X[:, 0], "problem's labels"),
        (lambda X: ["no"], "1 entries"),
    ],
)
def test_a_classifier_for_another_problem_is_refused(classifier, message):
    with pytest.raises((TypeError, ValueError), match=message):
        two_normals().error(classifier)


def test_too_many_points_are_refused():
    with pytest.raises(ValueError, match="n_samples must be at most"):
        two_normals().error(len, n_samples=10**9)


def test_a_linear_rule_is_exact_in_our_search_and_behind_scaled_columns():
    problem = two_normals()
    columns = make_column_transformer((StandardScaler(), [1]), remainder="passthrough")
    search = sklearn_holdout.GridSearchCV(make_pipeline(columns, RidgeClassifier()), {})
    error = problem.error(fitted(search, problem))
    assert error.method.startswith("exact")
    assert_counts_agree(error, problem, search.predict)


@pytest.mark.parametrize("wrap", [lambda m: m, lambda m: GridSearchCV(m, {}, cv=2)])
def test_a_skipped_first_step_does_not_hide_the_column_names(wrap):
    problem = two_normals()
    X, y = problem.sample(200, random_state=0)
    steps = make_column_transformer((StandardScaler(), ["b"])), LogisticRegression()
    frame = pd.DataFrame(X, columns=["a", "b"])
    skipping = wrap(make_pipeline("passthrough", *steps)).fit(frame, y)
    plain = make_pipeline(*steps).fit(frame, y)
    assert problem.error(skipping).value == pytest.approx(problem.error(plain).value)


def test_a_linear_rule_among_very_many_classes_is_sampled():
    problem = BayesProblem([stats.norm(2 * place) for place in range(60)])
    error = problem.asymptotic_error(NearestCentroid(), n_samples=2**11)
    assert error.method.startswith("regret")
    assert error.value == pytest.approx(2 * stats.norm.sf(1) * 59 / 60)
