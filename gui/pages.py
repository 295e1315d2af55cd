"""The list of pages, and which of them takes a file."""

import importlib
import os
import re
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gui.page import Page
from solver.runtime.files import plain_name
from solver.runtime.progress import Progress

FILES_SAMPLED_IN_A_FOLDER = 200
# Benchmark results are known by these, among data files with ordinary names.
_INDEX_OF_RESULTS = re.compile(r".*\.(info|arff)|iohprofiler_.*\.json")
# Two threads that import one package by different routes can see it half made.
_importing = threading.Lock()


@dataclass(frozen=True)
class PageEntry:
    # Also the name of its icon.
    key: str
    title: str
    purpose: str
    # "module:Class", imported when the page is first shown.
    source: str
    # The files that it opens, in lower case.
    suffixes: tuple[str, ...] = ()

    def load(self) -> type[Page]:
        module, name = self.source.split(":")
        with _importing:
            kind: type[Page] = getattr(importlib.import_module(module), name)
        return kind


PAGES = (
    PageEntry("home", "Home", "Where to begin", "gui.panels.home:HomePage"),
    PageEntry(
        "solve",
        "Solve",
        "Solve instances or your own function, read the answer, and inspect the model",
        "gui.panels.solve.page:SolvePage",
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
        (".lattice", ".cxt", ".ctx", ".cex", ".dat", ".data", ".csv", ".tsv"),
    ),
    PageEntry(
        "explore",
        "Explore",
        "Complete a context by answering questions",
        "gui.panels.exploration.page:ExplorationPage",
        (".exploration",),
    ),
    PageEntry(
        "advise",
        "Advise",
        "Import benchmark results, and get advice on which algorithm to use",
        "gui.panels.advisor.page:AdvisorPage",
        (".info", ".tgz", ".tar", ".zip", ".arff", ".csv", ".py"),
    ),
)


def preload(progress: Progress) -> None:
    """A job for while the first screen is read: a page's first visit then only has to build it."""
    for entry in PAGES:
        progress.check()
        entry.load()
    progress.check()
    importlib.import_module("gui.compiling")


def pages_for(paths: list[Path], current: str) -> list[PageEntry]:
    """The pages that could open most of the files: just the current one if it is among them."""
    files = [file for path in paths for file in _sample(path)]
    if any(_INDEX_OF_RESULTS.fullmatch(file.name.lower()) for file in files):
        votes = Counter(["advise"])
    elif files and all(map(_is_exported_bias, files)):
        votes = Counter(["experience"])
    else:
        votes = Counter(key for file in files for key in _takers(file)) or Counter(["solve"])
    keys = {key for key, count in votes.items() if count == max(votes.values())}
    if current in keys or (current == "experiments" and "solve" in keys):
        keys = {current}
    return [entry for entry in PAGES if entry.key in keys]


def _takers(file: Path) -> list[str]:
    """Instances go by any name, so a file that no page claims is taken for one."""
    suffix = plain_name(file).suffix.lower()
    return [entry.key for entry in PAGES if suffix in entry.suffixes] or ["solve"]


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
