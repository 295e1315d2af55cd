"""Burmeister's format (.cxt, .ctx): counts, then names, then rows of X and dots."""

import re

import numpy as np

from fca.context.context import MAX_OBJECTS, Context, check_size
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

_COUNT = re.compile(r"[0-9]{1,12}")
_NOT_A_MARK = re.compile(r"[^Xx.]")

_Line = tuple[int, str]


def parse_burmeister(text: str, progress: Progress) -> Context:
    if text.count("\n") > 6 * MAX_OBJECTS:
        raise InputError(f"has more lines than a context of {MAX_OBJECTS:,} objects needs")
    lines = list(enumerate(map(str.strip, text.split("\n")), 1))
    progress.check()
    start = next((i for i, (_, line) in enumerate(lines) if line and line[0] != "#"), 0)
    if lines[start][1].upper() != "B":
        raise InputError('a Burmeister file starts with the line "B"', place=start + 1)
    lines = lines[start + 1 :]
    filled = [line for line in lines if line[1]]
    # A name may start with #, so such lines are comments only if the counts then come out.
    uncommented = [line for line in filled if not line[1].startswith("#")]
    progress.check()
    for content in (filled, uncommented):
        for skipped in _places_of_counts(content):
            objects, attributes = _counts(content, skipped)
            if len(content) - skipped - 2 == _lines_needed(objects, attributes):
                name = content[0][1] if skipped else ""
                return _context(name, content[skipped + 2 :], objects, attributes)
    # Some programs put a remark on the fifth line, which is otherwise blank.
    if 0 in _places_of_counts(lines[1:3]) and lines[3:4] and lines[3][1]:
        body, counts = [line for line in lines[4:] if line[1]], _counts(lines, 1)
        if len(body) == _lines_needed(*counts) and not _could_be_row(body, *counts):
            return _context(lines[0][1], body, *counts)
    return _with_blank_names(lines, uncommented)


def format_burmeister(context: Context) -> str:
    names = [" ".join(name.splitlines()) for name in context.objects + context.attributes]
    title = " ".join(context.name.splitlines())
    return "\n".join(["B", title, *map(str, context.shape), "", *names, *context.cross_rows(), ""])


def _places_of_counts(content: list[_Line]) -> list[int]:
    """The counts come first, or after the context's name."""
    is_count = [bool(_COUNT.fullmatch(line)) for _, line in content[:3]]
    return [place for place in (0, 1) if is_count[place : place + 2] == [True, True]]


def _counts(content: list[_Line], place: int) -> tuple[int, int]:
    return int(content[place][1]), int(content[place + 1][1])


def _lines_needed(objects: int, attributes: int) -> int:
    return objects + attributes + (objects if attributes else 0)


def _could_be_row(body: list[_Line], objects: int, attributes: int) -> bool:
    """Whether the last name looks like crosses, so that the extra line may be a row instead."""
    last = body[objects + attributes - 1][1] if body else ""
    return len(last) == attributes and not _NOT_A_MARK.search(last)


def _with_blank_names(lines: list[_Line], content: list[_Line]) -> Context:
    """Only the exact layout can tell a blank name from a stray blank line."""
    places = _places_of_counts(content)
    if not places:
        cause = "the number of objects and the number of attributes should follow here"
        raise InputError(cause, place=content[0][0] if content else 2)
    if 0 in _places_of_counts(lines[1:3]) and lines[3:4] and not lines[3][1]:
        objects, attributes = _counts(lines, 1)
        end = 4 + _lines_needed(objects, attributes)
        if len(lines) > end - bool(attributes) and not any(line for _, line in lines[end:]):
            body = lines[4:end]
            if not (objects and attributes) or body[-1][1]:
                return _context(lines[0][1], body, objects, attributes)
    objects, attributes = _counts(content, places[0])
    check_size(objects, attributes)
    needed, present = _lines_needed(objects, attributes), len(content) - places[0] - 2
    cause = (
        f"{objects} objects and {attributes} attributes need {needed} lines of names and crosses, "
        f"but {present} follow"
    )
    raise InputError(cause, place=content[places[0]][0])


def _context(name: str, body: list[_Line], objects: int, attributes: int) -> Context:
    check_size(objects, attributes)
    names = [line for _, line in body[: objects + attributes]]
    rows = ["".join(line.split()) for _, line in body[objects + attributes :]]
    marks = "".join(rows).encode()
    is_sound = set(map(len, rows)) <= {attributes} and not marks.translate(None, b"Xx.")
    for (number, _), row in (
        () if is_sound else zip(body[objects + attributes :], rows, strict=True)
    ):
        if odd := _NOT_A_MARK.search(row):
            raise InputError(f'"{odd[0]}" is neither a cross (X) nor its absence (.)', place=number)
        if len(row) != attributes:
            raise InputError(f"the row has {len(row)} marks, not {attributes}", place=number)
    crosses = np.frombuffer(marks, np.uint8) != ord(".")
    return Context(names[:objects], names[objects:], crosses.reshape(objects, attributes), name)
