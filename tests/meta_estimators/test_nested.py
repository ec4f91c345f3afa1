"""Nested and weighted models in reports, against loops written by hand."""

import re

import numpy as np
import pytest
import sklearn
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import clone, linear_model, model_selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    StackingRegressor,
    VotingClassifier,
)
from sklearn.feature_selection import RFE, RFECV, SelectFromModel
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import get_scorer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.multioutput import RegressorChain
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler, TargetEncoder

from sklearn_holdout import (
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    TimeSeriesSplit,
    compare_estimators,
    evaluate,
)
from sklearn_holdout._meta_estimators import RowMetadata, bind_metadata
from sklearn_holdout._meta_estimators.kinds import SKLEARN_VERSION

from . import spies

RNG = np.random.default_rng(0)
# 60 shuffled groups of 5 near-copies, with a weak signal.
GROUPS = RNG.permutation(300) % 60
_CENTRES = RNG.normal(size=(60, 4))
X = _CENTRES[GROUPS] + 0.05 * RNG.normal(size=(300, 4))
NUMBERS = (_CENTRES[:, 0] + RNG.normal(size=60))[GROUPS] + 0.1 * RNG.normal(size=300)
LABELS = (NUMBERS > 0).astype(int)
TARGETS = np.column_stack([NUMBERS, NUMBERS**2])
TIMES = RNG.permutation(300) // 3
WEIGHTS = np.where(LABELS, 5.0, 1.0) * (1 + RNG.random(300))
OUTER = list(GroupKFold(2).split(X, groups=GROUPS))
NEIGHBOURS = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 35]}, cv=2)


def run(model, y=LABELS, **keywords):
    keywords = {"cv": OUTER, "return_estimator": True} | keywords
    return evaluate(model, X, y, **keywords)


def notes(report):
    return " ".join(report.to_dict()["notes"])


def test_a_search_inside_calibration_gets_grouped_folds():
    model = CalibratedClassifierCV(NEIGHBOURS, cv=2)
    fitted = run(model, groups=GROUPS).estimators[0]
    train, splitter = OUTER[0][0], StratifiedGroupKFold(2)
    middle = splitter.split(train, LABELS[train], GROUPS[train])
    for part, (rows, _) in zip(fitted.calibrated_classifiers_, middle, strict=True):
        rows = train[rows]
        expected = clone(NEIGHBOURS).set_params(cv=splitter)
        expected.fit(X[rows], LABELS[rows], groups=GROUPS[rows])
        assert_allclose(
            part.estimator.cv_results_["mean_test_score"],
            expected.cv_results_["mean_test_score"],
        )
    assert repr(fitted) == repr(model)


@pytest.mark.parametrize(
    ("design", "cv"),
    [
        ({"groups": GROUPS}, model_selection.StratifiedKFold(2)),
        ({"times": TIMES}, KFold(2)),
        ({"groups": np.arange(300) % 7, "times": TIMES}, TimeSeriesSplit(2)),
    ],
)
def test_an_inner_splitter_that_contradicts_the_design_is_refused(design, cv):
    model = make_pipeline(clone(NEIGHBOURS).set_params(cv=cv))
    with pytest.raises(ValueError, match=r"^The cv of GridSearchCV must follow"):
        bind_metadata(model, LABELS, RowMetadata(**design), {})
    with pytest.raises(ValueError, match=r"^The cv of GridSearchCV must follow"):
        evaluate(model, X, LABELS, **design)


def test_a_splitter_that_reads_groups_but_splits_them_is_refused():
    class Careless:
        def split(self, X, y, groups):
            return KFold(2).split(X)

        def get_n_splits(self, X, y, groups):
            return 2

    with pytest.raises(ValueError, match=r"has group .* on both sides"):
        run(clone(NEIGHBOURS).set_params(cv=Careless()), groups=GROUPS)


def test_an_inner_splitter_stays_where_the_user_gave_no_times():
    report = run(RidgeCV(cv=KFold(2)), NUMBERS, cv=TimeSeriesSplit(2))
    assert "ignore the times, as its cv is KFold" in notes(report)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    ("name", "y"),
    [
        ("RidgeCV", NUMBERS),
        ("RidgeClassifierCV", LABELS),
        ("LassoCV", NUMBERS),
        ("ElasticNetCV", NUMBERS),
        ("LarsCV", NUMBERS),
        ("LassoLarsCV", NUMBERS),
        ("OrthogonalMatchingPursuitCV", NUMBERS),
        ("MultiTaskLassoCV", TARGETS),
        ("MultiTaskElasticNetCV", TARGETS),
        ("LogisticRegressionCV", LABELS),
    ],
)
def test_a_model_that_tunes_itself_gets_grouped_folds(name, y):
    model = getattr(linear_model, name)(cv=2)
    bound, params, _ = bind_metadata(model, y, RowMetadata(GROUPS), {})
    splitter = StratifiedGroupKFold(2) if y is LABELS else GroupKFold(2)
    expected = clone(model).set_params(cv=list(splitter.split(X, y, GROUPS)))
    assert bound is not model
    assert_allclose(bound.fit(X, y, **params).coef_, expected.fit(X, y).coef_)


