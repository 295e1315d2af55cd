"""The rules in the knowledge, and how well its advice does on held-out problems."""

from pathlib import Path

import click

from fca.advisor import evaluation
from fca.advisor.differences import feature_effect
from fca.commands.advise.options import StudyOptions, reads_study
from solver.commands.console import check_outputs, force_option, json_option, print_json, run_job
from solver.commands.parameters import PATH
from solver.commands.tables import print_table
from solver.runtime.errors import InputError


@click.command()
@reads_study
@click.option("--saved", is_flag=True, help="With --performance, use saved features and scoring.")
@click.option("--effect", metavar="FEATURE", help="Compare advice with and without this feature.")
@json_option
def evaluate(source: StudyOptions, saved: bool, effect: str | None, as_json: bool) -> None:
    """Score the advice on problems that it has not seen."""
    if effect:
        knowledge = source.load()
        compared = run_job(lambda progress: feature_effect(knowledge, effect, progress))
        result, text = compared.with_it, compared.text
        extra = {"gap_closed_without": compared.without.gap_closed}
    else:
        loaded = source.load(saved)
        result = run_job(lambda progress: evaluation.evaluate(loaded, progress))
        text, extra = str(result), {}
    if as_json:
        print_json(vars(result) | extra | {"choices": [pick._asdict() for pick in result.choices]})
    else:
        click.echo(text)


@click.command()
@reads_study
@click.option("--basis", is_flag=True, help="Give the canonical basis, not the confident rules.")
@click.option("--paper", is_flag=True, help="Give the basis of the paper's example.")
@click.option("--min-support", type=click.IntRange(1), default=5, help="The fewest pairs a rule.")
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0.8, show_default=True)
@click.option("--top", type=click.IntRange(1), help="How many rules (default: 40, or all as JSON).")
@click.option("--out", type=PATH, help="Save the context of pairs, for `lattice` or the window.")
@force_option
@json_option
def rules(
    source: StudyOptions,
    basis: bool,
    paper: bool,
    min_support: int,
    min_confidence: float,
    top: int | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Rules from the context of (problem, algorithm) pairs."""
    from fca.advisor import pairs
    from fca.context.formats import write_context
    from fca.implications.basis import canonical_basis

    check_outputs([out], source.files)
    knowledge = source.load()
    if paper and not set(pairs.PAPER_KINDS) <= set(knowledge.algorithms):
        names = ", ".join(pairs.PAPER_KINDS)
        raise InputError(f"--paper needs the published results of {names}; give --performance")
    context = pairs.pair_context(knowledge)
    if paper and knowledge.table.holds_erts:
        context = pairs.paper_context(knowledge.table)
        click.echo("The performance classes were fitted to the paper's implications.", err=True)
        found = [*canonical_basis(context)]
    elif basis:
        found, least = run_job(lambda progress: pairs.pair_basis(knowledge, progress))
        if least:
            click.echo(f"The basis is too large: this is its part of support {least:,}.", err=True)
    else:
        found = run_job(
            lambda progress: pairs.confident_rules(knowledge, min_support, min_confidence, progress)
        )
    if out:
        write_context(context, out)
    shown = found[: top or (None if as_json else 40)]
    for rule in shown:
        if as_json:
            print_json(vars(rule))
        else:
            click.echo(f"{pairs.rule_text(rule)} ({rule.support:,} pairs, {rule.confidence:.0%})")
    click.echo(f"{len(shown):,} of {len(found):,} rules.", err=True)


@click.command()
@reads_study
@click.option("--thresholds", type=click.IntRange(1, 6), default=3, help="How many to cut at (3).")
@click.option("--out", type=PATH, help="Save the context, with its winners, for `diagram`.")
@force_option
@json_option
def lattice(source: StudyOptions, thresholds: int, out: Path | None, as_json: bool) -> None:
    """Which algorithm wins where: the concepts of the most decisive thresholds."""
    from fca.advisor import winners
    from fca.context.formats import write_context
    from fca.lattice.lattice import build_lattice

    check_outputs([out], source.files)
    cases = source.load().cases
    context = winners.threshold_context(cases, thresholds)
    found = winners.regions(cases, context, build_lattice(context, 1).intent_masks())
    if out:
        write_context(winners.winner_context(cases, thresholds), out)
    if as_json:
        for region in found:
            print_json(region._asdict())
    else:
        rows = [(each.where, each.best, f"{each.wins} of {each.cases}") for each in found]
        print_table([("where", "best", "wins"), *rows])
