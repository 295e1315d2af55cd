"""Modules that are named in strings exist, and obey the import rules of pyproject.toml.

The rules are run on a copy of the source in which each such name is a plain import.
"""

import ast
import os
import re
import shutil
import subprocess
import symtable
import sys
from pathlib import Path

import pytest

from main import COMMANDS

ROOT = Path(__file__).parents[1]
PACKAGES = ("solver", "fca", "gui")
NAME = re.compile(rf"((?:{'|'.join(PACKAGES)})(?:\.\w+)+)(?::(\w+)[\w.]*|[.:])?")
# The one exception: the tables of methods name them, though they build on the tables' packages.
TABLE = (
    "solver/search/algorithms.py",
    "solver/search/real_methods.py",
    "solver/portfolio/members.py",
)
METHODS = ("constrained", "continuous", "functions", "hboa", "linear", "portfolio")


def names_in(file, root):
    """Each module that the file names, with the attribute if it names one."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        # The fixed start of an f-string is a constant too.
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if found := NAME.fullmatch(node.value):
                yield found.groups()
        elif isinstance(node, ast.ImportFrom) and file.suffix == ".pyi":
            package = ".".join(file.parent.relative_to(root).parts)
            module = f"{package}.{node.module}" if node.level else node.module
            yield from ((module, alias.name) for alias in node.names)


def exists(root, module, attribute):
    path = root.joinpath(*module.split("."))
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    if not file.exists():
        return False
    names = symtable.symtable(file.read_text("utf-8"), file.name, "exec")
    defined = {name.get_name() for name in names.get_symbols() if name.is_local()}
    return not attribute or attribute in defined


def faults(root):
    """What is wrong in this copy of the source, which it changes."""
    found = []
    for file in sorted([*root.rglob("*.py"), *root.rglob("*.pyi")]):
        place = file.relative_to(root).as_posix()
        for module, attribute in set(names_in(file, root)):
            if not exists(root, module, attribute):
                found.append(f"{place} names {module}:{attribute or ''}, which does not exist")
            elif not (place in TABLE and module.startswith(tuple(f"solver.{m}." for m in METHODS))):
                with file.with_suffix(".py").open("a") as source:
                    source.write(f"\nimport {module}\n")
    linter = shutil.which("lint-imports", path=Path(sys.executable).parent) or "lint-imports"
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
    linted = subprocess.run(
        [linter, "--no-cache"], cwd=root, env=environment, capture_output=True, encoding="utf-8"
    )
    return "\n".join(found + [linted.stdout + linted.stderr] * bool(linted.returncode))


@pytest.fixture
def source(tmp_path):
    for package in PACKAGES:
        shutil.copytree(ROOT / package, tmp_path / package, ignore=lambda *_: ["__pycache__"])
    for name in ("main.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


def test_named_modules_exist_and_obey_the_rules(source):
    if found := faults(source):
        pytest.fail(found, pytrace=False)


def test_every_command_exists():
    for package, names in COMMANDS.items():
        assert [name for name in names if not exists(ROOT, f"{package}.{name}", "command")] == []


def test_each_kind_of_violation_is_caught(source):
    planted = {
        "solver/runtime/errors.py": 'A = "solver.store.workspace:Workspace"',
        TABLE[0]: 'B = "fca.lattice"',
        "gui/pages.py": 'C = "gui.panels.lost:Page", "gui.window:LostWindow"',
        "solver/__init__.pyi": "from .search.run import lost as lost",
    }
    for place, line in planted.items():
        with (source / place).open("a") as file:
            file.write(f"{line}\n")
    found = " ".join(faults(source).split())
    assert "No cycles between subpackages BROKEN" in found
    assert "Imports run one way BROKEN" in found
    for lost in ("gui.panels.lost:Page", "gui.window:LostWindow", "solver.search.run:lost"):
        assert f"names {lost}, which does not exist" in found
