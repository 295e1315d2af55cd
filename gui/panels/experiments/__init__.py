"""Cross-validation, races and comparisons of stored runs."""
