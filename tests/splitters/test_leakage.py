import numpy as np
import pytest

from sklearn_holdout import TimeSeriesSplit
from sklearn_holdout._data import encode_labels
from sklearn_holdout._splitters.leakage import find_leaks, read_groups_and_times
from sklearn_holdout._splitters.splits import Splits


def by_sets(splits, groups, times):
    found = {}
    for split in range(splits.n_splits):
        train, test = splits.train(split), splits.test(split)
        culprits = {"rows": sorted(set(train) & set(test))}
        if groups is not None:
            culprits["groups"] = sorted(
                set(groups.codes[train]) & set(groups.codes[test])
            )
        if times is not None:
            culprits["future"] = [
                r for r in train if (times.codes[r] >= times.codes[test]).any()
            ]
        for kind, items in culprits.items():
            if items:
                found.setdefault(kind, ([], items))[0].append(split)
    return found


@pytest.mark.parametrize("seed", range(40))
def test_leaks_are_those_that_sets_show(seed):
    rng = np.random.RandomState(seed)
    groups, times = (
        encode_labels(rng.randint(25, size=12), "") if rng.rand() < 0.7 else None
        for _ in range(2)
    )
    sides = [rng.choice(12, rng.randint(4)) for _ in range(16)]
    drawn = Splits.from_splits(zip(sides[::2], sides[1::2], strict=True), 12)
    for splits in (drawn, Splits.leave_one_out(12)):
        found = find_leaks(splits, groups, times)
        listed = {
            kind: (at.tolist(), rows.tolist()) for kind, (at, rows) in found.items()
        }
        assert listed == by_sets(splits, groups, times)


def test_leave_one_out_of_a_million_rows_is_one_pass():
    labels = encode_labels(np.arange(10**6), "")
    leaks = find_leaks(Splits.leave_one_out(10**6), labels, labels)
    assert {kind: len(leak.splits) for kind, leak in leaks.items()} == {
        "future": 10**6 - 1
    }


def test_a_placeholder_is_no_group_to_keep_apart():
    rows, cv = np.arange(4), TimeSeriesSplit()
    assert read_groups_and_times(cv, rows, rows * 0, rows)[0] is None
    assert read_groups_and_times(cv, rows, rows // 2, rows)[0].values.tolist() == [0, 1]
