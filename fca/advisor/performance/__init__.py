"""Benchmark results: importing them, and their expected running times."""
