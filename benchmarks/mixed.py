"""Linear and quadratic models, and series of them, beside HiGHS, SCIP and CP-SAT.

    python benchmarks/mixed.py models|quadratic|series [NAME...] [--seeds N] [--seconds S]

SCIP and CP-SAT need `pyscipopt` and `ortools` in the Python that `--peers` names, since OR-Tools
and highspy cannot share a process. Each side has one thread. Times are
CPU seconds, without reading. Peers ask for a gap of 0, as we do. With `--keep FOLDER`, runs that
are already there are not made again.
"""

import argparse
import gzip
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

DATA = Path(__file__).parents[2] / "shared" / "data"
# Every other model and series was kept out of view while constants were chosen.
TUNED_ON = {
    *("air04", "danoint", "egout", "flugpl", "gap_d20200", "gt2", "harp2", "mas74", "pp08a", "qiu"),
    *("mkp_30x500_1", "pulp_facility_split", "pulp_lotsize", "pulp_makespan"),
    *("pulp_roster_natural", "gap_e40400", "fast0507", "scpnrg1_unicost"),
    *("QPLIB_2957", "QPLIB_3860", "QPLIB_7159"),
    *("air", "bnd_s1", "gap", "mkp", "rhs_s1", "rhs_obj_s2"),
}
BEST_KNOWN = {2315: -29432, 2957: 3596, 3584: -25386, 3750: 6348, 3860: -20161, 6764: 9, 7159: 1363}
# The days that only teach; and the gap that stands for no solution, or a worse one.
FIRST_DAYS = 2
MOST_GAP = 0.1

# "course" lists (seconds, value) for each improvement; all these models are minimised.
Outcome = dict[str, Any]


def highs(path: str, seconds: float, seed: int, start: dict[str, float]) -> Outcome:
    import highspy

    model, course = highspy.Highs(), []
    for name, value in {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0}.items():
        model.setOptionValue(name, value)
    model.setOptionValue("random_seed", seed)
    model.readModel(path)
    lp, began = model.getLp(), time.process_time()
    names, kinds = lp.col_names_, lp.integrality_
    # Given only the integers, it completes the rest.
    if given := [at for at, name in enumerate(names) if name in start and int(kinds[at])]:
        lower, upper = lp.col_lower_, lp.col_upper_
        values = [min(max(round(start[names[at]]), lower[at]), upper[at]) for at in given]
        model.setSolution(len(given), given, values)

    def on_solution(event: Any) -> None:
        course.append((time.process_time() - began, event.data_out.objective_function_value))

    model.cbMipImprovingSolution.subscribe(on_solution)
    model.cbMipInterrupt.subscribe(lambda e: e.interrupt(time.process_time() - began > seconds))
    model.run()
    taken, is_closed = time.process_time() - began, model.getModelStatus().name == "kOptimal"
    course += [(taken, model.getObjectiveValue())] * is_closed
    values = dict(zip(names, model.getSolution().col_value, strict=True)) if course else {}
    return {"course": course, "closed": taken if is_closed else None, "values": values}


def scip(path: str, seconds: float, seed: int, start: dict[str, float]) -> Outcome:
    import pyscipopt

    model, course = pyscipopt.Model(), []
    model.hideOutput()
    model.readProblem(path)
    model.setParams({"timing/clocktype": 1, "limits/time": seconds})
    model.setParam("randomization/randomseedshift", seed)
    variables = model.getVars()
    if start:
        partial = model.createPartialSol()
        for one in variables:
            if one.name in start and one.vtype() != "CONTINUOUS":
                value = min(max(round(start[one.name]), one.getLbGlobal()), one.getUbGlobal())
                model.setSolVal(partial, one, value)
        model.addSol(partial)

    def on_solution(*_: object) -> None:
        course.append((model.getSolvingTime(), model.getSolObjVal(model.getBestSol())))

    model.attachEventHandlerCallback(on_solution, [pyscipopt.SCIP_EVENTTYPE.BESTSOLFOUND])
    model.optimize()
    found = model.getNSols() > 0
    course += [(min(model.getSolvingTime(), seconds), model.getObjVal())] if found else []
    values = {one.name: model.getVal(one) for one in variables} if found else {}
    closed = model.getSolvingTime() if model.getStatus() == "optimal" else None
    return {"course": course, "closed": closed, "values": values}


