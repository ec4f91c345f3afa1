"""What the kernel models share."""

from .base import NotCovered

# A kernel of this many rows takes 128 MB.
MOST_ROWS = 4_000


def require_small_kernel(n_rows: int) -> None:
    if n_rows > MOST_ROWS:
        raise NotCovered(f"no kernel of more than {MOST_ROWS:,} rows is held")
