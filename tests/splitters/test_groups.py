"""Splits that keep groups whole."""

import itertools
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn import model_selection

from sklearn_holdout import (
    GroupHoldout,
    GroupKFold,
    StratifiedGroupHoldout,
    StratifiedGroupKFold,
    train_val_test_split,
)
from tests.datasets import load_table

from .helpers import class_table, counts, from_matrix, held_out, ignore_missing_classes

GROUPED = [GroupHoldout, GroupKFold, StratifiedGroupHoldout, StratifiedGroupKFold]


def partitions(kind, y, groups, n_splits):
    for seed in range(30):
        yield held_out(kind(n_splits, random_state=seed), y, groups)


def test_one_positive_group_in_five_is_always_in_test():
    groups = counts(*[5] * 20)
    y = (groups < 5).astype(int)
    tests = held_out(
        StratifiedGroupHoldout(0.2, n_repeats=200, random_state=0), y, groups
    )
    assert (class_table(y, tests) == [15, 5]).all()


@pytest.mark.parametrize("kind", [GroupHoldout, StratifiedGroupHoldout])
def test_sizes_count_rows(kind):
    groups = counts(60, 20, *[2] * 10)
    tests = held_out(kind(0.2, n_repeats=50, random_state=0), groups * 0, groups)
    assert {len(test) for test in tests} == {20}


@ignore_missing_classes
def test_no_fold_is_empty():
    y, groups = from_matrix([[4, 0, 0], [2, 7, 0], [5, 7, 0], [1, 6, 2], [0, 0, 3]])
    unshuffled = held_out(StratifiedGroupKFold(5), y, groups)
    for tests in [unshuffled, *partitions(StratifiedGroupKFold, y, groups, 5)]:
        assert sorted(groups[test[0]] for test in tests) == [0, 1, 2, 3, 4]


def test_both_folds_have_every_class():
    matrix = [[3, 0, 0], [0, 4, 0], [0, 0, 1], [2, 0, 0], [1, 3, 2], [0, 0, 2]]
    y, groups = from_matrix(matrix)
    unshuffled = held_out(StratifiedGroupKFold(2), y, groups)
    for tests in [unshuffled, *partitions(StratifiedGroupKFold, y, groups, 2)]:
        assert class_table(y, tests).all()


def sparse_table(seed, n_groups):
    """Draw groups x class counts, in which most groups lack most classes."""
    rng = np.random.RandomState(seed)
    matrix = rng.randint(1, 9, (n_groups, 3)) * (rng.rand(n_groups, 3) < 0.3)
    matrix[np.arange(n_groups), np.arange(n_groups) % 3] += 1
    return matrix


@ignore_missing_classes
@settings(max_examples=150)
@given(st.integers(0, 10**6), st.integers(3, 8), st.integers(2, 3))
def test_folds_lack_as_few_classes_as_any_division_could(seed, n_groups, k):
    matrix = sparse_table(seed, n_groups)
    divisions = np.array(list(itertools.product(range(k), repeat=n_groups)))
    tables = np.stack([(divisions == fold) @ matrix for fold in range(k)], axis=1)
    fewest = (tables[tables.any(axis=2).all(axis=1)] == 0).sum(axis=(1, 2)).min()
    y, groups = from_matrix(matrix)
    tests = held_out(StratifiedGroupKFold(k, random_state=seed), y, groups)
    assert (class_table(y, tests) == 0).sum() == fewest


@pytest.mark.parametrize("kind", [GroupKFold, StratifiedGroupKFold])
def test_seeds_give_different_and_equally_balanced_folds(kind):
    y, groups = from_matrix([[i + 2, 1] for i in range(12)])
    drawn = list(partitions(kind, y, groups, 3))
    assert len({frozenset(test.tobytes() for test in tests) for tests in drawn}) > 15
    assert {len(test) for tests in drawn for test in tests} <= {33, 34, 35}


def test_large_and_small_groups_are_held_out_about_as_often():
    groups = counts(*range(40, 0, -1))
    tests = held_out(GroupHoldout(n_repeats=200, random_state=0), groups, groups)
    shares = np.bincount(np.concatenate([np.unique(groups[t]) for t in tests])) / 200
    assert shares == pytest.approx(0.25, abs=0.1)
    assert shares.reshape(4, 10).mean(axis=1) == pytest.approx(0.25, abs=0.04)


