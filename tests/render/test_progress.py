"""A bar for people who are watching, and nothing for a log."""

import os
import select
import sys
from contextlib import contextmanager

import pytest
from sklearn.naive_bayes import GaussianNB

from sklearn_holdout import evaluate
from sklearn_holdout._render import progress, progress_bar

from ..reports.examples import blobs

X, y = blobs(10, 10)


@pytest.fixture(autouse=True)
def all_work_is_long(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.0)


@contextmanager
def _terminal(monkeypatch):
    """Send errors to a terminal, and yield a function that reads what it shows."""
    termios = pytest.importorskip("termios")
    screen, device = os.openpty()
    termios.tcsetwinsize(device, (24, 80))

    def read():
        is_ready = select.select([screen], [], [], 30)[0]
        return os.read(screen, 10_000).decode(errors="ignore") if is_ready else ""

    with open(device, "w") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stream)
        yield read
    os.close(screen)


def test_a_terminal_gets_a_bar(monkeypatch):
    with _terminal(monkeypatch) as read:
        evaluate(GaussianNB(), X, y, cv=3)
        assert "0/3" in read()


def test_the_bar_does_not_wait_for_the_first_fit(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.15)
    with _terminal(monkeypatch) as read, progress_bar(7, "auto"):
        assert "0/7" in read()


@pytest.mark.parametrize(("show", "seconds"), [(False, 0.0), ("auto", 1e4)])
def test_a_terminal_gets_no_bar_unasked_or_for_short_work(monkeypatch, show, seconds):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", seconds)
    with _terminal(monkeypatch) as read:
        evaluate(GaussianNB(), X, y, cv=3, progress=show)
        print("end", file=sys.stderr, flush=True)
        assert read().startswith("end")


def test_a_log_gets_a_bar_only_on_request(capsys):
    evaluate(GaussianNB(), X, y, cv=3)
    assert capsys.readouterr() == ("", "")
    evaluate(GaussianNB(), X, y, cv=3, progress=True)
    assert "0/3" in capsys.readouterr().err
