import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import model_selection
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import sklearn_holdout as ours
from sklearn_holdout._engine import permuted
from sklearn_holdout._model_selection import permutation
from sklearn_holdout._shortcuts.permuted import linear

from .oracle import both, counting_fits

N_ROWS, N_PERMUTATIONS = 48, 10
FIXED = model_selection.KFold(3, shuffle=True, random_state=0)
STRATIFIED = model_selection.StratifiedKFold(3)
LDA = LinearDiscriminantAnalysis


def make_data(n_classes, width=4):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N_ROWS, width)) * rng.uniform(0.2, 5, width) + 3
    y = X[:, 0] / X[:, 0].std() + 2 * rng.normal(size=N_ROWS)
    cuts = np.quantile(y, [0.4, 0.7][: n_classes - 1])
    return X, np.array([*"cab"])[np.digitize(y, cuts)] if n_classes else y


def count_fits(model, X, y, kind=None, options=dict, **given):
    """Assert scikit-learn's results, and return how often we fitted that class."""
    counts = []
    kind = kind or type(model[-1] if hasattr(model, "steps") else model)

    def call(library):
        keywords = {"n_permutations": N_PERMUTATIONS} | given | options()
        with counting_fits(kind) as fits:
            result = library.permutation_test_score(model, X, y, **keywords)
        counts.append(len(fits))
        return result

    found, expected = both(call)
    np.testing.assert_allclose(np.hstack(found), np.hstack(expected), 1e-8, 1e-10)
    return counts[0]


@pytest.mark.parametrize("cv", [FIXED, STRATIFIED])
@pytest.mark.parametrize(
    ("model", "n_classes", "scoring"),
    [
        (RidgeClassifier(30), 2, "roc_auc"),
        (make_pipeline(StandardScaler(), RidgeClassifier(30)), 3, None),
        (LDA(), 2, "neg_log_loss"),
        (LDA(priors=[0.2, 0.3, 0.5]), 3, "neg_log_loss"),
        (make_pipeline(StandardScaler(), LDA()), 3, "f1_macro"),
    ],
)
def test_linear_classifiers_are_not_refitted(model, n_classes, scoring, cv):
    X, y = make_data(n_classes)
    X = np.column_stack([X, X[:, 0] - X[:, 1], np.ones(N_ROWS)])
    assert count_fits(model, X, y, cv=cv, scoring=scoring) < N_PERMUTATIONS


