"""A progress bar for people who are watching, and nothing for a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from multiprocessing import parent_process
from threading import Timer, current_thread, main_thread
from typing import Any

from .._data import check_flag

_QUIET_SECONDS = 1.0
_in_counted_work = ContextVar("in_counted_work", default=False)


def is_watched() -> bool:
    """Tell whether errors go to a terminal or a notebook."""
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return is_notebook or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


def check_progress(progress: Any) -> None:
    if progress != "auto":
        check_flag(progress, 'progress, unless it is "auto",')


@contextmanager
def progress_bar(
    total: int, progress: bool | str
) -> Iterator[Callable[[int], object] | None]:
    """Yield a function that counts finished fits, or None if no bar is shown.

    With "auto", a bar appears if someone is watching and the work is long,
    unless it is part of larger work, as a search inside a report or a worker is.
    """
    is_worker = parent_process() is not None or current_thread() is not main_thread()
    is_part = is_worker or _in_counted_work.get()
    token = _in_counted_work.set(True)
    try:
        if progress == "auto" and not is_part and is_watched():
            yield from _show_bar(total, _QUIET_SECONDS)
        elif progress and progress != "auto":
            yield from _show_bar(total, 0.0)
        else:
            yield None
    finally:
        _in_counted_work.reset(token)


def _show_bar(total: int, delay: float) -> Iterator[Callable[[int], object]]:
    from tqdm import tqdm

    with tqdm(total=total, unit="fit", delay=delay, leave=False) as bar:
        # tqdm draws only on an update, and the first may be long in coming.
        reveal = Timer(delay, bar.update, (0,))
        reveal.start()
        try:
            yield bar.update
        finally:
            reveal.cancel()
            reveal.join()
