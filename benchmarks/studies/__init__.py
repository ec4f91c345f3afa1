"""Each module runs a long check from ``main()`` and prints its table."""
