"""The JSON form of a session: its start and every step, so that undo survives a restart."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from fca.context.context import Context, is_name_list
from fca.exploration.answers import Answer, Example
from fca.exploration.steps import Annotation, Correction, NewItem, Step, Withdrawal
from fca.exploration.wording import Wording
from fca.implications.clauses import Clause
from fca.implications.rules import Rule
from solver.runtime.errors import InputError

FORMAT = "hboa-studio exploration"
VERSION = 3
# A session with no clause is saved as this, so that older versions still open it.
_VERSION_WITHOUT_CLAUSES = 2


@dataclass(frozen=True)
class Saved:
    """`done` steps are in force and the rest can be redone; the first `floor` cannot be undone."""

    context: Context
    over: str
    wording: Wording
    steps: list[Step]
    floor: int
    done: int
    scales: list[Answer]

    def to_dict(self) -> dict[str, Any]:
        has_clauses = any(getattr(step, "clause", None) for step in (*self.steps, *self.scales))
        return {
            "format": FORMAT,
            "version": VERSION if has_clauses else _VERSION_WITHOUT_CLAUSES,
            "context": self.context.to_dict(),
            "over": self.over,
            "wording": asdict(self.wording),
            "floor": self.floor,
            "done": self.done,
            "steps": [_step_to_dict(step) for step in self.steps],
            "scales": [_step_to_dict(rule) for rule in self.scales],
        }

    @classmethod
    def from_dict(cls, data: Any) -> "Saved":
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError("is not a saved exploration")
        if isinstance(data.get("version"), int) and data["version"] > VERSION:
            raise InputError("was saved by a newer version of hBOA Studio; upgrade to open it")
        match data:
            case {
                "version": int(),
                "context": context,
                "over": str(over),
                "wording": dict(words),
                "floor": int(floor),
                "done": int(done),
                "steps": list(records),
            } if 0 <= floor <= done <= len(records) and _is_wording(words):
                steps = [_step(record, number) for number, record in enumerate(records, 1)]
                start, scales = Context.from_dict(context), _scales(data.get("scales", []))
                return cls(start, over, Wording(**words), steps, floor, done, scales)
        raise InputError("is a damaged exploration")


def _is_wording(words: dict[str, Any]) -> bool:
    known = {field.name for field in fields(Wording)}
    return set(words) <= known and is_name_list(list(words.values()))


def _step_to_dict(step: Step) -> dict[str, Any]:
    match step:
        case Withdrawal(index):
            return {"kind": "withdraw", "index": index}
        case Annotation(index, note):
            return {"kind": "note", "index": index, "note": note}
        case Correction(example):
            return {"kind": "correct", **_example_to_dict(example)}
        case NewItem(name, holders, unknown):
            return {"kind": "item", "name": name, "holders": [*holders], "unknown": [*unknown]}
    record: dict[str, Any] = {
        "kind": step.kind,
        "premise": [*step.rule.premise],
        "conclusion": [*step.rule.conclusion],
    }
    if step.clause:
        parts = {key: [*getattr(step.clause, key)] for key in ("names", "premise", "rows")}
        record = {"kind": "clause", "says": step.clause.kind, **parts}
    return record | ({"note": step.note} if step.note else {}) | _example_to_dict(step.example)


def _example_to_dict(example: Example | None) -> dict[str, Any]:
    if example is None:
        return {}
    lacks = None if example.lacks is None else list(example.lacks)
    return {"name": example.name, "has": list(example.has), "lacks": lacks}


def _step(record: Any, number: int) -> Step:
    match record:
        case {"kind": "withdraw", "index": int(index)}:
            return Withdrawal(index)
        case {"kind": "note", "index": int(index), "note": str(note)}:
            return Annotation(index, note)
        case {"kind": "item", "name": str(name), "holders": [*holders], "unknown": [*unknown]}:
            if is_name_list(holders + unknown):
                return NewItem(name, tuple(holders), tuple(unknown))
        case {"kind": "clause"} if (clause := _clause(record)) and not clause.rows:
            if isinstance(note := record.get("note", ""), str):
                return replace(Answer.known(clause), note=note)
        case {"kind": "correct"} if example := _example(record):
            return Correction(example)
        case {"kind": "accept" | "skip" | "background" | "reject" as kind} if rule := _rule(record):
            example, note = _example(record) if kind == "reject" else None, record.get("note", "")
            if isinstance(note, str) and (example or kind != "reject"):
                return Answer(kind, rule, example, note)
    raise InputError("is not an answer", place=f"step {number}")


def _scales(records: Any) -> list[Answer]:
    if not isinstance(records, list):
        raise InputError("has damaged scales")
    if None in (known := [_rule(record) or _clause(record) for record in records]):
        raise InputError("has damaged scales")
    return [Answer.known(one, "scale") for one in known if one]


def _clause(record: Any) -> Clause | None:
    match record:
        case {"says": str(kind), "names": [*names], "premise": [*premise], "rows": [*rows]}:
            if is_name_list(names + premise + rows):
                return Clause(kind, names, premise, rows)
    return None


def _rule(record: Any) -> Rule | None:
    match record:
        case {"premise": [*premise], "conclusion": [*ending]} if is_name_list(premise + ending):
            return Rule(tuple(premise), tuple(ending))
    return None


def _example(record: Any) -> Example | None:
    match record:
        case {"name": str(name), "has": [*has], "lacks": None | list() as lacks}:
            if is_name_list([*has, *(lacks or [])]):
                return Example(name, tuple(has), None if lacks is None else tuple(lacks))
    return None
