"""Known distributions, their errors, the scorer, and the estimate from data."""
