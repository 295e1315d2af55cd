"""Concept lattices."""
