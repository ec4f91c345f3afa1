import numpy as np
import pytest
from sklearn import model_selection

from sklearn_holdout import LeaveOneOut
from sklearn_holdout._splitters.splits import Splits, draw_splits


@pytest.mark.parametrize(
    "cv",
    [
        LeaveOneOut(),
        LeaveOneOut(rebalance=True, random_state=0),
        model_selection.KFold(40),
        model_selection.LeavePOut(2),
        model_selection.ShuffleSplit(50, random_state=0),
        model_selection.TimeSeriesSplit(36),
    ],
)
def test_stored_splits_are_the_splitters_own(cv):
    X, y = np.zeros((40, 1)), np.arange(40) % 2
    drawn = draw_splits(cv, X, y)
    splits = list(cv.split(X, y))
    assert drawn.n_splits == len(splits)
    for split, (train, test) in enumerate(splits):
        assert drawn.train(split).tolist() == train.tolist()
        assert drawn.test(split).tolist() == test.tolist()
        assert drawn.train_sizes[split] == len(train)
        assert sorted([*train, *drawn.left_out(split)]) == list(range(40))


def test_leave_one_out_is_known_however_it_is_spelt():
    X = np.zeros((9, 1))
    assert draw_splits(model_selection.KFold(9), X, None).is_leave_one_out
    assert not draw_splits(model_selection.KFold(8), X, None).is_leave_one_out


def test_leave_one_out_of_a_million_rows_lists_no_splits():
    assert draw_splits(LeaveOneOut(), np.zeros(10**6), None).n_splits == 10**6


def test_masks_and_negative_and_repeated_rows_are_read_as_numpy_reads_them():
    mask = np.array([True, False, True])
    drawn = Splits.from_splits([(mask, ~mask), ([0, 0], [-1])], 3)
    assert [drawn.train(0).tolist(), drawn.test(1).tolist()] == [[0, 2], [2]]
    assert drawn.left_out(1) is None


@pytest.mark.parametrize("side", [[3], [-4], [0.0], [True], [[0]], ["a"]])
def test_anything_but_positions_is_refused(side):
    with pytest.raises(ValueError, match="positions of rows, from 0 to 2"):
        draw_splits([([0], side)], np.zeros(3), None)


@pytest.mark.parametrize("cv", [LeaveOneOut(), model_selection.ShuffleSplit(9)])
def test_a_subset_holds_those_splits_in_that_order(cv):
    splits = draw_splits(cv, np.zeros(20), None)
    subset = splits.subset([7, 2])
    assert (subset.n_splits, subset.is_leave_one_out) == (2, False)
    for new, old in enumerate([7, 2]):
        assert subset.train(new).tolist() == splits.train(old).tolist()
        assert subset.test(new).tolist() == splits.test(old).tolist()
