"""Labels that reach into the future."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from sklearn_holdout import TimeSeriesSplit, train_test_split, train_val_test_split

from .helpers import listed

DAYS = pd.date_range("2024-01-01", periods=100, unit="ns")


def test_a_forty_day_label_on_a_random_walk_scores_as_chance_once_purged():
    rng, days = np.random.RandomState(0), np.arange(1000)
    cv = TimeSeriesSplit(None, start=100, test_size=5)
    hits = {"leaking": [], "purged": []}
    for _ in range(10):
        walk = rng.randn(1040).cumsum()
        y = walk[40:] > walk[:-40]
        for name, label_end in (("leaking", None), ("purged", days + 40)):
            # The nearest neighbour in time is the last train row.
            for train, test in cv.split(y, times=days, label_end=label_end):
                hits[name] += list(y[test] == y[train[-1]])
    assert np.mean(hits["leaking"]) > 0.85
    assert np.mean(hits["purged"]) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("seed", range(10))
def test_a_row_trains_only_if_its_label_ends_before_the_window(seed):
    rng = np.random.RandomState(seed)
    times = rng.randint(60, size=150)
    ends = times + rng.randint(12, size=150) / 2
    cv = TimeSeriesSplit(3, gap=seed % 3, max_train_size=20)
    expected = [
        (train[ends[train] < times[test].min()], test)
        for train, test in cv.split(times, times=times)
    ]
    assert listed(cv.split(times, times=times, label_end=ends)) == listed(expected)


def test_as_many_as_fit_leaves_out_windows_with_no_known_label():
    cv, ends = TimeSeriesSplit(None, test_size=2), np.arange(10) + 3
    assert [test[0] for _, test in cv.split(ends, label_end=ends)] == [4, 6, 8]
    assert cv.get_n_splits(ends, label_end=ends) == 3


def test_ends_are_compared_as_instants_in_any_unit_or_zone():
    cv, days = TimeSeriesSplit(1, test_size=10), DAYS.tz_localize("Asia/Tokyo")
    ends = (days + pd.Timedelta("2D")).tz_convert("America/Lima")
    assert next(cv.split(days, times=days, label_end=ends))[0].tolist() == list(
        range(88)
    )
    ends = ["9999-12-31", *DAYS[1:].strftime("%Y-%m-%d")]
    assert next(cv.split(days, times=DAYS, label_end=ends))[0].tolist() == list(
        range(1, 90)
    )


def test_label_end_is_routed():
    days, cv = np.arange(60), TimeSeriesSplit(None, start=40, test_size=10)
    search = GridSearchCV(
        KNeighborsClassifier(),
        {"n_neighbors": [1]},
        cv=cv,
        scoring=lambda m, X, y: m.n_samples_fit_,
    )
    with sklearn.config_context(enable_metadata_routing=True):
        search.fit(days[:, None], days % 2, times=days, label_end=days + 10)
    assert (search.n_splits_, search.best_score_) == (2, 35)


@pytest.mark.parametrize(
    ("options", "spans"),
    [
        ({"gap": 5}, [(0, 59), (65, 79), (85, 99)]),
        ({"gap": "5D", "train_size": "10D"}, [(50, 59), (65, 79), (85, 99)]),
        (
            {"gap": "5D", "train_size": 50, "test_size": None},
            [(0, 49), (55, 69), (75, 99)],
        ),
        (
            {"gap": 0.05, "train_size": 50, "val_size": None},
            [(0, 49), (55, 79), (85, 99)],
        ),
        ({"label_end": DAYS + pd.Timedelta("5D")}, [(0, 64), (70, 79), (85, 99)]),
    ],
)
def test_each_part_ends_well_before_the_next(options, spans):
    parts = train_val_test_split(range(100), times=DAYS, **options)
    assert parts == [list(range(first, last + 1)) for first, last in spans]


def test_two_parts_take_a_gap_and_label_ends_together():
    days = np.arange(10)
    parts = train_test_split(
        days, test_size=2, times=days, gap=1, label_end=[9, *days[1:]]
    )
    assert [part.tolist() for part in parts] == [[1, 2, 3, 4, 5, 6], [8, 9]]


@pytest.mark.parametrize(
    ("label_end", "message"),
    [
        (
            DAYS - pd.Timedelta("1s"),
            r"before its row's time; row 0 .* times \+ horizon",
        ),
        (np.arange(100), "same kind as the times, which are dates"),
        (DAYS.tz_localize("UTC"), "both have a time zone"),
        (DAYS.where(DAYS.day != 9), "label_end must have no missing values"),
        (DAYS[1:], "label_end has 99 entries"),
        (DAYS + pd.Timedelta("200D"), "label_end (is too late|leaves a part no row)"),
        (pd.Series(DAYS)[::-1], r"label_end.loc\[X.index\]"),
    ],
)
def test_impossible_label_ends_are_refused(label_end, message):
    X = pd.Series(DAYS)
    with pytest.raises(ValueError, match=message):
        TimeSeriesSplit().split(X, times=DAYS, label_end=label_end)
    with pytest.raises(ValueError, match=message):
        train_test_split(X, times=DAYS, label_end=label_end)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gap": 2}, "gap needs times"),
        ({"label_end": DAYS}, "label_end needs times"),
        ({"gap": "80D", "times": DAYS}, "gap='80D', 100 distinct times are too few"),
    ],
)
def test_impossible_gaps_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        train_test_split(DAYS, **options)


def test_a_window_with_no_known_label_does_not_hide_earlier_ones():
    cv, ends = TimeSeriesSplit(None, max_train_size=1), [0, 1, 2, 9, 4, 5]
    assert [test[0] for _, test in cv.split(ends, label_end=ends)] == [1, 2, 3, 5]
