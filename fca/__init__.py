"""Formal concept analysis, and the advisor built on it."""
