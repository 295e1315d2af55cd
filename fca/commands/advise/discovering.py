"""Finding the features that a study lacks."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from fca.advisor import differences, lookalikes
from fca.advisor.knowledge import Knowledge
from fca.advisor.performance.library import BBOB
from fca.advisor.studies import Studies
from fca.advisor.unexplained import Standing, Standings
from fca.commands.advise.options import StudyOptions, reads_study, study_option
from solver.commands.console import db_option, json_option, print_json, run_job
from solver.commands.options import PATH, Several
from solver.commands.tables import print_table
from solver.runtime.errors import InputError
from solver.runtime.files import naming, read_text
from solver.store.workspace import Workspace

# The results and the most decisive features.
SHOWN_ROWS = 10


@click.command()
@click.option("--top", type=click.IntRange(1), help="Problems a group (default: 10; JSON: all).")
@reads_study
@json_option
def unexplained(top: int | None, source: StudyOptions, as_json: bool) -> None:
    """Group all problems by the winner that the features fail to explain."""
    knowledge = source.load()
    standings = run_job(lambda _: Standings(knowledge))
    for group in standings.groups():
        shown = group.standings[: top or (None if as_json else SHOWN_ROWS)]
        if as_json:
            names = standings.algorithms(shown)
            problems = [
                each._asdict() | {"results": {n: standings.result(each.problem, n) for n in names}}
                for each in shown
            ]
            print_json({"winner": group.winner, "lost": group.lost, "problems": problems})
        elif group.winner is None:
            click.echo(group.question)
        else:
            click.echo(f"{group.question} Advice loses {group.lost:.2f} of the gap here.\n")
            _show_results(knowledge, standings, shown)
            rest = len(group.standings) - len(shown)
            click.echo(f"And {rest:,} more; --top shows them.\n" * bool(rest))
    click.echo(f"{standings.legend} `advise suggest` looks for what is missing.", err=True)


def _show_results(knowledge: Knowledge, standings: Standings, shown: list[Standing]) -> None:
    names = standings.algorithms(shown)
    rows = [("problem", "winner", "advised", *names)]
    for problem, winner, advised, *_ in shown:
        results = (standings.result(problem, name).text for name in names)
        rows.append((knowledge.title(problem), winner, advised, *results))
    print_table(rows)


@click.command()
@click.option("--top", type=click.IntRange(1), help="How many pairs (default: 3, or all as JSON).")
@reads_study
@json_option
def conflicts(top: int | None, source: StudyOptions, as_json: bool) -> None:
    """Show problems that look alike yet differ in the winner: there a feature is missing."""
    knowledge = source.load()
    found, standings = run_job(lambda _: (lookalikes.lookalikes(knowledge), Standings(knowledge)))
    for pair in found[: top or (None if as_json else 3)]:
        if as_json:
            print_json(pair._asdict())
        else:
            click.echo(f"{pair.text(knowledge)}\n")
            rows = lookalikes.side_by_side(knowledge, standings, pair[:2])[:SHOWN_ROWS]
            print_table([("", *map(knowledge.title, pair[:2])), *rows])
            click.echo()
    hint = "If you know what sets them apart, add it with `advise difference`."
    click.echo(hint if found else "Problems that look alike have the same winner.", err=True)


@click.command()
@click.argument("name")
@click.option("--yes", type=Several(str), help="The problems that have it: A,B,...")
@click.option("--values", type=PATH, help="A column of its values, or lines of problem and value.")
@click.option(
    "--function", metavar="FILE.py:NAME", help="A function of a problem's name; it is run."
)
@study_option
@json_option
@db_option
def difference(
    name: str,
    yes: tuple[str, ...] | None,
    values: Path | None,
    function: str | None,
    study: str | None,
    as_json: bool,
    db: Path | None,
) -> None:
    """Add a feature to a study, and report what it gains on held-out problems."""
    if sum(map(bool, (yes, values, function))) != 1:
        raise InputError("give one of --yes, --values and --function")
    with Workspace(db) as workspace:
        studies = Studies(workspace)
        before = studies.load(study)
        differences.check_new_name(name, before.knowledge)
        problems = before.knowledge.problems
        if function:
            added = run_job(partial(differences.computed_feature, name, function, problems))
        elif values:
            with naming(values):
                added = differences.column_feature(name, read_text(values), problems)
        else:
            added = differences.yes_no_feature(name, yes or (), problems)
        studies.add_feature_values(before, added)
        knowledge = studies.load(before.name).knowledge
    effect = run_job(partial(differences.feature_effect, knowledge, name))
    if as_json:
        gaps = {"interval": effect.with_it.interval, "gap_closed": effect.with_it.gap_closed}
        print_json({"feature": name, **gaps, "gap_closed_without": effect.without.gap_closed})
    else:
        click.echo(effect.text)


@click.command()
@click.option("--yes", is_flag=True, help="Confirm the question.")
@click.option("--new", metavar="NAME", help="Refute it with a new feature of its first problems.")
@click.option("--also", type=Several(str), help="Other problems that have it: 3,4,...")
@click.option("--skip", is_flag=True, help="Leave the question open.")
@click.option("--undo", is_flag=True, help="Take back the last answer.")
@click.option("--restart", is_flag=True, help="Begin again; features found so far stay.")
@click.option("--paper", is_flag=True, help="Begin with the paper's four functions.")
@study_option
@json_option
@db_option
def discover(
    yes: bool,
    new: str | None,
    also: tuple[str, ...] | None,
    skip: bool,
    undo: bool,
    restart: bool,
    paper: bool,
    study: str | None,
    as_json: bool,
    db: Path | None,
) -> None:
    """Show the next question of the search for new features, or answer it. Answers are saved."""
    from fca.advisor.discovery import Discovery, resume_discovery
    from fca.advisor.pairs import paper_features

    if sum([yes, new is not None, skip, undo, restart, paper]) > 1 or (also and new is None):
        raise InputError("give one answer at a time; --also goes with --new")
    with Workspace(db) as workspace:
        studies = Studies(workspace)
        if paper:
            studies.use(study := BBOB)
        library, knowledge = studies.library(study), studies.load(study).knowledge
        session = resume_discovery(library, knowledge)
        if restart or paper:
            earlier = session.revision
            session = Discovery(paper_features()) if paper else Discovery.of(knowledge)
            session.revision = earlier
        exploration = session.exploration
        if new is not None:
            premise = exploration.question.premise if exploration.question else ()
            exploration.reject(new, [*premise, *map(session.item, also or ())])
        elif yes:
            exploration.accept()
        elif skip:
            exploration.skip()
        elif undo:
            exploration.undo()
        if yes or new is not None or skip or undo or restart or paper:
            session.saver()(library)
    question, found = exploration.question, [each.name for each in session.new_features.features]
    if as_json:
        print_json({"question": question and asdict(question), "new_features": found})
        return
    if new:
        click.echo(f'Saved. To see whether it helps: advise evaluate --effect "{found[-1]}"')
    click.echo(question.text if question else "Finished: no question is left.")
    if question:
        standings = Standings(knowledge)
        if shown := [standings[name] for name in session.asked(question) if name in standings]:
            _show_results(knowledge, standings, shown)
            click.echo(standings.legend, err=True)
        click.echo("Answer with --yes, --new NAME [--also 3,4], --skip or --undo.", err=True)
