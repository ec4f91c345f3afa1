"""Checks that every exported splitter must pass."""

import copy
import inspect
import pickle
import tracemalloc
from collections import deque
from itertools import islice

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import BaseCrossValidator, GridSearchCV

import sklearn_holdout
from sklearn_holdout import _splitters
from sklearn_holdout._splitters.traits import split_keywords

from .helpers import ignore_missing_classes, listed

EXPORTED = [v for k, v in vars(_splitters).items() if k in sklearn_holdout.__all__]
SPLITTERS = [item for item in EXPORTED if inspect.isclass(item)]
SEEDED = [c for c in SPLITTERS if "random_state" in inspect.signature(c).parameters]
# Options that take another path through a splitter are checked as if they were classes.
VARIANTS = {
    "GroupHoldout stable": {"stable": True, "test_size": 0.5},
    "GroupKFold stable": {"stable": True},
    "TimeSeriesSplit forward": {"start": 9, "step": 2, "test_size": 3},
    "TimeSeriesSplit as many as fit": {"n_splits": None, "test_size": 5, "gap": 1},
    "TimeSeriesSplit new groups": {"new_groups": True},
}
every_splitter = pytest.mark.parametrize("kind", SPLITTERS)
every_variant = pytest.mark.parametrize("kind", [*SPLITTERS, *VARIANTS])
pytestmark = ignore_missing_classes

Y = np.arange(36) % 7 % 3
GROUPS = np.arange(36) * 5 % 13


def make(kind, seed=0):
    options = VARIANTS.get(kind, {})
    kind = getattr(_splitters, kind.split()[0]) if options else kind
    offered = {"random_state": seed, "rebalance": True, "n_splits": 3}
    accepted = inspect.signature(kind).parameters
    return kind(**{name: offered[name] for name in offered.keys() & accepted} | options)


def split(cv, X=Y, y=Y, groups=GROUPS):
    return cv.split(X, y, groups if "groups" in cv.traits.reads else None)


@st.composite
def data_sets(draw):
    """Draw a target of any kind, and groups of uneven sizes."""
    rng = np.random.RandomState(draw(st.integers(0, 999)))
    n_rows, n_groups = draw(st.integers(16, 400)), draw(st.integers(4, 300))
    groups = np.r_[:4, (rng.rand(n_rows - 4) ** 2 * n_groups).astype(int)]
    labels = np.r_[[0] * 4, (rng.rand(n_rows - 4) ** 3 * 3).astype(int)]
    targets = [
        labels,
        rng.randn(n_rows).round(1),
        rng.rand(n_rows, 4) < [0.5, 0.2, 0.02, 0],
        np.c_[labels, rng.randint(2, 4, n_rows)],
        np.c_[labels, rng.rand(n_rows), rng.rand(n_rows)],
    ]
    return targets[draw(st.integers(0, 4))], groups


def test_all_are_discovered_and_public():
    assert {"KFold", "TimeSeriesSplit"} < {kind.__name__ for kind in SPLITTERS}
    assert all(issubclass(kind, BaseCrossValidator) for kind in SPLITTERS)
    assert all(getattr(sklearn_holdout, item.__name__) is item for item in EXPORTED)


