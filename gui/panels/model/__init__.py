"""The Model tab: what a run has learned about its problem."""
