"""Time our call beside a peer's, in one process, and check that they agree."""

import gc
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

# "Never slower", with 5% allowed for noise.
NEVER_SLOWER = 0.95
_SECONDS_PER_CASE = 2.0
_MOST_ROUNDS = 200


@dataclass(frozen=True)
class Race:
    """Two calls that do one job. ``check(ours, theirs)`` asserts that they agree."""

    ours: Callable
    peer: Callable
    check: Callable
    # Above 1, the peer does only that fraction of the job and its time is scaled up.
    peer_scale: float = 1.0


@dataclass(frozen=True)
class Case:
    """A row of the table. ``build`` makes the data, untimed, and returns a race."""

    name: str
    target: float
    build: Callable[[], Race]
    most_megabytes: float = float("inf")


def _timed(call):
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def _peak_megabytes(call):
    tracemalloc.start()
    result = call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6, result


def run(case):
    """Return the case's row, and whether it met its targets.

    The calls alternate, so both meet the same noise, and the best time of each counts.
    """
    race = case.build()
    megabytes, our_result = _peak_megabytes(race.ours)
    gc.collect()
    peer, peer_result = _timed(race.peer)
    race.check(our_result, peer_result)
    del our_result, peer_result
    ours = _timed(race.ours)[0]
    least_rounds = 2 if peer < _SECONDS_PER_CASE else 0
    rounds = min(_MOST_ROUNDS, int(_SECONDS_PER_CASE / (ours + peer)))
    for _ in range(max(least_rounds, rounds)):
        peer = min(peer, _timed(race.peer)[0])
        ours = min(ours, _timed(race.ours)[0])
    peer *= race.peer_scale
    met = peer / ours >= case.target and megabytes <= case.most_megabytes
    remarks = ["" if met else "MISSED", "extrapolated" if race.peer_scale > 1 else ""]
    row = (
        f"{case.name:<62}{ours * 1e3:>10.2f}{peer * 1e3:>15.2f}{peer / ours:>11.2f}"
        f"{case.target:>8g}{megabytes:>9.1f}  {' '.join(remarks).strip()}"
    )
    return row.rstrip(), met


HEADER = (
    f"{'case':<62}{'ours, ms':>10}{'peer, ms':>15}{'ratio':>11}{'target':>8}"
    f"{'peak MB':>9}"
)
