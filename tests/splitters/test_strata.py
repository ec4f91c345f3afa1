"""Stratified splits of rows: labels, ranks, indicators and combinations."""

import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import sparse

from sklearn_holdout import (
    KFold,
    LeaveOneOut,
    StratifiedHoldout,
    StratifiedKFold,
    train_test_split,
    train_val_test_split,
)
from tests.datasets import load_table

from .helpers import class_table, counts, held_out, ignore_missing_classes, listed


def holdout_table(y, *args, **options):
    return class_table(y, next(StratifiedHoldout(*args, **options).split(y, y)))


@pytest.mark.parametrize(
    ("sizes", "test_size", "expected"),
    [
        ((97, 3), 0.1, [[88, 2], [9, 1]]),
        ((98, 2), 0.8, [[19, 1], [79, 1]]),
        ((16, 4), 0.4, [[10, 2], [6, 2]]),
        ((12, 7, 1), 0.25, [[9, 5, 1], [3, 2, 0]]),
    ],
)
def test_a_rare_class_is_on_both_sides_and_a_single_row_trains(
    sizes, test_size, expected
):
    for seed in range(20):
        table = holdout_table(counts(*sizes), test_size, random_state=seed)
        assert table.tolist() == expected


@settings(max_examples=150)
@given(st.lists(st.integers(1, 12), min_size=1, max_size=4), st.integers(1, 30))
def test_classes_are_as_near_their_shares_as_the_priorities_allow(sizes, n_test):
    sizes, y = np.array(sizes), counts(*sizes)
    assume((sizes > 1).sum() <= n_test <= len(y) - len(sizes))
    allowed = itertools.product(*(range(min(1, n - 1), n) for n in sizes))
    quotas = sizes * n_test / len(y)
    costs = {c: ((c - quotas) ** 2).sum() for c in allowed if sum(c) == n_test}
    found = tuple(holdout_table(y, n_test, random_state=0)[1])
    assert costs[found] == pytest.approx(min(costs.values()))


@given(st.lists(st.integers(1, 30), min_size=1, max_size=6), st.data())
def test_three_parts_have_exact_sizes_and_every_class_they_can(sizes, data):
    sizes, y = np.array(sizes), counts(*sizes)
    assume(len(y) >= 3 * len(sizes))
    wanted, spare = [], len(y) - 3 * len(sizes)
    for _ in range(3):
        extra = data.draw(st.integers(0, spare))
        wanted.append(len(sizes) + extra)
        spare -= extra
    options = dict(zip(["train_size", "val_size", "test_size"], wanted, strict=True))
    parts = train_val_test_split(
        np.arange(len(y)), stratify=y, random_state=0, **options
    )
    assert [len(part) for part in parts] == wanted
    assert len(set(np.concatenate(parts))) == sum(wanted)
    assert (class_table(y, parts) >= (sizes >= np.c_[[1, 3, 2]])).all()


def test_every_row_of_a_class_is_as_likely_to_test_and_rows_come_shuffled():
    y = counts(12, 4)
    tests = held_out(StratifiedHoldout(n_repeats=1000, random_state=0), y)
    assert np.bincount(np.concatenate(tests)) == pytest.approx(250, abs=50)
    assert np.mean([y[test[0]] for test in tests]) == pytest.approx(0.25, abs=0.05)


def test_a_test_set_too_small_for_every_class_warns_and_keeps_the_largest():
    y = counts(2, 30, 3, 20)
    with pytest.warns(UserWarning, match="test set of 2 rows .* lacks 0, 2"):
        assert holdout_table(y, 2)[1].tolist() == [0, 1, 0, 1]


def test_a_train_set_too_small_for_every_class_says_what_would_do():
    with pytest.raises(ValueError, match="Train on at least 4 rows"):
        holdout_table(counts(5, 5, 5, 5), train_size=3)


def test_unshuffled_the_tail_of_each_class_tests():
    (test,) = held_out(StratifiedHoldout(shuffle=False), counts(8, 8))
    assert test.tolist() == [6, 7, 14, 15]


def test_classes_smaller_than_the_number_of_folds_still_fill_the_folds():
    with pytest.warns(UserWarning, match="fewer rows than n_splits=5"):
        tests = held_out(StratifiedKFold(5), counts(*[4] * 6))
    assert [len(test) for test in tests] == [5, 5, 5, 5, 4]
    assert class_table(counts(*[4] * 6), tests).max() == 1


