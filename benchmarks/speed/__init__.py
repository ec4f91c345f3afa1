"""Each module yields, from ``cases()``, rows of the speed table."""
