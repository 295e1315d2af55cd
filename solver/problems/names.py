"""What variables and constraints are called."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from solver.runtime.errors import InputError


class Names(Sequence[str]):
    """Distinct names as text. A `range` is a plain numbering, which takes no memory.

    `labels` has the names as they were given, such as a graph's nodes.
    """

    def __init__(self, labels: Iterable[Hashable]) -> None:
        self.labels: Sequence[Hashable] = labels if isinstance(labels, range) else tuple(labels)
        if self.given and len(set(self)) < len(self):
            raise InputError(f"the name {Counter(self).most_common(1)[0][0]!r} is given twice")

    @classmethod
    def of(cls, names: Iterable[Hashable], count: int, things: str = "variables") -> "Names":
        """`count` names. No names, or a numbering of any length, give a numbering."""
        names = names if isinstance(names, Names) else cls(names)
        if not names.given or not names:
            return cls(range(names.first_number, names.first_number + count))
        if len(names) != count:
            raise InputError(f"there are {len(names):,} names for {count:,} {things}")
        return names

    @property
    def given(self) -> bool:
        """Whether these are real names, and not a numbering."""
        return not (isinstance(self.labels, range) and self.labels.step == 1)

    @property
    def first_number(self) -> int:
        return self.labels.start if isinstance(self.labels, range) else 0

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self)}

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[str]:
        return map(str, self.labels)

    def __getitem__(self, index: Any) -> Any:
        found = self.labels[index]
        return [str(label) for label in found] if isinstance(index, slice) else str(found)

    def __repr__(self) -> str:
        return f"Names({', '.join(self[:5])}{', ...' * (len(self) > 5)})"
