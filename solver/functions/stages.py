"""Work in stages, whose moves may run side by side."""

from collections.abc import Generator, Iterable, Iterator
from typing import TypeVar

from solver.functions.archive import Move

Outcome = TypeVar("Outcome")
# It yields the moves of a stage, and goes on when all of them have ended.
Stages = Generator[Iterable[Move], None, Outcome]


class StageRunner:
    """Hands out the moves of stages that never run out."""

    def __init__(self, stages: Stages[None]) -> None:
        self._stages = stages
        self._stage: Iterator[Move] = iter(())
        self._next: Move | None = None
        self._begun = self.ended = 0

    def has_work(self) -> bool:
        """False while the next stage must wait for calls that are under way."""
        self._next = self._next or next(self._stage, None)
        while not self._next and self._begun == self.ended:
            self._stage = iter(next(self._stages))
            self._next = next(self._stage, None)
        return bool(self._next)

    def move(self) -> Move:
        move, self._next = self._next, None
        self._begun += 1
        yield from move or ()
        self.ended += 1
