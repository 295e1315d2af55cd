import json
import os
import pkgutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from gui.launch import missing_library
from solver.runtime.compiling import compile_all
from solver.runtime.signatures import kernel_groups, signatures

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# The workers inherit it: each has a core, and idle BLAS threads would spin on the others'.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared" / "data"


try:
    import PySide6.QtWidgets  # noqa: F401

    WITHOUT_QT = None
except ImportError as error:
    if os.environ.get("CI"):
        raise
    WITHOUT_QT = f"The window's tests are left out: {missing_library(error)}"
    collect_ignore = ["gui"]


def pytest_addoption(pluginmanager):
    if WITHOUT_QT:
        pluginmanager.set_blocked("pytest-qt")


def pytest_sessionstart(session):
    """Before any worker starts, so that no test meets a kernel that is being compiled."""
    if not hasattr(session.config, "workerinput"):
        compile_all()


@pytest.fixture(autouse=True, scope="module")
def only_declared_kernels():
    """Any other would be compiled while a user waits."""
    yield
    for name in kernel_groups():
        if name.partition(":")[0] in sys.modules:
            for used in pkgutil.resolve_name(name).signatures:
                assert used in signatures(name), f"resources/kernels.toml lacks {name}{used}"


def pytest_terminal_summary(terminalreporter):
    if WITHOUT_QT:
        terminalreporter.write_line(WITHOUT_QT, yellow=True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Skips what needs a missing coco-experiment. In CI, with the public data, nothing may be."""
    report = yield
    if report.failed and not find_spec("cocoex") and "need coco-experiment" in str(report.longrepr):
        report.outcome = "skipped"
        report.longrepr = (*report.location[:2], "coco-experiment is not installed")
    if report.skipped and os.environ.get("CI") and SHARED.is_dir():
        report.outcome = "failed"
        report.longrepr = f"skipped although the public data is there: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder of public data, which is not part of the project."""
    if not SHARED.is_dir():
        pytest.skip("the public data is not in ../shared")
    return SHARED


@pytest.fixture(autouse=True)
def workspace_path(tmp_path_factory, monkeypatch):
    """Keeps every test out of the user's own workspace and settings."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HBOA_STUDIO_DB", str(home / "workspace.db"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    return home / "workspace.db"


@pytest.fixture
def cli():
    """Runs the command line in this process; the result's `records` are its JSON lines."""
    from main import main

    def run(*arguments, status=0, input=None):
        words = [str(argument) for argument in arguments]
        result = CliRunner().invoke(main, words, input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        if "--json" in words:
            result.records = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run
