"""The indexes that say whose runs a data file holds: .info files, and IOHprofiler's JSON."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from unicodedata import normalize

from solver.experiments.performance import MAX_DIMENSION, Function
from solver.runtime.errors import InputError
from solver.runtime.files import decode, reading_json

MAX_INFO_BYTES = 2**22
# Settings that matter come first; what follows is free text.
_HEADER_CHARACTERS = 2000
_SETTING = re.compile(r"""(?<!\w)(\w+)\s*=\s*(?:(['"])(.*?)\2\s*(?:,|$)|([^,]*))""")
_LISTED_RUN = re.compile(r"(\d{1,9})\s*(?::\s*([\d.e+]*)\s*(\|.*)?)?", re.IGNORECASE | re.ASCII)
_ERROR = re.compile(r"-?\d\.\d+e[-+]\d\d+")
# A logger that was killed leaves its line open, and the next one writes its header onto it.
_GLUED_HEADER = re.compile(r"^([^=\n]*?[^=\s][ \t]*?)(?=(?:suite|funcId) = )", re.MULTILINE)
_IOH_RUN = re.compile(r'\{"instance": (-?\d+), "evals": (\d+), "best"')
IOH_DATA = re.compile(r"data_f([0-9]{1,9})_([^/]+)/(IOHprofiler_f\1_DIM([0-9]{1,9})\.dat)$")
_COMMENT = re.compile(rb"(?<![^\r\n])[ \t]*[%#][^\r\n]*")
_BBOB_SUITES = ("", "bbob", "bbob-noisy", "bbob-largescale")
# IOHprofiler often logs no suite, so that only the name tells BBOB's f1 from OneMax.
_IOH_BBOB_NAMES = (
    "sphere ellipsoid rastrigin buecherastrigin linearslope attractivesector stepellipsoid "
    "rosenbrock rosenbrockrotated ellipsoidrotated discus bentcigar sharpridge differentpowers "
    "rastriginrotated weierstrass schaffers10 schaffers1000 griewankrosenbrock schwefel "
    "gallagher101 gallagher21 katsuura lunacekbirastrigin"
)


class ListedRun(NamedTuple):
    """`length` is None for a run that never finished. `best` is its last error, if COCO says."""

    instance: int
    length: float | None
    best: float = math.inf


@dataclass
class Listing:
    """What an index says of one data file. `maximised` is None where it does not say."""

    place: str
    data: str
    algorithm: str
    function: Function
    dimension: int
    maximised: bool | None = None
    runs: list[ListedRun] = field(default_factory=list)


def read_info(content: bytes, file: str) -> list[Listing]:
    if len(content) > MAX_INFO_BYTES:
        raise InputError(
            f"is larger than the limit of {MAX_INFO_BYTES >> 20} MiB for an index", file
        )
    # Comments are free text in any encoding, and are not needed.
    text = decode(_COMMENT.sub(b"", content.removeprefix(b"\xef\xbb\xbf")), file)
    # A crash leaves NUL bytes where the last writes were lost.
    text = text.replace("\0", "")
    listings: list[Listing] = []
    header: dict[str, str] = {}
    for number, line, is_open in _lines(text):
        if "=" in line and ".dat," not in line.lower():
            header = _settings(line)
            _check_header(header, file, number)
            continue
        parts = [*filter(None, map(str.strip, line.split(",")))]
        for part in parts:
            if header and part.lower().endswith(".dat"):
                listings.append(_listing(header, part, file, f"line {number}"))
            elif listings and (run := _listed_run(part)):
                listings[-1].runs.append(run)
            elif header and not (is_open and part is parts[-1]):
                cause = f'"{part[:40]}" is neither a data file nor a run such as 1:2000|3e-9'
                raise InputError(cause, file, number)
    if not listings:
        raise InputError("names no data file, so it is not a complete index of runs", file)
    return listings


def _lines(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each line's number and text, and whether its writer may have stopped halfway through it."""
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if glued := "=" in line and _GLUED_HEADER.match(line):
            yield number, glued[1], True
            line = line[glued.end() :]
        yield number, line, number == len(lines)


def read_json(text: str, file: str) -> list[Listing]:
    with reading_json(file, "is not an IOHprofiler index"):
        index = _parse_index(text.rstrip("\0"))
        header = {
            "suite": index.get("suite", ""),
            "funcid": index["function_id"],
            "funcname": index.get("function_name", ""),
            "algid": index["algorithm"]["name"],
            "maximization": index["maximization"],
        }
        return [
            _scenario_listing(header, scenario, file, f"scenario {number}")
            for number, scenario in enumerate(index["scenarios"], 1)
        ]


def listing_by_name(data: str, algorithm: str, file: str) -> Listing:
    """What the path of a data file that matches `IOH_DATA` says of it."""
    function, name, own, dimension = IOH_DATA.findall(data)[0]
    header = {"algid": algorithm, "funcid": function, "funcname": name, "dim": dimension}
    return _listing(header, own, file, "")


def _parse_index(text: str) -> Any:
    """`ioh` writes names, attributes, inf and nan into its JSON as they are, a field a line."""
    by_ioh = '\n\t"function_id"' in text
    if not (by_ioh and "\\" in text):
        try:
            return json.loads(text)
        except json.JSONDecodeError:
            if not _IOH_RUN.search(text):
                raise

    def field(name: str, value: str, within: str = text) -> str:
        if not (found := re.search(f'"{name}": {value}', within, re.DOTALL)):
            raise KeyError(name)
        return found[1]

    words = r'"(.*?)",\s*"\w+": '
    return {
        "suite": field("suite", words),
        "function_id": field("function_id", r"(\d+)"),
        "function_name": field("function_name", words),
        "maximization": field("maximization", r"(\w+)"),
        "algorithm": {"name": field("algorithm", r'\{"name": "(.*?)", "info": ')},
        "scenarios": [
            {
                "dimension": scenario.partition(",")[0],
                "path": field("path", words, scenario),
                "runs": [
                    {"instance": instance, "evals": spent}
                    for instance, spent in _IOH_RUN.findall(scenario)
                ],
            }
            for scenario in text.split('{"dimension": ')[1:]
        ],
    }


def _scenario_listing(header: dict[str, Any], scenario: Any, file: str, place: str) -> Listing:
    texts = {key: str(value) for key, value in (header | {"dim": scenario["dimension"]}).items()}
    listing = _listing(texts, str(scenario["path"]), file, place)
    listing.runs = [
        ListedRun(int(run["instance"]) % 10**9, float(int(run["evals"])))
        for run in scenario["runs"]
    ]
    return listing


def _settings(line: str) -> dict[str, str]:
    return {
        key.lower(): (quoted or bare).strip()
        for key, _, quoted, bare in _SETTING.findall(line[:_HEADER_CHARACTERS])
    }


def _check_header(header: dict[str, str], file: str, line: int) -> None:
    if "indicator" in header or "biobj" in header.get("suite", ""):
        raise InputError("holds bi-objective results; only one objective is supported", file, line)


def _listed_run(text: str) -> ListedRun | None:
    try:
        match = _LISTED_RUN.fullmatch(text)
        if not (match and match[3]):
            return match and ListedRun(int(match[1]), None)
        best = float(stated[0]) if (stated := _ERROR.search(match[3])) else math.inf
        return ListedRun(int(match[1]), float(match[2]), best)
    except ValueError:
        return None


def _listing(header: dict[str, str], data: str, file: str, place: str) -> Listing:
    def count(key: str) -> int:
        value = header.get(key.lower(), "")
        if not re.fullmatch(r"[0-9]{1,9}", value):
            raise InputError(f"the header has no whole number for {key}", file, place)
        return int(value)

    if not header.get("algid"):
        raise InputError("the header has no algId, the algorithm's name", file, place)
    if not 0 < (dimension := count("DIM")) <= MAX_DIMENSION:
        raise InputError(f"the dimension must be from 1 to {MAX_DIMENSION:,}", file, place)
    sense = header.get("maximization", "").lower()[:1]
    maximised = sense in "t1" if sense else header.get("suite", "").lower() == "pbo" or None
    word = header.get("funcid", "")
    is_word = any(map(str.isalpha, word))
    function = word if is_word else _function(header, count("funcId"), bool(maximised))
    return Listing(place, data, normalize("NFC", header["algid"]), function, dimension, maximised)


def _function(header: dict[str, str], number: int, maximised: bool) -> Function:
    suite, name = header.get("suite", ""), header.get("funcname", "")
    if suite.lower() in ("unknown_suite", "unknown", "no suite"):
        suite = ""
    if name and not suite:
        spelled = re.sub(r"[\W_]", "", name).lower()
        return number if _IOH_BBOB_NAMES.split()[number - 1 : number] == [spelled] else name
    if suite.lower() in _BBOB_SUITES and not maximised:
        return number
    return f"{suite or 'maximised'} f{number}"
