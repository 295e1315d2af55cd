"""Times the lattice, the canonical basis and exploration, side by side with any peers given.

A peer is a command that takes the path of a Burmeister file as its last argument, and prints a
JSON object with `cpu_seconds` and, for a lattice, `concepts` and `cover_edges` or, for a basis,
`count`. Its counts must equal ours. pyfim, which finds concepts only, joins in if installed.
"""

import importlib.util
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np

from fca.context.context import Context
from fca.context.formats import read_context, write_context
from fca.exploration.session import Exploration
from fca.implications.basis import canonical_basis
from fca.lattice.lattice import build_lattice

FILES = {
    "bob-ross": "bob-ross.cxt",
    "segments": "segments.cxt",
    "endos": "endos.cxt",
    "mushroom": "mushroom.cxt",
    "jaeschke": "jaeschke.cex",
    "house-votes": "house-votes-84.data",
}
SHARED = Path(__file__).parents[2] / "shared" / "data" / "contexts"
PEAK_MEMORY = """
import re, sys
from fca.context.formats import read_context
from fca.lattice.lattice import build_lattice
build_lattice(read_context(sys.argv[1]))
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""

Timing = dict[str, float]


def our_lattice(context: Context) -> Timing:
    lattice = build_lattice(context)
    counts = {"concepts": len(lattice), "cover_edges": len(lattice.covers)}
    return {**counts, "cpu_seconds": lattice.cpu_seconds}


def our_basis(context: Context) -> Timing:
    basis = canonical_basis(context)
    return {"count": len(basis), "cpu_seconds": basis.cpu_seconds}


def peer(command: str, path: Path) -> Timing:
    words = [*shlex.split(command), str(path)]
    return json.loads(subprocess.run(words, capture_output=True, check=True).stdout)


def pyfim(context: Context) -> Timing:
    import fim

    transactions = [np.flatnonzero(row).tolist() for row in context.incidence]
    started = time.process_time()
    fim.eclat(transactions, target="c", supp=-1, zmin=0, report="#")
    return {"cpu_seconds": time.process_time() - started}


def median_times(contenders: dict[str, Callable[[], Timing]], repeats: int) -> Timing:
    """The contenders take turns, so that a slow spell of the machine hits them all."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    agreed: Timing = {}
    for _ in range(repeats):
        for name, run in contenders.items():
            counts = run()
            times[name].append(counts.pop("cpu_seconds"))
            if any(agreed.setdefault(key, count) != count for key, count in counts.items()):
                raise click.ClickException(f"{name} found {counts}, not {agreed}")
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def print_table(title: str, columns: dict[str, Timing], peers: list[str]) -> None:
    print(f"\n| {title}, CPU seconds | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name in next(iter(columns.values())):
        print(f"| {name} | {' | '.join(f'{times[name]:.3g}' for times in columns.values())} |")
    if peers:
        ratios = (min(map(times.get, peers)) / times["hBOA Studio"] for times in columns.values())
        print(f"| **best peer / ours** | {' | '.join(f'**{ratio:.1f}×**' for ratio in ratios)} |")


def question_times(hidden: Context, questions: int) -> list[float]:
    """From answering to holding the next question, saving included, knowing half the objects."""
    Exploration(Context.empty(["item"])).next_question()  # Loads the kernels.
    times = []
    with tempfile.TemporaryDirectory() as folder:
        start = hidden.sub(range(0, hidden.shape[0], 2))
        session = Exploration(start, path=Path(folder) / "session.json")
        while (question := session.question) and len(times) < questions:
            refuting = question.rule.counterexamples(hidden)
            started = time.process_time()
            if refuting:
                session.reject(refuting[0], hidden.intent(refuting[:1]))
            else:
                session.accept()
            session.next_question()
            times.append(time.process_time() - started)
    return times


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, path_type=Path), default=SHARED)
@click.option("--lattice-peer", type=(str, str), multiple=True, metavar="NAME COMMAND")
@click.option("--basis-peer", type=(str, str), multiple=True, metavar="NAME COMMAND")
@click.option("--repeats", type=click.IntRange(1), default=3)
def main(data: Path, lattice_peer: tuple, basis_peer: tuple, repeats: int) -> None:
    contexts = {name: read_context(data / file) for name, file in FILES.items()}
    tasks = (("Concepts and covers", our_lattice, lattice_peer), ("Basis", our_basis, basis_peer))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "context.cxt"
        for title, ours, peers in tasks:
            columns = {}
            for name, context in contexts.items():
                write_context(context, path)
                contenders = {"hBOA Studio": partial(ours, context)}
                contenders |= {label: partial(peer, command, path) for label, command in peers}
                if ours is our_lattice and importlib.util.find_spec("fim"):
                    contenders["pyfim (counts concepts only)"] = partial(pyfim, context)
                columns[name] = median_times(contenders, repeats)
            print_table(title, columns, [label for label, _ in peers])
    times = 1000 * np.array(question_times(contexts["house-votes"], 1000))
    print(
        f"\nNext question on house-votes (50 attributes), over {len(times)} answers: "
        f"median {np.median(times):.1f} ms, longest {times.max():.1f} ms."
    )
    if sys.platform == "linux":
        command = [sys.executable, "-c", PEAK_MEMORY, str(data / FILES["mushroom"])]
        peak = int(subprocess.run(command, capture_output=True, check=True).stdout)
        print(f"Peak memory of a process that builds mushroom's lattice: {peak >> 10} MiB.")


if __name__ == "__main__":
    main()
