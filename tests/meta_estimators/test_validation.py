"""Early stopping on rows that are held out inside each fit."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import clone
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from sklearn_holdout import (
    GroupKFold,
    KFold,
    StratifiedHoldout,
    TimeSeriesSplit,
    WithValidation,
    cross_validate,
    evaluate,
)
from sklearn_holdout._meta_estimators import RowMetadata, bind_metadata

from .spies import (
    GROUPS,
    LABELS,
    N_ROWS,
    PREDICTIONS,
    TIMES,
    WEIGHTS,
    SpyClassifier,
    X,
    rows_of,
    search,
)


class ValidationSpy(SpyClassifier):
    def fit(self, X, y, sample_weight=None, eval_set=None, eval_sample_weight=None):
        ((X_val, y_val),) = eval_set
        self.validation_ = rows_of(X_val)
        self.weights_ = sample_weight, eval_sample_weight
        assert_array_equal(y_val, LABELS[self.validation_])
        PREDICTIONS.append((rows_of(X), self.validation_))
        return super().fit(X, y)


def boosting(library):
    if library == "sklearn":
        return HistGradientBoostingClassifier(
            max_iter=200, learning_rate=0.3, n_iter_no_change=3, max_depth=2
        )
    options = {"n_estimators": 200, "learning_rate": 0.3, "max_depth": 2, "n_jobs": 1}
    options["early_stopping_rounds"] = 3
    if library == "xgboost":
        return pytest.importorskip(library).XGBClassifier(**options)
    return pytest.importorskip(library).LGBMClassifier(**options, verbose=-1)


def noisy_frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 3)), columns=list("abc"))
    codes = (frame["a"] + rng.normal(size=400) > 0).to_numpy().astype(int)
    return frame, codes, 1 + 9 * rng.random(400)


@pytest.mark.filterwarnings("ignore::sklearn_holdout._splitters.MissingClassWarning")
@parametrize_with_checks(
    [
        WithValidation(HistGradientBoostingClassifier(max_iter=5, learning_rate=0.5)),
        WithValidation(HistGradientBoostingRegressor(max_iter=5, learning_rate=0.5)),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:The argument 'eval_set' is deprecated")
@pytest.mark.parametrize("library", ["sklearn", "lightgbm", "xgboost"])
def test_it_stops_where_a_fit_by_hand_stops(library, capsys):
    frame, codes, weights = noisy_frame()
    labels, model = np.array(["no", "yes"])[codes], boosting(library)
    found = WithValidation(model, validation_size=0.25)
    found.fit(frame, labels, sample_weight=weights)
    assert not capsys.readouterr().out

    train, held = next(StratifiedHoldout(0.25, random_state=0).split(frame, codes))
    pair, weighed = (frame.iloc[held], codes[held]), weights[held]
    keywords = {
        "sklearn": {"X_val": pair[0], "y_val": pair[1], "sample_weight_val": weighed},
        "lightgbm": {"eval_set": [pair], "eval_sample_weight": [weighed]},
        "xgboost": {"eval_set": [pair], "sample_weight_eval_set": [weighed]},
    }[library]
    expected = clone(model)
    if library == "sklearn":
        expected.set_params(early_stopping=True)
    expected.fit(
        frame.iloc[train], codes[train], sample_weight=weights[train], **keywords
    )
    assert_allclose(found.predict_proba(frame), expected.predict_proba(frame))
    assert_array_equal(found.predict(frame) == "yes", expected.predict(frame))
    rounds = {"sklearn": "n_iter_", "lightgbm": "n_iter_", "xgboost": "best_iteration"}
    assert getattr(found.estimator_, rounds[library]) < 100
    assert list(found.feature_names_in_) == list("abc")


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("library", ["sklearn", "lightgbm", "xgboost"])
def test_it_ends_a_weighted_pipeline_in_a_grouped_report(library):
    frame, codes, weights = noisy_frame()
    groups = np.arange(400) % 40
    model = make_pipeline(StandardScaler(), WithValidation(boosting(library)))
    splits = list(GroupKFold(2).split(frame, groups=groups))
    keywords = {"cv": splits, "groups": groups, "sample_weight": weights}
    found = evaluate(model, frame, codes, return_estimator=True, **keywords)
    train = splits[0][0]
    expected = clone(model).fit(
        frame.iloc[train],
        codes[train],
        withvalidation__groups=groups[train],
        withvalidation__sample_weight=weights[train],
    )
    assert_allclose(*(m.predict_proba(frame) for m in (found.estimators[0], expected)))


@pytest.mark.parametrize(
    ("cv", "design"),
    [
        (KFold(3), {}),
        (GroupKFold(3), {"groups": GROUPS}),
        (TimeSeriesSplit(2), {"times": TIMES}),
        (TimeSeriesSplit(2, new_groups=True), {"groups": GROUPS, "times": TIMES}),
    ],
    ids=["rows", "groups", "times", "both"],
)
def test_validation_rows_are_train_rows_that_the_design_keeps_apart(
    cv, design, routing
):
    model = make_pipeline(
        FunctionTransformer(), WithValidation(ValidationSpy(), validation_size=0.25)
    )
    report = evaluate(
        model, X, LABELS, cv=cv, sample_weight=WEIGHTS, return_estimator=True, **design
    )
    splits = cv.split(X, **design)
    for fitted, (train, test) in zip(report.estimators, splits, strict=True):
        spy = fitted[-1].estimator_
        fit, validation = spy.rows_, spy.validation_
        assert len(validation)
        assert not set(validation) & {*test, *fit}
        assert {*fit, *validation} <= set(train)
        if "groups" in design:
            assert not set(GROUPS[validation]) & set(GROUPS[fit])
        if "times" in design:
            assert TIMES[fit].max() < TIMES[validation].min()
        assert_array_equal(spy.weights_[0], WEIGHTS[fit])
        assert_array_equal(spy.weights_[1], [WEIGHTS[validation]])


def test_groups_reach_it_inside_a_search_in_a_drop_in_function():
    model = search(WithValidation(ValidationSpy(), validation_size=0.3))
    cross_validate(model, X, LABELS, cv=2, groups=GROUPS, error_score="raise")
    assert PREDICTIONS
    for train, test in PREDICTIONS:
        assert not set(GROUPS[train]) & set(GROUPS[test])


def test_early_stopping_inside_it_is_not_said_to_ignore_the_groups():
    model = WithValidation(boosting("sklearn").set_params(early_stopping=True))
    assert not bind_metadata(model, LABELS, RowMetadata(GROUPS), {}).notes


def test_metadata_is_routed_to_it_and_through_it():
    with sklearn.config_context(enable_metadata_routing=True):
        spy = ValidationSpy().set_fit_request(sample_weight="own")
        model = make_pipeline(WithValidation(spy))
        spy = model.fit(X, LABELS, groups=GROUPS, own=WEIGHTS)[-1].estimator_
    assert not set(GROUPS[spy.rows_]) & set(GROUPS[spy.validation_])
    assert_array_equal(spy.weights_[0], WEIGHTS[spy.rows_])


def test_a_class_that_only_the_latest_rows_hold_is_not_validated_on():
    labels = np.where(TIMES.max() == TIMES, -1, LABELS)
    model = WithValidation(ValidationSpy(), validation_size=0.25)
    model.fit(X, labels, times=TIMES)
    assert_array_equal(model.classes_, [0, 1])
    assert TIMES[model.estimator_.validation_].max() == TIMES.max() - 1


def test_class_weights_follow_their_labels():
    frame, codes, _ = noisy_frame()
    model = boosting("sklearn").set_params(class_weight={5: 1, 0: 50})
    predicted = WithValidation(model).fit(frame, 5 - 5 * codes).predict(frame)
    assert np.mean(predicted == 0) > 0.8


@pytest.mark.parametrize(
    ("model", "params", "message"),
    [
        (WithValidation(Ridge()), {}, "must take a validation set.*got Ridge"),
        (WithValidation(make_pipeline(ValidationSpy())), {}, "last step"),
        (WithValidation(ValidationSpy(), validation_size=1.5), {}, "validation_size"),
        (WithValidation(ValidationSpy(), validation_size=500), {}, "validation_size"),
        (WithValidation(ValidationSpy()), {"sample_weight": [1]}, "sample_weight has"),
        (WithValidation(ValidationSpy()), {"groups": [0] * N_ROWS}, "group"),
    ],
)
def test_bad_arguments_are_named(model, params, message):
    with pytest.raises((TypeError, ValueError), match=message):
        model.fit(X, LABELS, **params)
