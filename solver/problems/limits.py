"""How large an instance may be. Readers and generators refuse more before they allocate it."""

from solver.runtime.errors import InputError

MAX_VARIABLES = 1_000_000
MAX_TABLE_VARIABLES = 20
MAX_NUMBERS = 50_000_000
# Parsed JSON takes many times the memory of its text.
MAX_JSON_BYTES = 160 * 2**20
# So that a generated instance fits in a JSON file.
MAX_GENERATED_NUMBERS = 8_000_000
# Sums and squares of values stay finite.
MAX_MAGNITUDE = 1e100
# Past this, a float no longer counts in ones.
MAX_TOTAL_WEIGHT = 2**53


def checked_size(size: int, place: int | str | None = None) -> int:
    if not 1 <= size <= MAX_VARIABLES:
        cause = f"has {size:,} variables; the limit is from 1 to {MAX_VARIABLES:,}"
        raise InputError(cause, place=place)
    return size
