"""MaxSAT, vertex cover and models with constraints, for `specialists.py`."""

import itertools
import signal
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import numpy as np
from family import DATA, Case, Family, Outcome
from pysat.card import CardEnc
from pysat.examples.rc2 import RC2, RC2Stratified
from pysat.formula import WCNF

from solver.problems.problem import Problem

HARD, MODELS = DATA / "hard", DATA / "models"
PROVED = {
    "factor-17-487.wcnf": 17,
    "large_industrial.wcnf": 68_974,
    "large_weights.wcnf": 90_912,
    "s15850.cnf": 1,
    "s3-3-3-2pb.wcnf": 36,
    "satellite02ac.wcsp.wcnf": 1611,
}
COVERS = {
    "frb45-21-3.gph": 900,
    "frb59-26-2.gph": 1475,
    "sorrell7.gph": 1850,
    "star.graph": 6902,
    "vc-exact_161.gr": None,
}
# The generated instances that were tuned on came from other seeds.
SEED = 77


def _clauses(problem: Problem) -> list[list[int]]:
    clauses = problem.clauses
    literals = ((clauses.variables + 1) * (2 * clauses.wanted.astype(int) - 1)).tolist()
    return [literals[start:end] for start, end in itertools.pairwise(clauses.starts)]


def _rc2_alone(formula: WCNF, is_stratified: bool, seconds: float) -> tuple[int, float]:
    """In a process of its own, which the timer ends: RC2 cannot be stopped inside a SAT call."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    started = time.process_time()
    options = dict.fromkeys(["adapt", "exhaust", "minz"], is_stratified)
    with (RC2Stratified if is_stratified else RC2)(formula, **options) as solver:
        solver.compute()
        signal.setitimer(signal.ITIMER_PROF, 0)
        return solver.cost, time.process_time() - started


def rc2(case: Case, problem: Problem, seed: int, seconds: float) -> Outcome:
    """The faster of its competition settings and its plain ones; reading is not charged."""
    formula, outcome = WCNF(), Outcome(None)
    weights = problem.clauses.exact_weights()
    for clause, weight, is_hard in zip(
        _clauses(problem), weights, problem.clauses.hard, strict=True
    ):
        formula.append(clause, None if is_hard else weight)
    for is_stratified in (True, False):
        with ProcessPoolExecutor(1) as pool:
            try:
                cost, seconds = pool.submit(_rc2_alone, formula, is_stratified, seconds).result()
                outcome = Outcome(cost + problem.constant, seconds)
            except BrokenProcessPool:
                pass
    return outcome


def _cp_sat_alone(problem: Problem, seed: int, seconds: float) -> Outcome:
    from ortools.sat.python import cp_model

    model, rows = cp_model.CpModel(), problem.constraints
    bits = [model.new_bool_var("") for _ in range(problem.size)]
    for clause in _clauses(problem):
        model.add_bool_or(bits[one - 1] if one > 0 else ~bits[-one - 1] for one in clause)
    for row, (start, end) in enumerate(itertools.pairwise(rows.starts)):
        terms = zip(rows.coefficients[start:end], rows.variables[start:end], strict=True)
        bounds = np.clip([rows.lower[row], rows.upper[row]], -(2**53), 2**53).astype(int).tolist()
        model.add_linear_constraint(sum(int(c) * bits[v] for c, v in terms), *bounds)
    linear = -problem.sign * problem.tables.quadratic(problem.size).linear
    if linear.any():
        model.minimize(cp_model.LinearExpr.weighted_sum(bits, linear.astype(int).tolist()))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.random_seed = 1, seed
    solver.parameters.max_time_in_seconds = seconds
    started = time.process_time()
    status = solver.solve(model)
    spent = time.process_time() - started
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return Outcome(None)
    value = problem.evaluate(np.array([solver.value(bit) for bit in bits], np.uint8))
    return Outcome(value, spent if status == cp_model.OPTIMAL else None)


def cp_sat(case: Case, problem: Problem, seed: int, seconds: float) -> Outcome:
    """One worker, on a linear model of whole numbers. Building the model is not charged."""
    # It brings a HiGHS of its own, which cannot share a process with ours.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return pool.submit(_cp_sat_alone, problem, seed, seconds).result()


def dwave_tabu(case: Case, problem: Problem, seed: int, seconds: float) -> Outcome:
    """On the penalised QUBO that dimod makes of a model with equations."""
    import dimod
    from dwave.samplers import TabuSampler

    model, _ = dimod.cqm_to_bqm(dimod.lp.load(str(case.path)))
    sample = TabuSampler().sample(model, timeout=int(1000 * seconds), seed=seed).first.sample
    solution = np.array([sample[name] for name in problem.names], np.uint8)
    return Outcome(None if problem.violations(solution) else problem.evaluate(solution))


def _saved(path: Path, lines: list[str]) -> Case:
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return Case(path)


def _wcnf(path: Path, hard: list[list[int]], soft: list[tuple[int, list[int]]]) -> Case:
    top = sum(weight for weight, _ in soft) + 1
    clauses = [(top, clause) for clause in hard] + soft
    size = max(abs(literal) for _, clause in clauses for literal in clause)
    lines = [" ".join(map(str, [weight, *clause, 0])) for weight, clause in clauses]
    return _saved(path, [f"p wcnf {size} {len(lines)} {top}", *lines])


def _unfinished_maxsat(folder: Path) -> list[Case]:
    random = np.random.default_rng(SEED)

    def subsets(count: int, size: int, length: int) -> list[list[int]]:
        return [(random.choice(size, length, replace=False) + 1).tolist() for _ in range(count)]

    def clauses(count: int, size: int, length: int) -> list[list[int]]:
        return (subsets(count, size, length) * random.choice([-1, 1], (count, length))).tolist()

    def weighted(most: int, given: list[list[int]]) -> list[tuple[int, list[int]]]:
        return [(int(random.integers(1, most + 1)), clause) for clause in given]

    units = [[-variable] for variable in range(1, 4001)]
    colours = np.arange(1, 1601).reshape(400, 4)
    clashes = [pair for a, b in subsets(3000, 400, 2) for pair in -colours[[a - 1, b - 1]].T]
    budget = CardEnc.atmost(list(range(1, 401)), 25, encoding=6).clauses
    instances = {
        "3-sat": ([], weighted(1, clauses(9000, 1500, 3))),
        "weighted-2-sat": ([], weighted(10, clauses(10_000, 2000, 2))),
        "partial-3-sat": (clauses(4500, 1500, 3), weighted(50, clauses(5000, 1500, 2))),
        "set-cover": (subsets(1500, 4000, 25), weighted(1, units)),
        "weighted-set-cover": (subsets(3000, 4000, 12), weighted(100, units)),
        "colouring": (colours.tolist(), weighted(9, clashes)),
        "budgeted-coverage": (budget, weighted(20, subsets(2000, 400, 7))),
    }
    return [_wcnf(folder / f"{name}.wcnf", *parts) for name, parts in instances.items()]


def _roster(path: Path, nurses: int, days: int, needs: tuple[int, int, int]) -> Case:
    """At most one shift a day and five a week, and no early or late shift after a night."""
    shifts = np.array([f"x{index}" for index in range(nurses * days * 3)]).reshape(nurses, days, 3)
    costs = np.random.default_rng(SEED).integers(1, 10, shifts.size)
    rows = [(day, "<= 1") for day in shifts.reshape(-1, 3)]
    rows += [(week, "<= 5") for week in shifts.reshape(-1, 21)]
    for shift in (0, 1):
        pairs = zip(shifts[:, :-1, 2].flat, shifts[:, 1:, shift].flat, strict=True)
        rows += [(pair, "<= 1") for pair in pairs]
    for day, shift in itertools.product(range(days), range(3)):
        rows.append((shifts[:, day, shift], f">= {needs[shift]}"))
    objective = " + ".join(f"{cost} {name}" for cost, name in zip(costs, shifts.flat, strict=True))
    lines = [f"{' + '.join(names)} {bound}" for names, bound in rows]
    return _saved(
        path, ["Minimize", objective, "Subject To", *lines, "Binary", *shifts.flat, "End"]
    )


def _models(folder: Path) -> list[Case]:
    return [
        _roster(folder / "roster-30x14.lp", 30, 14, (9, 7, 4)),
        _roster(folder / "roster-100x28.lp", 100, 28, (30, 24, 16)),
        Case(MODELS / "garden9x9.opb", 20, True),
        Case(MODELS / "normalized-mds_50_10_4.opb", 6, True),
        Case(MODELS / "normalized-j3025_1-sat.opb", 0, True),
    ]


FAMILIES = [
    Family(
        name="maxsat-proofs",
        cases=lambda _: [Case(HARD / name, best, True) for name, best in PROVED.items()],
        seconds=2,
        peers={"RC2": rc2},
    ),
    Family(
        name="maxsat",
        cases=lambda folder: [Case(MODELS / "roster.wcnf", 136, True), *_unfinished_maxsat(folder)],
    ),
    Family(
        name="cover",
        cases=lambda _: [Case(HARD / name, best, True) for name, best in COVERS.items()],
    ),
    Family(name="linear", cases=_models, seconds=2, peers={"CP-SAT": cp_sat}),
    Family(
        name="portfolio",
        cases=lambda _: [Case(MODELS / "portfolio.lp", -2.342889, True)],
        seconds=0.02,
        peer_seconds=0.02,
        peers={"dwave tabu": dwave_tabu},
    ),
]
