"""What an integer seed gives. These indices are a promise: never change them."""

import numpy as np
import pytest

import sklearn_holdout as ours

from .helpers import ignore_missing_classes

pytestmark = ignore_missing_classes


def make_data(n_rows, n_groups):
    """Return targets of each kind, and groups, from NumPy's frozen stream."""
    rng = np.random.RandomState(0)

    def draw(high, *shape):
        return rng.randint(high, size=(n_rows, *shape), dtype=np.int64)

    labels, ranks = np.minimum(draw(3), draw(4)), draw(n_rows) + 0.5
    targets = {
        "labels": labels,
        "many labels": draw(n_groups // 4),
        "ranks": ranks,
        "multilabel": draw(3, 4 if n_rows < 100 else 18) == 0,
        "columns": np.c_[labels, draw(2)],
        "labels and ranks": np.c_[labels, ranks],
    }
    return targets, np.minimum(draw(n_groups), draw(2 * n_groups))


SMALL, LARGE = make_data(24, 9), make_data(30_000, 12_000)


def last_test(name, target, seed, data):
    targets, groups = data
    y, options = targets[target], {"shuffle": seed is not None, "random_state": seed}
    cv = getattr(ours, name)(*[3] * ("KFold" in name), **options)
    return list(cv.split(y, y, groups if "Group" in name else None))[-1][1]


def digest(rows):
    """Stand in for a long list of rows: moving any one of them changes this."""
    return int(rows @ np.arange(1, len(rows) + 1))


@pytest.mark.parametrize(
    ("name", "target", "rows"),
    [
        ("Holdout", "labels", [11, 10, 22, 14, 20, 1]),
        ("KFold", "labels", [0, 3, 7, 9, 12, 15, 19, 21]),
        ("GroupHoldout", "labels", [3, 4, 5, 11, 13, 20]),
        ("GroupKFold", "labels", [1, 2, 7, 8, 10, 12, 15, 23]),
        ("StratifiedHoldout", "labels", [20, 6, 9, 13, 3, 1]),
        ("StratifiedHoldout", "ranks", [8, 3, 11, 16, 5, 2]),
        ("StratifiedHoldout", "multilabel", [22, 14, 3, 16, 18, 17]),
        ("StratifiedHoldout", "columns", [22, 13, 15, 16, 3, 1]),
        ("StratifiedHoldout", "labels and ranks", [10, 6, 2, 12, 14, 1]),
        ("StratifiedKFold", "labels", [1, 2, 3, 6, 11, 13, 16, 23]),
        ("StratifiedKFold", "ranks", [2, 3, 4, 7, 10, 13, 17, 23]),
        ("StratifiedKFold", "multilabel", [0, 5, 7, 9, 10, 16, 22, 23]),
        ("StratifiedKFold", "columns", [0, 1, 3, 13, 15, 17, 21, 22]),
        ("StratifiedKFold", "labels and ranks", [3, 5, 9, 14, 17, 19, 20, 23]),
        ("StratifiedGroupHoldout", "labels", [3, 5, 11, 13, 15, 16]),
        ("StratifiedGroupHoldout", "ranks", [3, 4, 5, 11, 13, 20]),
        ("StratifiedGroupHoldout", "multilabel", [1, 2, 7, 8, 10, 12, 23]),
        ("StratifiedGroupHoldout", "columns", [3, 5, 11, 13, 15, 16]),
        ("StratifiedGroupHoldout", "labels and ranks", [3, 4, 5, 11, 13, 20]),
        ("StratifiedGroupKFold", "labels", [3, 4, 5, 11, 13, 15, 16, 20]),
        ("StratifiedGroupKFold", "ranks", [3, 5, 6, 11, 13, 14, 17, 21]),
        ("StratifiedGroupKFold", "multilabel", [1, 2, 4, 7, 8, 10, 12, 20, 23]),
        ("StratifiedGroupKFold", "columns", [3, 5, 6, 11, 13, 15, 17]),
        ("StratifiedGroupKFold", "labels and ranks", [3, 4, 5, 6, 11, 13, 16, 17, 20]),
    ],
)
def test_seed_zero_tests_these_rows(name, target, rows):
    assert last_test(name, target, 0, SMALL).tolist() == rows


@pytest.mark.parametrize(
    ("name", "target", "seeded", "unshuffled"),
    [
        ("GroupHoldout", "labels", 559155180227, 664784258037),
        ("GroupKFold", "labels", 995623152894, 998873565601),
        ("StratifiedHoldout", "many labels", 421041040007, 764784173902),
        ("StratifiedHoldout", "ranks", 423792386686, 562157092059),
        ("StratifiedHoldout", "multilabel", 421152681655, 563149719110),
        ("StratifiedKFold", "multilabel", 1001015971328, 1005046943617),
        ("StratifiedGroupHoldout", "labels", 563270394643, 559432377419),
        ("StratifiedGroupKFold", "many labels", 996139268181, 1001421381759),
        ("StratifiedGroupKFold", "ranks", 994683950822, 996201958859),
    ],
)
def test_large_data_which_take_other_paths(name, target, seeded, unshuffled):
    assert digest(last_test(name, target, 0, LARGE)) == seeded
    assert digest(last_test(name, target, None, LARGE)) == unshuffled


def test_rebalancing_drops_these_rows():
    y = SMALL[0]["labels"]
    splits = list(ours.LeaveOneOut(rebalance=True, random_state=0).split(y, y))
    dropped = [np.setdiff1d(range(24), train).tolist() for train, _ in splits[:3]]
    assert dropped == [[0, 13, 17], [1, 13, 15], [2, 14, 19]]


@pytest.mark.parametrize(
    ("keywords", "held_out"),
    [
        ((), [[20, 1, 13, 23], [11, 10, 22, 14]]),
        (("stratify",), [[1, 14, 10, 20], [3, 6, 9, 13]]),
        (("groups",), [[6, 14, 17, 21], [3, 5, 11, 13]]),
        (("stratify", "groups"), [[3, 5, 11, 13, 15], [4, 14, 20, 21]]),
    ],
)
def test_three_parts_hold_out_these_rows(keywords, held_out):
    data = {"stratify": SMALL[0]["labels"], "groups": SMALL[1]}
    options = {name: data[name] for name in keywords}
    assert (
        ours.train_val_test_split(range(24), random_state=0, **options)[1:] == held_out
    )


def test_of_equally_light_folds_the_first_takes_the_next_group():
    groups = np.arange(12).repeat([3] * 4 + [2] * 4 + [1] * 4)
    splits = ours.GroupKFold(7).split(groups, groups=groups)
    tested = [np.unique(groups[test]).tolist() for _, test in splits]
    assert tested == [[0, 10], [1, 11], [2], [3], [4, 7], [5, 8], [6, 9]]
