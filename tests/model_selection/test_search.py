import pickle

import numpy as np
import pytest
from scipy.stats import loguniform
from sklearn import clone, config_context, metrics, model_selection
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.svm import SVC, NuSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from sklearn_holdout import (
    GridSearchCV,
    LeaveOneOut,
    RandomizedSearchCV,
    StratifiedGroupKFold,
)

from ..shortcuts.parity import make_data, scaled
from .oracle import assert_same_table, same_search

ALPHAS = {"alpha": [0.01, 1, 100]}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scoring": "roc_auc"},
        {"refit": False},
        {"refit": lambda results: 2},
        {"scoring": ["f1", "roc_auc"], "refit": "f1"},
        {"scoring": ["f1", "roc_auc"], "refit": False},
        {"scoring": lambda model, X, y: {"a": -model.alpha}, "refit": "a"},
        {"return_train_score": True},
        {"cv": model_selection.LeaveOneOut()},
        {"cv": model_selection.ShuffleSplit(4, random_state=0)},
    ],
)
def test_a_grid_search_agrees(options):
    same_search(RidgeClassifier(), ALPHAS, *make_data(n_rows=60), **options)


def test_the_same_seed_draws_the_same_candidates():
    search = same_search(
        Ridge(),
        {"alpha": loguniform(1e-3, 1e3)},
        *make_data(n_classes=0),
        kind="RandomizedSearchCV",
        random_state=3,
    )
    assert search.engine_.startswith("shortcut")


def test_unlike_candidates_share_one_table():
    grid = [
        {"svc__C": [1, 2.5], "standardscaler__with_mean": [True, False]},
        {"svc": [RidgeClassifier()], "svc__alpha": [1, 2, 3]},
    ]
    model = scaled(SVC())
    ours = GridSearchCV(model, grid).fit(*make_data())
    theirs = model_selection.GridSearchCV(model, grid).fit(*make_data())
    assert_same_table(ours.cv_results_, theirs.cv_results_)
    assert ours.engine_.startswith("shortcut")


@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc", "f1_macro"])
@pytest.mark.parametrize("seed", range(5))
def test_ties_for_best_break_alike(scoring, seed):
    X, y = make_data(n_rows=45, seed=seed)
    grid = {"alpha": np.logspace(-3, 2, 8)}
    same_search(RidgeClassifier(), grid, X, y, scoring=scoring)


@pytest.mark.parametrize("seed", [2, 38])
def test_a_tie_below_the_best_is_not_broken_by_our_rounding(seed):
    X, y = make_data(n_rows=45, n_classes=3, seed=seed)
    tree, grid = (
        DecisionTreeClassifier(random_state=0),
        {"min_samples_leaf": range(1, 13)},
    )
    ours, theirs = (
        search(tree, grid, scoring="roc_auc_ovr")
        .fit(X, y)
        .cv_results_["rank_test_score"]
        for search in (GridSearchCV, model_selection.GridSearchCV)
    )
    assert ours.tolist() == theirs.tolist()


def test_an_invalid_candidate_fails_alone():
    search = same_search(Ridge(), {"alpha": [-1, 1, 2]}, *make_data(n_classes=0))
    assert np.isnan(search.cv_results_["mean_test_score"]).tolist() == [1, 0, 0]


@pytest.mark.parametrize("scoring", [None, "neg_mean_absolute_error"])
def test_weights_go_where_scikit_learn_sends_them(scoring):
    X, y = make_data(n_classes=0)
    params = {"sample_weight": np.arange(1.0, 31)}
    same_search(Ridge(), ALPHAS, X, y, params, scoring=scoring)


def test_routed_weights_agree():
    X, y = make_data(n_classes=0)
    with config_context(enable_metadata_routing=True):
        ridge = Ridge().set_fit_request(sample_weight=True)
        ridge.set_score_request(sample_weight="worth")
        params = {"sample_weight": np.arange(1.0, 31), "worth": np.arange(30.0)[::-1]}
        same_search(ridge, ALPHAS, X, y, params)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("verbose", [0, 2])
def test_groups_with_default_folds_are_kept_together(routing, verbose):
    X, y = make_data()
    groups = np.arange(30) % 6
    with config_context(enable_metadata_routing=routing):
        ours = GridSearchCV(RidgeClassifier(), ALPHAS, cv=3, verbose=verbose)
        ours.fit(X, y, groups=groups)
    grouped = model_selection.GridSearchCV(
        RidgeClassifier(), ALPHAS, cv=StratifiedGroupKFold(3)
    )
    assert_same_table(ours.cv_results_, grouped.fit(X, y, groups=groups).cv_results_)
    assert ours.cv == 3


