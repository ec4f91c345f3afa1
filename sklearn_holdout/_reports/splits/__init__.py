"""``describe_splits`` and its result."""