def test_more_classes_than_two_bytes_can_number():
    y = np.arange(140_000) % 70_000
    for test in held_out(StratifiedKFold(2, random_state=0), y):
        assert (np.bincount(y[test]) == 1).all()


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize(
    "make",
    [
        lambda **options: StratifiedKFold(7, **options),
        lambda **options: StratifiedHoldout(0.3, **options),
        lambda **options: StratifiedHoldout(0.6, train_size=0.1, **options),
    ],
)
def test_a_continuous_target_is_balanced_at_every_rank(make, shuffle):
    y = np.random.RandomState(0).lognormal(size=100_000)
    cv = make(shuffle=shuffle, random_state=0 if shuffle else None)
    for test in held_out(cv, y):
        taken = np.isin(y.argsort(), test).cumsum()
        assert np.abs(taken - np.linspace(0, len(test), len(y))).max() <= 3


def test_no_rank_is_kept_from_test():
    y = np.arange(25) / 7
    tests = held_out(StratifiedHoldout(0.4, n_repeats=500, random_state=0), y)
    assert np.bincount(np.concatenate(tests)) / 500 == pytest.approx(0.4, abs=0.13)


def test_whole_numbers_that_are_mostly_distinct_are_balanced_by_rank():
    y = np.random.RandomState(0).permutation(200)
    for test in held_out(StratifiedKFold(5, random_state=0), y):
        assert sorted(y[test] // 5) == list(range(40))


@pytest.mark.parametrize(
    "wrap",
    [np.asarray, np.ndarray.tolist, sparse.coo_matrix, pd.DataFrame, pl.DataFrame],
)
def test_an_indicator_matrix_is_balanced_per_label(wrap):
    y = (np.random.RandomState(0).rand(60, 6) < 0.3).astype(int)
    tests = held_out(StratifiedKFold(3, random_state=0), wrap(y))
    assert [len(test) for test in tests] == [20] * 3
    assert np.ptp([y[test].sum(axis=0) for test in tests], axis=0).max() <= 1
    np.testing.assert_equal(tests, held_out(StratifiedKFold(3, random_state=0), y))


def test_a_multilabel_holdout_has_exact_sizes_with_rows_to_spare():
    y = np.random.RandomState(0).rand(100, 6) < 0.3
    train, test = next(StratifiedHoldout(10, train_size=30, random_state=0).split(y, y))
    assert (len(train), len(test)) == (30, 10)
    assert y[test].sum(axis=0) == pytest.approx(y.sum(axis=0) / 10, abs=1)


def test_rare_labels_reach_both_sides_of_a_large_holdout():
    rng = np.random.RandomState(0)
    y = np.c_[rng.rand(3000, 5) < 0.3, np.zeros((3000, 100), dtype=bool)]
    y[rng.permutation(3000)[:200], 5 + np.arange(200) // 2] = True
    parts = train_test_split(y, test_size=0.1, stratify=y, random_state=0)
    assert [(len(part), part.any(axis=0).all()) for part in parts] == [
        (2700, 1),
        (300, 1),
    ]


def test_many_distinct_label_sets_are_balanced_to_within_a_row_or_two():
    y = np.random.RandomState(0).rand(12_000, 24) < 0.4
    tests = held_out(StratifiedKFold(random_state=0), y)
    assert {len(test) for test in tests} == {2400}
    assert np.ptp([y[test].sum(axis=0) for test in tests], axis=0).max() <= 3


def test_film_genres_are_balanced_to_within_a_row():
    genres = load_table("ggplot2movies/movies").iloc[:, -7:]
    tests = held_out(StratifiedKFold(random_state=0), genres)
    assert np.ptp([genres.iloc[test].sum() for test in tests], axis=0).max() <= 1


@pytest.mark.parametrize("wrap", [list, np.array, pd.DataFrame])
def test_combinations_that_join_to_the_same_text_stay_apart(wrap):
    strata = wrap([("a b", "c")] * 4 + [("a", "b c")] * 4)
    for test in held_out(StratifiedHoldout(2, n_repeats=20, random_state=0), strata):
        assert sorted(test // 4) == [0, 1]


def test_a_continuous_column_is_balanced_within_each_class():
    rng = np.random.RandomState(0)
    frame = pd.DataFrame({"age": rng.rand(400), "sex": ["f"] * 300 + ["m"] * 100})
    (test,) = held_out(StratifiedHoldout(random_state=0), frame)
    ranks = frame.groupby("sex")["age"].rank().iloc[test].groupby(frame["sex"])
    assert [sorted((r - 1) // 4) for _, r in ranks] == [
        list(range(75)),
        list(range(25)),
    ]


def test_strata_take_the_place_of_y():
    cv, strata = StratifiedKFold(2, random_state=0), counts(6, 4)
    assert listed(cv.split(strata, np.arange(10.0), strata=strata)) == listed(
        cv.split(strata, strata)
    )
    with pytest.raises(ValueError, match="Pass y or strata="):
        cv.split(strata)


def test_rebalanced_leave_one_out_trains_on_constant_class_counts():
    y = np.random.RandomState(0).permutation(counts(6, 3, 2))
    splits = list(LeaveOneOut(rebalance=True, random_state=0).split(y, y))
    assert [test.tolist() for _, test in splits] == [[row] for row in range(11)]
    assert all(test[0] not in train for train, test in splits)
    assert (class_table(y, [train for train, _ in splits]) == [5, 2, 1]).all()


@pytest.mark.parametrize("y", [None, [0.5, 0.5, 1.5], ["a", "b", "c"]])
def test_rebalancing_needs_classes(y):
    with pytest.raises(ValueError, match="needs y to be class labels"):
        LeaveOneOut(rebalance=True).split(range(3), y)


@ignore_missing_classes
def test_no_message_is_long():
    y = np.arange(100_000).astype(str)
    with pytest.raises(ValueError, match="cannot hold all 100,000 classes") as caught:
        train_test_split(y, stratify=y)
    assert len(str(caught.value)) < 240


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_splits": 1}, "n_splits must be a whole number, at least 2"),
        ({"n_repeats": 0}, "n_repeats must be"),
        ({"n_repeats": 2, "shuffle": False}, "would repeat the same splits"),
        ({"random_state": 0, "shuffle": False}, "has no effect"),
        ({"shuffle": "no"}, "shuffle must be True or False"),
        ({"random_state": -1}, "random_state must be"),
        ({"n_splits": 11}, "more than the number of rows, 10. Use at most 10"),
    ],
)
def test_impossible_folds_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        list(KFold(**options).split(range(10)))


def test_labels_keep_their_promises_beside_a_continuous_column():
    y = counts(94, 5, 1)
    strata = pd.DataFrame({"y": y, "age": np.random.RandomState(0).rand(100)})
    cv = StratifiedHoldout(0.1, n_repeats=30, random_state=0)
    assert (class_table(y, held_out(cv, strata)) == [9, 1, 0]).all()
    with pytest.warns(UserWarning, match="fewer rows than n_splits=5: 2"):
        tests = held_out(StratifiedKFold(n_repeats=10, random_state=0), strata)
    assert (class_table(y, tests)[:, 1] == 1).all()


def test_neighbours_with_one_value_can_share_a_fold():
    y = np.r_[[0] * 40, np.linspace(0.5, 9, 10)]
    tests = held_out(StratifiedKFold(n_repeats=200, random_state=0), y)
    together = sum(0 in test and 1 in test for test in tests)
    assert together / 200 == pytest.approx(7 / 39, abs=0.08)


def test_dates_as_strata_are_ranked_in_any_container():
    days = pd.date_range("2024-01-01", periods=40)[np.arange(40) * 7 % 40]
    cv = StratifiedHoldout(random_state=0)
    for same in (list(days.date), days.tz_localize("UTC")):
        np.testing.assert_equal(held_out(cv, same), held_out(cv, days))


def test_a_label_that_no_row_has_changes_nothing():
    y = np.random.RandomState(0).rand(60, 4) < 0.4
    cv = StratifiedHoldout(random_state=0)
    np.testing.assert_equal(held_out(cv, np.c_[y, [0] * 60]), held_out(cv, y))


def test_labels_that_some_side_must_lack_are_named():
    y = pd.DataFrame(np.eye(3)[counts(9, 9, 2)], columns=["a", "b", "rare"])
    with pytest.warns(UserWarning, match="fewer rows than n_splits=5: 'rare'"):
        held_out(StratifiedKFold(), y)
    with pytest.warns(UserWarning, match="test set of 2 rows .* lacks 'rare'"):
        held_out(StratifiedHoldout(2, random_state=0), y)


def test_a_multilabel_holdout_rounds_each_label_to_the_nearest_row():
    y = np.random.RandomState(0).rand(100_000, 20) < np.geomspace(0.4, 0.002, 20)
    for test in held_out(StratifiedHoldout(n_repeats=3, random_state=0), y):
        assert np.abs(y[test].sum(axis=0) - y.sum(axis=0) / 4).max() <= 0.5
