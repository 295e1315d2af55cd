"""Runs from COCO and IOHprofiler experiments: each index is checked against its data files."""

import math
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

import numpy as np

from fca.advisor.performance.indexes import (
    IOH_DATA,
    ListedRun,
    Listing,
    listing_by_name,
    read_info,
    read_json,
)
from fca.advisor.performance.logs import Log, read_endings, read_logs, without_holes
from fca.advisor.performance.notes import Note
from fca.advisor.performance.runs import LoggedRun
from fca.advisor.performance.sources import FileSet
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

# COCO stops logging gains here.
FINAL_TARGET = 1e-8


def find_indexes(source: FileSet) -> list[str]:
    described = [
        name
        for name in source.named(".json")
        if "iohprofiler" in posixpath.basename(name).lower()
        or b'"function_id"' in source.files[name]()[:2000]
    ]
    listed = source.named(".info") + described
    # `ioh` writes a function's index last, or not at all. Its data file then stands for itself.
    unlisted = [
        name
        for name in source.named(".dat")
        if (named := IOH_DATA.search(name))
        and not any(
            source.beside(name, f"../IOHprofiler_f{named[1]}_{named[2]}{suffix}")
            for suffix in (".json", ".info")
        )
        and source.files[name]().startswith(b"evaluations ")
    ]
    return listed + unlisted


def read_runs(
    source: FileSet, indexes: Sequence[str], notes: list[Note], progress: Progress
) -> list[LoggedRun]:
    """The runs that the indexes list. What is wrong with any of them is added to `notes`."""
    listed: dict[str, Listing] = {}
    for index in indexes:
        for listing in _listings(source, index, notes):
            data = source.beside(index, listing.data)
            if data is None:
                cause = f"the data file {listing.data} is missing ({len(listing.runs)} runs)"
                notes.append(Note(source.label(index), listing.place, cause))
            elif listed.setdefault(data, listing) is not listing and listing.runs:
                # An experiment that was continued appends to its data file and lists it again.
                listed[data].runs += listing.runs

    runs: list[LoggedRun] = []
    originals: dict[tuple[object, ...], str] = {}
    for done, (data, listing) in enumerate(listed.items()):
        progress.check()
        progress.report(f"Reading {listing.algorithm}", done, len(listed))
        try:
            text = source.text(data)
            key = (listing.algorithm, listing.function, listing.dimension, hash(text))
            if (original := originals.setdefault(key, data)) != data:
                raise InputError(f"is a copy of {original}", source.label(data))
            runs += _DataFile(source, data, listing, notes).runs(text)
        except InputError as error:
            notes.append(Note.of(error))
    if indexes and set(indexes) == set(find_indexes(source)):
        stray = [name for name in source.named(".dat") if name not in listed]
        notes += [Note(source.label(name), "", "no readable index lists it") for name in stray]
    return runs


def _listings(source: FileSet, index: str, notes: list[Note]) -> list[Listing]:
    try:
        if index.lower().endswith(".dat"):
            return [listing_by_name(index, _algorithm_beside(source, index), source.label(index))]
        if index.lower().endswith(".json"):
            return read_json(source.text(index), source.label(index))
        return read_info(source.files[index](), source.label(index))
    except InputError as error:
        notes.append(Note.of(error))
        return []


def _algorithm_beside(source: FileSet, data: str) -> str:
    """As the experiment's other indexes name it, or else the name of its folder."""
    folder = posixpath.dirname(posixpath.dirname(data))
    for index in source.named(".json"):
        if posixpath.dirname(index) == folder:
            with suppress(InputError, IndexError):
                return read_json(source.text(index), index)[0].algorithm
    return posixpath.basename(folder) or Path(source.location).resolve().stem


