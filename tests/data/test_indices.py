import numpy as np
import pandas as pd
import pytest

import sklearn_holdout as ours
from sklearn_holdout._data import check_indices

FRAME = pd.DataFrame({"patient": np.arange(40) // 4, "y": np.arange(40) % 2})
SHUFFLED = FRAME.sample(frac=1, random_state=0)
BOTH_REMEDIES = r"\.loc\[\w+\.index\].*\.to_numpy\(\)"


@pytest.mark.parametrize(
    "call",
    [
        lambda X, y, v: ours.train_test_split(X, y, groups=v),
        lambda X, y, v: ours.train_val_test_split(X.to_numpy(), y, times=v),
        lambda X, y, v: ours.GroupKFold().split(X, groups=v),
        lambda X, y, v: ours.StratifiedGroupHoldout().split(X.to_numpy(), y, v),
        lambda X, y, v: ours.LeaveOneGroupOut().split(X, y, v),
        lambda X, y, v: ours.TimeSeriesSplit().split(X, times=v),
    ],
)
def test_groups_or_times_from_before_a_shuffle_are_refused(call):
    with pytest.raises(ValueError, match=BOTH_REMEDIES):
        call(SHUFFLED, SHUFFLED.y, FRAME.patient)
    assert list(call(SHUFFLED, SHUFFLED.y, FRAME.patient.loc[SHUFFLED.index]))


def test_other_arguments_are_refused_only_if_asked_and_neither_index_is_default():
    check_indices({"X": SHUFFLED, "y": FRAME.y}, check_all=True)
    check_indices({"X": FRAME, "y": SHUFFLED.y}, check_all=True)
    check_indices({"X": SHUFFLED, "y": FRAME.y[::-1]})
    with pytest.raises(ValueError, match=f"^y has .*{BOTH_REMEDIES}"):
        check_indices({"X": SHUFFLED, "y": FRAME.y[::-1]}, check_all=True)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([0, 1, 2], [3, 2, 1]),
        ([0, 0, 1], [1, 0, 0]),
        (pd.CategoricalIndex(["b", "a"]), pd.Index(["b", "a"], dtype="string")),
        (pd.Index([1, 0], dtype="Int64"), [1.0, 0.0]),
        (pd.MultiIndex.from_tuples([(0, 1), (1, 0)]), [1, 0]),
    ],
)
def test_indices_that_do_not_contradict_each_other_pass(first, second):
    X, groups = pd.Series(0, index=first), pd.Series(0, index=second)
    assert check_indices({"X": X, "groups": groups}) is None