@pytest.mark.parametrize(
    ("name", "metric", "n_classes"),
    [
        ("r2", metrics.r2_score, 0),
        ("explained_variance", metrics.explained_variance_score, 0),
        (
            "neg_root_mean_squared_error",
            lambda *pair: -metrics.root_mean_squared_error(*pair),
            0,
        ),
        (
            "neg_median_absolute_error",
            lambda *pair: -metrics.median_absolute_error(*pair),
            0,
        ),
        ("f1", metrics.f1_score, 2),
        ("balanced_accuracy", metrics.balanced_accuracy_score, 3),
    ],
)
def test_one_row_folds_are_pooled(name, metric, n_classes):
    X, y = make_data(n_classes=n_classes)
    kind, cv = RidgeClassifier if n_classes else Ridge, LeaveOneOut()
    results = GridSearchCV(kind(), ALPHAS, cv=cv, scoring=name).fit(X, y).cv_results_
    expected = [
        metric(y, model_selection.cross_val_predict(kind(alpha), X, y, cv=cv))
        for alpha in ALPHAS["alpha"]
    ]
    np.testing.assert_allclose(results["mean_test_score"], expected)
    assert np.isnan([results["std_test_score"], results["split0_test_score"]]).all()


def test_pooled_auc_needs_rebalanced_folds():
    X, y = make_data()
    search = GridSearchCV(RidgeClassifier(), {"alpha": [1e6]}, scoring="roc_auc")
    with pytest.raises(ValueError, match="rebalance=True"):
        search.set_params(cv=LeaveOneOut()).fit(X, y)
    cv = LeaveOneOut(rebalance=True, random_state=0)
    values = model_selection.cross_val_predict(
        RidgeClassifier(1e6), X, y, cv=cv, method="decision_function"
    )
    assert search.set_params(cv=cv).fit(X, y).best_score_ == pytest.approx(
        metrics.roc_auc_score(y, values)
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_search_with_no_score_raises_with_the_first_cause():
    search = GridSearchCV(RidgeClassifier(), ALPHAS, scoring="neg_log_loss")
    with pytest.raises(ValueError, match=r"Every candidate.*predict_proba"):
        search.fit(*make_data())
    assert not hasattr(search, "best_params_")


def test_the_engine_says_which_shortcut_or_why_not():
    X, y = make_data()

    def engine(estimator, grid, **options):
        return GridSearchCV(estimator, grid, **options).fit(X, y).engine_

    assert engine(RidgeClassifier(), ALPHAS) == "shortcut: least squares"
    assert engine(NuSVC(), {"nu": [0.3, 0.5]}) == "refit: no shortcut for NuSVC"
    assert engine(RidgeClassifier(), ALPHAS, engine="refit").startswith("refit")
    assert "fitted estimator" in engine(
        RidgeClassifier(), ALPHAS, scoring=lambda model, X, y: model.coef_.sum()
    )


def test_a_fitted_search_pickles_clones_and_nests():
    X, y = make_data(n_rows=60)
    search = GridSearchCV(RidgeClassifier(), ALPHAS, engine="refit").fit(X, y)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(search)).predict(X), search.predict(X)
    )
    assert clone(search).engine == "refit"
    theirs = model_selection.GridSearchCV(RidgeClassifier(), ALPHAS)
    np.testing.assert_array_equal(
        model_selection.cross_val_score(search, X, y),
        model_selection.cross_val_score(theirs, X, y),
    )


# The checks feed in bad data on purpose, and skip what needs absent libraries.
@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [
        GridSearchCV(Ridge(), {"alpha": [0.1, 1]}, cv=2, error_score="raise"),
        RandomizedSearchCV(
            LogisticRegression(), {"C": [0.1, 1]}, n_iter=2, cv=2, error_score="raise"
        ),
    ],
    # scikit-learn excuses its own searches from this one too.
    expected_failed_checks=lambda search: {"check_supervised_y_2d": "no warning"},
)
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("scoring", [None, "neg_mean_squared_error"])
def test_real_fits_that_differ_by_rounding_rank_alike(scoring):
    X, y = make_data(n_classes=0, n_rows=160, n_columns=1)
    model = ExtraTreesRegressor(random_state=0)
    grid = {"n_estimators": [1, 2, 3, 5, 6, 7]}
    same_search(model, grid, X > 0, y, scoring=scoring, cv=3)


def test_a_subclass_chooses_its_own_candidates_also_by_leave_one_out():
    class OnlyOne(GridSearchCV):
        def _run_search(self, evaluate_candidates):
            evaluate_candidates([{"C": 7}])

    search = OnlyOne(SVC(), {"C": [1, 2]}, cv=model_selection.LeaveOneOut())
    assert search.fit(*make_data(n_rows=12)).best_params_ == {"C": 7}
