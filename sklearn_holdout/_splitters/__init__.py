"""Which rows go where."""
