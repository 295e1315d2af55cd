"""The automatic run: probe, let rules choose an optimiser, and choose again when it settles."""