@dataclass
class _DataFile:
    source: FileSet
    name: str
    listing: Listing
    notes: list[Note]
    from_coco: bool = field(init=False)

    def runs(self, text: str) -> Iterator[LoggedRun]:
        if has_holes := "\0" in text:
            self._note("", "a crash has left NUL bytes in it; the rows around them count", False)
            text = without_holes(text)
        self.from_coco = text.lstrip().startswith(("%", "#"))
        logs = _aligned(read_logs(text, self.source.label(self.name)), len(self.listing.runs))
        endings = self._endings(len(logs))
        maximised = self.listing.maximised
        if maximised is None and not self.from_coco and isinstance(self.listing.function, str):
            finite = ([*filter(math.isfinite, log.values)] for log in logs)
            maximised = any(values[-1] > values[0] for values in finite if values)
        for number, (listed, log) in enumerate(zip_longest(self.listing.runs, logs), 1):
            place = f"run {number}" + (f" (instance {listed.instance})" if listed else "")
            ending = endings[number - 1] if number <= len(endings) else None
            if log is None:
                self._note(place, "the index lists it, but the data file ends before it")
            elif log.fault or not log.values:
                self._note(place, log.fault or "it has no rows")
            elif self.from_coco and ending and _lacks_its_end(log, ending):
                self._note(place, "its last rows are missing: the .tdat file has a better value")
            elif has_holes and self.from_coco and listed and _falls_short(log, listed.best):
                self._note(place, "its last rows are missing: the index has a better value")
            else:
                length = self._length(place, listed, log, ending)
                yield self._run(place, listed, log, length, bool(maximised))

    def _note(self, place: str, cause: str, skipped: bool = True) -> None:
        self.notes.append(Note(self.source.label(self.name), place, cause, skipped))

    def _endings(self, runs: int) -> list[Log]:
        name = self.source.beside(self.name, posixpath.basename(self.name)[:-3] + "tdat")
        try:
            if name:
                text = self.source.text(name)
                text = without_holes(text) if "\0" in text else text
                endings = read_endings(text, self.source.label(name))
                endings = _aligned(endings, runs)
                if len(endings) in (runs, len(self.listing.runs)):
                    return endings
            problem = f"has {len(endings)} runs, not {runs}" if name else "is missing"
        except InputError as error:
            problem = error.cause
        if self.from_coco:
            self._note("", f"its .tdat file {problem}; run lengths come from the index", False)
        return []

    def _length(self, place: str, listed: ListedRun | None, log: Log, ending: Log | None) -> float:
        """A .dat file records only improvements, so a run's end is found elsewhere."""
        stated = listed.length if listed else None
        ended = ending.evaluations[-1] if ending and ending.values and not ending.fault else None
        # COCO's own tools trust the .tdat file; IOHprofiler's holds only chosen evaluations.
        trusted = [ended] if self.from_coco and ended is not None else [ended, stated]
        length = max(log.evaluations[-1], *(each or 0 for each in trusted))
        if listed is None:
            problem = "the index does not list it"
        elif stated is None:
            problem = "it never finished"
        # An index leaves out the evaluations of constraints.
        elif stated != length and not log.constrained:
            problem = f"the index gives it {stated:,.0f} evaluations"
        else:
            return length
        self._note(place, f"{problem}; it counts with the {length:,.0f} evaluations logged", False)
        return length

    def _run(
        self, place: str, listed: ListedRun | None, log: Log, length: float, maximised: bool
    ) -> LoggedRun:
        if log.gap:
            self._note(place, f"the value in line {log.gap} is NaN; it counts as no gain", False)
        values = np.array(log.values) * (-1 if maximised else 1)
        if self.from_coco and (rises := np.flatnonzero(values[1:] > values[:-1])).size:
            # A first value that the second row takes back gives way, as it does in cocopp.
            outcome = "the earlier value counts" if rises[0] else "its first value is ignored"
            values[0] = max(values[:2])
            self._note(place, f"its best value gets worse; {outcome}", False)
        best = np.minimum.accumulate(np.where(np.isfinite(values), values, np.inf))
        improved = best < np.append(np.inf, best[:-1])
        listing = self.listing
        return LoggedRun(
            listing.algorithm,
            listing.function,
            listing.dimension,
            np.maximum(np.array(log.evaluations)[improved], 1),
            best[improved],
            max(length, 1),
            listed.instance if listed else 0,
            optimum_known=self.from_coco or isinstance(listing.function, int),
        )


def _aligned(logs: list[Log], expected: int) -> list[Log]:
    """A header without rows is a run if the count needs it to be, and else a comment."""
    return logs if len(logs) <= expected else [log for log in logs if log.values or log.fault]


def _lacks_its_end(log: Log, ending: Log) -> bool:
    if ending.fault or not ending.values or ending.evaluations[-1] <= log.evaluations[-1]:
        return False
    return _falls_short(log, ending.values[-1])


def _falls_short(log: Log, best: float) -> bool:
    """COCO logs every gain of a factor of 10^0.2, so one of a factor of 10 must be there."""
    return min(log.values) > max(10 * best, FINAL_TARGET)
