"""Seeds that depend on what a run is for, never on where or when it is computed."""

import hashlib


def derived_seed(*purpose: int | str) -> int:
    # Under 2**53, so that any JSON reader keeps it exact.
    return int.from_bytes(hashlib.sha256(repr(purpose).encode()).digest()[:6], "big")
