"""Reading a summary of splits back from JSON."""

from collections.abc import Mapping
from typing import Any

import numpy as np

SIDES = ("train", "test")
_LEAKS = (
    "Rows are on both sides",
    "Groups are on both sides",
    "Train holds the future",
)
_UNITS = ("Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns")


def read_summary(stored: Mapping[str, Any]) -> tuple[Any, ...]:
    """Return the fields of a ``SplitSummary`` in order. It has no bands to plot."""
    records, classes = stored["splits"], stored["classes"]

    def read(*names: str) -> np.ndarray | None:
        """Return these columns, with shape (n_splits, 2, len(names))."""
        if f"train_{names[0]}" not in records[0]:
            return None
        keys = [[f"{side}_{name}" for name in names] for side in SIDES]
        return np.array([[[r[k] for k in side] for side in keys] for r in records])

    # The keys spell a class as Python did, which JSON's value may not.
    names = [key[6:] for key in records[0] if key.startswith("train_class_")]
    sizes, groups, spans = read("rows"), read("groups"), read("start", "end")
    if sizes is None:
        raise KeyError("train_rows")
    problems = tuple(stored["problems"])
    # In the first format, all but these are gaps, and the leaks come first.
    n_leaks = stored.get("n_leaks", sum(p.startswith(_LEAKS) for p in problems))
    others = problems[n_leaks:]
    return (
        stored["splitter"],
        stored["n_rows"],
        sizes[..., 0],
        None if classes is None else _read_classes(classes),
        read(*names) if names else None,
        None if groups is None else groups[..., 0],
        None if spans is None else _read_times(spans),
        problems[:n_leaks],
        tuple(text for text in others if text.startswith(("Train", "Test"))),
        tuple(text for text in others if not text.startswith(("Train", "Test"))),
        None,
    )


def _read_classes(classes: list[Any]) -> np.ndarray:
    """Undo JSON, which keeps a combination of several columns' classes as a list."""
    if isinstance(classes[0], list):
        return np.fromiter(map(tuple, classes), object, len(classes))
    return np.array(classes)


def _read_times(spans: np.ndarray) -> np.ndarray:
    """Undo JSON, which keeps dates and durations as text, and no time as None."""
    texts = [time for time in spans.flat if isinstance(time, str) and time != "NaT"]
    if not texts:
        return spans.astype(float) if spans.dtype == object else spans
    if " " not in texts[0]:
        return spans.astype(str).astype("M8")
    # NumPy spells a duration as "3 days".
    name = texts[0].split()[1]
    unit = next(u for u in _UNITS if str(np.zeros((), f"m8[{u}]"))[2:] == name)
    counts = [time.split()[0] for time in spans.flat]
    return np.array(counts, dtype=f"m8[{unit}]").reshape(spans.shape)
