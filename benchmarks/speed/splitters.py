"""Time to consume all splits, against scikit-learn and iterative-stratification.

Calls are timed without keeping their splits; checks draw the seeded splits again.
"""

import warnings
from functools import partial
from itertools import islice

import numpy as np
from sklearn import model_selection as theirs

import sklearn_holdout as ours

from ..harness import NEVER_SLOWER, Case, Race

MILLION = 1_000_000
SEED = {"random_state": 0}
SHUFFLED = {"shuffle": True, **SEED}
QUARTER = {"test_size": 0.25, **SEED}
MOST_SPLITS = 100
MOST_GROUPS = 10_000
SIZE_NAMES = {100: "100", MILLION: "1M", 10 * MILLION: "10M"}


def labels(n_rows, n_classes=3, text=False):
    """Draw classes of which the largest is thrice the smallest, and no groups."""
    weights = np.linspace(1, 3, n_classes)
    rng = np.random.RandomState(0)
    y = rng.choice(n_classes, n_rows, p=weights / weights.sum())
    return (
        np.char.add("class ", np.arange(n_classes).astype(str))[y] if text else y
    ), None


def grouped(n_rows, n_groups=None):
    """Draw groups of uneven sizes, half of whose rows have the group's own class."""
    n_groups = n_groups or min(n_rows // 5, MOST_GROUPS)
    rng = np.random.RandomState(1)
    weights = rng.lognormal(sigma=0.7, size=n_groups)
    groups = rng.choice(n_groups, n_rows, p=weights / weights.sum())
    return np.where(rng.rand(n_rows) < 0.5, groups % 3, labels(n_rows)[0]), groups


def indicators(n_rows):
    """Draw 20 labels, from common to rare."""
    shares = np.geomspace(0.4, 0.002, 20)
    return (np.random.RandomState(0).rand(n_rows, 20) < shares).astype(int), None


def same_rows(our_splits, their_splits, y, groups):
    for mine, other in zip(our_splits, their_splits, strict=True):
        assert all(map(np.array_equal, mine, other))


def imbalance(splits, y):
    """Return the mean distance of each class's share in test from the fair share."""
    tests = [y[test] for _, test in splits]
    if y.ndim == 1:
        classes, totals = np.unique(y, return_counts=True)
        codes = (classes.searchsorted(test) for test in tests)
        held = [np.bincount(test, minlength=len(classes)) for test in codes]
    else:
        totals, held = y.sum(axis=0), [test.sum(axis=0) for test in tests]
    fair = QUARTER["test_size"] if len(tests) == 1 else 1 / len(tests)
    return np.abs(held / totals - fair).mean()


def no_worse_balanced(our_splits, their_splits, y, groups):
    our_splits = list(our_splits)
    for train, test in our_splits:
        assert (np.bincount(np.r_[train, test], minlength=len(y)) == 1).all()
        assert groups is None or not np.isin(groups[test], groups[train]).any()
    assert imbalance(our_splits, y) <= imbalance(their_splits, y) + 1e-12


def no_less_even(our_splits, their_splits, y, groups):
    no_worse_balanced(our_splits, their_splits, np.zeros_like(y), groups)


def race(our_splits, their_splits, check, data):
    """Race two functions of ``X, y, groups`` that return splits."""
    y, groups = data()
    X = np.arange(len(y))

    def draw(splits):
        return islice(splits(X, y, groups), MOST_SPLITS)

    def consume(splits):
        with warnings.catch_warnings(action="ignore"):
            return sum(1 for _ in draw(splits))

    def agree(our_count, their_count):
        assert our_count == their_count
        with warnings.catch_warnings(action="ignore"):
            check(draw(our_splits), draw(their_splits), y, groups)

    return Race(partial(consume, our_splits), partial(consume, their_splits), agree)


def first_of(cv):
    """Make a holdout of k folds, as is usual where scikit-learn has none."""
    return lambda *data: islice(cv.split(*data), 1)


def two_parts(module, stratified=False):
    def split(X, y, groups):
        yield module.train_test_split(X, stratify=y if stratified else None, **QUARTER)

    return split


def three_parts(X, y, groups):
    yield ours.train_val_test_split(X, val_size=0.25, stratify=y, **QUARTER)


def three_parts_in_two_calls(X, y, groups):
    rest, test = theirs.train_test_split(X, stratify=y, **QUARTER)
    sized = {"test_size": len(test), **SEED}
    yield *theirs.train_test_split(rest, stratify=y[rest], **sized), test


def same_sizes_no_worse_balanced(our_splits, their_splits, y, groups):
    (mine,), (other,) = our_splits, their_splits
    assert list(map(len, mine)) == list(map(len, other))
    no_worse_balanced([(np.concatenate(mine[:-1]), mine[-1])], [other[-2:]], y, groups)


def alike(name, *args, **options):
    """Return the split methods of two splitters of one name."""
    return [getattr(m, name)(*args, **options).split for m in (ours, theirs)]


def multilabel_race(holdout):
    from iterstrat import ml_stratifiers as peers

    if holdout:
        mine = ours.StratifiedHoldout(**QUARTER)
        other = peers.MultilabelStratifiedShuffleSplit(1, **QUARTER)
    else:
        mine = ours.StratifiedKFold(5, **SHUFFLED)
        other = peers.MultilabelStratifiedKFold(5, **SHUFFLED)
    data = partial(indicators, 100_000)
    return race(mine.split, other.split, no_worse_balanced, data)


# Each entry: our splits, theirs, the check, and the data for a number of rows.
CONTESTS = {
    "KFold": (*alike("KFold"), same_rows, labels),
    "KFold, seeded": (*alike("KFold", **SHUFFLED), same_rows, labels),
    "StratifiedKFold": (*alike("StratifiedKFold"), same_rows, labels),
    "StratifiedKFold, seeded": (
        *alike("StratifiedKFold", **SHUFFLED),
        same_rows,
        labels,
    ),
    "GroupKFold": (*alike("GroupKFold"), no_less_even, grouped),
    "GroupKFold, seeded": (*alike("GroupKFold", **SHUFFLED), no_less_even, grouped),
    "StratifiedGroupKFold": (
        *alike("StratifiedGroupKFold"),
        no_worse_balanced,
        grouped,
    ),
    "StratifiedGroupKFold, seeded": (
        *alike("StratifiedGroupKFold", **SHUFFLED),
        no_worse_balanced,
        grouped,
    ),
    "Holdout": (
        ours.Holdout(**QUARTER).split,
        theirs.ShuffleSplit(1, **QUARTER).split,
        same_rows,
        labels,
    ),
    "StratifiedHoldout": (
        ours.StratifiedHoldout(**QUARTER).split,
        theirs.StratifiedShuffleSplit(1, **QUARTER).split,
        no_worse_balanced,
        labels,
    ),
    "GroupHoldout": (
        ours.GroupHoldout(**QUARTER).split,
        theirs.GroupShuffleSplit(1, **QUARTER).split,
        no_less_even,
        grouped,
    ),
    "StratifiedGroupHoldout": (
        ours.StratifiedGroupHoldout(**QUARTER).split,
        first_of(theirs.StratifiedGroupKFold(4, **SHUFFLED)),
        no_worse_balanced,
        grouped,
    ),
    "LeaveOneOut, first 100": (*alike("LeaveOneOut"), same_rows, labels),
    "TimeSeriesSplit": (*alike("TimeSeriesSplit"), same_rows, labels),
    "train_test_split": (two_parts(ours), two_parts(theirs), same_rows, labels),
    "train_test_split, stratified": (
        two_parts(ours, stratified=True),
        two_parts(theirs, stratified=True),
        same_sizes_no_worse_balanced,
        labels,
    ),
    "train_val_test_split, stratified": (
        three_parts,
        three_parts_in_two_calls,
        same_sizes_no_worse_balanced,
        labels,
    ),
}


def case(name, n_rows, target, remark="", **options):
    *contest, data = CONTESTS[name]
    build = partial(race, *contest, partial(data, n_rows, **options))
    return Case(f"{name}: {SIZE_NAMES[n_rows]} rows{remark}", target, build)


def stable_split(X, y, groups):
    yield ours.train_test_split(X, groups=groups, stable=True, **QUARTER)


def identified(n_rows):
    """Give each row an identifier of its own, as text."""
    return labels(n_rows)[0], np.array([f"user {row}" for row in range(n_rows)], object)


def about_a_quarter(our_splits, their_splits, y, groups):
    for train, test in (*our_splits, *their_splits):
        assert len(train) + len(test) == len(y)
        assert abs(len(test) / len(y) - QUARTER["test_size"]) < 0.01


def cases():
    yield case("KFold, seeded", MILLION, 2)
    for name in ("StratifiedKFold", "StratifiedKFold, seeded", "StratifiedHoldout"):
        yield case(name, MILLION, 3)
        yield case(name, MILLION, 5, ", 1,000 classes", n_classes=1_000)
        yield case(name, MILLION, 5, ", text", text=True)
    for name in ("StratifiedGroupKFold", "StratifiedGroupKFold, seeded"):
        for n_groups in (10_000, 100_000):
            yield case(name, MILLION, 20, f", {n_groups:,} groups", n_groups=n_groups)
    for name, holdout in (("StratifiedKFold", False), ("StratifiedHoldout", True)):
        build = partial(multilabel_race, holdout)
        yield Case(f"{name}: 100,000 rows, multilabel", 5, build)
    contest = *alike("LeaveOneGroupOut"), same_rows, partial(grouped, MILLION)
    yield Case(
        "LeaveOneGroupOut, first 100: 1M rows", NEVER_SLOWER, partial(race, *contest)
    )
    peer = theirs.GroupShuffleSplit(1, **QUARTER).split
    data = partial(identified, MILLION)
    build = partial(race, stable_split, peer, about_a_quarter, data)
    yield Case("train_test_split, stable: 1M identifiers", NEVER_SLOWER, build)
    for n_rows in (100, 10 * MILLION):
        yield from (case(name, n_rows, NEVER_SLOWER) for name in CONTESTS)
