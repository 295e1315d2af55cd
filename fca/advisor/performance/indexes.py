"""The indexes that say whose runs a data file holds: .info files, and IOHprofiler's JSON."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from unicodedata import normalize

from fca.advisor.performance.table import MAX_DIMENSION, Function
from solver.runtime.errors import InputError
from solver.runtime.files import decode, reading_json

MAX_INFO_BYTES = 2**22
# Settings that matter come first; what follows is free text.
_HEADER_CHARACTERS = 2000
_SETTING = re.compile(r"""(?<!\w)(\w+)\s*=\s*(?:(['"])(.*?)\2\s*(?:,|$)|([^,]*))""")
_LISTED_RUN = re.compile(r"(\d{1,9})\s*(?::\s*([\d.e+]+)\s*\|.*)?", re.IGNORECASE | re.ASCII)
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
    """`length` is None for a run that never finished."""

    instance: int
    length: float | None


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
    listings: list[Listing] = []
    header: dict[str, str] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if "=" in line and ".dat," not in line.lower():
            header = _settings(line)
            _check_header(header, file, number)
            continue
        for part in filter(None, map(str.strip, line.split(","))):
            if header and part.lower().endswith(".dat"):
                listings.append(_listing(header, part, file, f"line {number}"))
            elif listings and (run := _listed_run(part)):
                listings[-1].runs.append(run)
            elif header:
                cause = f'"{part[:40]}" is neither a data file nor a run such as 1:2000|3e-9'
                raise InputError(cause, file, number)
    if not listings:
        raise InputError("names no data file, so it is not a complete index of runs", file)
    return listings


def read_json(text: str, file: str) -> list[Listing]:
    with reading_json(file, "is not an IOHprofiler index"):
        index = json.loads(text)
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
        return match and ListedRun(int(match[1]), float(match[2]) if match[2] else None)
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
    function = _function(header, count("funcId"), bool(maximised))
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
