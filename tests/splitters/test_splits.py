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
    folds = draw_splits(cv, X, y)
    splits = list(cv.split(X, y))
    assert folds.n_splits == len(splits)
    for split, (train, test) in enumerate(splits):
        assert folds.train(split).tolist() == train.tolist()
        assert folds.test(split).tolist() == test.tolist()
        assert folds.train_sizes[split] == len(train)
        assert sorted([*train, *folds.left_out(split)]) == list(range(40))


def test_leave_one_out_is_known_however_it_is_spelt():
    X = np.zeros((9, 1))
    assert draw_splits(model_selection.KFold(9), X, None).is_leave_one_out
    assert not draw_splits(model_selection.KFold(8), X, None).is_leave_one_out


def test_leave_one_out_of_a_million_rows_lists_no_splits():
    assert draw_splits(LeaveOneOut(), np.zeros(10**6), None).n_splits == 10**6


def test_masks_and_negative_and_repeated_rows_are_read_as_numpy_reads_them():
    mask = np.array([True, False, True])
    folds = Splits.from_splits([(mask, ~mask), ([0, 0], [-1])], 3)
    assert [folds.train(0).tolist(), folds.test(1).tolist()] == [[0, 2], [2]]
    assert folds.left_out(1) is None
