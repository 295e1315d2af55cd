"""The search for few calls: a Gaussian process over variables of any type."""
