"""A quick, seeded part of ``python -m benchmarks no_signal``."""

import pytest

from benchmarks.studies.no_signal import SETTINGS, count_claims

# One setting for each safeguard.
CHOSEN = {
    ("small_sorted", "leave-one-out"),
    ("copies", "5 folds"),
    ("oversampled", "10 holdouts"),
    ("replicates", "5 folds"),
    ("panel", "default"),
    ("dated_walks", "default"),
    ("dated_walks", "20 short windows"),
}


@pytest.mark.parametrize(
    ("draw", "name", "design"),
    [each for each in SETTINGS if (each[0].__name__, each[1]) in CHOSEN],
)
def test_few_reports_claim_to_beat_chance(draw, name, design):
    counts = count_claims(draw, name, design, n_runs=12)
    assert counts["memorises", "report"] == 12
    assert all(n <= 1 for (_, claim), n in counts.items() if claim != "report")
