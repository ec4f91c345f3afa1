"""Estimators and splits become held-out predictions."""
