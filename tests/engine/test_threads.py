"""Shortcuts limit the BLAS threads while they run, and nothing else does."""

import threading

import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from threadpoolctl import threadpool_limits

from sklearn_holdout import LeaveOneOut, cross_val_score
from sklearn_holdout._engine import threads
from sklearn_holdout._engine.threads import limit_threads
from tests.shortcuts.parity import make_data


def counts():
    return [pool["num_threads"] for pool in threads._find_pools()[0].info()]


@pytest.fixture(autouse=True)
def two_threads():
    with threadpool_limits(2, "blas"):
        if set(counts()) != {2}:
            pytest.skip("the threads of this BLAS cannot be set")
        yield


def test_only_the_fit_that_checks_a_shortcut_is_limited(monkeypatch):
    seen, fit = [], LinearDiscriminantAnalysis.fit

    def watched(self, X, y):
        seen.append(max(counts()))
        return fit(self, X, y)

    monkeypatch.setattr(LinearDiscriminantAnalysis, "fit", watched)
    X, y = make_data()
    y[0] = 2  # The fold that leaves out this class is refitted.
    cross_val_score(LinearDiscriminantAnalysis(), X, y, cv=LeaveOneOut())
    assert (seen[0], seen[-1]) == (1, 2)
    assert set(counts()) == {2}


@pytest.mark.parametrize(
    ("problem", "n_threaded"),
    [
        ((569, 30, False), 0),
        ((400, 5, True), 0),
        ((2_000, 5, True), 1),
        ((20_000, 50, False), 0),
        ((50_000, 5, False), 1),
        ((5_000, 2_000, False), 2),
    ],
)
def test_larger_problems_keep_more_pools(problem, n_threaded):
    with limit_threads(*problem):
        assert counts().count(2) == min(n_threaded, len(counts()))


def test_limits_are_restored_after_an_error():
    with pytest.raises(KeyError), limit_threads(10, 2, False):
        raise KeyError
    assert set(counts()) == {2}
    with limit_threads(10, 2, False):
        assert set(counts()) == {1}


def test_calls_that_overlap_leave_the_limits_as_they_were():
    has_entered, may_leave = threading.Event(), threading.Event()

    def overlap():
        with limit_threads(10, 2, False):
            has_entered.set()
            may_leave.wait()

    other = threading.Thread(target=overlap)
    with limit_threads(10, 2, False):
        other.start()
        has_entered.wait()
    may_leave.set()
    other.join()
    assert set(counts()) == {2}
