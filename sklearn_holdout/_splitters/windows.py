"""Laying test windows, and the parts of a holdout, along a timeline."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import Any, TypeAlias

from .._data import Duration, IntArray, brief, check_span, count_part_rows
from .timeline import Span, Timeline

# The first of a stretch of distinct times, and the one after its last.
Window: TypeAlias = tuple[int, int]


def windows_back(timeline: Timeline, size: Span, step: Span) -> Iterator[Window]:
    """Yield the distinct windows that hold a row, from the last time backwards."""
    stop = timeline.n_times
    if not isinstance(step, Duration):
        while stop > 0:
            yield timeline.reach_back(stop, size), stop
            stop = timeline.reach_back(stop, step)
    elif stop:
        last = timeline.moment(stop - 1, step)

        def window(number: int) -> Window | None:
            end = step.shift(last, -number)
            if not (stop := timeline.count_up_to(end)):
                return None
            if not isinstance(size, Duration):
                return timeline.reach_back(stop, size), stop
            start = (
                step.shift(last, -number - 1) if size == step else size.shift(end, -1)
            )
            return timeline.count_up_to(start), stop

        yield from _distinct_windows(window)


def windows_forward(
    timeline: Timeline, start: int, origin: int | None, size: Span, step: Span
) -> Iterator[Window]:
    """Yield the distinct windows that hold a row, from the time ``start`` on.

    Durations are measured from the moment ``origin``, at which there may be no row.
    """
    n_times = timeline.n_times

    def stop_of(start: int, moment: int | None) -> int:
        if isinstance(size, Duration) and moment is not None:
            return timeline.count_up_to(size.shift(moment, 1) - 1)
        return min(timeline.reach_forward(start, size), n_times)

    if not isinstance(step, Duration):
        while start < n_times:
            if start < (stop := stop_of(start, origin)):
                yield start, stop
            start, origin = timeline.reach_forward(start, step), None
        return
    first = timeline.moment(start, step) if origin is None else origin

    def window(number: int) -> Window | None:
        moment = step.shift(first, number)
        if (start := timeline.count_up_to(moment - 1)) == n_times:
            return None
        if size == step:
            return start, timeline.count_up_to(step.shift(first, number + 1) - 1)
        return start, stop_of(start, moment)

    yield from _distinct_windows(window)


def _distinct_windows(window: Callable[[int], Window | None]) -> Iterator[Window]:
    """Yield ``window(0)``, ``window(1)`` and so on to the first None.

    Those that are empty or repeat the last are passed over by exponential search, so a
    long hole in the data costs little, however short the step.
    """
    window, number = cache(window), 0
    while (current := window(number)) is not None:
        if current[0] < current[1]:
            yield current
        reach = 1
        while window(number + reach) == current:
            reach *= 2
        number += bisect_left(
            range(reach), True, reach // 2, key=lambda n: window(number + n) != current
        )


def parts_in_time(
    timeline: Timeline, sizes: dict[str, Any], gap: Any
) -> list[IntArray]:
    """Return the rows of train, validation if sized, and test, one after the other.

    Gaps come out of the part that has no size. Labels that reach into the next part
    come out of their own.
    """
    spans = {k: None if v is None else check_span(v, k) for k, v in sizes.items()}
    if timeline.n_times < len(sizes):
        raise ValueError(
            f"{len(sizes)} parts need at least {len(sizes)} distinct times; got "
            f"{timeline.n_times}."
        )
    if all(isinstance(span, float | None) for span in spans.values()):
        takes_all = sum(count_part_rows(spans, timeline.n_rows)) == timeline.n_rows
        if takes_all and None not in spans.values():
            spans["train_size"] = None
    windows = _lay_parts(
        timeline, list(spans.values()), check_span(gap, "gap", least=0)
    )
    if windows is None:
        asked = {**sizes, "gap": gap or None}
        given = (f"{k}={brief(size)}" for k, size in asked.items() if size is not None)
        raise ValueError(
            f"With {' and '.join(given)}, {timeline.n_times:,} distinct times are too "
            "few for every part to have one. Use smaller sizes: a whole number counts "
            "distinct times."
        )
    parts = [timeline.rows(*window, after[0]) for window, after in pairwise(windows)]
    for name, rows in zip(sizes, parts, strict=False):
        if not len(rows):
            raise ValueError(
                "label_end leaves a part no row: all its labels reach into the next. "
                f"Use a larger {name}, which covers more time than a label does."
            )
    return [*parts, timeline.rows(*windows[-1])]


def _lay_parts(
    timeline: Timeline, spans: list[Span | None], gap: Span
) -> list[Window] | None:
    """Lay parts back from the last time, but those before the unsized one forward.

    Return None if they do not fit.
    """
    n_times = timeline.n_times
    early: list[Window] = []
    late: list[Window] = []
    start, stop = 0, n_times
    while spans and stop > 0 and (span := spans[-1]) is not None:
        spans = spans[:-1]
        first = timeline.reach_back(stop, span, round_up=bool(spans))
        # Where times are few, a share gives way so that the earlier parts have one.
        first = max(first, len(spans)) if isinstance(span, float) else first
        if not 0 <= first < stop:
            return None
        late.insert(0, (first, stop))
        stop = timeline.gap_start(first, gap)
    for span in spans[:-1]:
        if span is None or start >= stop:
            return None
        end = timeline.reach_forward(start, span, round_up=start > 0)
        end = min(end, n_times - 1) if isinstance(span, float) else end
        early.append((start, end))
        start = bisect_left(
            range(n_times), end, key=lambda t: timeline.gap_start(t, gap)
        )
    windows = early + [(start, stop)] * bool(spans) + late
    return windows if all(first < end for first, end in windows) else None
