"""Requests too large to balance are refused before any search."""

import numpy as np
import pytest
from scipy import sparse

from sklearn_holdout import GroupKFold, StratifiedHoldout, StratifiedKFold

ROWS = np.arange(100_000)


def test_too_many_grouped_folds_point_to_leaving_each_group_out():
    with pytest.raises(
        ValueError, match=r"at most 20,000; got 50,000.*LeaveOneGroupOut"
    ):
        next(GroupKFold(50_000).split(ROWS, groups=ROWS))


@pytest.mark.parametrize("cv", [StratifiedKFold(), StratifiedHoldout()])
@pytest.mark.filterwarnings("ignore:Some test folds lack")
def test_too_many_labels_are_refused_but_empty_columns_do_not_count(cv):
    y = sparse.eye_array(len(ROWS), format="csr")
    with pytest.raises(ValueError, match="at most 20,000 classes can be balanced"):
        next(cv.split(y, y))
    y = y[ROWS[:40] % 2]
    _, test = next(cv.split(y, y))
    assert np.bincount(test % 2).tolist() in ([4, 4], [5, 5])


def test_many_folds_of_equal_groups_are_even():
    splits = GroupKFold(500, random_state=0).split(ROWS[:3000], groups=ROWS[:3000] // 2)
    assert {len(test) for _, test in splits} == {6}
