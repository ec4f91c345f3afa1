import numpy as np
import pytest
from sklearn import model_selection

from sklearn_holdout import LeaveOneGroupOut

from .helpers import class_table, from_matrix, listed

REBALANCED = LeaveOneGroupOut(rebalance=True, random_state=0)


def test_plain_splits_are_those_of_scikit_learn():
    groups = np.random.RandomState(0).choice(list("dacb"), 30)
    theirs = model_selection.LeaveOneGroupOut()
    assert isinstance(LeaveOneGroupOut(), type(theirs))
    ours = LeaveOneGroupOut().split(groups, groups=groups)
    assert listed(ours) == listed(theirs.split(groups, groups=groups))


@pytest.mark.parametrize("seed", range(10))
def test_every_train_set_has_the_most_rows_that_equal_counts_allow(seed):
    table = np.random.RandomState(seed).randint(6, size=(8, 3)) + np.array([1, 0, 0])
    y, groups = from_matrix(table)
    for group, (train, test) in enumerate(REBALANCED.split(y, y, groups)):
        assert test.tolist() == np.flatnonzero(groups == group).tolist()
        assert group not in groups[train]
        assert (class_table(y, [train]) == table.sum(axis=0) - table.max(axis=0)).all()


def test_subjects_of_one_class_are_dropped_whole():
    groups = np.arange(100) % 20
    for train, _ in REBALANCED.split(groups, groups // 10, groups):
        assert np.bincount(np.unique(groups[train]) // 10).tolist() == [9, 9]


def test_a_seed_keeps_its_splits():
    y, groups = np.arange(6) // 3, np.arange(6)
    trains = [train.tolist() for train, _ in REBALANCED.split(y, y, groups)]
    assert trains == [
        [1, 2, 4, 5],
        [0, 2, 3, 4],
        [0, 1, 3, 4],
        [1, 2, 4, 5],
        [0, 2, 3, 5],
        [1, 2, 3, 4],
    ]


def test_impossible_requests_are_refused():
    with pytest.raises(ValueError, match="wholly in one group"):
        list(REBALANCED.split(range(4), [0, 0, 1, 1], [0, 1, 2, 2]))
    with pytest.raises(ValueError, match="class labels"):
        REBALANCED.split(range(4), [0.1, 0.2, 0.3, 0.4], [0, 1, 2, 2])
    with pytest.raises(ValueError, match="needs groups"):
        REBALANCED.get_n_splits(range(4))
