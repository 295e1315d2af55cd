"""Declaring, caching and compiling kernels ahead."""

import ast
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from solver import Settings, generate, solve
from solver.portfolio.members import MEMBERS
from solver.runtime import compiling
from solver.runtime.compiling import kernel_files, wait_for, watching_compiler
from solver.runtime.kernel_cache import INSTALLED
from solver.runtime.progress import Cancelled, Progress
from solver.runtime.signatures import kernel_groups

ROOT = Path(__file__).parents[2]
SMALL = "solver.constrained.grouping:_scatter"


def python(*words, folder=ROOT, **environment):
    own = os.environ | {name: str(value) for name, value in environment.items()}
    run = subprocess.run([sys.executable, *words], cwd=folder, env=own, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    return run.stdout.decode()


def test_every_kernel_is_declared():
    found = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts) + f":{node.name}"
        for package in ("solver", "fca")
        for path in (ROOT / package).rglob("*.py")
        for node in ast.parse(path.read_text("utf-8")).body
        if "kernel" in map(ast.unparse, getattr(node, "decorator_list", []))
    }
    assert found == set(kernel_groups())


def test_each_group_that_holds_a_method_s_own_kernel_has_its_name():
    modules = {member.search.partition(":")[0]: member.name for member in MEMBERS}
    for kernel, group in kernel_groups().items():
        assert modules.get(kernel.partition(":")[0], group) == group


def test_every_kernel_loads_without_numba_s_compiler():
    script = """
import pkgutil, sys
from solver.runtime.signatures import kernel_groups, signatures
for name in kernel_groups():
    for signature in signatures(name):
        pkgutil.resolve_name(name).compile(signature)
print("numba.np.linalg" in sys.modules)
"""
    assert python("-c", script).split() == ["False"]


@pytest.fixture
def doubling(tmp_path):
    """Runs a kernel of its own: its result, and whether it came from the cache."""
    script = tmp_path / "one.py"
    script.write_text(
        "import os\n"
        "from solver.runtime.kernel import kernel\n"
        "FACTOR = int(os.environ.get('FACTOR', 2))\n"
        "double = kernel(lambda number: FACTOR * number)\n"
        "print(double(21), sum(double.stats.cache_hits.values()))\n"
    )
    return lambda **more: python(script, HBOA_STUDIO_CACHE=tmp_path, **more).split()


def test_a_damaged_cache_heals(doubling, tmp_path):
    assert doubling() == ["42", "0"]
    (file,) = (tmp_path / "kernels").iterdir()
    sound = file.read_bytes()
    for damaged in (b"", sound[:500] + bytes(200) + sound[700:]):
        file.write_bytes(damaged)
        assert doubling() == ["42", "0"]
    assert doubling() == ["42", "1"]


def test_a_build_for_another_processor_or_constant_is_not_used(doubling):
    assert doubling() == ["42", "0"]
    assert doubling(NUMBA_CPU_NAME="generic") == ["42", "0"]
    assert doubling(FACTOR=3) == ["63", "0"]
    assert doubling() == ["42", "1"]


def test_a_build_by_another_numba_is_not_used(monkeypatch):
    assert all(kernel_files().values())
    monkeypatch.setattr("numba.__version__", "0.0")
    assert not any(kernel_files().values())


def test_a_missing_kernel_is_compiled_by_another_process_and_no_toy_run_asks_for_more(tmp_path):
    for package in ("solver", "fca", "resources"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=lambda *_: ["kernels"])
    cache = tmp_path / "cache" / "kernels"
    cache.mkdir(parents=True)
    for file in kernel_files():
        if SMALL.replace(":", ".") not in file.name:
            shutil.copy(file if file.exists() else INSTALLED / file.name, cache)
    (tmp_path / "pick.lp").write_text(
        "Maximize\n p: 3 a + 2 b + 2 c\nst\n room: 3 a + 2 b + 2 c <= 4\nBinary\n a b c\nEnd"
    )
    script = """
import json, sys
from solver import read_problem, solve
from solver.runtime.progress import Progress
reports = []
best = solve(read_problem("pick.lp"), progress=Progress(reports.append, 0)).best
totals = [one.total for one in reports if one.message.startswith("Compiling")]
learning = sys.modules.get("solver.hboa.learning")
used = len(learning._grow.signatures) if learning else 0
print(json.dumps([best, totals[0], "numba.np.linalg" in sys.modules, used]))
"""
    outcome = python("-c", script, folder=tmp_path, HBOA_STUDIO_CACHE=cache.parent)
    assert json.loads(outcome) == [4, len(kernel_groups()), False, 0]
    assert len(list(cache.iterdir())) == len(kernel_files())


@pytest.fixture
def stuck(monkeypatch):
    """Compilers that never finish annealing's kernels."""
    left = {name for name, group in kernel_groups().items() if group == "anneal"}
    compilers = SimpleNamespace(left=left, total=70, changed=threading.Condition(), hurried=[])
    compilers.hurry = lambda group, first="": compilers.hurried.append(group)
    monkeypatch.setattr(compiling, "_compilers", compilers)
    return compilers


def test_a_wait_shows_its_total_and_can_be_stopped(stuck):
    reports = []
    progress = Progress(lambda report: (reports.append(report), progress.cancel()))
    with pytest.raises(Cancelled), watching_compiler(progress):
        wait_for(min(stuck.left))
    assert (reports[0].done, reports[0].total) == (70 - len(stuck.left), 70)
    assert "of 70" in reports[0].message and stuck.hurried == ["anneal"]


def test_others_search_while_a_method_is_compiled_unless_the_run_must_repeat(stuck):
    problem = generate("nk", size=300, k=6)
    settings = Settings(generations=150, target=1e9)

    def methods(result):
        return {one.method for one in result.methods}

    hurried = solve(problem, settings, must_repeat=False)
    assert "anneal" not in methods(hurried) and "hboa" in methods(hurried)
    assert "will not repeat" in hurried.notes[0] and "anneal" in stuck.hurried
    patient = solve(problem, settings)
    assert "anneal" in methods(patient) and not patient.notes


def test_the_command_says_that_all_is_compiled(cli):
    assert "Everything is compiled" in cli("compile").output