def cp_sat(path: str, seconds: float, seed: int, _start: dict[str, float]) -> Outcome:
    """It has no CPU limit and no trace here, so it is stopped from a thread."""
    import threading

    from ortools.linear_solver.python import model_builder

    model, solver = model_builder.Model(), model_builder.Solver("sat")
    model.import_from_mps_file(path)
    solver.set_solver_specific_parameters(f"num_workers:1 random_seed:{seed}")
    began, ended = time.process_time(), threading.Event()

    def stop_in_time() -> None:
        while not ended.wait(0.02):
            if time.process_time() - began > seconds:
                solver._Solver__solve_helper.interrupt_solve()

    threading.Thread(target=stop_in_time, daemon=True).start()
    status = solver.solve(model).name
    ended.set()
    course = [(seconds, solver.objective_value)] if status in ("OPTIMAL", "FEASIBLE") else []
    return {"course": course, "closed": None, "values": {}}


PEERS = {"HiGHS": highs, "SCIP": scip, "CP-SAT": cp_sat}


def peer(name: str, file: Path, seed: int, start: dict[str, float] | None = None) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, file.name.removesuffix(".gz"))
        plain.write_bytes((gzip.open if file.suffix == ".gz" else open)(file, "rb").read())
        if name == "CP-SAT":
            import highspy

            model = highspy.Highs()
            model.setOptionValue("output_flag", False)
            model.readModel(str(plain))
            model.writeModel(str(plain := plain.with_name("free.mps")))
        job = json.dumps([name, str(plain), ASKED.seconds, seed, start or {}])
        command = [sys.executable if name == "HiGHS" else ASKED.peers, __file__, "peer"]
        done = subprocess.run(command, input=job, capture_output=True, text=True, check=True)
    return dict(json.loads(done.stdout.splitlines()[-1]))


def ours(problem: Any, seed: int, start: Any = None, bias: Any = None) -> Outcome:
    from solver import Settings, read_start, solve

    start = read_start(start, problem) if start else None
    result = solve(problem, Settings(seed=seed, time_limit=ASKED.seconds, start=start), bias)
    points = result.trace[["cpu_seconds", "best"]].tolist()
    return {
        "course": [(min(at, ASKED.seconds), best) for at, best in points if math.isfinite(best)],
        "closed": result.cpu_seconds if result.reached else None,
        "values": result.values if result.valid else {},
        "result": result,
    }


def final(outcome: Outcome) -> float:
    return min((value for at, value in outcome["course"] if at <= ASKED.seconds), default=math.inf)


def integral(outcome: Outcome, best: float) -> float:
    """The mean gap over the run, in percent."""
    total, since, gap = 0.0, 0.0, MOST_GAP
    for at, value in [
        *(one for one in outcome["course"] if one[0] <= ASKED.seconds),
        (ASKED.seconds, best),
    ]:
        total, since = total + gap * (at - since), at
        gap = min(gap, (value - best) / abs(best))
    return 100 * total / ASKED.seconds


def chosen(folder: str, pattern: str) -> dict[str, Path]:
    paths = {path.name.partition(".")[0]: path for path in sorted((DATA / folder).glob(pattern))}
    names = ASKED.names or [name for name in paths if name != "SOURCES" and "infeas" not in name]
    return {name: paths[name] for name in names}


