"""The `explore` command: the exploration wizard in a terminal."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from fca.commands.contexts import ContextReader, reads_context
from fca.context.context import Context
from fca.context.formats import write_context
from fca.exploration.answers import Question
from fca.implications.clauses import parse_known
from fca.implications.rules import parse_names, read_rules
from solver.commands.console import check_outputs, force_option, json_option, print_json, run_job
from solver.commands.parameters import FILE, PATH
from solver.runtime.errors import InputError
from solver.runtime.files import naming

if TYPE_CHECKING:
    from fca.exploration.session import Exploration

_HELP = """\
  y [NAMES]  yes, or yes for only these of the conclusion
  n          no: give a counterexample
  s          skip: leave the question open
  b RULE     add background knowledge, such as  b square -> rectangle
             or  b at most one of even, odd  (also: at least one, exactly one)
  l          list the answers;  w NUMBER  takes one back
  m TEXT     make a note on the last answer
  c NAME     correct an example; the answers that still hold are kept
  a NAME     add a name to those asked about
  u, r       undo, redo
  q          quit; every answer is saved"""


@click.command("explore")
@click.argument("session", type=FILE)
@click.option("--start", type=PATH, help="A context to start from.")
@click.option("--items", help="Or start from no examples, with these comma-separated names.")
@click.option("--objects", "over_objects", is_flag=True, help="Explore objects, not attributes.")
@click.option("--background", type=PATH, help="Known rules and clauses, one a line.")
@click.option("--out", type=PATH, help="Save the grown context here.")
@click.option("--report", type=PATH, help="Write a report: .html or .md.")
@force_option
@reads_context
@json_option
def command(
    session: Path,
    read: ContextReader,
    start: Path | None,
    items: str | None,
    over_objects: bool,
    background: Path | None,
    out: Path | None,
    report: Path | None,
    as_json: bool,
) -> None:
    """Answer questions until every implication is settled. An existing SESSION is resumed."""
    from fca.diagram.overview import overview_svg
    from fca.exploration.report import check_report_name, save_report
    from fca.exploration.session import Exploration

    check_outputs([out], [session, start, background, report])
    check_outputs([report], [session, start, background])
    if report:
        check_report_name(report)
    if start and items:
        raise InputError("give either --start or --items")
    if start or items:
        document = read.document(start) if start else None
        context = document.context if document else _without_examples(items or "", over_objects)
        names = context.objects if over_objects else context.attributes
        known = read_rules(background, names, parse_known) if background else []
        with naming(background):
            over = "objects" if over_objects else "attributes"
            exploration = Exploration(
                (document and document.table) or context, over, known, path=session
            )
    elif not session.exists():
        raise InputError("does not exist; begin it with --start or --items", session)
    elif background or over_objects:
        raise InputError("--background and --objects apply only to a new session", session)
    else:
        exploration = Exploration.load(session)
    _Dialogue(exploration).run()
    _report(exploration, as_json)
    if report:
        save_report(exploration, report, overview_svg(exploration.context))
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
                keys = "[y/n/s/b/l/w/m/c/a/u/r/q]" if question else "[l/w/m/c/a/u/q]"
                word, _, rest = _ask(keys).partition(" ")
                if word.lower() in ("q", "quit") or not (word or question):
                    return
                self._obey(word.lower(), rest.strip(), question)
            except click.Abort:
                _say("")
                return
            except InputError as objection:
                _say(str(objection))

    def _obey(self, word: str, rest: str, question: Question | None) -> None:
        exploration = self.exploration
        match word:
            case "y" | "yes":
                exploration.accept(self._names(rest) if rest else None)
            case "n" | "no" if question:
                self._counterexample(question)
            case "s" | "skip":
                exploration.skip()
            case "b" | "background":
                exploration.add_background(parse_known(rest, exploration.items))
            case "l" | "list":
                for number, answer in enumerate(exploration.answers, 1):
                    _say(f"{number}. {exploration.describe(answer)} {answer.note}".rstrip())
            case "w" | "withdraw" if rest.isdecimal() and len(rest) < 10 and int(rest):
                exploration.withdraw(int(rest) - 1)
            case "m" | "note" if exploration.answers:
                exploration.annotate(-1, rest)
            case "c" | "correct" if rest:
                for rule in exploration.correct(rest, *self._cells()):
                    _say(f"No longer accepted in full: {rule}")
            case "a" | "add" if rest:
                self._add_item(rest)
            case "u" | "undo":
                exploration.undo() if exploration.can_undo else _say("There is nothing to undo.")
            case "r" | "redo":
                exploration.redo() if exploration.can_redo else _say("There is nothing to redo.")
            case _:
                _say(_HELP)

    def _counterexample(self, question: Question) -> None:
        name = _ask("Name of the counterexample")
        self.exploration.reject(name, *self._cells(question.premise))

    def _cells(self, given: tuple[str, ...] = ()) -> tuple[tuple[str, ...], list[str]]:
        """What an example has, and what it lacks."""
        items = self.exploration.items
        settled = {*given, *self.exploration.excluded(given)} if given else set()
        _say(f"Still to settle: {', '.join(item for item in items if item not in settled)}")
        has = given + self._names(_ask("Which of these hold? Separate with commas"))
        unknown = self._names(_ask("Which don't you know? The rest do not hold"))
        return has, [item for item in items if item not in has + unknown]

    def _add_item(self, name: str) -> None:
        examples = [example.name for example in self.exploration.all_examples]
        _say(f"Examples: {', '.join(examples)}")
        holders = parse_names(_ask("For which does it hold? Separate with commas"), examples)
        unknown = parse_names(_ask("For which don't you know?"), examples)
        self.exploration.add_item(name, holders, unknown)

    def _names(self, text: str) -> tuple[str, ...]:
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
        record["clauses"] = [
            {key: getattr(clause, key) for key in ("kind", "names", "premise")}
            for clause in exploration.clauses
        ]
        print_json({"finished": exploration.finished, **record, "examples": examples})
        return
    for title, rules in lists.items():
        click.echo(f"{title.replace('_', ' ').capitalize()}: {len(rules)}")
        for rule in rules:
            click.echo(f"  {rule}")
    click.echo(f"Counterexamples: {len(exploration.examples)}. Saved in {exploration.path}")
