"""Units of time: in a heading such as "tabu (ms)", and in a cell such as "1:02:03" or "2 min"."""

import re

from solver.runtime.errors import InputError
from solver.tables.numbers import number_readings, parse_number

SECONDS = {
    "nanoseconds": 1e-9,
    "microseconds": 1e-6,
    "milliseconds": 1e-3,
    "seconds": 1.0,
    "minutes": 60.0,
    "hours": 3600.0,
    "days": 86400.0,
}
_SPELLINGS = {
    "nanoseconds": "ns nsec nanos",
    "microseconds": "us µs μs usec micros",
    "milliseconds": "ms msec msecs millis millisec",
    "seconds": "s sec secs sek sekunden",
    "minutes": "min mins minuten",
    "hours": "h hr hrs stunden",
    "days": "d",
}
_UNITS = {
    word: unit for unit, words in _SPELLINGS.items() for word in (*words.split(), unit, unit[:-1])
}
# The unit of the last part of a clock time.
_CLOCKS = {"m:ss": "seconds", "mm:ss": "seconds", "min:s": "seconds", "min:sec": "seconds"}
_CLOCKS |= {"h:mm": "minutes", "hh:mm": "minutes", "h:min": "minutes"}
_CLOCKS |= {"h:mm:ss": "seconds", "hh:mm:ss": "seconds"}
_BRACKETED = re.compile(r"\s*[(\[]\s*(?:(?:in|cpu|wall)[ -])?([^()\[\]]+?)\.?\s*[)\]]", re.I)
_LAST_WORD = re.compile(r"(?:\s+in\s+|\s*[,/:]\s*|[\s_.]+|(?<=[a-z])(?=[A-Z][a-z]))([^\W\d_]+)$")
_ABOUT_TIME = re.compile(r"time|cpu|wall|elapsed|duration|latency|zeit|dauer|^t\b|^t_", re.I)
# Without brackets, these as often end a name: cost_min, greedy_h, tabu_ns.
_DOUBTFUL = ("min", "h", "d", "ns", "us", "second", "day", "hour")
# Days as Python, pandas and Slurm write them.
_CLOCK = re.compile(r"(?:(\d+)(?: days?,? |-))?(?:(\d+):(?=\d+:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
_PART = re.compile(r"(\d[\d.,]*+(?:e[-+]?\d+)?) ?([^\W\d_]+)\.?,? ?")
_ISO = re.compile(r"P(?=.*T.*[HMS]$)(\d+D)?T([\d.HMS]+)")


def time_unit(word: str) -> str:
    """A key of `SECONDS`, or blank. Short capitals, as in "ILS (MS)", are no unit."""
    return _UNITS.get(word if len(word) < 3 and word.isupper() else word.lower(), "")


def split_unit(heading: str) -> tuple[str, str]:
    """A heading without its unit of time, and that unit."""
    for part in _BRACKETED.finditer(heading):
        if unit := time_unit(part[1]) or _CLOCKS.get(part[1].lower()):
            return (heading[: part.start()] + heading[part.end() :]).strip(), unit
    if match := _LAST_WORD.search(heading):
        unit = time_unit(match[1])
        if unit and (match[1].lower() not in _DOUBTFUL or _ABOUT_TIME.search(heading)):
            return heading[: match.start()], unit
    return heading, "" if heading.lower() in _DOUBTFUL or len(heading) < 2 else time_unit(heading)


def is_duration(cell: str) -> bool:
    return bool(_CLOCK.fullmatch(cell) or _parts(cell))


def shows_seconds(cell: str) -> bool:
    """Whether it is a clock time that cannot be hours and minutes."""
    clock = _CLOCK.fullmatch(cell)
    return bool(clock and (clock[2] or not clock[4].isdigit()))


def clock_unit(heading: str) -> str:
    """What the 30 of "1:30" counts, if the heading says so."""
    stated = (_CLOCKS.get(word) for word in re.findall(r"[a-z:]+", heading.lower()))
    larger = {"hours": "minutes", "minutes": "seconds", "seconds": "seconds"}
    return next(filter(None, stated), larger.get(split_unit(heading)[1], ""))


def duration_seconds(cell: str, mark: str | None, last_unit: str) -> float:
    """`mark` is the decimal mark, and `last_unit` is what the 30 of "1:30" counts, if known."""
    if not (clock := _CLOCK.fullmatch(cell)):
        return sum(parse_number(number, mark) * SECONDS[unit] for number, unit in _parts(cell))
    unit = "seconds" if shows_seconds(cell) else last_unit
    if not unit:
        raise InputError("could be hours or minutes; add (h:mm) or (m:ss) to the heading")
    days, hours, minutes, last = (float(part.replace(",", ".")) for part in clock.groups("0"))
    return days * SECONDS["days"] + ((hours * 60 + minutes) * 60 + last) * SECONDS[unit]


def _parts(cell: str) -> list[tuple[str, str]]:
    """The numbers and units of "1h 5m", "2.5 ms" or "PT1M30S"; none if it is something else."""
    iso = _ISO.fullmatch(cell)
    text = "".join(iso.groups("")).lower() if iso else cell
    if not text[:1].isdigit() or _PART.sub("", text):
        return []
    found = _PART.findall(text)
    # Alone, 5m may be metres and 3d a shape.
    if len(found) == 1 and not iso and found[0][1] in ("m", "d"):
        return []
    parts = [(number, "minutes" if word == "m" else time_unit(word)) for number, word in found]
    return parts if all(unit and number_readings(number) for number, unit in parts) else []