@pytest.mark.skipif(SKLEARN_VERSION < (1, 9), reason="It takes no splitter before.")
def test_a_target_encoder_cross_fits_by_group(routing):
    names = GROUPS[:, None]
    model = make_pipeline(TargetEncoder(), Ridge())
    report = evaluate(
        model, names, NUMBERS, cv=OUTER, groups=GROUPS, return_estimator=True
    )
    # With each group on both sides, the slope on its own mean would be near 1.
    assert report.estimators[0][-1].coef_[0] < 0
    assert type(report.estimators[0][0]) is TargetEncoder


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: GridSearchCV(model, {}, cv=2),
        lambda model: CalibratedClassifierCV(model, cv=2),
        lambda model: RFECV(model, cv=2, step=3),
    ],
)
def test_an_unfitted_ensemble_which_has_no_length_can_be_a_part(wrap):
    forest = RandomForestClassifier(2, random_state=0)
    report = run(wrap(forest), groups=GROUPS, sample_weight=WEIGHTS)
    assert "inner folds" not in notes(report)
    assert report.metrics["accuracy"].value < 0.9


def test_a_step_that_a_search_swaps_in_gets_grouped_folds():
    inner = spies.search(spies.SpyClassifier())
    model = GridSearchCV(Pipeline([("m", GaussianNB())]), {"m": [inner]}, cv=2)
    evaluate(model, spies.X, spies.LABELS, cv=2, groups=spies.GROUPS)
    assert spies.PREDICTIONS
    for train, test in spies.PREDICTIONS:
        assert not set(spies.GROUPS[train]) & set(spies.GROUPS[test])


@pytest.mark.parametrize("design", [{"groups": GROUPS}, {"times": TIMES}])
def test_a_chain_without_folds_is_the_same_model(design):
    model = RegressorChain(KNeighborsRegressor())
    splitter = GroupKFold(2) if "groups" in design else TimeSeriesSplit(2)
    splits = list(splitter.split(X, **design))
    found, plain = (run(model, TARGETS, cv=splits, **each) for each in (design, {}))
    assert_array_equal(found.predictions.y_pred, plain.predictions.y_pred)
    assert not notes(found).count("inner folds")


def test_a_parameter_named_cv_means_nothing_in_an_unknown_class():
    class WithVariation(Ridge):
        def __init__(self, cv=3):
            super().__init__()
            self.cv = cv

    model = WithVariation()
    assert bind_metadata(model, NUMBERS, RowMetadata(GROUPS), {}) == (model, {}, [])


def test_a_model_without_inner_folds_keeps_its_shortcut():
    keywords = {"groups": GROUPS, "sample_weight": WEIGHTS, "return_estimator": False}
    assert not run(Ridge(), NUMBERS, cv=None, **keywords).engine.startswith("refit")


@pytest.mark.parametrize(
    ("model", "y", "reason"),
    [
        (RidgeCV(alpha_per_target=True), TARGETS, "RidgeCV ignore the groups, as it"),
        (BaggingClassifier(NEIGHBOURS, 2, random_state=0), LABELS, "Bagging.* hides"),
        (RegressorChain(RidgeCV(), cv=OUTER), None, "RegressorChain hides"),
        (RidgeCV(cv=[(np.arange(50), np.arange(50, 99))]), NUMBERS, "fixed list"),
        (HistGradientBoostingRegressor(early_stopping=True), None, "WithValidation"),
    ],
)
def test_folds_out_of_reach_run_unchanged_and_are_named(model, y, reason):
    binding = bind_metadata(model, y, RowMetadata(GROUPS), {})
    assert binding.estimator is model
    assert any(re.search(reason, note) for note in binding.notes)
    if y is not None:
        assert re.search(reason, notes(run(model, y, groups=GROUPS)))


def test_default_early_stopping_is_named_only_where_it_is_on():
    model = HistGradientBoostingRegressor()
    few, many = (RowMetadata(np.arange(n) % 9) for n in (10_000, 20_000))
    assert not bind_metadata(model, None, few, {}).notes
    assert bind_metadata(model, None, many, {}).notes


def test_two_groups_leave_one_to_train_on_and_no_inner_folds_to_form():
    report = evaluate(RidgeCV(), X, NUMBERS, groups=GROUPS % 2)
    assert "too few groups" in notes(report)


