"""What a newcomer waits for, from the README's first command on, in wall seconds.

python benchmarks/first_minute.py

It installs a clone of this repository into a new environment, with pip's cache off. Each command
and each visit to the window then gets an empty workspace and an empty cache folder. The last column
is taken after deleting what was compiled while installing, as if on another processor.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from solver.commands.tables import print_table
from solver.problems.examples import example_files

ROOT = Path(__file__).parents[1]


def timed(command: list[object], clone: Path, home: str | None = None) -> tuple[float, str]:
    with tempfile.TemporaryDirectory() as new:
        own = dict.fromkeys(("HBOA_STUDIO_CACHE", "XDG_CONFIG_HOME"), home or new)
        own |= {"HBOA_STUDIO_DB": f"{home or new}/workspace.db", "QT_QPA_PLATFORM": "offscreen"}
        started = time.perf_counter()
        words = list(map(str, command))
        output = subprocess.check_output(words, cwd=clone, env=os.environ | own, text=True)
        return time.perf_counter() - started, output


def first_uses(clone: Path, programs: Path) -> dict[str, float]:
    def command(*words: object, home: str | None = None) -> float:
        return timed([programs / "hboa-studio", *words], clone, home)[0]

    def window(probe: str) -> float:
        output = timed([programs / "python", "benchmarks/window.py", probe], clone)[1]
        return json.loads(output)["seconds"]

    seconds = {
        "the guide's model": command("solve", "projects.lp"),
        "the slowest example": max(command("solve", file) for file in example_files()),
        "a lattice": command("lattice", "resources/contexts/instruments.cxt"),
        "its diagram": command(
            "diagram", "resources/contexts/instruments.cxt", "-o", "first.svg", "--force"
        ),
        "the roster, in the window": window("first_run"),
        "the six runs of the example series, there": window("example_series"),
    }
    with tempfile.TemporaryDirectory() as home:
        later = [command("solve", "projects.lp", home=home) for _ in range(6)]
    return seconds | {"a later command": sorted(later[1:])[2]}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder, "clone")
        subprocess.check_call(["git", "clone", "--quiet", ROOT, clone])
        guide = (clone / "docs/guides/model.md").read_text("utf-8")
        (clone / "projects.lp").write_text(re.findall(r"```lp\n(.*?)```", guide, re.DOTALL)[0])
        programs = clone / ".venv" / ("Scripts" if os.name == "nt" else "bin")
        readme = [
            [sys.executable, "-m", "venv", ".venv"],
            [programs / "pip", "install", "--quiet", "--no-cache-dir", "."],
            [programs / "hboa-studio", "solve", "resources/examples/roster.lp"],
        ]
        print(f"To the first answer: {sum(timed(step, clone)[0] for step in readme):.0f} s")
        (kernels,) = (clone / ".venv").glob("**/site-packages/resources/kernels")
        print(f"Compiled while installing: {len(list(kernels.iterdir()))} kernels", flush=True)
        installed = first_uses(clone, programs)
        shutil.rmtree(kernels)
        bare = first_uses(clone, programs)
    rows = [[what, round(installed[what], 2), round(bare[what], 2)] for what in installed]
    print_table([["first use", "as installed", "with nothing compiled"], *rows])


if __name__ == "__main__":
    main()
