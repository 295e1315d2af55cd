"""Other good answers than a run's own: finding them, and saying where they differ."""
