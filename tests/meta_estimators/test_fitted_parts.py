"""A fitted part is never scored on rows that it may have seen."""

from dataclasses import dataclass
from functools import partial
from types import ModuleType, SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    GradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.exceptions import NotFittedError
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.feature_selection import SelectFromModel, SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.impute import IterativeImputer
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler, TargetEncoder

from sklearn_holdout import compare_estimators, evaluate

RNG = np.random.default_rng(0)
X, NEW_X = RNG.normal(size=(2, 80, 4))
NOISE = np.arange(80) % 2
FOREST = RandomForestClassifier(5, random_state=0).fit(X, NOISE)
FROZEN = FrozenEstimator(FOREST)


def before_a_model(step):
    return make_pipeline(step, GaussianNB())


def frozen_step(step):
    return before_a_model(FrozenEstimator(step.fit(X, NOISE)))


def closure_over(model):
    return lambda rows: model.predict(rows)


class Service:
    def __init__(self, model):
        self.model = model

    def predict(self, rows):
        return self.model.predict(rows)


def vote(rows):
    return FOREST.predict(rows)


def recursive(rows, depth=1):
    return recursive(rows, depth - 1) if depth else vote(rows)


class Client:
    def predict(self, rows):
        return vote(rows)


class Scores(BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return self._score(X)

    @staticmethod
    def _score(X):
        return FOREST.predict_proba(X)


@dataclass(slots=True)
class Experiment:
    model: object

    def predict(self, rows):
        return self.model.predict(rows)

    def features(self, rows):
        return rows[:, REGISTRY["columns"]]


REGISTRY = {"live": [FOREST], "columns": [0, 1]}
MODULE = ModuleType("production")
MODULE.forest = FOREST
HAVE_SEEN_TARGETS = {
    "frozen": FROZEN,
    "calibrated": CalibratedClassifierCV(FROZEN),
    "threshold": FixedThresholdClassifier(FROZEN),
    "voting": VotingClassifier([("a", GaussianNB()), ("b", FROZEN)]),
    "prefit stack": StackingClassifier([("a", FROZEN)], cv="prefit"),
    "first guess": GradientBoostingClassifier(init=FROZEN, n_estimators=1),
    "in a grid": GridSearchCV(
        make_pipeline(GaussianNB()), {"gaussiannb": [GaussianNB(), FROZEN]}, cv=2
    ),
    "selector's model": before_a_model(SelectFromModel(FROZEN)),
    "selector": frozen_step(SelectKBest(k=2)),
    "selector in a pipeline": frozen_step(make_pipeline(SelectKBest(k=2), PCA())),
    "encoder": frozen_step(make_column_transformer((TargetEncoder(), [0]))),
    "method as a step": before_a_model(
        make_union(FunctionTransformer(FOREST.predict_proba))
    ),
    "method": FOREST.predict,
    "partial": partial(RandomForestClassifier.predict, FOREST),
    "global": lambda rows: FOREST.predict(rows),
    "closure": closure_over(FOREST),
    "attribute": Service(FOREST),
    "attribute's attribute": Service(Service(FOREST)),
    "second function": lambda rows: vote(rows),
    "recursion": recursive,
    "method's global": Client(),
    "comprehension": lambda rows: [FOREST.predict([row])[0] for row in rows],
    "keyword": lambda rows, *, model=FOREST: model.predict(rows),
    "container": lambda rows: REGISTRY["live"][0].predict(rows),
    "slot": Experiment(FOREST),
    "own transformer": before_a_model(Scores()),
    "module": lambda rows: MODULE.forest.predict(rows),
    "namespace": closure_over(SimpleNamespace(predict=FOREST.predict)),
}


@pytest.mark.parametrize("name", HAVE_SEEN_TARGETS)
def test_a_fitted_part_is_cross_validated_only_on_request(name):
    model = HAVE_SEEN_TARGETS[name]
    with pytest.raises(ValueError, match=r'allow_frozen=True, or cv="prefit"'):
        evaluate(model, X, NOISE)
    with pytest.raises(ValueError, match=r"'old' holds a fitted"):
        compare_estimators({"new": GaussianNB(), "old": model}, X, NOISE, cv=2)
    if name != "encoder":  # It knows none of the new rows' values.
        report = evaluate(model, NEW_X, NOISE, cv=2, allow_frozen=True)
        assert "frozen" in report.to_dict()["interval_for"]


@pytest.mark.parametrize(
    "model",
    [
        frozen_step(PCA(2)),
        before_a_model(FunctionTransformer(Experiment(FOREST).features)),
        frozen_step(IterativeImputer(Ridge(), max_iter=0)),
        frozen_step(make_pipeline(StandardScaler(), PCA())),
        before_a_model(FunctionTransformer(PCA().fit(X).transform)),
        CalibratedClassifierCV(GaussianNB().fit(X, NOISE), cv=2),
    ],
)
def test_a_part_that_saw_no_target_or_is_refitted_needs_no_permission(model):
    report = evaluate(model, X, NOISE, cv=4)
    assert report.to_dict()["interval_for"] == "the model refitted on all rows"


def test_a_frozen_incumbent_faces_a_refitted_challenger():
    models = {"old": FROZEN, "new": GaussianNB()}
    result = compare_estimators(models, NEW_X, NOISE, allow_frozen=True)
    accuracy = result.evaluations["old"].metrics["accuracy"].value
    assert accuracy == pytest.approx(FOREST.score(NEW_X, NOISE))
    text = " ".join(str(result).split())
    assert "old: each interval is for the frozen model as it is" in text
    assert "new: each interval is for the model refitted on all rows" in text


def test_a_function_is_not_said_to_be_refitted():
    report = evaluate(lambda rows: (rows[:, 0] > 0).astype(int), X, NOISE)
    assert "refitted" not in str(report)


@pytest.mark.parametrize("columns", [["c 0", "c 1", "c_2", "d"], [0, 1, 2, 3]])
def test_lightgbm_gets_its_columns_in_the_order_of_its_fit(columns):
    lightgbm = pytest.importorskip("lightgbm")
    frame, y = pd.DataFrame(X, columns=columns), (X[:, 0] > 0).astype(int)
    model = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1).fit(frame, y)
    expected, shuffled = model.predict(frame), frame.iloc[:, ::-1].copy()
    shuffled[columns[-1] * 2] = 0.0
    for each in (model, model.predict, FixedThresholdClassifier(model)):
        report = evaluate(each, shuffled, y, cv="prefit")
        assert_array_equal(report.predictions.y_pred, expected)
    report = evaluate(FrozenEstimator(model), shuffled, y, cv=2, allow_frozen=True)
    assert report.metrics["accuracy"].value == pytest.approx(np.mean(expected == y))
    with pytest.raises(ValueError, match="fitted Booster"):
        evaluate(model.booster_, frame, y)


