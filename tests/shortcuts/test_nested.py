"""Smaller sizes are read off the largest, with the answers of real fits."""

from functools import partial

import numpy as np
import pytest
from scipy import sparse
from sklearn import clone, config_context, feature_selection
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.feature_selection import SelectKBest, SelectPercentile
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline

from sklearn_holdout import GridSearchCV

from .parity import AWKWARD, assert_parity, make_data, scaled, share_refitted

FOLDS = KFold(2, shuffle=True, random_state=0)
BOTH = ("predict", "predict_proba")


def sized(model, name="n_estimators", sizes=(12, 1, 5)):
    return [clone(model).set_params(**{name: size}) for size in sizes]


def is_served(results):
    return not any(map(share_refitted, results))


def lightgbm_model(n_classes, **settings):
    lightgbm = pytest.importorskip("lightgbm")
    kind = lightgbm.LGBMClassifier if n_classes else lightgbm.LGBMRegressor
    return kind(**{"min_child_samples": 3, "n_jobs": 1, "verbose": -1, **settings})


def xgboost_model(n_classes, **settings):
    xgboost = pytest.importorskip("xgboost")
    kind = xgboost.XGBClassifier if n_classes else xgboost.XGBRegressor
    return kind(n_jobs=1, **settings)


@pytest.mark.parametrize(
    ("make", "n_classes", "settings"),
    [
        (lightgbm_model, 0, {"objective": "l1", "linear_tree": False}),
        (lightgbm_model, 2, {"subsample": 0.7, "subsample_freq": 2, "seed": 3}),
        (lightgbm_model, 3, {"colsample_bytree": 0.5, "class_weight": "balanced"}),
        (lightgbm_model, 0, {"boosting_type": "goss", "learning_rate": 0.3}),
        (lightgbm_model, 2, {"boosting_type": "rf", "colsample_bytree": 0.5}),
        (lightgbm_model, 0, {"min_split_gain": 10.0, "learning_rate": 0.8}),
        (xgboost_model, 0, {"objective": "reg:absoluteerror"}),
        (xgboost_model, 2, {"subsample": 0.6, "colsample_bynode": 0.5}),
        (xgboost_model, 3, {"num_parallel_tree": 2, "subsample": 0.8, "seed": 1}),
        (xgboost_model, 3, {"objective": "multi:softmax", "tree_method": "approx"}),
    ],
)
def test_first_rounds_are_the_smaller_booster(make, n_classes, settings):
    X, y = make_data("frame", n_classes, n_rows=100)
    X.iloc[::7, 1] = np.nan
    models, weights = sized(make(n_classes, **settings)), 1 + np.arange(100) % 3
    methods = BOTH[: 1 + bool(n_classes)]
    results = assert_parity(models, X, y, FOLDS, methods, {"sample_weight": weights})
    assert is_served(results)


@pytest.mark.parametrize(
    ("make", "settings"),
    [
        (lightgbm_model, {"boosting_type": "dart"}),
        (lightgbm_model, {"boosting": "dart"}),
        (lightgbm_model, {"num_iterations": 7}),
        (lightgbm_model, {"n_iter_no_change": 2}),
        (xgboost_model, {"booster": "dart", "rate_drop": 0.5}),
        (xgboost_model, {"booster": "gblinear"}),
        (xgboost_model, {"early_stopping_rounds": 2}),
    ],
)
def test_rounds_that_depend_on_the_total_are_refitted(make, settings):
    results = assert_parity(sized(make(0, **settings)), *make_data(n_classes=0), FOLDS)
    assert all(result.engine.startswith("refit: no shortcut") for result in results)


def test_rounds_that_add_no_tree_are_not_mistaken_for_later_ones():
    # Only one column allows a split, and most rounds do not draw it.
    X, _ = make_data(n_rows=100)
    model = lightgbm_model(0, colsample_bytree=0.25, min_split_gain=100.0)
    assert_parity(sized(model, sizes=(1, 6, 30)), X, 3 * np.sign(X[:, 0]), FOLDS)


