"""Models of the latest functions: which variables mattered, at what scales, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from solver.experience.kind import ExperienceKind
from solver.gaussian.past import Landscape, places_in
from solver.problems.names import Names
from solver.problems.problem import AnyProblem
from solver.problems.space import Space
from solver.runtime.errors import InputError

# Each costs a prediction for every candidate, and older ones have drifted furthest.
MOST_MODELS = 4
_MOST_POINTS = 1000
_LARGEST_LOGARITHM = 15


@dataclass(frozen=True, eq=False)
class PastModels(ExperienceKind):
    """The latest first."""

    models: tuple[Landscape, ...]

    @classmethod
    def collect(cls, runs: Sequence[Any], scheme: Any) -> Self | None:
        found = [run.findings["models"] for run in runs if "models" in run.findings]
        if not found:
            return None
        points, values, shape = (found[-1][key] for key in ("points", "values", "shape"))
        return cls(
            (Landscape(runs[0].problem.space, points, values, shape[:-1], float(shape[-1])),)
        )

    def merged(self, later: Self) -> Self:
        return type(self)((later.models + self.models)[:MOST_MODELS])

    def refusal(self, problem: AnyProblem) -> str | None:
        if not problem.counts_calls:
            return "its models are of functions"
        shared = ((places_in(one.space, problem.space) >= 0).sum() for one in self.models)
        return None if 2 * max(shared) >= problem.size else "its models are for other variables"

    def describe(self) -> str:
        count = len(self.models)
        return f"{'a model of 1 function' if count == 1 else f'models of {count} functions'}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "models": [
                {
                    name: np.asarray(part).tolist()
                    for name, part in one._asdict().items()
                    if name != "space"
                }
                | {"space": _space_to_json(one.space)}
                for one in self.models
            ]
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        models = tuple(map(_landscape, data["models"][:MOST_MODELS]))
        if not models:
            raise ValueError("it lists no model")
        return cls(models)


def _space_to_json(space: Space) -> Any:
    if space.variables:
        return space.to_json()
    return list(space.names) if space.names.given else len(space)


def _landscape(data: Mapping[str, Any]) -> Landscape:
    given = data["space"]
    try:
        names = Names(range(given) if isinstance(given, int) else given)
        space = Space.from_json(given) if isinstance(given, dict) else Space.bits(names)
    except InputError as error:
        raise ValueError(error.cause) from error
    points, values, relevance = (
        np.array(data[k], float) for k in ("points", "values", "log_relevance")
    )
    one = Landscape(space, points, values, relevance, float(data["log_noise"]))
    fits = points.shape == (*values.shape, len(space)) == (*values.shape, *relevance.shape)
    if not (fits and values.ndim == 1 and 0 < len(values) <= _MOST_POINTS):
        raise ValueError("a model does not fit its variables")
    is_inside = ((space.lower <= points) & (points <= space.upper)).all()
    if not (
        is_inside and (np.abs([*values, *relevance, one.log_noise]) < _LARGEST_LOGARITHM).all()
    ):
        raise ValueError("a model holds impossible numbers")
    return one
