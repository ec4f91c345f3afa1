"""Drop-in cross-validation functions and searches."""
