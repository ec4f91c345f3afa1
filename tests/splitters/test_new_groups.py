"""New groups at later times."""

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection

from sklearn_holdout import TimeSeriesSplit
from sklearn_holdout._splitters import default_splitter

from .helpers import listed

GROUPS, TIMES = np.divmod(np.arange(42 * 12), 12)


def split(n_splits, groups, times):
    cv = TimeSeriesSplit(n_splits, new_groups=True)
    return list(cv.split(times, groups=groups, times=times))


def test_a_panel_is_dealt_out_among_the_windows():
    plain = TimeSeriesSplit(5).split(TIMES, times=TIMES)
    tested = []
    for (train, test), (past, window) in zip(
        split(5, GROUPS, TIMES), plain, strict=True
    ):
        held_out = np.unique(GROUPS[test])
        assert len(held_out) in (8, 9)
        assert test.tolist() == window[np.isin(GROUPS[window], held_out)].tolist()
        assert train.tolist() == past[~np.isin(GROUPS[past], held_out)].tolist()
        tested += held_out.tolist()
    assert sorted(tested) == list(range(42))


def test_one_window_holds_out_a_quarter_of_a_panel():
    ((_, test),) = split(1, GROUPS, TIMES)
    assert np.unique(GROUPS[test]).tolist() == list(range(0, 42, 4))


def test_groups_that_do_not_recur_lose_no_row():
    times = GROUPS
    plain = TimeSeriesSplit(5).split(times, times=times)
    assert listed(split(5, GROUPS, times)) == listed(plain)


def test_groups_that_have_waited_longest_go_first():
    # Group 0 is gone by the second window, which moves every other up in the order.
    groups, times = np.divmod(np.arange(5 * 3), 3)
    groups, times = np.delete(groups, 2), np.delete(times, 2)
    tested = [set(groups[test]) for _, test in split(2, groups, times)]
    assert tested == [{0, 2, 4}, {1, 3}]


@pytest.mark.parametrize("seed", range(30))
def test_no_group_or_time_is_on_both_sides_and_no_side_is_empty(seed):
    rng = np.random.RandomState(seed)
    groups = rng.randint(rng.randint(3, 40), size=300)
    times = rng.randint(20, size=300) + groups * rng.randint(2)
    for train, test in split(rng.randint(1, 7), groups, times):
        assert not set(groups[train]) & set(groups[test])
        assert times[train].max() < times[test].min()


def test_neither_the_order_of_rows_nor_numbered_names_change_the_split():
    order = np.random.RandomState(0).permutation(len(GROUPS))
    names = [f"p{group}" for group in GROUPS[order]]
    pairs = zip(split(5, GROUPS, TIMES), split(5, names, TIMES[order]), strict=True)
    for (train, test), (other_train, other_test) in pairs:
        assert (set(train), set(test)) == (
            set(order[other_train]),
            set(order[other_test]),
        )


def test_the_default_for_groups_and_times_reads_a_date_index():
    X = pd.DataFrame({"a": TIMES}, index=np.datetime64("2024-01-01") + TIMES)
    cv = default_splitter(5, stratify=True, grouped=True, timed=True)
    assert listed(cv.split(X, groups=GROUPS)) == listed(split(5, GROUPS, TIMES))


def test_it_needs_several_groups():
    with pytest.raises(ValueError, match="needs groups; got None"):
        split(2, None, TIMES)
    with pytest.raises(ValueError, match="split 0 has only one"):
        split(2, GROUPS * 0, TIMES)


@pytest.mark.parametrize("placeholder", [0, "all"])
def test_groups_of_one_value_are_ignored(placeholder):
    cv, X = TimeSeriesSplit(3), np.zeros(20)
    assert listed(cv.split(X, groups=[placeholder] * 20)) == listed(cv.split(X))


def test_other_groups_point_to_new_groups():
    with pytest.raises(ValueError, match="new_groups=True"):
        TimeSeriesSplit(3).split(GROUPS, groups=GROUPS)


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_lightgbm_gets_the_folds_of_scikit_learn():
    lightgbm = pytest.importorskip("lightgbm")
    X = np.random.RandomState(0).randn(200, 2)
    params = {"objective": "l2", "verbose": -1, "num_threads": 1}
    ours, theirs = (
        lightgbm.cv(params, lightgbm.Dataset(X, X[:, 0]), 3, folds=kind(3))
        for kind in (TimeSeriesSplit, model_selection.TimeSeriesSplit)
    )
    assert ours == theirs
