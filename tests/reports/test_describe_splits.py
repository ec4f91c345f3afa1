import json
import pickle
from dataclasses import FrozenInstanceError

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection as theirs

import sklearn_holdout as ours
from sklearn_holdout import describe_splits
from sklearn_holdout._reports.from_dict import from_dict
from sklearn_holdout._splitters.traits import split_keywords

ROWS = np.arange(12)
Y, GROUPS = ROWS % 2, ROWS // 4
DAYS = np.datetime64("2024-01-01") + (ROWS // 2).astype("m8[D]")


def kinds(summary):
    return [problem.split(" in ")[0] for problem in summary.problems]


class Bare:
    def split(self, X, y=None):
        yield ROWS < 6, ROWS >= 6


class Open:
    def split(self, X, y=None, **options):
        yield [0], [11]


class ByMask(theirs.BaseCrossValidator):
    def _iter_test_masks(self, X, y, groups):
        yield groups == 0

    def get_n_splits(self, X=None, y=None, groups=None):
        return 1


@pytest.mark.parametrize(
    ("cv", "expected"),
    [
        (ours.StratifiedKFold(2), []),
        (ours.LeaveOneOut(), []),
        (ours.GroupHoldout(), ["groups"]),
        (ours.TimeSeriesSplit(), ["times"]),
        (theirs.RepeatedStratifiedKFold(n_splits=2, n_repeats=1), []),
        (theirs.ShuffleSplit(), []),
        (theirs.StratifiedShuffleSplit(), []),
        (theirs.TimeSeriesSplit(), []),
        (theirs.PredefinedSplit(GROUPS), []),
        (theirs.LeaveOneGroupOut(), ["groups"]),
        (theirs.GroupShuffleSplit(), ["groups"]),
        (Bare(), []),
        (Open(), ["groups"]),
        (ByMask(), ["groups"]),
    ],
)
def test_any_splitter_gets_only_what_it_uses_and_so_does_not_warn(cv, expected):
    assert list(split_keywords(cv, GROUPS, DAYS)) == expected
    assert describe_splits(cv, ROWS, Y, groups=GROUPS, times=DAYS).sizes.all()


@pytest.mark.parametrize(
    ("cv", "data", "expected"),
    [
        (3, {"y": Y, "groups": GROUPS}, []),
        (ours.LeaveOneOut(), {"y": Y}, []),
        (ours.KFold(2), {"y": ROWS / 7}, []),
        (2, {"groups": Y, "times": DAYS}, []),
        (ours.TimeSeriesSplit(2), {"groups": DAYS}, []),
        (theirs.KFold(2), {"groups": GROUPS}, ["Groups are on both sides"]),
        (theirs.TimeSeriesSplit(3), {"times": DAYS}, ["Train holds the future"]),
        ([([0, 1], [1, 2])], {}, ["Rows are on both sides"]),
        ([([], [1]), ([1], [])], {}, ["Train is empty", "Test is empty"]),
        (ours.KFold(3), {"y": GROUPS}, ["Train lacks classes", "Test lacks classes"]),
        (ours.KFold(2), {"y": np.c_[Y, ROWS % 6 == 0, Y * 0]}, []),
        ([([0, 1], [2, 3])], {"y": np.c_[Y, ROWS == 0]}, ["Test lacks classes"]),
    ],
)
def test_each_problem_is_found_and_no_other(cv, data, expected):
    assert kinds(describe_splits(cv, ROWS, **data)) == expected


def test_a_descending_date_index_exposes_a_split_by_row_order():
    frame = pd.DataFrame({"x": ROWS}, index=DAYS[::-1])
    assert describe_splits(ours.TimeSeriesSplit(2), frame).problems == []
    assert "future" in describe_splits(theirs.TimeSeriesSplit(2), frame).problems[0]


def test_the_counts_are_those_of_the_rows():
    splits = [([0, 1, 2, 4], [7, 11]), ([3], [])]
    summary = describe_splits(splits, ROWS, Y, groups=GROUPS, times=ROWS // 2)
    assert summary.to_frame().loc[0].to_dict() == {
        "train_rows": 4,
        "train_groups": 2,
        "train_start": 0,
        "train_end": 2,
        "test_rows": 2,
        "test_groups": 2,
        "test_start": 3,
        "test_end": 5,
        "train_class_0": 3,
        "train_class_1": 1,
        "test_class_0": 0,
        "test_class_1": 2,
    }
    kept = json.loads(json.dumps(summary.to_dict(), allow_nan=False))
    assert kept["splits"][1]["test_start"] is None
    assert kept["problems"] == summary.problems


def test_a_summary_is_immutable_and_pickles():
    original = describe_splits(ours.KFold(2), ROWS, Y, groups=GROUPS, times=DAYS)
    summary = pickle.loads(pickle.dumps(original))
    summary.problems.clear()
    assert repr(summary) == repr(original)
    assert summary.problems == original.problems != []
    with pytest.raises(FrozenInstanceError):
        summary.n_rows = 0
    with pytest.raises(ValueError, match="read-only"):
        summary.sizes[0, 0] = 0


def test_many_splits_and_hostile_names_stay_short_and_literal():
    names = np.array(["<b>", r"$\x{", *(f"{'long ' * 20}{i}" for i in range(28))])
    times = np.datetime64("2024-01-01T00:00:00.000000001") + np.arange(90).astype(
        "m8[ns]"
    )
    y = names[np.arange(90) % 30]
    summary = describe_splits(ours.KFold(30), y, y, groups=y, times=times)
    lines = repr(summary).splitlines()
    assert max(map(len, lines)) <= 80
    assert len(lines) < 70
    assert "<b>" not in summary._repr_html_()
    assert "&lt;b&gt;" in summary._repr_html_()
    ax = summary.plot()
    ax.figure.canvas.draw()
    assert "the first 25 shown" in ax.get_title()


def test_the_plot_shows_where_each_split_tests():
    _, ax = plt.subplots()
    assert describe_splits(ours.KFold(3), ROWS, Y, groups=GROUPS).plot(ax) is ax
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert names == ["split 0", "split 1", "split 2", "class", "group"]
    for split, patch in enumerate(ax.patches[1:6:2]):
        top, _, foot = patch.get_data()
        assert (top < foot).tolist() == (split == GROUPS).tolist()


def test_a_summary_of_many_rows_keeps_none_of_them():
    y = np.arange(200_000) % 3
    assert len(pickle.dumps(describe_splits(5, y, y))) < 100_000


@pytest.mark.parametrize(
    ("cv", "X", "message"),
    [
        ("kfold", ROWS, "cv must be None, a number"),
        (ours.KFold, ROWS, "cv must be None, a number"),
        (iter([]), ROWS, "gave no splits"),
        ([([0], [12])], ROWS, "from 0 to 11"),
        ([([0.5], [1])], ROWS, "from 0 to 11"),
        (ours.LeaveOneOut(), range(200_000), "too many to audit"),
        (2, [], "must have rows"),
    ],
)
def test_what_cannot_be_audited_is_refused(cv, X, message):
    with pytest.raises((TypeError, ValueError), match=message):
        describe_splits(cv, X)


@pytest.mark.parametrize(("n_groups", "drawn"), [(50, True), (1000, False)])
def test_groups_too_fine_to_see_get_no_band(n_groups, drawn):
    groups = np.arange(5000) % n_groups
    ax = describe_splits(2, groups, groups=groups).plot()
    assert (ax.get_yticklabels()[-1].get_text() == "group") == drawn


@pytest.mark.parametrize(
    "data",
    [
        {},
        {"y": np.array(["a", "A"])[Y], "groups": GROUPS},
        {"y": Y == 1, "times": DAYS},
        {"y": np.c_[Y, GROUPS], "times": DAYS - DAYS[0]},
        {"y": np.c_[Y, ROWS == 0], "times": ROWS / 2},
        {"times": ROWS},
    ],
)
@pytest.mark.parametrize("cv", [ours.KFold(2), [([0, 1], [2, 3]), ([3], [])]])
def test_a_stored_summary_opens_whole(cv, data):
    summary = describe_splits(cv, ROWS, **data)
    stored = json.loads(json.dumps(summary.to_dict()))
    opened = from_dict(stored)
    assert (opened.to_dict(), repr(opened)) == (stored, repr(summary))
    first_format = {k: v for k, v in stored.items() if k not in ("format", "n_leaks")}
    assert repr(from_dict(first_format)) == repr(summary)
    with pytest.raises(ValueError, match="Call describe_splits again"):
        opened.plot()