@every_splitter
@settings(max_examples=40)
@given(data=data_sets(), seed=st.none() | st.integers(0, 99))
def test_splits_are_disjoint_complete_and_counted(kind, data, seed):
    y, groups = data
    name, n_rows = kind.__name__, len(y)
    cv = kind() if "LeaveOne" in name else make(kind, seed)
    if seed is None and "Holdout" in name:
        cv = kind(shuffle=False)
    splits = list(split(cv, y, y, groups))
    assert len(splits) == cv.get_n_splits(y, y, groups)
    for train, test in splits[:5]:
        assert train.dtype == test.dtype == np.intp
        assert min(len(train), len(test)) > 0
        rows = np.sort(np.r_[train, test])
        assert rows.tolist() == list(range(len(rows) if "Time" in name else n_rows))
        if "Group" in name:
            assert not set(groups[train]) & set(groups[test])
        elif "Holdout" in name:
            assert len(test) == -(-n_rows // 4)
        elif "KFold" in name:
            assert len(test) in (n_rows // 3, -(-n_rows // 3))
        if "KFold" in name:
            assert (np.diff(train) > 0).all()
    if "KFold" in name or "LeaveOne" in name:
        tested = np.concatenate([test for _, test in splits])
        assert sorted(tested) == list(range(n_rows))


@every_variant
def test_the_splits_keep_the_guarantees_that_the_splitter_declares(kind):
    cv = make(kind)
    traits, times = cv.traits, np.arange(36) * 7 % 36 // 2
    keywords = split_keywords(cv, GROUPS, times, label_end=times + 1)
    splits = list(cv.split(Y, Y, **keywords))
    assert len(splits) == cv.get_n_splits(Y, Y, **keywords)
    for train, test in splits:
        assert train.dtype == test.dtype == np.intp
        assert min(len(train), len(test)) > 0
        assert not set(train) & set(test)
        assert not (traits.keeps_groups and set(GROUPS[train]) & set(GROUPS[test]))
        assert not traits.goes_forward or times[train].max() + 1 < times[test].min()
    counts = {tuple(np.bincount(Y[train])) for train, _ in splits}
    assert len(counts) == 1 or not traits.is_rebalanced


@pytest.mark.parametrize("kind", [*SEEDED, "GroupHoldout stable", "GroupKFold stable"])
def test_an_integer_seed_repeats_and_other_seeds_differ(kind):
    cv = make(kind)
    assert listed(split(cv)) == listed(split(cv)) == listed(split(make(kind)))
    assert len({str(listed(split(make(kind, seed)))) for seed in range(8)}) > 4


@pytest.mark.parametrize("kind", SEEDED)
@pytest.mark.parametrize("stream", [np.random.RandomState, np.random.default_rng])
def test_a_stream_gives_new_splits_on_each_call(kind, stream):
    cv = make(kind, stream(0))
    calls = [listed(split(cv)) for _ in range(4)]
    assert any(call != calls[0] for call in calls)
    assert calls[0] == listed(split(make(kind, stream(0))))


@every_variant
def test_pickle_repr_and_cloning_keep_the_splits(kind):
    cv = make(kind)
    copies = [
        pickle.loads(pickle.dumps(cv)),
        eval(repr(cv), vars(sklearn_holdout).copy()),
        clone(GridSearchCV(DummyClassifier(), {}, cv=cv)).cv,
    ]
    assert all(listed(split(twin)) == listed(split(cv)) for twin in copies)


@every_variant
def test_inputs_and_the_splitter_are_unchanged(kind):
    y, groups = Y.copy(), GROUPS.copy()
    y.flags.writeable = groups.flags.writeable = False
    cv = make(kind)
    before = copy.deepcopy(vars(cv))
    splits = split(cv, y, y, groups)
    assert iter(splits) is splits
    deque(splits)
    assert vars(cv) == before


def _text(column):
    # Sorts the other way round, so that the order of the names must not matter.
    return [f"name {99 - value}" for value in column]


CONTAINERS = {
    "list": lambda column: column.tolist(),
    "floats": lambda column: column.astype(float),
    "objects": lambda column: column.astype(object),
    "column": lambda column: column[:, None],
    "text": lambda column: np.array(_text(column)),
    "pandas": lambda column: pd.Series(column, index=np.arange(len(column))[::-1] // 2),
    "nullable": lambda column: pd.Series(column, dtype="Int64"),
    "pandas text": lambda column: pd.Series(_text(column), dtype="string"),
    "categorical": lambda column: pd.Series(pd.Categorical(column, range(20, -1, -1))),
    "pandas frame": lambda column: pd.DataFrame({"a": _text(column)}),
    "polars": pl.Series,
    "polars text": lambda column: pl.Series(_text(column)),
    "polars categorical": lambda column: pl.Series(_text(column), dtype=pl.Categorical),
    "polars frame": lambda column: pl.DataFrame({"a": column}),
}


@every_variant
def test_every_container_gives_the_same_split(kind):
    cv = make(kind)
    expected = listed(split(cv))
    for name, wrap in CONTAINERS.items():
        # These go by the groups' names, which the text containers change.
        by_name = kind in VARIANTS or kind is sklearn_holdout.LeaveOneGroupOut
        is_renamed = "name" in str(wrap(GROUPS))
        groups = GROUPS if by_name and is_renamed else wrap(GROUPS)
        assert listed(split(cv, wrap(Y), wrap(Y), groups)) == expected, name
    assert listed(split(cv, sparse.coo_array(np.c_[Y, Y]))) == expected


@every_variant
def test_lengths_that_differ_are_refused(kind):
    with pytest.raises(ValueError, match="y has 35 entries, but there are 36 rows"):
        list(split(make(kind), Y, Y[1:]))


@every_splitter
@pytest.mark.parametrize("n_rows", [0, 1])
def test_too_few_rows_are_refused_in_our_own_words(kind, n_rows):
    with pytest.raises(ValueError, match=r"at least 2|nothing to train on"):
        list(split(make(kind), Y[:n_rows], Y[:n_rows], GROUPS[:n_rows]))


@every_splitter
def test_memory_does_not_grow_with_the_number_of_splits(kind):
    n_rows = 20_000
    y, groups = np.arange(n_rows) % 2, np.arange(n_rows) // 20
    options = {"n_splits": 100} if hasattr(make(kind), "n_splits") else {}
    cv = kind(n_repeats=20) if "Holdout" in kind.__name__ else kind(**options)
    tracemalloc.start()
    deque(islice(split(cv, y, y, groups), 100), maxlen=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16 * 8 * n_rows


@pytest.mark.parametrize("kind", [c for c in SEEDED if "Group" not in c.__name__])
def test_ignored_groups_draw_a_warning(kind):
    with pytest.warns(UserWarning, match=f"ignored by {kind.__name__}") as caught:
        list(make(kind).split(Y, Y, GROUPS))
    assert "sklearn_holdout" not in caught[0].filename.split("/")[-3:]


@pytest.mark.parametrize("item", EXPORTED)
def test_docstrings_name_every_parameter(item):
    for name in inspect.signature(item).parameters:
        assert f"{name} : " in item.__doc__
