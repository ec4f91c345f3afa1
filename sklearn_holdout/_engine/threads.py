"""Keeping thread pools from stalling each other while a shortcut runs.

The wheels of NumPy and SciPy each bring a BLAS with a thread for every core. After a
call its threads spin for a while, so the other's next call waits for a core. A shortcut
and the fit that checks it make many short calls to both.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg
from threadpoolctl import ThreadpoolController

# Up to this many rows and values, no call is long enough to gain from threads.
_SMALL_ROWS, _SMALL_VALUES = 20_000, 1_000_000
# Beyond this many operations in a factorisation, calls outlast the waits.
_LARGE_OPERATIONS = 10**9

# Limits hold for the whole process, so one thread at a time sets and restores them.
_lock = threading.Lock()


@contextmanager
def limit_threads(n_rows: int, n_columns: int, holds_kernel: bool) -> Iterator[None]:
    """Use one thread on a small table, NumPy's on a larger, and all on the largest."""
    n_values = n_rows * (n_rows if holds_kernel else n_columns)
    is_small = n_rows <= _SMALL_ROWS and n_values <= _SMALL_VALUES
    is_large = n_rows * n_columns * min(n_rows, n_columns) > _LARGE_OPERATIONS
    if is_large or not _lock.acquire(blocking=False):
        yield
        return
    try:
        every_pool, scipys_pool = _find_pools()
        with (every_pool if is_small else scipys_pool).limit(limits=1):
            yield
    finally:
        _lock.release()


@cache
def _find_pools() -> tuple[ThreadpoolController, ThreadpoolController]:
    """Scan the loaded libraries, which takes as long as a small shortcut.

    The second controller is empty where SciPy and NumPy share one BLAS.
    """
    pools = ThreadpoolController().select(user_api="blas")
    # A wheel keeps its libraries in scipy.libs, or in scipy/.dylibs.
    home = os.path.realpath(scipy.__path__[0])
    paths = [pool["filepath"] for pool in pools.info()]
    return pools, pools.select(filepath=[p for p in paths if p.startswith(home)])
