"""Each feature on one real table, from 100 to a million rows, beside its peer."""

from functools import partial

from ...harness import NEVER_SLOWER, Case
from . import drop_ins, predictions, reports, splits
from .flights import flights

SIZES = (100, 10_000, 100_000, 1_000_000)
# Each maps a name to a function from the table to a race.
FEATURES = splits.RACES | predictions.RACES | reports.RACES | drop_ins.RACES


def build(feature, n_rows):
    return FEATURES[feature](flights(n_rows))


def cases():
    for n_rows in SIZES:
        for feature in FEATURES:
            name = f"{n_rows:,} flights: {feature}"
            yield Case(name, NEVER_SLOWER, partial(build, feature, n_rows))
