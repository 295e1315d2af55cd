"""The `explore` command: the exploration wizard in a terminal."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fca.commands.contexts import reads_context
from fca.context.context import Context
from fca.context.formats import write_context
from solver.commands.console import json_option, print_json, run_job
from solver.runtime.errors import InputError
from solver.runtime.files import naming

if TYPE_CHECKING:
    from fca.exploration.answers import Question
    from fca.exploration.session import Exploration

_HELP = """\
  y [NAMES]  yes, or yes for only these of the conclusion
  n          no: give a counterexample
  s          skip: leave the question open
  b RULE     add background knowledge, such as  b square -> rectangle
  l          list the answers;  w NUMBER  takes one back
  u, r       undo, redo
  q          quit; every answer is saved"""


@click.command("explore")
@click.argument("session", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--start", type=click.Path(path_type=Path), help="A context to start from.")
@click.option("--items", help="Or start from no examples, with these comma-separated names.")
@click.option("--objects", "over_objects", is_flag=True, help="Explore objects, not attributes.")
@click.option("--background", type=click.Path(path_type=Path), help="Known rules, one a line.")
@click.option("--out", type=click.Path(path_type=Path), help="Save the grown context here.")
@click.option("--force", is_flag=True, help="Replace the --out file if it exists.")
@reads_context
@json_option
def command(
    session: Path,
    read: Callable[[Path], Context],
    start: Path | None,
    items: str | None,
    over_objects: bool,
    background: Path | None,
    out: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Answer questions until every implication is settled. An existing SESSION is resumed."""
    from fca.exploration.session import Exploration
    from fca.implications.rules import read_rules

    if out and (out.resolve() == session.resolve() or (out.exists() and not force)):
        raise InputError("exists already; add --force to replace it, or choose another name", out)
    if start and items:
        raise InputError("give either --start or --items")
    if start or items:
        context = read(start) if start else _without_examples(items or "", over_objects)
        names = context.objects if over_objects else context.attributes
        known = read_rules(background, names) if background else []
        with naming(background):
            over = "objects" if over_objects else "attributes"
            exploration = Exploration(context, over, known, path=session)
    elif not session.exists():
        raise InputError("does not exist; begin it with --start or --items", session)
    elif background or over_objects:
        raise InputError("--background and --objects apply only to a new session", session)
    else:
        exploration = Exploration.load(session)
    _Dialogue(exploration).run()
    _report(exploration, as_json)
    if out:
        if exploration.unknown.any():
            raise InputError("is not saved: a context file cannot hold unknown cells", out)
        write_context(exploration.context, out)


def _without_examples(items: str, over_objects: bool) -> Context:
    context = Context.empty(filter(None, map(str.strip, items.split(","))))
    return context.dual() if over_objects else context


def _say(text: str) -> None:
    click.echo(text, err=True)


def _ask(prompt: str) -> str:
    return str(click.prompt(prompt, default="", show_default=False, err=True)).strip()


class _Dialogue:
    def __init__(self, exploration: Exploration) -> None:
        self.exploration = exploration

    def run(self) -> None:
        """Talk until the user quits or the input ends; at the end, answers can still be undone."""
        _say(_HELP)
        while True:
            question = run_job(self.exploration.next_question)
            _say(f"\n{question.text if question else 'Finished: no question is left.'}")
            try:
                word, _, rest = _ask("[y/n/s/b/l/w/u/r/q]" if question else "[l/w/u/q]").partition(
                    " "
                )
                if word.lower() in ("q", "quit") or not (word or question):
                    return
                self._obey(word.lower(), rest.strip(), question)
            except click.Abort:
                _say("")
                return
            except InputError as objection:
                _say(str(objection))

    def _obey(self, word: str, rest: str, question: Question | None) -> None:
        from fca.implications.rules import Rule

        exploration = self.exploration
        match word:
            case "y" | "yes":
                exploration.accept(self._names(rest) if rest else None)
            case "n" | "no" if question:
                self._counterexample(question)
            case "s" | "skip":
                exploration.skip()
            case "b" | "background":
                exploration.add_background(Rule.parse(rest, exploration.items))
            case "l" | "list":
                for number, answer in enumerate(exploration.answers, 1):
                    _say(f"{number}. {exploration.describe(answer)}")
            case "w" | "withdraw" if rest.isdecimal() and len(rest) < 10 and int(rest):
                exploration.withdraw(int(rest) - 1)
            case "u" | "undo":
                exploration.undo() if exploration.can_undo else _say("There is nothing to undo.")
            case "r" | "redo":
                exploration.redo() if exploration.can_redo else _say("There is nothing to redo.")
            case _:
                _say(_HELP)

    def _counterexample(self, question: Question) -> None:
        items = self.exploration.items
        name = _ask("Name of the counterexample")
        _say(f"Still to settle: {', '.join(i for i in items if i not in question.premise)}")
        has = question.premise + self._names(_ask("Which of these hold? Separate with commas"))
        unknown = self._names(_ask("Which don't you know? The rest do not hold"))
        lacks = [item for item in items if item not in has + unknown]
        self.exploration.reject(name, has, lacks)

    def _names(self, text: str) -> tuple[str, ...]:
        from fca.implications.rules import parse_names

        return parse_names(text, self.exploration.items)


def _report(exploration: Exploration, as_json: bool) -> None:
    lists = {"implications": exploration.implications, "open_questions": exploration.open_questions}
    if as_json:
        keys = ("premise", "conclusion", "support")
        record = {
            title: [{key: getattr(rule, key) for key in keys} for rule in rules]
            for title, rules in lists.items()
        }
        examples = [vars(example) for example in exploration.examples]
        print_json({"finished": exploration.finished, **record, "examples": examples})
        return
    for title, rules in lists.items():
        click.echo(f"{title.replace('_', ' ').capitalize()}: {len(rules)}")
        for rule in rules:
            click.echo(f"  {rule}")
    click.echo(f"Counterexamples: {len(exploration.examples)}. Saved in {exploration.path}")
