"""Groups, times and weights, through each of scikit-learn's meta-estimators."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn import clone
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.pipeline import make_pipeline
from sklearn.utils import all_estimators

from sklearn_holdout._engine import take_params
from sklearn_holdout._meta_estimators import RowMetadata, bind_metadata
from sklearn_holdout._meta_estimators.kinds import Folds, kind_of

from .spies import (
    ALL,
    CROSS_FITTED_CHAINS,
    CROSS_FITTERS,
    FITS,
    GROUPS,
    N_ROWS,
    PREDICTIONS,
    PREPROCESSORS,
    TIMES,
    WEIGHTS,
    WRAPPERS,
    X,
    search,
    spy_for,
)

TRAIN = np.random.default_rng(1).permutation(np.flatnonzero(TIMES < 22))


def fit(model, y, **metadata):
    bound, params, notes = bind_metadata(model, y, RowMetadata(**metadata), {})
    fitted = clone(pickle.loads(pickle.dumps(bound)))
    fitted.fit(X[TRAIN], y[TRAIN], **take_params(params, TRAIN, N_ROWS))
    assert type(fitted) is type(model)
    assert b"_meta_estimators" not in pickle.dumps(fitted)
    return notes


def inner_splits():
    """The pairs in which a spy predicted rows other than those it was fitted on."""
    splits = [(a, b) for a, b in PREDICTIONS if not np.array_equal(a, b)]
    assert splits
    return splits


@pytest.mark.parametrize("name", WRAPPERS | PREPROCESSORS | CROSS_FITTERS)
def test_no_inner_fold_shares_a_group(name, routing):
    wrap, y = ALL[name]
    assert not fit(wrap(search(spy_for(y))), y, groups=GROUPS)
    for train, test in inner_splits():
        assert not set(GROUPS[train]) & set(GROUPS[test])


@pytest.mark.filterwarnings("ignore:R.2 score is not well-defined")
@pytest.mark.filterwarnings("ignore:One or more of the t.* scores are non-finite")
@pytest.mark.parametrize("name", WRAPPERS | PREPROCESSORS)
def test_no_inner_fold_trains_on_the_future(name):
    wrap, y = ALL[name]
    assert not fit(wrap(search(spy_for(y))), y, times=TIMES)
    for train, test in inner_splits():
        assert TIMES[train].max() < TIMES[test].min()


def test_groups_and_times_together_reach_any_depth():
    wrap, y = ALL["fixed threshold"]
    groups = TIMES // 2 + np.arange(N_ROWS) % 2
    fit(search(wrap(search(spy_for(y)))), y, groups=groups, times=TIMES)
    for train, test in inner_splits():
        assert TIMES[train].max() < TIMES[test].min()
        assert not set(groups[train]) & set(groups[test])


@pytest.mark.parametrize("name", CROSS_FITTERS | CROSS_FITTED_CHAINS)
def test_cross_fitting_follows_groups_and_says_that_it_ignores_times(name):
    wrap, y = ALL[name]
    (note,) = fit(wrap(spy_for(y)), y, groups=GROUPS, times=TIMES)
    assert "ignore the times, as it predicts every row" in note
    for train, test in inner_splits():
        assert not set(GROUPS[train]) & set(GROUPS[test])
    model = wrap(spy_for(y))
    assert bind_metadata(model, y, RowMetadata(times=TIMES), {}).estimator is model


@pytest.mark.parametrize("in_pipeline", [False, True])
@pytest.mark.parametrize("name", WRAPPERS | CROSS_FITTERS)
def test_weights_reach_every_fit_of_the_final_model(name, in_pipeline, routing):
    wrap, y = ALL[name]
    model = make_pipeline(spy_for(y)) if in_pipeline else spy_for(y)
    assert not fit(wrap(model), y, weights=WEIGHTS)
    assert FITS
    for rows, weights in FITS:
        assert_array_equal(weights, WEIGHTS[rows])


@pytest.mark.parametrize("name", CROSS_FITTED_CHAINS)
def test_weights_reach_the_fits_that_a_folded_chain_keeps(name, routing):
    wrap, y = ALL[name]
    assert not fit(wrap(make_pipeline(spy_for(y))), y, weights=WEIGHTS, groups=GROUPS)
    kept = [weights for rows, weights in FITS if len(rows) == len(TRAIN)]
    assert_array_equal(kept, [WEIGHTS[TRAIN]] * 2)


@pytest.mark.parametrize("name", PREPROCESSORS)
def test_preprocessing_stays_unweighted(name, routing):
    wrap, y = ALL[name]
    fit(wrap(search(spy_for(y))), y, weights=WEIGHTS, groups=GROUPS)
    *preprocessing, (_, final) = FITS
    assert [weights for _, weights in preprocessing] == [None] * len(preprocessing)
    assert_array_equal(final, WEIGHTS[TRAIN])


@pytest.mark.parametrize("name", ALL)
def test_a_model_is_replaced_only_if_it_has_inner_folds(name):
    wrap, y = ALL[name]
    model = wrap(spy_for(y))
    before = pickle.dumps(model)
    binding = bind_metadata(model, y, RowMetadata(GROUPS), {})
    assert pickle.dumps(model) == before
    clone(model).fit(X, y)
    has_inner_folds = any(len(train) < N_ROWS for train, _ in PREDICTIONS)
    assert (binding == (model, {}, [])) != has_inner_folds


def test_every_estimator_of_scikit_learn_with_a_cv_is_known():
    with_cv = [
        cls.__new__(cls)
        for _, cls in all_estimators()
        if "cv" in cls._get_param_names()
    ]
    assert len(with_cv) > 20
    assert not [type(e) for e in with_cv if kind_of(e).folds is Folds.NONE]
