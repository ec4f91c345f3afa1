"""Classic problems whose distributions, and so Bayes errors, are known."""
