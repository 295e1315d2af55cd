"""Search on a function whose calls are costly: learn its terms, and spend few calls."""