def test_a_threshold_on_a_fitted_model_is_scored_as_it_is():
    model = FixedThresholdClassifier(FOREST, threshold=0.3)
    report = evaluate(model, NEW_X, NOISE, cv="prefit")
    expected = FOREST.predict_proba(NEW_X)[:, 1] >= 0.3
    assert_array_equal(report.predictions.y_pred, expected)
    with pytest.raises(NotFittedError):
        evaluate(FixedThresholdClassifier(GaussianNB()), X, NOISE, cv="prefit")


@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline])
def test_a_gaussian_process_is_not_scored_on_its_prior(wrap):
    model, y = wrap(GaussianProcessRegressor()), X[:, 0]
    with pytest.raises(NotFittedError):
        evaluate(model, X, y, cv="prefit")
    assert evaluate(model.fit(X, y), X, y, cv="prefit").metrics["r2"].value > 0.99
    with pytest.raises(ValueError, match="allow_frozen"):
        evaluate(FrozenEstimator(model), X, y)


@pytest.mark.parametrize(("log_mean", "rounded"), [(1, False), (3, True), (5, True)])
def test_a_function_that_predicts_counts_is_a_regression(log_mean, rounded):
    def predict(rows):
        mean = np.exp(log_mean + rows[:, 0] / 2)
        return mean.round().astype(int) if rounded else mean

    rng = np.random.default_rng(0)
    rows = rng.normal(size=(300, 1))
    counts = rng.poisson(predict(rows))
    report = evaluate(predict, rows, counts, cv="prefit")
    expected = root_mean_squared_error(counts, predict(rows))
    assert report.metrics["root_mean_squared_error"].value == pytest.approx(expected)


def test_a_function_that_predicts_numbered_classes_is_a_classifier():
    labels = np.arange(80) % 4
    report = evaluate(lambda rows: rows.argmax(axis=1), X, labels, cv="prefit")
    assert "accuracy" in report.metrics