def show(name: str, *cells: Any) -> None:
    words = [f"{cell:.8g}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"| {name}{'*' * (name in TUNED_ON)} | {' | '.join(words)} |", flush=True)


def kept(name: str, side: str, make: Callable[[int], list[Outcome]]) -> list[list[Outcome]]:
    """A side's runs on a model or series, for each seed."""
    seeds = []
    for seed in range(1, ASKED.seeds + 1):
        path = ASKED.keep / f"{name}-{ASKED.seconds:g}s-{ASKED.days}d-{seed}-{side}.json"
        if not path.exists():
            runs = [{key: run[key] for key in ("course", "closed")} for run in make(seed)]
            path.write_text(json.dumps(runs))
        seeds.append(json.loads(path.read_text()))
    return seeds


def alone(side: str, path: Path, seed: int) -> list[Outcome]:
    from solver import read_problem

    return [peer(side, path, seed) if side in PEERS else ours(read_problem(path), seed)]


def models() -> None:
    """Medians over the seeds."""
    show("model", "ours", *PEERS, "best of all", "closed in: ours", "HiGHS")
    for name, path in chosen("linear", "*").items():
        sides = [kept(name, side, partial(alone, side, path)) for side in ("ours", *PEERS)]
        own, *others = (statistics.median(final(run) for (run,) in side) + 0.0 for side in sides)
        times = [statistics.median(run["closed"] or math.inf for (run,) in side) for side in sides]
        is_best = own <= min(others) + 1e-6 * abs(own) and own < math.inf
        show(name, own, *others, "yes" if is_best else "no", *(f"{one:.2f}" for one in times[:2]))


def quadratic() -> None:
    show("model", "best known", "ours, by seed")
    for name, path in chosen("quadratic", "*").items():
        found = [final(run) for (run,) in kept(name, "ours", partial(alone, "ours", path))]
        show(name, BEST_KNOWN[int(name[-4:])], ", ".join(f"{one:.0f}" for one in found))


def days(side: str, folder: Path, seed: int) -> list[Outcome]:
    """Each side but the cold one goes on from its own last answer."""
    from solver import Experience, learn_bias, read_problem

    runs, last, lessons = [], None, []
    for path in sorted(folder.iterdir())[FIRST_DAYS * (side == "cold") : ASKED.days]:
        if side in PEERS:
            run = peer(side, path, seed, last)
        else:
            problem, bias = read_problem(path), learn_bias(lessons)
            run = ours(
                problem, seed, last if side == "start" else None, bias if bias.kinds else None
            )
            lessons += [Experience.of(problem, run["result"])] if side == "bias" else []
        runs.append(run)
        last = run["values"] or last
    return runs[FIRST_DAYS - ASKED.days :]


def series() -> None:
    """The last two columns count days; another seed's cold run shows what chance alone does."""
    names = ("cold", "start", "bias", "HiGHS", "SCIP")
    show("series", *names, "worse than cold: start, bias, another seed", "better")
    for name, folder in chosen("series", "*").items():
        seeds = [kept(name, side, partial(days, side, folder)) for side in names]
        seeds.append(seeds[0][1:] + seeds[0][:1])
        integrals, leads = [], []
        for *runs, other in zip(*(chain(*side) for side in seeds), strict=True):
            best, cold = min(map(final, runs)), final(runs[0])
            integrals.append([integral(run, best) for run in runs])
            leads.append([(cold - final(run)) / abs(best) for run in (*runs[1:3], other)])
        means = (f"{statistics.fmean(own):.3g}" for own in zip(*integrals, strict=True))
        sides = list(zip(*leads, strict=True))
        counts = ([sum(way * lead > 1e-6 for lead in side) for side in sides] for way in (-1, 1))
        show(name, *means, *(f"{str(own)[1:-1]} of {len(leads)}" for own in counts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["models", "quadratic", "series", "peer"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=3.0)
    parser.add_argument("--days", type=int, default=6)
    parser.add_argument("--peers", default=sys.executable)
    scratch = tempfile.TemporaryDirectory()
    parser.add_argument("--keep", type=Path, default=scratch.name)
    ASKED = parser.parse_args()
    if ASKED.part == "peer":
        which, *arguments = json.load(sys.stdin)
        print("\n" + json.dumps(PEERS[which](*arguments)))
    else:
        ASKED.keep.mkdir(parents=True, exist_ok=True)
        {"models": models, "quadratic": quadratic, "series": series}[ASKED.part]()