@pytest.mark.parametrize(
    ("model", "n_classes", "width", "scoring"),
    [
        (Ridge(5), 0, 4, None),
        (Ridge(5), 0, 70, "neg_median_absolute_error"),
        (LinearRegression(), 0, 4, None),
        (KNeighborsRegressor(weights="distance"), 0, 4, None),
        (KNeighborsClassifier(4), 3, 20, None),
        (KNeighborsClassifier(p=1, weights="distance"), 2, 4, "roc_auc"),
    ],
)
def test_fixed_folds_are_solved_once(model, n_classes, width, scoring):
    data = make_data(n_classes, width)
    assert count_fits(model, *data, cv=FIXED, scoring=scoring) < N_PERMUTATIONS


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_tied_neighbours_are_those_of_a_refit(weights):
    X, y = make_data(0, 2)
    model = KNeighborsRegressor(weights=weights)
    assert count_fits(model, (X // 3).astype(int), y, cv=FIXED) < N_PERMUTATIONS


@pytest.mark.parametrize(
    "options",
    [
        lambda: {"cv": 3},
        lambda: {"cv": ours.StratifiedKFold(2, n_repeats=2, random_state=0)},
        lambda: {
            "cv": model_selection.StratifiedKFold(3, shuffle=True, random_state=1)
        },
        lambda: {"cv": model_selection.GroupKFold(3), "groups": np.arange(N_ROWS) % 7},
        lambda: {
            "cv": model_selection.KFold(
                3, shuffle=True, random_state=np.random.RandomState(0)
            )
        },
        lambda: {
            "random_state": (rng := np.random.RandomState(0)),
            "cv": model_selection.StratifiedKFold(3, shuffle=True, random_state=rng),
        },
    ],
)
def test_splits_and_seeds_hold_across_blocks(options, monkeypatch):
    monkeypatch.setattr(permutation, "_BLOCK_VALUES", 20 * N_ROWS)
    monkeypatch.setattr(permuted, "_BATCH_VALUES", 12 * N_ROWS)
    assert count_fits(LDA(), *make_data(3), options=options) < N_PERMUTATIONS


AWKWARD = {
    "one row has a value": lambda X: np.column_stack([X, np.arange(N_ROWS) == 5]),
    "outlier": lambda X: np.vstack([X[:1] * 1e9, X[1:]]),
    "far from zero": lambda X: X + 1e13,
    "nearly collinear": lambda X: np.column_stack([X[:, 0], X[:, 0] + 2e-5 * X[:, 1]]),
    "two values": lambda X: X[:, :1] > np.median(X[:, 0]),
    "float32": lambda X: X.astype(np.float32),
}


@pytest.mark.parametrize("change", AWKWARD.values(), ids=AWKWARD)
@pytest.mark.parametrize(
    ("model", "cv"),
    [(make_pipeline(StandardScaler(), RidgeClassifier()), STRATIFIED), (LDA(), FIXED)],
)
def test_awkward_columns_give_the_results_of_refitting(model, cv, change):
    X, y = make_data(2)
    count_fits(model, change(X), y, cv=cv, n_permutations=6)


@pytest.mark.parametrize("model", [RidgeClassifier(), LDA(), KNeighborsClassifier()])
def test_a_class_may_vanish_from_the_train_rows(model):
    X, y = make_data(2)
    y[0] = "b"
    assert N_PERMUTATIONS < count_fits(model, X, y, cv=FIXED) < 3 * N_PERMUTATIONS


@pytest.mark.parametrize(
    ("model", "n_classes"), [(Ridge(), 0), (RidgeClassifier(), 2), (LDA(), 2)]
)
def test_permutations_that_change_nothing_tie_with_the_real_score(model, n_classes):
    X, y = make_data(n_classes)
    options = {"groups": y, "cv": FIXED, "n_permutations": 5}
    assert ours.permutation_test_score(model, X, y, **options)[2] == 1


def test_steps_that_ignore_the_target_are_fitted_once_a_fold():
    X, y = make_data(2)
    X[::7, 0] = np.nan
    frame = pd.DataFrame(X, columns=[*"abcd"]).assign(e=[*"xyz"] * (N_ROWS // 3))
    columns = make_column_transformer(
        (SimpleImputer(), [*"abcd"]), (OneHotEncoder(), ["e"])
    )
    model = make_pipeline(
        columns, SelectKBest(k=2), DecisionTreeClassifier(random_state=0)
    )
    options = {"cv": FIXED, "n_permutations": 4}
    assert count_fits(model, frame, pd.Series(y), SimpleImputer, **options) == 2 * 3


def test_a_step_that_reads_the_target_is_refitted():
    columns = make_column_transformer((SelectKBest(k=1), [0, 1, 2]))
    model, options = make_pipeline(columns, LDA()), {"cv": FIXED, "n_permutations": 4}
    assert count_fits(model, *make_data(2), SelectKBest, **options) == 5 * 3


def test_sparse_rows_are_refitted():
    X, y = make_data(0)
    assert count_fits(Ridge(), sparse.csr_array(X), y, cv=FIXED) == 11 * 3


def test_a_shortcut_that_disagrees_with_a_real_fit_is_dropped(monkeypatch):
    monkeypatch.setattr(linear, "_times", lambda rows, matrices: 2 * rows @ matrices)
    assert count_fits(Ridge(), *make_data(0), cv=FIXED) > 3 * N_PERMUTATIONS


def test_splits_whose_sizes_change_are_solved_one_by_one():
    options = {"cv": model_selection.StratifiedGroupKFold(3), "n_permutations": 4}
    count_fits(LDA(), *make_data(2), groups=np.arange(N_ROWS) % 11 // 2 * 2, **options)


def test_a_step_may_give_a_generator():
    X, y = make_data(0)
    steps = FunctionTransformer(lambda X: (row for row in X)), FunctionTransformer(list)
    count_fits(make_pipeline(*steps, Ridge()), X, y, cv=FIXED, n_permutations=4)
