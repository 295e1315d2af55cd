"""What an experiment is to measure, and on which instances."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, NamedTuple

from solver.experiments.seeds import derived_seed
from solver.problems.problem import Problem
from solver.runtime.errors import InputError
from solver.search.algorithms import DEFAULT_ALGORITHM
from solver.search.settings import MAX_POPULATION
from solver.store.instances import problem_to_bytes
from solver.store.workspace import Workspace

VERSION = 2
# What version 1 did, and had no field for.
_VERSION_1: dict[str, Any] = {"algorithm": "hboa", "control": False}
PROTOCOLS = {
    "paper": "each side gets the smallest population that always succeeds, found by bisection",
    "default": "each side is a run of solve with no settings",
}


class Family(NamedTuple):
    """Generated instances: the generator, the parameter that a size sets, and the others."""

    kind: str
    size_parameter: str
    parameters: dict[str, Any]
    label: str


FAMILIES = {
    "nk": Family("nk", "size", {"k": 5}, "NK {0}"),
    "spinglass": Family("spinglass", "side", {}, "spin glass {0}×{0}"),
    "spinglass3d": Family("spinglass", "side", {"dimensions": 3}, "spin glass {0}×{0}×{0}"),
    "maxsat": Family("maxsat", "size", {}, "MaxSAT {0}"),
    "vertexcover": Family("vertexcover", "size", {}, "vertex cover {0}"),
    "trap": Family("trap", "size", {"k": 5}, "trap {0}"),
}
PAPER_SIZES = {"nk": (100, 150, 200), "spinglass": (10, 12, 14, 16, 18, 20)}
PAPER_INSTANCES = 1000
PAPER_KAPPAS = (1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0)


@dataclass(frozen=True)
class Instance:
    """In the workspace under `stored`, or else generated from a family, a size and a seed."""

    # The same for the same content, whatever its name or workspace.
    key: str
    name: str
    stored: int | None = None
    family: str = ""
    size: int = 0
    seed: int = 0


@dataclass(frozen=True)
class InstanceSet:
    """Instances that share their speedups. Without `training`, they are cross-validated."""

    label: str
    family: str
    variables: int
    instances: tuple[Instance, ...]
    training: tuple[Instance, ...] = ()

    def __post_init__(self) -> None:
        if not self.instances or (len(self.instances) < 2 and not self.training):
            raise InputError(f"{self.label}: cross-validation needs two different instances")


@dataclass(frozen=True, kw_only=True)
class Procedure:
    """How each instance is treated: the part of a plan that travels with every job."""

    protocol: str = "paper"
    runs: int = 10
    seed: int = 0
    categories: Any = "distance"
    per_variable: bool = False
    hill_climbing: bool = True
    pruning: bool = True
    # Also time the best fixed distance cut-off, which learns nothing.
    control: bool = True
    # Of the runs that size themselves; a fixed population is always the paper's hBOA.
    algorithm: str = DEFAULT_ALGORITHM
    # Limits count work and never time, so that results are the same on any machine.
    max_population: int = 2**15
    max_evaluations: int = 2_000_000
    # Steps of each portfolio solver in search of a target, for an instance without an optimum.
    target_steps: int = 1000

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS:
            raise InputError(f"no protocol {self.protocol!r}; choose {' or '.join(PROTOCOLS)}")
        if min(self.runs, self.max_evaluations, self.target_steps) < 1:
            raise InputError("the runs, evaluations and steps must each be at least 1")
        if not 2 <= self.max_population <= MAX_POPULATION:
            raise InputError(f"the largest population must be from 2 to {MAX_POPULATION:,}")

    @property
    def bisected(self) -> bool:
        return self.protocol == "paper"


@dataclass(frozen=True, kw_only=True)
class Plan(Procedure):
    studies: tuple[InstanceSet, ...]
    # None lets the bias choose.
    kappas: tuple[float | None, ...] = PAPER_KAPPAS
    folds: int = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.studies or not self.kappas or self.folds < 2:
            raise InputError("an experiment needs instances, a κ and at least 2 folds")
        if any(kappa is not None and not 0 < kappa < math.inf for kappa in self.kappas):
            raise InputError("each κ must be a finite number above 0")
        for study in self.studies:
            own = study.instances + study.training
            if (self.per_variable or self.categories == "pair") and len({i.size for i in own}) > 1:
                raise InputError(f"{study.label}: statistics per variable or pair need one size")
            if self.categories == "matrix" and any(one.stored is None for one in own):
                raise InputError("generated instances have no distance matrix")

    @property
    def procedure(self) -> Procedure:
        return Procedure(**{field.name: getattr(self, field.name) for field in fields(Procedure)})

    def instances(self) -> dict[str, Instance]:
        """Every instance once, by key."""
        groups = [group for study in self.studies for group in (study.training, study.instances)]
        return {instance.key: instance for group in groups for instance in group}

    def folds_of(self, study: InstanceSet) -> list[list[Instance]]:
        """A random split into nearly equal parts, whatever order the instances came in."""
        shuffled = sorted(study.instances, key=lambda one: derived_seed(self.seed, "fold", one.key))
        count = min(self.folds, len(shuffled))
        return [shuffled[fold::count] for fold in range(count)]

    def default_name(self) -> str:
        """The same plan gets the same name, so that repeating a command resumes it."""
        kappas = tuple(kappa and float(kappa) for kappa in self.kappas)
        digest = hashlib.sha256(repr(replace(self, kappas=kappas)).encode()).hexdigest()[:8]
        return f"{self.studies[0].family or 'experiment'}-{digest}"

    def to_dict(self) -> dict[str, Any]:
        stored = [one.stored for one in self.instances().values() if one.stored is not None]
        return asdict(self) | {"version": VERSION, "instance_ids": stored}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Plan":
        if data["version"] > VERSION:
            raise InputError("this experiment is from a newer hboa-studio; upgrade to open it")

        def study(facts: dict[str, Any]) -> InstanceSet:
            groups: dict[str, Any] = {
                group: tuple(Instance(**one) for one in facts[group])
                for group in ("instances", "training")
            }
            return InstanceSet(**facts | groups)

        own = {key: data[key] for key in data.keys() - {"version", "instance_ids"}}
        own |= {"studies": tuple(map(study, data["studies"])), "kappas": tuple(data["kappas"])}
        return cls(**_VERSION_1 | own)


def generated_studies(
    sizes: Mapping[str, Sequence[int]] = PAPER_SIZES,
    count: int = PAPER_INSTANCES,
    seed: int = 0,
    training_size: int | None = None,
) -> tuple[InstanceSet, ...]:
    """A study of `count` instances for each family and size.

    With `training_size`, biases are learned on as many instances of that size.
    """

    def instances(family: str, size: int) -> tuple[Instance, ...]:
        label = FAMILIES[family].label.format(size)
        return tuple(
            Instance(f"{family}-{size}-{own}", f"{label}, seed {own}", None, family, size, own)
            for own in range(seed, seed + count)
        )

    studies = []
    for family, family_sizes in sizes.items():
        if family not in FAMILIES:
            raise InputError(f"no family {family!r}; choose from {', '.join(FAMILIES)}")
        for size in family_sizes:
            label, tested = FAMILIES[family].label.format(size), instances(family, size)
            training: tuple[Instance, ...] = ()
            if training_size is not None and training_size != size:
                label += f" from {FAMILIES[family].label.format(training_size)}"
                training = instances(family, training_size)
            # Generating one of each refuses a bad size before anything is stored.
            *_, variables = (
                generate_instance(one, prove=False).size for one in training[:1] + tested[:1]
            )
            studies.append(InstanceSet(label, family, variables, tested, training))
    return tuple(studies)


def generate_instance(instance: Instance, **options: Any) -> Problem:
    from solver.problems.generators import generate

    family = FAMILIES[instance.family]
    parameters: dict[str, Any] = family.parameters | {family.size_parameter: instance.size}
    return generate(family.kind, instance.seed, **options, **parameters)


def content_key(problem: Problem) -> str:
    """Blind to what a file says about the instance, so that a copy is seen to be one."""
    bare = replace(problem, family="", optimum=None, names=())
    return hashlib.sha256(problem_to_bytes(bare)).hexdigest()[:16]


def stored_studies(
    workspace: Workspace,
    problems: Iterable[Problem],
    training: Iterable[Problem] = (),
    by_size: bool = False,
) -> tuple[InstanceSet, ...]:
    """Store the problems, and make one study of them, or one of each size.

    Copies count once, and a problem that is tested is left out of the training.
    """

    def store(problem: Problem) -> Instance:
        key = content_key(problem)
        return Instance(
            key, problem.name or key, workspace.instances.add(problem), size=int(problem.size)
        )

    tested = {(one := store(problem)).key: (one, problem) for problem in problems}
    offered = {one.key: one for one in map(store, training)}
    teachers = tuple(one for one in offered.values() if one.key not in tested)
    if offered and not teachers:
        raise InputError("every instance to learn from is also tested; choose others")
    groups: dict[int, list[tuple[Instance, Problem]]] = {}
    for one, problem in tested.values():
        groups.setdefault(problem.size if by_size else 0, []).append((one, problem))
    studies = []
    for _, group in sorted(groups.items()):
        family = "+".join(sorted({problem.family or "instances" for _, problem in group}))
        sizes = sorted({int(problem.size) for _, problem in group})
        label = f"{family} {sizes[0]}" + (f" to {sizes[-1]}" if len(sizes) > 1 else "")
        label += f" from {len(teachers)} others" if teachers else ""
        studies.append(
            InstanceSet(label, family, sizes[-1], tuple(one for one, _ in group), teachers)
        )
    return tuple(studies)
