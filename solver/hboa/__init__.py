"""The hierarchical Bayesian optimisation algorithm."""
