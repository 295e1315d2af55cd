"""Continuous optimisers that the advisor has measured and can run."""
