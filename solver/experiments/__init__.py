"""Many runs at once: job pools, bisection, cross-validation, races and their statistics."""
