"""Evaluations, comparisons and audits of splits."""
