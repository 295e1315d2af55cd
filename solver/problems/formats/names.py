"""The formats' names, and the error that asks the user to choose among them."""

from collections.abc import Iterable

from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath

FORMATS = {
    "json": "hBOA Studio's own format",
    "ising": "Spin glass: minimise −Σ J·s_i·s_j",
    "maxcut": "Max-cut: maximise the weight of the cut edges",
    "qubo": "QUBO: minimise x'Qx, or maximise it on request",
    "nk": "NK landscape whose stated maximum says whether it wraps around",
    "nk-wrap": "NK landscape whose last tables wrap around to the first variables",
    "nk-cut": "NK landscape whose last tables are cut short",
    "cnf": "MaxSAT in DIMACS CNF: minimise the broken clauses",
    "wcnf": "Weighted MaxSAT: minimise the weight of the broken soft clauses",
    "vertexcover": "Vertex cover: the fewest vertices that touch every edge",
}


class AmbiguousFormat(InputError):
    """A file that can mean several things; `candidates` maps each format to its description."""

    def __init__(self, candidates: Iterable[str], file: AnyPath | None = None) -> None:
        self.candidates = {name: FORMATS[name] for name in candidates}
        choices = " or ".join(f"--format {name}" for name in self.candidates)
        super().__init__(f"can be read in more than one way; choose {choices}", file)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return AmbiguousFormat, (list(self.candidates), self.file)
