"""The split functions: sizes and containers."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import sklearn_holdout
from sklearn_holdout import Holdout, train_test_split, train_val_test_split
from sklearn_holdout._splitters import default_splitter

from .helpers import class_table, counts, listed


@pytest.mark.parametrize(
    ("n_rows", "options", "expected"),
    [
        (100, {"test_size": 0.07}, [93, 7]),
        (100, {"test_size": 0.55}, [45, 55]),
        (100, {"train_size": 0.29}, [29, 71]),
        (90, {"train_size": 0.7, "test_size": 0.3}, [63, 27]),
        (100, {"train_size": 0.45, "test_size": 0.55}, [45, 55]),
    ],
)
def test_sizes_are_exact(n_rows, options, expected):
    X = np.arange(n_rows)
    assert [len(part) for part in train_test_split(X, **options)] == expected
    assert [len(part) for part in next(Holdout(**options).split(X))] == expected


def test_three_parts_are_cut_in_one_go():
    parts = train_val_test_split(np.arange(100), random_state=0)
    assert [len(part) for part in parts] == [70, 15, 15]
    assert sorted(np.concatenate(parts)) == list(range(100))


def test_a_small_class_is_in_all_three_parts():
    y = counts(45, 5)
    parts = train_val_test_split(np.arange(50), val_size=0.1, test_size=0.1, stratify=y)
    assert class_table(y, parts).tolist() == [[37, 3], [4, 1], [4, 1]]


def test_a_numpy_false_does_not_shuffle():
    assert train_test_split([1, 2, 3, 4], shuffle=np.False_) == [[1, 2, 3], [4]]


@pytest.mark.parametrize("stratified", [False, True])
@pytest.mark.parametrize("grouped", [False, True])
def test_a_function_picks_the_rows_of_its_splitter(stratified, grouped):
    rows = np.arange(40)
    y, groups = rows % 3, rows // 3 if grouped else None
    name = "Stratified" * stratified + "Group" * grouped + "Holdout"
    splits = getattr(sklearn_holdout, name)(random_state=3).split(y, y, groups)
    stratify = y if stratified else None
    parts = train_test_split(rows, stratify=stratify, groups=groups, random_state=3)
    assert listed([parts]) == listed(splits)


@pytest.mark.parametrize(
    "wrap",
    [
        list,
        tuple,
        pd.Index,
        pd.Categorical,
        pd.array,
        pl.Series,
        np.ma.masked_array,
        lambda x: np.asfortranarray(np.c_[x, x]),
        lambda x: pd.Series(x, index=[5] * 8),
        lambda x: pd.DataFrame({"a": x}, index=list("hgfedcba")),
        lambda x: pl.DataFrame({"a": x}),
        lambda x: sparse.coo_matrix(x[:, None]),
        lambda x: sparse.csc_array(x[:, None]),
    ],
)
def test_containers_come_back_as_they_were_given(wrap):
    given = wrap(np.arange(8))
    *expected, train, test = train_test_split(np.arange(8), given, random_state=0)
    for part, rows in zip((train, test), expected, strict=True):
        assert type(part) is type(given)
        values = part.toarray() if sparse.issparse(part) else np.asarray(part)
        assert values.reshape(len(rows), -1)[:, 0].tolist() == rows.tolist()


def test_an_absent_array_stays_absent():
    assert train_test_split([1, 2], None, shuffle=False) == [[1], [2], None, None]


@pytest.mark.parametrize(
    ("arrays", "options", "message"),
    [
        ((), {}, "at least one array"),
        ((range(9), range(8)), {}, "Array 2 has 8 entries"),
        ((range(9),), {"train_size": 0.8}, "Ask for at most 9"),
        ((range(9),), {"val_size": None}, "Only one size can be None"),
        ((range(9),), {"test_size": "30D"}, "A duration needs times"),
        ((range(9),), {"stratify": [0, 1]}, "stratify has 2 entries"),
        ((range(9),), {"stratify": True}, "stratify must hold one entry per row"),
    ],
)
def test_impossible_requests_are_refused(arrays, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        train_val_test_split(*arrays, **options)


@pytest.mark.parametrize(
    ("stratify", "grouped", "timed", "name", "n_splits"),
    [
        (False, False, False, "KFold", 6),
        (True, False, False, "StratifiedKFold", 6),
        (False, True, False, "GroupKFold", 6),
        (True, True, False, "StratifiedGroupKFold", 6),
        (True, True, True, "TimeSeriesSplit", 3),
    ],
)
def test_the_default_splitter_fits_the_data(stratify, grouped, timed, name, n_splits):
    cv = default_splitter(
        3, stratify=stratify, grouped=grouped, timed=timed, n_repeats=2
    )
    assert (type(cv).__name__, cv.get_n_splits()) == (name, n_splits)
