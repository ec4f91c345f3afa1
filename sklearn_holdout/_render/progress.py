"""A progress bar for people who are watching, and nothing for a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Timer

_QUIET_SECONDS = 1.0


def is_watched() -> bool:
    """Tell whether errors go to a terminal or a notebook."""
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return is_notebook or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


@contextmanager
def progress_bar(
    total: int, show: bool | None
) -> Iterator[Callable[[int], object] | None]:
    """Yield a function that counts finished fits, or None if no bar is shown.

    With ``show=None``, a bar appears if someone is watching and the work is long.
    """
    if not (is_watched() if show is None else show):
        yield None
        return
    from tqdm import tqdm

    delay = 0.0 if show else _QUIET_SECONDS
    with tqdm(total=total, unit="fit", delay=delay, leave=False) as bar:
        # tqdm draws only on an update, and the first may be long in coming.
        reveal = Timer(delay, bar.update, (0,))
        reveal.start()
        try:
            yield bar.update
        finally:
            reveal.cancel()
            reveal.join()
