"""Estimators that hold others: their inner folds, weights and fitted parts."""