def test_a_stack_is_unchanged_forward_in_time():
    model = StackingRegressor([("ridge", Ridge())], cv=2)
    splits = list(TimeSeriesSplit(2).split(X, times=TIMES))
    found, plain = (run(model, NUMBERS, cv=splits, times=t) for t in (TIMES, None))
    assert_array_equal(found.predictions.y_pred, plain.predictions.y_pred)
    assert "StackingRegressor ignore the times" in notes(found)


@pytest.mark.parametrize("scoring", [None, "neg_log_loss", ["accuracy", "f1"]])
def test_a_search_over_a_pipeline_is_weighted_as_one_without(scoring, routing):
    options = {"cv": 2, "scoring": scoring, "refit": "f1" if scoring else True}
    grid = [0.001, 1]
    pipeline = Pipeline([("m", LogisticRegression())])
    search = GridSearchCV(pipeline, {"m__C": grid}, **options)
    found = run(search, sample_weight=WEIGHTS).estimators[0]
    train = OUTER[0][0]
    with sklearn.config_context(enable_metadata_routing=False):
        expected = GridSearchCV(LogisticRegression(), {"C": grid}, **options)
        expected.fit(X[train], LABELS[train], sample_weight=WEIGHTS[train])
    assert found.best_score_ == pytest.approx(expected.best_score_)
    assert_allclose(found.best_estimator_[0].coef_, expected.best_estimator_.coef_)


@pytest.mark.parametrize(
    ("wrap", "result"),
    [
        (TunedThresholdClassifierCV, lambda fitted: fitted.best_score_),
        (RFECV, lambda fitted: fitted.cv_results_["mean_test_score"]),
        (
            lambda m, **options: GridSearchCV(RFE(m), {"step": [1]}, **options),
            lambda fitted: fitted.best_score_,
        ),
    ],
)
def test_inner_scores_are_weighted_as_routing_by_hand_weighs_them(wrap, result):
    model = wrap(LogisticRegression(), cv=2, scoring="accuracy")
    found = run(model, sample_weight=WEIGHTS).estimators[0]
    train = OUTER[0][0]
    with sklearn.config_context(enable_metadata_routing=True):
        scorer = get_scorer("accuracy").set_score_request(sample_weight=True)
        inner = LogisticRegression().set_fit_request(sample_weight=True)
        expected = wrap(inner, cv=2, scoring=scorer)
        expected.fit(X[train], LABELS[train], sample_weight=WEIGHTS[train])
    assert_allclose(result(found), result(expected))
    assert found.scoring == "accuracy"


@pytest.mark.parametrize(
    "wrapped",
    [
        FixedThresholdClassifier(LogisticRegression(), threshold=0.5),
        RFE(LogisticRegression(), n_features_to_select=4),
    ],
)
def test_a_wrapper_that_changes_nothing_scores_as_the_weighted_model(wrapped):
    found, expected = (
        run(model, sample_weight=WEIGHTS).predictions.y_pred
        for model in (wrapped, LogisticRegression())
    )
    assert_array_equal(found, expected)


def test_weights_of_one_change_nothing_where_a_search_swaps_in_a_model_without():
    grid = {"m": [LogisticRegression(), KNeighborsClassifier()]}
    model = GridSearchCV(Pipeline([("m", GaussianNB())]), grid, cv=2)
    found, plain = (run(model, sample_weight=w) for w in (np.ones(300), None))
    assert_allclose(
        *(r.estimators[0].cv_results_["mean_test_score"] for r in (found, plain))
    )
    assert "'KNeighborsClassifier' takes no weights" in notes(found)


def test_members_that_take_weights_get_them_beside_one_that_does_not():
    model = VotingClassifier([("a", GaussianNB()), ("b", KNeighborsClassifier())])
    found = run(model, sample_weight=WEIGHTS).estimators[0]
    train = OUTER[0][0]
    expected = np.bincount(LABELS[train], WEIGHTS[train])
    assert_allclose(found.estimators_[0].class_count_, expected)


def test_a_model_that_cannot_route_is_weighted_with_routing_on(routing):
    model = AdaBoostClassifier(n_estimators=2, random_state=0)
    found = run(model, sample_weight=WEIGHTS).estimators[0]
    train = OUTER[0][0]
    with sklearn.config_context(enable_metadata_routing=False):
        model.fit(X[train], LABELS[train], sample_weight=WEIGHTS[train])
    assert_allclose(found.estimator_errors_, model.estimator_errors_)


def test_a_sampler_hides_the_rows_from_the_steps_after_it(routing):
    pipelines = pytest.importorskip("imblearn.pipeline")
    sampler = pytest.importorskip("imblearn.over_sampling").SMOTE(random_state=0)
    model = pipelines.make_pipeline(sampler, LogisticRegression())
    found, plain = (run(model, sample_weight=w) for w in (WEIGHTS, None))
    assert_array_equal(found.predictions.y_pred, plain.predictions.y_pred)
    assert "only weigh the scores" in notes(found)
    report = run(pipelines.make_pipeline(sampler, NEIGHBOURS), groups=GROUPS)
    assert "SMOTE hides which rows" in notes(report)


