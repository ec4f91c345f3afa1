"""No fit, at any depth, sees a label that ends among the rows that it is judged on."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context, model_selection
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sklearn_holdout as ours

RNG = np.random.default_rng(0)
DAYS = RNG.permutation(240) / 2
ENDS = DAYS + RNG.uniform(0, 9, 240)
X, y = np.column_stack([DAYS, ENDS]), RNG.normal(size=240)
PAIRS = []


class Spy(RegressorMixin, BaseEstimator):
    """Notes the rows that it is fitted on, with those that it is judged on."""

    def fit(self, X, y, X_val=None, y_val=None):
        self.train_ = np.asarray(X)
        if X_val is not None:
            self.predict(X_val)
        return self

    def predict(self, X):
        PAIRS.append((self.train_, np.asarray(X)))
        return np.zeros(len(X))


def tuned(model, cv=2, library=model_selection):
    return library.GridSearchCV(model, [{}], cv=cv, error_score="raise")


MODELS = {
    "search": tuned(Spy()),
    "our search": tuned(Spy(), library=ours),
    "our splitter": tuned(Spy(), ours.TimeSeriesSplit(2)),
    "their splitter": tuned(Spy(), model_selection.TimeSeriesSplit(2)),
    "early stopping": ours.WithValidation(Spy()),
    "deep": make_pipeline(FunctionTransformer(), tuned(ours.WithValidation(Spy()))),
}


def as_dates(days):
    start = pd.Timestamp("2024-02-01", tz="Europe/Oslo")
    return start + pd.to_timedelta(days, unit="D")


@pytest.fixture(autouse=True)
def _forget():
    PAIRS.clear()


def assert_purged(least=4):
    assert len(PAIRS) >= least
    for train, test in PAIRS:
        assert train[:, 1].max() < test[:, 0].min()


@pytest.mark.parametrize("spell", [np.asarray, as_dates])
@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("call", [ours.evaluate, ours.cross_val_score])
@pytest.mark.parametrize("name", MODELS)
def test_inner_folds_follow_label_ends(name, call, routing, spell):
    params, given = {"label_end": spell(ENDS)}, {"times": spell(DAYS)}
    if routing and call is ours.cross_val_score:
        params, given = params | given, {}
    with config_context(enable_metadata_routing=routing):
        call(MODELS[name], X, y, cv=2, params=params, **given)
    assert_purged()


@pytest.mark.parametrize("new_groups", [False, True])
@pytest.mark.parametrize("call", [ours.evaluate, ours.cross_val_score])
def test_the_times_may_be_an_unsorted_index(call, new_groups):
    table = pd.DataFrame(X, index=as_dates(DAYS))
    cv = ours.TimeSeriesSplit(2, new_groups=new_groups)
    groups = np.arange(240) if new_groups else None
    params = {"label_end": as_dates(ENDS)}
    call(MODELS["search"], table, y, cv=cv, groups=groups, params=params)
    assert_purged()


def test_a_users_inner_splitter_gets_the_label_ends():
    class Purged(ours.TimeSeriesSplit):
        def split(self, X, y=None, groups=None, *, times, label_end):
            return super().split(X, times=times, label_end=label_end)

    model = tuned(Spy(), Purged(2))
    ours.evaluate(model, X, y, cv=2, times=DAYS, params={"label_end": ENDS})
    assert_purged()


def test_only_the_late_labels_are_dropped():
    ours.evaluate(MODELS["search"], X, y, cv=2, times=DAYS, params={"label_end": ENDS})
    for train, test in PAIRS[:3]:
        is_known = test[:, 0].min() > ENDS
        assert len(train) == is_known.sum()


def test_a_window_with_nothing_known_is_passed_over():
    params = {"label_end": np.where(DAYS < 20, 20, ENDS)}
    ours.evaluate(MODELS["search"], X, y, cv=2, times=DAYS, params=params)
    assert len(PAIRS) == 5


def test_inner_folds_with_nothing_known_are_an_error():
    params = {"label_end": np.where(DAYS < 39.5, 39.5, ENDS)}
    with pytest.raises(ValueError, match="inner folds of GridSearchCV nothing to"):
        ours.evaluate(MODELS["search"], X, y, cv=2, times=DAYS, params=params)


def test_early_stopping_takes_label_ends_with_times():
    ours.WithValidation(Spy()).fit(X, y, times=DAYS, label_end=ENDS)
    assert_purged(least=1)
    with pytest.raises(ValueError, match="label_end needs times"):
        ours.WithValidation(Spy()).fit(X, y, label_end=ENDS)
