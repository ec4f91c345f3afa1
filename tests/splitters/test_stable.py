"""Splits that stay put as the data grow."""

from datetime import date
from decimal import Decimal
from hashlib import sha256
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pytest

from sklearn_holdout import (
    GroupHoldout,
    GroupKFold,
    train_test_split,
    train_val_test_split,
)

IDS = np.arange(1000)
STABLE = {"stable": True, "random_state": 0}


def by_the_manual(text, seed=0, repeat=0):
    digest = sha256(f"{seed}:{repeat}:{text}".encode()).digest()
    return (int.from_bytes(digest[:8]) >> 11) / 2**53


def folds_of(groups):
    folds = np.empty(len(groups), dtype=int)
    for fold, (_, test) in enumerate(
        GroupKFold(3, **STABLE).split(folds, groups=groups)
    ):
        folds[test] = fold
    return folds.tolist()


def test_the_hash_is_a_promise():
    assert folds_of(range(12)) == [2, 1, 2, 2, 0, 2, 2, 0, 1, 1, 0, 0]
    assert train_test_split(
        list("abcdefgé"), groups=list("abcdefgé"), stable=True, random_state=42
    )[1] == ["b", "é"]


def test_parts_and_repeats_follow_the_manual():
    hashes = np.array([by_the_manual(i, 7) for i in IDS])
    sizes = {"train_size": 0.5, "val_size": 0.1, "test_size": 0.2}
    parts = train_val_test_split(IDS, groups=IDS, stable=True, random_state=7, **sizes)
    for part, (low, high) in zip(
        parts, [(0.3, 0.8), (0.2, 0.3), (0, 0.2)], strict=True
    ):
        assert part.tolist() == IDS[(low <= hashes) & (hashes < high)].tolist()
    cv = GroupHoldout(train_size=0.9, n_repeats=2, **STABLE)
    for repeat, (_, test) in enumerate(cv.split(IDS, groups=IDS)):
        assert test.tolist() == [i for i in IDS if by_the_manual(i, 0, repeat) < 0.1]


def test_no_row_moves_when_rows_are_added_removed_or_reordered():
    later = np.random.RandomState(0).permutation(np.r_[100:1010, 500:600])
    before, after = (
        set(train_test_split(ids, groups=ids, test_size=0.2, **STABLE)[1])
        for ids in (IDS, later)
    )
    assert before - set(range(100)) == after - set(range(1000, 1010))
    assert len(before) == pytest.approx(200, abs=40)


NUMBERS, DAYS = range(-5, 25), pd.date_range("2024-01-01", periods=30)
SPELT_DAYS = DAYS.strftime("%Y-%m-%d")


@pytest.mark.parametrize(
    ("groups", "texts"),
    [
        (np.array(NUMBERS, dtype=np.int8), NUMBERS),
        (np.array(NUMBERS, dtype=np.float32), NUMBERS),
        (pd.Series(NUMBERS, dtype="Float64"), NUMBERS),
        (pd.Categorical(NUMBERS), NUMBERS),
        (pl.Series(NUMBERS).cast(pl.String), NUMBERS),
        (np.array(NUMBERS).astype("S"), NUMBERS),
        ([*map(float, NUMBERS), "x", 0.5], [*NUMBERS, "x", 0.5]),
        ([*map(Decimal, NUMBERS), Decimal("0.10")], [*NUMBERS, 0.1]),
        ([2**63 + n for n in NUMBERS], [2**63 + n for n in NUMBERS]),
        ([UUID(int=n) for n in range(30)], [UUID(int=n) for n in range(30)]),
        (DAYS, SPELT_DAYS),
        (DAYS.tz_localize("UTC").tz_convert("Asia/Tokyo"), SPELT_DAYS),
        ([date(2024, 1, day) for day in range(1, 31)], SPELT_DAYS),
    ],
)
def test_an_identifier_is_hashed_as_its_text_in_any_container(groups, texts):
    assert folds_of(groups) == [int(3 * by_the_manual(text)) for text in texts]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": None}, "stable=True needs groups"),
        ({"stratify": IDS % 2}, "cannot be combined with stratify"),
        ({"times": IDS}, "cannot be combined with stratify or times"),
        ({"random_state": None}, "needs an integer random_state"),
        ({"random_state": np.random.RandomState(0)}, "needs an integer random_state"),
        ({"shuffle": False}, "shuffle=False"),
        ({"test_size": 200}, "sizes must be shares; got test_size=200"),
        ({"test_size": 0.6, "train_size": 0.6}, "sum to at most 1"),
        ({"test_size": 1e-6}, "none of the 1,000 groups. Use a larger share"),
        (
            {"groups": pd.Series([(i, 0) for i in range(1000)])},
            r"got \(0, 0\). Turn each into text",
        ),
    ],
)
def test_impossible_requests_say_what_would_work(options, message):
    with pytest.raises(ValueError, match=message):
        train_test_split(IDS, **{"groups": IDS, **STABLE, **options})


def test_splitters_refuse_a_missing_seed_and_an_empty_fold():
    for kind in (GroupHoldout, GroupKFold):
        with pytest.raises(ValueError, match="needs an integer random_state"):
            kind(stable=True)
    with pytest.raises(ValueError, match="Use fewer folds"):
        list(GroupKFold(900, **STABLE).split(IDS, groups=IDS))
