"""Advice on algorithms, from benchmark results."""
