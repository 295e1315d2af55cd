"""Suggesting features, and accepting or rejecting them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fca.advisor.features import plain_word
from fca.advisor.studies import Studies
from fca.commands.advise.options import StudyOptions, reads_study
from solver.commands.console import json_option, print_json, run_job
from solver.commands.options import PATH
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.store.workspace import Workspace

if TYPE_CHECKING:
    from fca.advisor.suggesting.suggestions import Suggestion, Suggestions

FIELDS = ("feature", "columns", "gain", "reason", "caution")


@click.command()
@click.option("--candidates", type=PATH, multiple=True, help="A table with a row a problem.")
@click.option("--instances", type=PATH, help="A folder of the problems' files, to be measured.")
@click.option("--top", type=click.IntRange(1), default=3, help="The most to suggest (3).")
@click.option("--accept", metavar="FEATURE", multiple=True, help="By its name or its number.")
@click.option("--name", help="What to call the one that is accepted.")
@click.option("--reject", metavar="FEATURE", multiple=True, help="Do not suggest it again.")
@click.option("--forget-rejections", is_flag=True, help="Suggest the rejected ones again.")
@reads_study
@json_option
def suggest(
    candidates: tuple[Path, ...],
    instances: Path | None,
    top: int,
    accept: tuple[str, ...],
    name: str | None,
    reject: tuple[str, ...],
    forget_rejections: bool,
    source: StudyOptions,
    as_json: bool,
) -> None:
    """Suggest columns, ratios and thresholds that improve the advice on held-out problems."""
    from fca.advisor.suggesting import suggestions
    from fca.advisor.suggesting.candidates import read_candidates
    from fca.advisor.suggesting.instances import files_near, measure_files

    if name is not None and len(accept) != 1:
        raise InputError("--name goes with one --accept")
    origins: Sequence[Path | str] = source.performance
    rejected = []
    if source.study or not source.performance:
        with Workspace(source.db) as workspace:
            study = (studies := Studies(workspace)).load(source.study)
            if forget_rejections:
                suggestions.forget_rejections(studies.library(study.name))
            rejected = suggestions.rejections(studies.library(study.name))
        origins = origins or [part.origin for part in study.sources]
    elif accept or reject or forget_rejections:
        raise InputError("decisions are kept in a study; make one with `advise import`")
    knowledge = source.load(saved=bool(source.study))

    def search(progress: Progress) -> "Suggestions":
        tables = [read_candidates(path, knowledge.problems) for path in candidates]
        files = {} if instances else files_near(origins, knowledge.problems)
        offered = measure_files(files, progress)
        for table in tables:
            offered = offered.joined(table)
        return suggestions.suggest(knowledge, offered, instances, top, rejected, progress)

    found = run_job(search)
    for note in found.notes:
        click.echo(note, err=True)
    if not accept and not reject:
        _show(found, as_json, is_stored=not source.performance)
        return
    taken, refused = ([_called(word, found) for word in words] for words in (accept, reject))
    if any(each in refused for each in taken):
        raise InputError("a suggestion cannot be both accepted and rejected")
    tables = [each.named(study.knowledge, name) for each in taken]
    with Workspace(source.db) as workspace:
        library = Studies(workspace).library(study.name)
        for each, table in zip(taken, tables, strict=True):
            library.add_features(table)
            _report(each, "accepted", as_json, table.features[0].name)
        for each in refused:
            suggestions.reject(library, each)
            _report(each, "rejected", as_json)


def _called(word: str, found: "Suggestions") -> "Suggestion":
    def key(name: str) -> str:
        return plain_word(name).replace(" ", "").replace(">=", "≥")

    named = {str(place): each for place, each in enumerate(found, 1)}
    named |= {key(each.feature): each for each in found}
    if key(word) not in named:
        offered = ", ".join(each.feature for each in found) or "none"
        raise InputError(f"{word!r} is not among the suggestions, which are: {offered}")
    return named[key(word)]


def _record(suggestion: "Suggestion") -> dict[str, object]:
    return {field: getattr(suggestion, field) for field in FIELDS}


def _report(suggestion: "Suggestion", decision: str, as_json: bool, name: str = "") -> None:
    names = dict.fromkeys([name := name or suggestion.feature, suggestion.feature])
    if as_json:
        print_json(_record(suggestion) | {"feature": name, "decision": decision})
    else:
        click.echo(f"{decision.capitalize()}: {' = '.join(names)}.")


def _show(found: "Suggestions", as_json: bool, is_stored: bool) -> None:
    click.echo(found.summary, err=as_json)
    for place, each in enumerate(found, 1):
        if as_json:
            print_json(_record(each))
        else:
            click.echo(f"\n{place}. {each.feature} (gain {each.gain:+.2f})")
            click.echo(f"   {each.reason} {each.caution}".rstrip())
    if found and is_stored and not as_json:
        click.echo("\nRun it again with --accept 1 [--name NAME] or --reject 1.", err=True)
