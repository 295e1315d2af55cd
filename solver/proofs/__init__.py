"""Exact methods for tables: variable elimination, and branch and cut."""
