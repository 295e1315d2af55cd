"""A row of the table of runs, and the choice of rows."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from solver.search.algorithms import ALGORITHMS
from solver.store.database import IN_LIST, id_list

Status = Literal["running", "finished", "interrupted"]


class RunRow(NamedTuple):
    """The fields from `best` to `population` are None until the run has finished."""

    id: int
    created: float  # seconds since 1970
    status: Status
    instance_id: int
    instance: str
    family: str
    size: int
    sense: str
    algorithm: str
    seed: int
    bias: str | None  # its name at the time
    kappa: float | None
    max_distance: float | None
    fixed_population: int | None
    hill_climbing: bool
    target: float | None
    best: float | None
    reached: bool | None
    optimal: bool | None
    claim: str | None
    stated_optimum: float | None
    ending: str | None
    cpu_seconds: float | None
    evaluations: int | None
    hc_steps: int | None
    generations: int | None
    population: int | None
    models: int
    held: bool
    tags: tuple[str, ...]

    @property
    def sign(self) -> int:
        """What to multiply a value by, so that more is better."""
        return 1 if self.sense == "max" else -1

    @property
    def biased(self) -> bool:
        return self.bias is not None or self.max_distance is not None

    @property
    def method(self) -> str:
        """The algorithm and how it was set: what comparisons group runs by."""
        return method_words(
            self.algorithm,
            self.bias,
            self.kappa,
            self.max_distance,
            self.fixed_population,
            self.hill_climbing,
        )


def method_words(
    algorithm: str,
    bias: str | None,
    kappa: float | None,
    max_distance: float | None,
    population: int | None,
    hill_climbing: bool,
) -> str:
    parts = [
        algorithm,
        bias is not None and f" + {bias}",
        kappa and f", κ = {kappa:g}",
        max_distance and f", distance ≤ {max_distance:g}",
        population and f", population {population}",
        not hill_climbing and ", no hill climbing",
    ]
    return "".join(part for part in parts if isinstance(part, str))


_SEARCHED = ("instance", "family", "algorithm", "bias", "status", "ending")


@dataclass(frozen=True, kw_only=True)
class RunFilter:
    """Runs that meet every condition that is not None."""

    # Each word is part of the instance, family, algorithm, bias, status, ending or a tag.
    text: str = ""
    ids: Sequence[int] | None = None
    family: str | None = None
    size: int | None = None
    algorithm: str | None = None
    bias: str | None = None
    biased: bool | None = None
    tag: str | None = None
    status: Status | None = None
    reached: bool | None = None
    deleted: bool | None = False

    def where(self) -> tuple[str, list[Any]]:
        """An SQL condition on the table of runs, and its values."""
        conditions: dict[str, Any] = {
            "family = ? collate nocase": self.family,
            "size = ?": self.size,
            "algorithm = ?": self.algorithm,
            "bias = ?": self.bias,
            "status = ?": self.status,
            "reached = ?": self.reached,
            "(bias is not null or max_distance is not null) = ?": self.biased,
            "(deleted is not null) = ?": self.deleted,
            "id in (select run_id from tags where tag = ?)": self.tag,
            f"id {IN_LIST}": None if self.ids is None else id_list(self.ids),
        }
        parts = [sql for sql, value in conditions.items() if value is not None]
        values = [value for value in conditions.values() if value is not None]
        for word in self.text.split():
            matches = [f"{column} like ? escape '!'" for column in _SEARCHED]
            matches.append("id in (select run_id from tags where tag like ? escape '!')")
            titled = [one.name for one in ALGORITHMS.values() if word.lower() in one.title.lower()]
            parts.append(f"(algorithm {IN_LIST} or {' or '.join(matches)})")
            literal = word.replace("!", "!!").replace("%", "!%").replace("_", "!_")
            values += [json.dumps(titled), *[f"%{literal}%"] * len(matches)]
        return " and ".join(parts) or "1", values
