"""The list of pages, and which of them takes a file."""

import importlib
import os
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gui.page import Page
from gui.workers import importing
from solver.runtime.compiling import compile_ahead
from solver.runtime.files import plain_name
from solver.runtime.progress import Progress

FILES_SAMPLED_IN_A_FOLDER = 200
# Benchmark results are known by these, among data files with ordinary names.
_INDEX_OF_RESULTS = re.compile(r".*\.(info|arff)|iohprofiler_.*\.json")


@dataclass(frozen=True)
class PageEntry:
    # Also the name of its icon.
    key: str
    title: str
    purpose: str
    # "module:Class", imported when the page is first shown.
    source: str
    # Whether it reads a file of this name.
    opens: Callable[[Path], bool] = lambda _: False

    def load(self) -> type[Page]:
        module, name = self.source.split(":")
        with importing:
            kind: type[Page] = getattr(importlib.import_module(module), name)
        return kind


def _suffix(file: Path) -> str:
    return plain_name(file).suffix.lower()


def _is_table(file: Path) -> bool:
    from solver.tables.reading import TABLE_SUFFIXES

    return _suffix(file) in TABLE_SUFFIXES


def _is_problem(file: Path) -> bool:
    from solver.problems.formats.table import has_instance_name

    return has_instance_name(file) or _is_table(file) or _suffix(file) == ".py"


def _is_context(file: Path) -> bool:
    from fca.context.formats import READ_SUFFIXES

    # Most text files are instances.
    return _suffix(file) in {".lattice", *READ_SUFFIXES} - {".txt"}


def _is_for_advisor(file: Path) -> bool:
    return _is_table(file) or _suffix(file) in (".info", ".tgz", ".tar", ".zip", ".arff")


PAGES = (
    PageEntry("home", "Home", "Where to begin", "gui.panels.home:HomePage"),
    PageEntry(
        "solve",
        "Solve",
        "Solve instances or your own function, read the answer, and inspect the model",
        "gui.panels.solve.page:SolvePage",
        _is_problem,
    ),
    PageEntry(
        "experience",
        "Experience",
        "Browse stored runs, and manage the biases learned from them",
        "gui.panels.experience.page:ExperiencePage",
    ),
    PageEntry(
        "experiments",
        "Experiments",
        "Measure what a bias gains, race algorithms and compare runs",
        "gui.panels.experiments.page:ExperimentsPage",
    ),
    PageEntry(
        "lattice",
        "Lattice",
        "Turn a table into a concept lattice and its implications",
        "gui.panels.lattice.page:LatticePage",
        _is_context,
    ),
    PageEntry(
        "explore",
        "Explore",
        "Complete a context by answering questions",
        "gui.panels.exploration.page:ExplorationPage",
        lambda file: _suffix(file) == ".exploration",
    ),
    PageEntry(
        "advise",
        "Advise",
        "Get advice on which algorithm to use, from your own results",
        "gui.panels.advisor.page:AdvisorPage",
        _is_for_advisor,
    ),
)


def preload(progress: Progress) -> None:
    """A job for while the first screen is read: a page's first visit then only has to build it."""
    for entry in PAGES:
        progress.check()
        entry.load()
    progress.check()
    compile_ahead()


def pages_for(paths: list[Path], current: str) -> list[PageEntry]:
    """The pages that could open most of the files: just the current one if it is among them."""
    files = [file for path in paths for file in _sample(path)]
    if any(_INDEX_OF_RESULTS.fullmatch(file.name.lower()) for file in files):
        votes = Counter(["advise"])
    elif files and all(map(_is_exported_bias, files)):
        votes = Counter(["experience"])
    else:
        # A file of no known name is for the open page to judge, and a folder of them for Solve.
        stays = current in ("lattice", "advise") and files == paths
        usual = [current if stays else "solve"]
        with importing:
            takers = [[entry.key for entry in PAGES if entry.opens(file)] for file in files]
        votes = Counter(key for keys in takers for key in keys or usual) or Counter(usual)
    keys = {key for key, count in votes.items() if count == max(votes.values())}
    if current in keys or (current == "experiments" and "solve" in keys):
        keys = {current}
    return [entry for entry in PAGES if entry.key in keys]


def _is_exported_bias(file: Path) -> bool:
    with suppress(OSError):
        if file.suffix.lower() == ".json" and file.is_file():
            with file.open("rb") as stream:
                return b'"hboa-studio bias"' in stream.read(100)
    return False


def _sample(path: Path) -> list[Path]:
    if not os.path.isdir(path):  # noqa: PTH112 (unlike Path's, it never raises)
        return [path]
    files = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    return list(islice(files, FILES_SAMPLED_IN_A_FOLDER))
