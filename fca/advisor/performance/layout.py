"""What the columns of a user's table of results are."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from fca.advisor.features import in_words
from fca.advisor.performance import vocabulary as words
from solver.experiments.performance import Sense
from solver.tables.reading import Table


class Role(StrEnum):
    PROBLEM = "problem"
    ALGORITHM = "algorithm"
    RESULT = "result"
    STATUS = "status"
    LIMIT = "limit"
    FEATURE = "feature"
    IGNORED = "ignored"


@dataclass(frozen=True)
class TableHints:
    """What the user has said of a table; the rest is guessed. `roles` are by heading or place."""

    roles: Mapping[str | int, Role] = field(default_factory=dict)
    sense: Sense | None = None
    cutoff: float | None = None
    # The statuses that mean success.
    solved: Collection[str] | None = None
    sheet: str | None = None
    # The features that another table gives.
    features: Collection[str] = ()


@dataclass(frozen=True)
class TableLayout:
    """A long table has an ALGORITHM column; a wide one has a RESULT column for each algorithm.

    `unsure` are the columns whose role is a toss-up, and `sense` is None if nothing tells it.
    """

    roles: tuple[Role, ...]
    sense: Sense | None
    unsure: tuple[int, ...] = ()

    def columns(self, role: Role) -> list[int]:
        return [at for at, own in enumerate(self.roles) if own == role]

    @property
    def is_long(self) -> bool:
        return Role.ALGORITHM in self.roles and Role.PROBLEM in self.roles

    def holds_results(self, table: Table) -> bool:
        results = len(self.columns(Role.RESULT)) + len(self.unsure) * (not self.is_long)
        about = f"{Path(table.file or '').stem} {table.title}"
        measured = self.is_long or self.sense == "runtime" or words.sense_of(about)
        described = not measured and words.DESCRIPTIONS.intersection(words.words_of(about))
        return len(table.rows) > 1 and results >= (1 if self.is_long else 2) and not described

    def question(self, table: Table) -> str:
        """What must be settled before the table can be read, if anything."""
        if names := [f'"{table.rows[0][at]}"' for at in self.unsure]:
            return f"is {in_words(names, 'or')} a result or a feature?"
        if self.sense is None and Role.RESULT in self.roles:
            return "are the results runtimes, or qualities of which less or more is better?"
        return ""
