"""The JSON form of a session: its start and every step, so that undo survives a restart."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from fca.context.context import Context, is_name_list
from fca.exploration.answers import Answer, Example, Step, Withdrawal
from fca.exploration.wording import Wording
from fca.implications.rules import Rule
from solver.runtime.errors import InputError

FORMAT = "hboa-studio exploration"
VERSION = 1


@dataclass(frozen=True)
class Saved:
    """`done` steps are in force and the rest can be redone; the first `floor` cannot be undone."""

    context: Context
    over: str
    wording: Wording
    steps: list[Step]
    floor: int
    done: int

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "context": self.context.to_dict(),
            "over": self.over,
            "wording": asdict(self.wording),
            "floor": self.floor,
            "done": self.done,
            "steps": [_step_to_dict(step) for step in self.steps],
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
                return cls(Context.from_dict(context), over, Wording(**words), steps, floor, done)
        raise InputError("is a damaged exploration")


def _is_wording(words: dict[str, Any]) -> bool:
    known = {field.name for field in fields(Wording)}
    return set(words) <= known and is_name_list(list(words.values()))


def _step_to_dict(step: Step) -> dict[str, Any]:
    if isinstance(step, Withdrawal):
        return {"kind": "withdraw", "index": step.index}
    rule, example = step.rule, step.example
    record = {"kind": step.kind, "premise": list(rule.premise), "conclusion": list(rule.conclusion)}
    if example is None:
        return record
    lacks = None if example.lacks is None else list(example.lacks)
    return {**record, "name": example.name, "has": list(example.has), "lacks": lacks}


def _step(record: Any, number: int) -> Step:
    match record:
        case {"kind": "withdraw", "index": int(index)}:
            return Withdrawal(index)
        case {"premise": list(premise), "conclusion": list(conclusion)} if is_name_list(
            premise + conclusion
        ):
            rule = Rule(tuple(premise), tuple(conclusion))
            match record:
                case {"kind": "accept" | "skip" | "background" as kind}:
                    return Answer(kind, rule)
                case {"kind": "reject", "name": name, "has": list(has), "lacks": None | list()}:
                    if is_name_list([name, *has, *(record["lacks"] or [])]):
                        return Answer("reject", rule, Example(name, tuple(has), record["lacks"]))
    raise InputError("is not an answer", place=f"step {number}")
