"""The list of pages, and which of them takes a file."""

import importlib
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gui.page import Page
from gui.studio import Studio
from solver.runtime.files import plain_name

FILES_SAMPLED_IN_A_FOLDER = 200


@dataclass(frozen=True)
class PageEntry:
    # Also the name of its icon.
    key: str
    title: str
    purpose: str
    # "module:Class", imported when the page is first shown.
    source: str
    # The files that it opens, in lower case; "" stands for any that no other page claims.
    suffixes: tuple[str, ...] = ()

    def build(self, studio: Studio) -> Page:
        module, name = self.source.split(":")
        page: Page = getattr(importlib.import_module(module), name)(studio)
        return page


PAGES = (
    PageEntry("home", "Home", "Where to begin", "gui.panels.home:HomePage"),
    PageEntry(
        "solve",
        "Solve",
        "Solve instances, and inspect the models of a run",
        "gui.panels.solve.page:SolvePage",
        ("", ".json"),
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


def pages_for(paths: list[Path], current: str) -> list[PageEntry]:
    """The pages that could open the paths: just the current one if it is among them."""
    suffixes = {plain_name(file).suffix.lower() for path in paths for file in _sample(path)}
    claimed = {suffix for entry in PAGES for suffix in entry.suffixes}
    kinds = {suffix if suffix in claimed else "" for suffix in suffixes} or {""}
    takers = [entry for entry in PAGES if kinds.intersection(entry.suffixes)]
    if any(path.is_dir() for path in paths):
        takers = [entry for entry in takers if entry.key in ("solve", "advise")] or takers
        # Folders of instances often hold a table of optima, and folders of results data files.
        if len(takers) > 1 and not kinds & {".zip", ".tgz", ".tar"}:
            wanted = "advise" if kinds & {".info", ".arff"} else "solve"
            return [entry for entry in takers if entry.key in (wanted, current)][-1:]
    return [entry for entry in takers if entry.key == current] or takers


def _sample(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [file for file in islice(path.rglob("*"), FILES_SAMPLED_IN_A_FOLDER) if file.is_file()]