def test_a_sampler_inside_a_search_leaves_its_folds_within_reach():
    pipelines = pytest.importorskip("imblearn.pipeline")
    sampler = pytest.importorskip("imblearn").FunctionSampler()
    model = spies.search(pipelines.make_pipeline(sampler, spies.SpyClassifier()))
    keywords = {"groups": spies.GROUPS, "sample_weight": spies.WEIGHTS}
    evaluate(model, spies.X, spies.LABELS, cv=2, **keywords)
    assert spies.PREDICTIONS
    for train, test in spies.PREDICTIONS:
        assert not set(spies.GROUPS[train]) & set(spies.GROUPS[test])


def test_explicit_routing_requests_are_followed():
    with sklearn.config_context(enable_metadata_routing=True):
        model = make_pipeline(
            StandardScaler().set_fit_request(sample_weight=True),
            GaussianNB().set_fit_request(sample_weight=False),
        )
        scaler, bayes = run(model, sample_weight=WEIGHTS).estimators[0]
    train = OUTER[0][0]
    assert_allclose(scaler.mean_, np.average(X[train], 0, WEIGHTS[train]))
    assert bayes.class_count_.sum() == len(train)


def test_the_users_own_keywords_still_reach_a_bound_model(routing):
    model = spies.SpyClassifier()
    if routing:
        model.set_fit_request(sample_weight="own").set_score_request(
            sample_weight=False
        )
    params = {"own" if routing else "m__sample_weight": spies.WEIGHTS}
    nested = spies.search(Pipeline([("m", spies.search(model))]), scoring="accuracy")
    evaluate(nested, spies.X, spies.LABELS, cv=2, groups=spies.GROUPS, params=params)
    assert spies.FITS
    for rows, weights in spies.FITS:
        assert_array_equal(weights, spies.WEIGHTS[rows])


def test_a_stack_hands_on_the_users_weights_while_routing_is_off():
    model = StackingRegressor([("m", RidgeCV())], cv=2)
    params = {"sample_weight": WEIGHTS}
    bound, params, _ = bind_metadata(model, NUMBERS, RowMetadata(GROUPS), params)
    expected = RidgeCV(cv=list(GroupKFold(5).split(X, groups=GROUPS)))
    expected.fit(X, NUMBERS, sample_weight=WEIGHTS)
    assert_allclose(
        bound.fit(X, NUMBERS, **params).estimators_[0].coef_, expected.coef_
    )


def test_a_part_is_fitted_under_the_users_setting_of_routing(routing):
    class Observer(GaussianNB):
        def fit(self, X, y):
            self.routing_ = sklearn.get_config()["enable_metadata_routing"]
            return super().fit(X, y)

    model = TunedThresholdClassifierCV(Observer(), cv=2, thresholds=3)
    fitted = run(model, sample_weight=WEIGHTS).estimators[0]
    assert fitted.estimator_.routing_ is routing


def test_a_splitter_that_reads_only_row_order_is_forward_inside_forward_folds():
    model = RidgeCV(cv=model_selection.TimeSeriesSplit(2))
    times = np.random.default_rng(0).permutation(300)
    assert "inner folds" not in notes(run(model, NUMBERS, cv=2, times=times))


def test_a_search_over_rfe_has_weighted_default_scores():
    default, named = (
        run(
            GridSearchCV(RFE(LogisticRegression()), {}, cv=2, scoring=scoring),
            sample_weight=WEIGHTS,
        ).estimators[0]
        for scoring in (None, "accuracy")
    )
    assert default.best_score_ == named.best_score_


def test_candidates_share_the_fit_of_a_bound_step():
    selector = SelectFromModel(spies.search(spies.SpyClassifier()), threshold=0)
    selector.set_params(importance_getter="best_estimator_.coef_")
    models = [make_pipeline(selector, m) for m in (GaussianNB(), LogisticRegression())]
    keywords = {"groups": spies.GROUPS, "sample_weight": spies.WEIGHTS}
    compare_estimators(models, spies.X, spies.LABELS, cv=2, **keywords)
    assert len(spies.FITS) == 2 * 3  # Two inner folds and a refit, on each split.


def test_workers_give_the_same_result():
    model = make_pipeline(StandardScaler(), CalibratedClassifierCV(NEIGHBOURS, cv=2))
    with parallel_config(backend="threading"):
        one, two = (run(model, groups=GROUPS, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert_array_equal(one.predictions.y_pred, two.predictions.y_pred)
    assert type(two.estimators[0][-1]) is CalibratedClassifierCV