def test_a_callback_in_fit_may_know_the_total():
    def stop_halfway(stage, model, _):
        return stage >= model.n_estimators // 2

    search = GridSearchCV(GradientBoostingRegressor(), {"n_estimators": [2, 4]}, cv=2)
    search.fit(*make_data(n_classes=0), monitor=stop_halfway)
    assert search.engine_ == "refit: no shortcut for monitor in fit"


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("scale", [True, False])
def test_fewer_pls_components_are_read_off_the_most(kind, scale):
    X, y = make_data(kind, n_classes=0)
    most = min(np.shape(X)[1], 12)
    models = sized(PLSRegression(scale=scale), "n_components", (most, 1, most - 1, 2))
    results = assert_parity(models, X, y, FOLDS)
    assert is_served(results) or kind not in ("plain", "frame", "list", "integers")


@pytest.mark.parametrize("n_targets", [1, 3])
def test_pls_keeps_the_shape_and_units_of_its_targets(n_targets):
    X, y = make_data(n_classes=0)
    Y = np.column_stack([y + 1e6, 1e3 * X[:, 0] ** 2, X[:, 1] - y])[:, :n_targets]
    models = sized(scaled(PLSRegression()), "plsregression__n_components", (1, 2, 4))
    results = assert_parity(models, X, Y, FOLDS)
    assert is_served(results)
    assert results[1].outcome(0).responses["predict"].shape == (15, n_targets)


class Digest(DummyClassifier):
    """Predicts a checksum of every bit that it has seen, and of their layout."""

    def fit(self, X, y):
        self.seen_ = self._describe(X)
        return super().fit(X, y)

    def predict(self, X):
        return np.full(X.shape[0], hash((self.seen_, self._describe(X))))

    def _describe(self, X):
        values = X.toarray() if sparse.issparse(X) else np.asarray(X)
        names = tuple(getattr(X, "columns", ()))
        # One column has no order in memory.
        is_by_column = values is X and X.shape[1] > 1 and X.flags.f_contiguous
        return type(X), names, values.tobytes(), is_by_column


CUT_STEPS = [
    (PCA(), "n_components"),
    (PCA(svd_solver="covariance_eigh", whiten=True), "n_components"),
    (PCA(svd_solver="full", whiten=True, copy=False), "n_components"),
    (SelectKBest(), "k"),
]


def behind(step, name, sizes=(4, 1, 2), model=None):
    return [make_pipeline(s, model or Digest()) for s in sized(step, name, sizes)]


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize(("step", "name"), CUT_STEPS)
def test_a_cut_step_gives_the_very_numbers_of_a_refit(step, name, kind):
    results = assert_parity(behind(step, name), *make_data(kind, n_rows=90), FOLDS)
    assert is_served(results)


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize(("step", "name"), CUT_STEPS)
def test_a_cut_step_gives_the_frames_of_a_refit(step, name, library):
    pytest.importorskip(library)
    with config_context(transform_output=library):
        assert is_served(assert_parity(behind(step, name), *make_data("frame"), FOLDS))


def test_randomized_components_are_not_cut():
    models = behind(PCA(random_state=0), "n_components")
    X, y = make_data(n_columns=501)
    assert not is_served(assert_parity(models, X, y, FOLDS))
    assert not is_served(assert_parity(models, sparse.csr_array(X[:, :9]), y, FOLDS))


def test_a_size_that_is_too_large_fails_alone():
    models = behind(PCA(), "n_components", (1, 2, 9), LinearDiscriminantAnalysis())
    results = assert_parity(models, *make_data(), FOLDS, BOTH)
    assert [bool(result.failure) for result in results] == [False, False, True]


@pytest.mark.parametrize(
    ("score", "is_shared"),
    [
        (feature_selection.chi2, True),
        (partial(feature_selection.mutual_info_classif, random_state=0), True),
        (lambda X, y: np.arange(X.shape[1]), False),
    ],
)
def test_tied_and_missing_scores_select_the_same_columns(score, is_shared):
    X, y = make_data("integers")
    X = sparse.csr_array(np.abs(np.column_stack([X, 0 * X[:, 0], X])))
    for step, name, sizes in [
        (SelectKBest(score), "k", (1, 3, 20)),
        (SelectPercentile(score), "percentile", (15, 37.5, 100)),
    ]:
        results = assert_parity(behind(step, name, sizes), X, y, FOLDS)
        assert is_served(results) == is_shared
