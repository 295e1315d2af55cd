"""How large an instance may be. Readers and generators refuse more before they allocate it."""

from solver.runtime.errors import InputError

MAX_VARIABLES = 20_000_000
MAX_TABLE_VARIABLES = 20
MAX_NUMBERS = 300_000_000
# Of formats that are read a block at a time.
MAX_TEXT_BYTES = 4 * 2**30
# So that a generated instance fits in a JSON file.
MAX_GENERATED_NUMBERS = 20_000_000
# Sums and squares of values stay finite.
MAX_MAGNITUDE = 1e100


def checked_size(size: int, place: int | str | None = None) -> int:
    if not 1 <= size <= MAX_VARIABLES:
        cause = f"has {size:,} variables; the limit is from 1 to {MAX_VARIABLES:,}"
        raise InputError(cause, place=place)
    return size