@given(st.lists(st.integers(1, 50), min_size=4, max_size=200))
def test_fold_sizes_are_no_less_even_than_scikit_learns(sizes):
    groups = counts(*sizes)
    ours, theirs = (
        np.var([len(test) for test in held_out(kind(4), groups, groups)])
        for kind in (GroupKFold, model_selection.GroupKFold)
    )
    assert ours <= theirs


@ignore_missing_classes
@pytest.mark.parametrize(("n_groups", "n_classes"), [(20, 2), (60, 5), (300, 20)])
def test_classes_are_better_balanced_than_scikit_learns(n_groups, n_classes):
    def imbalance(cv, seed):
        rng = np.random.RandomState(seed)
        y, groups = from_matrix(rng.poisson(rng.lognormal(size=(n_groups, n_classes))))
        with warnings.catch_warnings(action="ignore"):
            table = class_table(y, held_out(cv, y, groups))
        return (table / table.sum(axis=0)).std(axis=0).mean()

    theirs = sum(imbalance(model_selection.StratifiedGroupKFold(), s) for s in range(4))
    for cv in (StratifiedGroupKFold(), StratifiedGroupKFold(random_state=0)):
        assert sum(imbalance(cv, seed) for seed in range(4)) < theirs


def test_patients_split_three_ways_with_every_outcome_in_proportion():
    visits = load_table("survival/pbcseq")
    parts = train_val_test_split(
        visits, groups=visits["id"], stratify=visits["status"], random_state=0
    )
    assert sum(part["id"].nunique() for part in parts) == visits["id"].nunique()
    for part, share in zip(parts, [0.7, 0.15, 0.15], strict=True):
        expected = np.bincount(visits["status"]) * share
        assert np.bincount(part["status"]) == pytest.approx(expected, abs=2)


def test_a_continuous_target_is_balanced_between_groups():
    groups = counts(*[4] * 100)
    y = np.random.RandomState(0).randn(100)[groups]
    for test in held_out(StratifiedGroupKFold(random_state=0), y, groups):
        below = (y[test, None] < np.quantile(y, [0.25, 0.5, 0.75])).mean(axis=0)
        assert below == pytest.approx([0.25, 0.5, 0.75], abs=0.051)


@pytest.mark.parametrize(("n_classes", "per_class"), [(30, 5), (700, 5)])
def test_many_small_classes_reach_both_sides_at_the_size_asked(n_classes, per_class):
    groups = counts(*np.random.RandomState(0).randint(1, 9, n_classes * per_class))
    y = groups // per_class
    parts = next(StratifiedGroupHoldout(0.3, random_state=0).split(y, y, groups))
    assert class_table(y, parts).all()
    assert len(parts[1]) == pytest.approx(0.3 * len(y), abs=6)


def test_a_class_in_one_group_trains_and_draws_a_warning():
    y, groups = from_matrix([[0, 5], *[[5, 0]] * 3])
    with pytest.warns(UserWarning, match="test set of 5 rows .* lacks 1"):
        tests = held_out(
            StratifiedGroupHoldout(n_repeats=20, random_state=0), y, groups
        )
    assert not y[np.concatenate(tests)].any()


def test_a_holdout_that_must_take_a_class_from_train_is_refused():
    groups = counts(5, 5, 5)
    with pytest.raises(ValueError, match="leaves train without the classes"):
        held_out(StratifiedGroupHoldout(), groups, groups)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"test_size": 0.4}, ("cccbbb", "aadd")),
        ({"test_size": 0.01}, ("cccbbbaa", "dd")),
        ({"test_size": 3, "train_size": 3}, ("ccc", "bbb")),
    ],
)
def test_unshuffled_groups_are_cut_in_order_of_appearance(options, expected):
    groups = np.array(list("cccbbbaadd"))
    parts = next(GroupHoldout(shuffle=False, **options).split(groups, groups=groups))
    assert tuple("".join(groups[rows]) for rows in parts) == expected


