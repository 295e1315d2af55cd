"""Running a user's function, and the one ledger of its calls."""
