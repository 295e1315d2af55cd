"""What the words in people's tables of results usually mean."""

import math
import re
from unicodedata import normalize

from solver.experiments.performance import Function, Sense
from solver.tables.columns import Column
from solver.tables.numbers import cross_value, is_missing, plain_text
from solver.tables.units import split_unit


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PROBLEM_HEADINGS = (
    *("instance", "instance id", "instance name", "problem", "problem id", "problem name"),
    *("function", "function id", "fid", "f", "dataset", "benchmark", "task", "task id", "file"),
    *("filename", "graph", "case", "test case", "inst", "input", "name", "id"),
)
ALGORITHM_HEADINGS = (
    *("algorithm", "algorithm name", "alg", "algo", "alg id", "solver", "solver name", "method"),
    *("optimiser", "optimizer", "heuristic", "configuration", "config", "planner", "classifier"),
    *("learner", "approach", "tool", "model", "variant"),
)
STATUS = _set("status runstatus state solved success succeeded finished outcome termination")
CRASH_FLAGS = _set("failed crashed killed oom memout aborted")
FAILURE_FLAGS = _set("timeout timedout timed censored") | CRASH_FLAGS
# Flags of success beside a runtime; alone, they may be the result.
CHECKS = _set("ok valid correct passed verified completed converged")
ERRORS = _set("error errors err exception exceptions traceback failure crash")
# The exit codes of a killed process, as shells and Python report them.
DEATHS = _set("124 134 137 139 143 -6 -9 -11 -15")
EXIT_CODES = _set("0 1 -1 255") | DEATHS
REMARKS = _set("comment comments note notes remark remarks message messages stderr")
UNIT_HEADINGS = ("unit", "units", "time unit")
LIMIT = _set("cutoff limit timelimit timeout budget")
REPETITION = _set("seed run rep repetition repeat trial replicate replication fold")
DERIVED = _set("winner vbs sbs oracle rank speedup date timestamp host") | REMARKS
DESCRIPTIONS = _set("feature features properties characteristics metadata descriptors")
FEATURE = _set(
    "n num nb no number count size ratio density degree coef coefficient cv std variance dim"
    " dimension dimensions nodes vertices edges vars variables constraints clauses customers"
    " cities jobs machines items rows columns capacity tightness width depth diameter entropy"
    " feature feat share fraction"
)
UNITS = {
    "calls": _set("evaluations evals fevals nfev calls"),
    "iterations": _set("iterations iters steps"),
}
MEASURES: dict[Sense, frozenset[str]] = {
    "runtime": _set(
        "time times runtime runtimes cputime walltime cpu wall wallclock elapsed duration par10"
        " latency timings ert sec secs seconds millis milliseconds minutes hours"
    ).union(*UNITS.values()),
    "min": _set(
        "cost costs error errors loss gap gaps length distance makespan rmse mse mae regret"
        " energy tardiness penalty logloss"
    ),
    "max": _set(
        "accuracy accuracies acc score scores profit auc f1 recall reward quality fitness"
        " hypervolume throughput r2 revenue utility"
    ),
}
# Results whose name does not say which way is better.
RESULT = _set("value values result results objective obj performance best y")