@pytest.mark.parametrize("kind", GROUPED)
@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (None, "needs groups"),
        ([7] * 10, "at least 2 groups"),
        ([0, 1, 2, np.nan, np.nan] * 2, "found 4, the first in row 3"),
        (pd.Series([*"abc", None, None] * 2, dtype="string"), "found 4, .* in row 3"),
    ],
)
def test_unusable_groups_are_refused(kind, groups, message):
    with pytest.raises(ValueError, match=message):
        held_out(kind(), counts(5, 5), groups)


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("kind", [GroupHoldout, StratifiedGroupHoldout])
def test_a_few_spare_rows_cost_no_group(kind, shuffle):
    groups = counts(*[10] * 10)
    cv = kind(0.29, train_size=0.7, shuffle=shuffle)
    assert list(map(len, next(cv.split(groups, groups * 0, groups)))) == [70, 30]


def test_a_class_in_fewer_groups_than_folds_draws_a_warning():
    y, groups = from_matrix([[5, 20], [5, 20], *[[5, 0]] * 4])
    with pytest.warns(UserWarning, match="fewer groups than n_splits=3: 1"):
        held_out(StratifiedGroupKFold(3), y, groups)


def test_a_size_that_no_single_exchange_reaches_is_found():
    groups = counts(1, 1, 18, 1)
    tests = held_out(GroupHoldout(11, n_repeats=20, random_state=0), groups, groups)
    assert {len(test) for test in tests} == {18}


@ignore_missing_classes
@settings(max_examples=150)
@given(st.integers(0, 10**6), st.integers(3, 9), st.sampled_from([0.125, 0.25, 0.5]))
def test_a_holdout_meets_its_priorities_as_any_division_could(seed, n_groups, share):
    matrix = sparse_table(seed, n_groups)
    y, groups = from_matrix(matrix)
    tests = np.array(list(itertools.product([0, 1], repeat=n_groups)))[1:-1] @ matrix
    tests = tests[(matrix.sum(axis=0) > tests).all(axis=1)]
    cv = StratifiedGroupHoldout(share, random_state=seed)
    assume(len(y) > n_groups)
    if not len(tests):
        with pytest.raises(ValueError, match="leaves train without"):
            held_out(cv, y, groups)
        return

    def faults(test):
        size_error = abs(test.sum() - np.ceil(share * len(y)))
        return max(size_error, (len(y) - 1) // n_groups), (test == 0).sum()

    train, test = class_table(y, next(cv.split(y, y, groups)))
    assert train.all()
    assert faults(test) == min(map(faults, tests))


@ignore_missing_classes
def test_groups_that_alone_hold_a_class_all_train_at_the_size_asked():
    groups = counts(*[3] * 1000)
    y = np.where(groups < 700, groups + 1, 0)
    (test,) = held_out(StratifiedGroupHoldout(random_state=0), y, groups)
    assert (len(test), y[test].any()) == (750, False)


def test_a_rare_class_beside_a_continuous_column_reaches_every_fold():
    groups = counts(*[4] * 200)
    strata = pd.DataFrame({"rare": groups < 5, "age": np.sin(groups)})
    for seed in range(5):
        tests = held_out(StratifiedGroupKFold(random_state=seed), strata, groups)
        assert [strata["rare"][test].sum() for test in tests] == [4] * 5


@ignore_missing_classes
def test_leaving_out_untouched_classes_changes_no_fold(monkeypatch):
    rng = np.random.RandomState(0)
    y, groups = rng.randint(2_500, size=8_000), rng.randint(300, size=8_000)
    splitter = StratifiedGroupKFold(2, random_state=0)
    narrow, _ = next(splitter.split(y, y, groups))
    monkeypatch.setattr(
        "sklearn_holdout._splitters.balancing.greedy._MANY_COLUMNS", 10**6
    )
    assert np.array_equal(narrow, next(splitter.split(y, y, groups))[0])


@ignore_missing_classes
def test_requests_that_cannot_fit_in_memory_are_refused():
    rows = np.arange(4_000)
    with pytest.raises(ValueError, match="folds times classes must be at most"):
        next(StratifiedGroupKFold(4_000).split(rows, rows.astype(str), rows))
    with pytest.raises(ValueError, match="n_repeats must be at most"):
        StratifiedGroupKFold(n_repeats=10**12)


@ignore_missing_classes
def test_many_rare_classes_bend_a_size_by_less_than_an_average_group():
    rng = np.random.RandomState(1)
    groups = counts(*rng.randint(1, 12, size=400))
    y = rng.randint(133, size=400)[groups]
    (test,) = held_out(StratifiedGroupHoldout(0.8, random_state=0), y, groups)
    assert abs(len(test) - np.ceil(0.8 * len(y))) < len(y) / 400
