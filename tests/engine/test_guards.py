"""A faulty shortcut never reaches the user, wherever in the plan it runs."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_holdout._engine import (
    Candidate,
    CrossValidation,
    predict_held_out,
)
from sklearn_holdout._engine.responses import ask
from sklearn_holdout._shortcuts import forests, ridge
from sklearn_holdout._splitters.splits import draw_splits

from ..shortcuts.parity import SPLITTERS, assert_parity, make_data
from ..shortcuts.tables import make_table, usual_steps

FOLDS, LABELS = SPLITTERS["k-fold"], (("predict",),)


@pytest.fixture
def spoil_ridge(monkeypatch):
    """Have a function change ridge's predictions in place, given the splits."""
    solve = ridge.SHORTCUT.solve

    def install(change):
        def faulty(models, data):
            results = solve(models, data)
            for result in results:
                change(result.responses["predict"], data.splits)
            return results

        monkeypatch.setattr(ridge, "SHORTCUT", replace(ridge.SHORTCUT, solve=faulty))

    return install


@pytest.mark.parametrize(
    ("step", "data"),
    [
        (FunctionTransformer(np.tanh), make_data(n_classes=0)),
        (usual_steps(), make_table(n_classes=0)),
    ],
    ids=["real steps", "column steps"],
)
def test_a_shortcut_that_goes_fold_by_fold_is_checked(spoil_ridge, step, data):
    spoil_ridge(lambda values, splits: np.multiply(values, 1 + 1e-6, out=values))
    models = [make_pipeline(step, Ridge(alpha)) for alpha in (1, 2)]
    assert_parity(models, *data, FOLDS, is_faulty=True)


def test_a_value_that_is_not_finite_is_refitted(spoil_ridge):
    spoil_ridge(lambda values, splits: values.put(-1, np.nan))
    (result,) = assert_parity(Ridge(), *make_data(n_classes=0), FOLDS)
    assert list(result.outcomes) == [3]


def test_responses_on_train_rows_are_checked_too(spoil_ridge):
    spoil_ridge(lambda values, splits: values.put(splits.bounds[1:] - 1, 0))
    X, y = make_data(n_classes=0)
    cv = CrossValidation(X, y, draw_splits(FOLDS, X, y))
    (result,) = predict_held_out(cv, [Candidate(Ridge(), LABELS, predict_train=True)])
    assert "disagreed" in result.engine


def test_sizes_that_are_read_off_the_largest_are_checked(monkeypatch):
    def of_the_largest(forest, method, X, sizes):
        return (forest.predict(X) for _ in sizes)

    faulty = replace(forests.SHORTCUT, read=of_the_largest)
    monkeypatch.setattr(forests, "SHORTCUT", faulty)
    models = [ExtraTreesRegressor(size, random_state=0) for size in (1, 2)]
    assert_parity(models, *make_data(n_classes=0), FOLDS, is_faulty=True)


def test_weighted_votes_that_tie_are_left_to_predict():
    model = KNeighborsClassifier(2, weights="distance").fit([[0], [2]], [0, 1])
    model.predict = lambda X: "its own"
    candidate = Candidate(model, LABELS, wants_probabilities=True)
    clear, tied = (ask(candidate, model, lambda x=x: [[x]], True) for x in (1.5, 1))
    assert clear.responses["predict"].tolist() == [1]
    assert tied.responses["predict"] == "its own"