_SOLVED = _set(
    "ok solved success successful succeeded optimal optimum opt optimumfound sat unsat done"
    " satisfiable unsatisfiable finished complete completed converged correct pass passed"
)
_TIMEOUT = re.compile(r"time(d)?(out|limit).*|to|tl|tle|dnf|cutoff|limit|censored")
_FAILURE = re.compile(
    r"(mem|outof|crash|err|fail|abort|kill|interrupt|unsolv|notsolv|nosol|wrong|segf).*"
    r"|mo|mle|oom|oot|unknown|other|notapplicable|invalid"
)
# Phrases that tell of a failure even in free text, but not as part of a path or an option.
_APART = r"(?<![\w/\\=.-])(?<!no )(?<!not )(?:{})(?![\w/\\=-])"
_TIMEOUT_PHRASE = re.compile(_APART.format(r"timed? ?out|time limit|TimeoutE\w+"), re.IGNORECASE)
_CRASH_PHRASE = re.compile(
    _APART.format(
        r"segmentation fault|segfault|sig(segv|kill|abrt|bus|fpe)|core dumped|out of memory|oom"
        r"|mem(ory )?(out|limit)|bad_alloc|stack overflow|killed|crash(ed)?|aborted|failed"
        r"|traceback|\w*exception|\w+error|error(?=:)|^error|^fatal|wrong answer"
        r"|assertion|terminate called"
    ),
    re.IGNORECASE,
)
_EXIT_CODE = re.compile(
    r"\b(exit|exitcode|returncode|retcode|errno|(return|error) code)\b|^(rc|signal)$"
)
_OTHER_UNIT = re.compile(r"[(\[](%|[kcm]?m|[kmg]i?b|bytes|k?j|k?wh|[€$£]|eur|usd)[)\]]", re.I)
_NOT_RUN = _set("skipped notrun pending missing")
_NUMBERED = re.compile(r"f?\s*([0-9]{1,9}(?:[.,][0-9]+)?(?:e\+0[0-8])?)", re.IGNORECASE)


def parse_function(cell: str) -> Function:
    """BBOB's number however it is written, as in 3, f03, 3,0 or 3.0e+00; else the name."""
    numbered = _NUMBERED.fullmatch(normalize("NFKC", cell))
    number = float(numbered[1].replace(",", ".")) if numbered else math.nan
    return int(number) if number.is_integer() else cell


def function_label(function: Function) -> str:
    return f"f{function}" if isinstance(function, int) else function


def compact(number: float) -> str:
    """A target or a penalty as people write it: 1e-8, 0.5, 1e6."""
    power = f"{number:.0e}"
    text = power if power[0] == "1" and float(power) == number else f"{number:.15g}"
    return re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", text)


def words_of(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", heading).casefold())


def sense_of(heading: str) -> Sense | None:
    """By the last word that tells, as in "error score"; else by a unit of time."""
    label, unit = split_unit(heading)
    words = words_of(label)[::-1][: 1 if unit else None]
    told = (sense for word in words for sense, known in MEASURES.items() if word in known)
    return next(told, "runtime" if unit else None)


def unit_of(column: Column) -> str:
    """A unit of time, of counted work or of a common quantity; blank if none is stated."""
    counted = (unit for unit, known in UNITS.items() if known.intersection(words_of(column.name)))
    other = _OTHER_UNIT.search(column.name)
    return column.unit or next(counted, other[1] if other else "")


def status_key(cell: str) -> str:
    return "".join(words_of(plain_text(cell)))


def means_solved(cell: str) -> bool:
    return status_key(cell) in _SOLVED


def means_timeout(cell: str) -> bool:
    return cell.startswith((">", "≥")) or bool(
        _TIMEOUT.fullmatch(status_key(cell)) or _TIMEOUT_PHRASE.search(cell)
    )


def means_failure(cell: str) -> bool:
    return means_timeout(cell) or bool(
        _FAILURE.fullmatch(status_key(cell)) or _CRASH_PHRASE.search(cell)
    )


def tells_of_failure(cell: str) -> bool:
    """As `means_failure`, but sure enough for a column that may hold anything."""
    return bool(_TIMEOUT_PHRASE.search(cell) or _CRASH_PHRASE.search(cell))


def means_no_error(cell: str) -> bool:
    return is_missing(cell) or cross_value(cell) is False or status_key(cell) in ("none", "noerror")


def heads_exit_codes(heading: str) -> bool:
    return bool(_EXIT_CODE.search(" ".join(words_of(heading))))


def means_not_run(cell: str) -> bool:
    return status_key(cell) in _NOT_RUN
