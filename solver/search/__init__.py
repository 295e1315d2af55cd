"""One run of one optimiser: its settings, its loop and its result."""
