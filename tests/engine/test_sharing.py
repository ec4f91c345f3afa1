import numpy as np
import pandas as pd
import pytest
from sklearn import clone, ensemble, model_selection
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from sklearn_holdout import GridSearchCV

from ..shortcuts.parity import SPLITTERS, assert_parity, make_data

FOLDS = SPLITTERS["k-fold"]
DECISIONS = ("predict", "decision_function")


class CountedScaler(StandardScaler):
    n_fits = 0

    def fit(self, X, y=None):
        CountedScaler.n_fits += 1
        return super().fit(X, y)


def double_in_place(X):
    X *= 2
    return X


def test_each_distinct_prefix_is_fitted_once_a_fold():
    CountedScaler.n_fits = 0
    grid = {"countedscaler__with_std": [True, False], "svc__C": [1, 2, 3]}
    search = GridSearchCV(make_pipeline(CountedScaler(), SVC()), grid, refit=False)
    assert "kernel" in search.fit(*make_data()).engine_
    assert CountedScaler.n_fits == 2 * 5


def test_candidates_behind_a_column_transformer_agree():
    X, y = make_data()
    frame = pd.DataFrame({"size": X[:, 0], "kind": np.where(X[:, 1] > 0, "a", "b")})
    columns = make_column_transformer(
        (StandardScaler(), ["size"]), (OneHotEncoder(), ["kind"])
    )
    models = [make_pipeline(columns, "passthrough", SVC(tol=t)) for t in (0.01, 0.1)]
    results = assert_parity(models, frame, y, FOLDS, DECISIONS)
    assert all("shared" in result.engine for result in results)


def test_a_step_that_works_in_place_does_not_reach_its_siblings():
    double = FunctionTransformer(double_in_place)
    models = [
        make_pipeline(StandardScaler(copy=False), *steps, SVC(C=C, gamma=0.1))
        for steps in ([double], [], [double, clone(double)])
        for C in (1, 2)
    ]
    assert_parity(models, *make_data(), FOLDS, DECISIONS)


def test_functions_of_one_name_are_not_confused():
    steps = [FunctionTransformer(lambda X, p=power: X**p) for power in (1, 2)]
    assert_parity(
        [make_pipeline(step, SVC()) for step in steps], *make_data(), FOLDS, DECISIONS
    )


def test_a_failing_step_fails_only_the_models_behind_it():
    steps = [StandardScaler(), FunctionTransformer(np.linalg.inv)]
    models = [make_pipeline(step, SVC(C=C)) for step in steps for C in (1, 2)]
    results = assert_parity(models, *make_data(), FOLDS)
    assert [bool(result.failure) for result in results] == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("model", "n_classes", "methods"),
    [
        (ensemble.RandomForestClassifier(), 3, "predict predict_proba"),
        (ensemble.RandomForestClassifier(class_weight="balanced"), 2, "predict"),
        (ensemble.ExtraTreesClassifier(), 2, "predict_log_proba"),
        (ensemble.RandomForestRegressor(max_samples=0.5), 0, "predict"),
        (ensemble.GradientBoostingClassifier(), 2, "predict decision_function"),
        (ensemble.GradientBoostingClassifier(subsample=0.7), 3, "predict_proba"),
        (ensemble.GradientBoostingRegressor(n_iter_no_change=1), 0, "predict"),
        (ensemble.HistGradientBoostingClassifier(), 2, "predict decision_function"),
        (ensemble.HistGradientBoostingClassifier(), 3, "predict predict_proba"),
        (ensemble.HistGradientBoostingRegressor(early_stopping=True), 0, "predict"),
    ],
)
def test_smaller_ensembles_are_read_off_the_largest(model, n_classes, methods):
    size = "n_estimators" if hasattr(model, "n_estimators") else "max_iter"
    models = [
        clone(model).set_params(random_state=0, **{size: count}) for count in (6, 1, 3)
    ]
    X, y = make_data(n_classes=n_classes, n_rows=80)
    results = assert_parity(models, X, y, FOLDS, methods.split())
    assert all("read off" in result.engine for result in results)


def test_unseeded_ensembles_pass_the_check_against_a_real_fit():
    search = GridSearchCV(ensemble.ExtraTreesClassifier(), {"n_estimators": [2, 4]})
    assert "read off" in search.fit(*make_data()).engine_
    assert search.best_estimator_.random_state is None


def as_generator(X):
    return (row for row in X)


def as_uncopyable(X):
    return memoryview(np.ascontiguousarray(X))


@pytest.mark.parametrize("wrap", [as_generator, as_uncopyable])
@pytest.mark.parametrize("values", [[1], [0.1, 1, 10]])
def test_a_step_may_return_what_cannot_be_copied(wrap, values):
    unwrap = (lambda X: np.array(list(X))) if wrap is as_generator else np.asarray
    model = make_pipeline(FunctionTransformer(wrap), FunctionTransformer(unwrap), SVC())
    grid = {"svc__C": values, "functiontransformer-2__check_inverse": [True, False]}
    scoring = ["accuracy", "roc_auc"]
    ours, theirs = (
        search(model, grid, scoring=scoring, refit=False).fit(*make_data()).cv_results_
        for search in (GridSearchCV, model_selection.GridSearchCV)
    )
    for name in scoring:
        np.testing.assert_allclose(*(r[f"mean_test_{name}"] for r in (ours, theirs)))
