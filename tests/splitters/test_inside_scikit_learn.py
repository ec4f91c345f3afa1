"""The splitters as ``cv=`` of scikit-learn's own tools."""

import numpy as np
import pytest
import sklearn
from sklearn import model_selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LassoCV
from sklearn.model_selection import (
    GridSearchCV,
    HalvingGridSearchCV,
    RandomizedSearchCV,
    cross_val_predict,
    cross_validate,
    learning_curve,
    permutation_test_score,
)
from sklearn.naive_bayes import GaussianNB

import sklearn_holdout as ours

from .helpers import listed
from .test_common import SPLITTERS, make

y = np.arange(24) % 2
X = np.random.RandomState(0).randn(24, 2) + 20 * y[:, None]
GROUPS = np.arange(24) // 4
GRID = {"var_smoothing": [1e-9, 1e-8]}
PARTITIONS = [kind for kind in SPLITTERS if "KFold" in kind.__name__]
# Leave-one-out costs eight times the fits, so it takes the shorter list.
QUICK = [kind for kind in SPLITTERS if kind is not ours.LeaveOneOut]


@pytest.fixture(params=[False, True], ids=["unrouted", "routed"])
def routed(request):
    with sklearn.config_context(enable_metadata_routing=request.param):
        yield request.param


def metadata(kind):
    return {"groups": GROUPS} if "Group" in kind.__name__ else {}


def for_function(kind, routed):
    return {"params": metadata(kind)} if routed else metadata(kind)


def usable(kind, routed):
    """Return the splitter, or its splits for tools that pass groups only if routed."""
    cv = make(kind)
    if routed or not metadata(kind):
        return cv, metadata(kind)
    return list(cv.split(X, y, GROUPS)), {}


@pytest.mark.parametrize("kind", SPLITTERS)
def test_grid_search(kind, routed):
    cv = make(kind)
    search = GridSearchCV(GaussianNB(), GRID, cv=cv).fit(X, y, **metadata(kind))
    assert (search.best_score_, search.n_splits_) == (1, cv.get_n_splits(X, y, GROUPS))


@pytest.mark.parametrize("kind", QUICK)
def test_randomised_and_halving_searches(kind, routed):
    for search in (
        RandomizedSearchCV(GaussianNB(), GRID, n_iter=1, cv=make(kind)),
        HalvingGridSearchCV(GaussianNB(), GRID, cv=make(kind), min_resources=24),
    ):
        assert search.fit(X, y, **metadata(kind)).best_score_ == 1


@pytest.mark.parametrize(
    "cv", [ours.KFold(n_repeats=2), ours.Holdout(), ours.LeaveOneOut(rebalance=True)]
)
def test_halving_search_sees_that_unseeded_splits_vary(cv):
    with pytest.raises(ValueError, match="must yield consistent folds"):
        HalvingGridSearchCV(GaussianNB(), GRID, cv=cv).fit(X, y)


def test_halving_search_takes_leave_one_out():
    search = HalvingGridSearchCV(
        GaussianNB(), GRID, cv=ours.LeaveOneOut(), min_resources=24
    )
    assert search.fit(X, y).best_score_ == 1


@pytest.mark.parametrize("kind", [*PARTITIONS, ours.LeaveOneOut])
def test_cross_val_predict(kind, routed):
    options = for_function(kind, routed)
    assert (cross_val_predict(GaussianNB(), X, y, cv=make(kind), **options) == y).all()


@pytest.mark.parametrize("kind", SPLITTERS)
def test_learning_curve_and_permutation_test(kind, routed):
    options = {"cv": make(kind), **for_function(kind, routed)}
    assert learning_curve(GaussianNB(), X, y, train_sizes=[1.0], **options)[2].all()
    assert (
        permutation_test_score(GaussianNB(), X, y, n_permutations=1, **options)[0] == 1
    )


@pytest.mark.parametrize("kind", SPLITTERS)
def test_feature_elimination_and_lasso(kind, routed):
    selector = RFECV(GaussianNB(), cv=make(kind), importance_getter="var_")
    assert selector.fit(X, y, **metadata(kind)).score(X, y) == 1
    cv, options = usable(kind, routed)
    assert LassoCV(cv=cv, alphas=[0.01]).fit(X, y, **options).score(X, y) > 0.9


@pytest.mark.parametrize("kind", QUICK)
def test_calibration(kind, routed):
    cv, options = usable(kind, routed)
    model = CalibratedClassifierCV(GaussianNB(), cv=cv, method="isotonic")
    assert model.fit(X, y, **options).score(X, y) == 1


def test_calibration_knows_our_leave_one_out():
    assert isinstance(ours.LeaveOneOut(), model_selection.LeaveOneOut)
    with pytest.raises(ValueError, match="LeaveOneOut"):
        CalibratedClassifierCV(GaussianNB(), cv=ours.LeaveOneOut()).fit(X, y)


@pytest.mark.parametrize("kind", [ours.KFold, ours.StratifiedKFold, ours.LeaveOneOut])
def test_stacking(kind, routed):
    stack = StackingClassifier([("nb", GaussianNB())], GaussianNB(), cv=kind())
    assert stack.fit(X, y).score(X, y) == 1


def test_a_seed_that_stacking_sets_does_not_turn_on_shuffling():
    cv = ours.KFold()
    cv.random_state = np.random.RandomState(0)
    assert listed(cv.split(X)) == listed(ours.KFold().split(X))


@pytest.mark.parametrize("kind", QUICK)
def test_nested_search(kind, routed):
    search = GridSearchCV(GaussianNB(), {}, cv=make(kind), error_score="raise")
    options = {"params": metadata(kind)} | ({} if routed else metadata(kind))
    outer = ours.GroupKFold(2) if metadata(kind) else ours.KFold(2)
    assert cross_validate(search, X, y, cv=outer, **options)["test_score"].all()


@pytest.mark.parametrize(
    ("cv", "name", "values"),
    [
        (ours.StratifiedKFold(2), "strata", GROUPS),
        (ours.StratifiedHoldout(random_state=0), "strata", GROUPS),
        (ours.TimeSeriesSplit(2), "times", -GROUPS),
        (ours.TimeSeriesSplit(2), "groups", (100 - GROUPS).astype("M8[D]")),
    ],
)
def test_strata_and_times_are_routed(cv, name, values):
    with sklearn.config_context(enable_metadata_routing=True):
        found = cross_validate(
            GaussianNB(), X, y, cv=cv, params={name: values}, return_indices=True
        )["indices"]
        GridSearchCV(GaussianNB(), GRID, cv=cv).fit(X, y, **{name: values})
    splits = listed(zip(found["train"], found["test"], strict=True))
    assert splits == listed(cv.split(X, y, **{name: values})) != listed(cv.split(X, y))
