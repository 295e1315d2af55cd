"""How the commands print a run's result."""

from collections.abc import Sequence
from typing import Any

import click

from solver.experiments.tables import cell_words, exact
from solver.operations.solution_files import SOLUTION_FORMS
from solver.operations.verdicts import bound_words, claim_words
from solver.problems.space import value_words
from solver.search.result import Result

_CALL_ENDINGS = {"budget": "budget spent ", "failures": "ended by repeated failure "}
_NAMES_SHOWN = 100
# Two lines of a terminal; nobody reads more bare digits than that.
_DIGITS_SHOWN = 200

form_option = click.option(
    "--out-format",
    "form",
    type=click.Choice(list(SOLUTION_FORMS), case_sensitive=False),
    help="The form of --out (default: by the ending .csv, .maxsat or .pb, else bits).",
)


def result_fields(result: Result) -> dict[str, Any]:
    return {
        "algorithm": result.settings.algorithm,
        "best": result.best,
        "bound": result.bound,
        "gap": result.gap,
        "conflict": list(result.conflict) or None,
        "solution": result.bits or None,
        "valid": result.valid,
        "reached": result.reached,
        "optimal": result.optimal,
        "proved": result.proved,
        "claim": result.claim or None,
        "held": result.held or None,
        "ending": result.ending,
        "cpu_seconds": result.cpu_seconds,
        "evaluations": result.evaluations,
        "hc_steps": result.hc_steps,
        "generations": result.generations,
        "population": result.population,
        "target": result.settings.target,
        "kappa": result.settings.kappa,
        "seed": result.settings.seed,
        "methods": [one._asdict() for one in result.methods],
        **({"values": _by_text(result)} if result.has_names or not result.is_binary else {}),
    } | _call_fields(result)


def _by_text(result: Result) -> dict[str, Any]:
    return {str(name): value for name, value in result.values.items()}


def solution_words(result: Result) -> str:
    """Of a model, the variables that are not 0; of a function, all the values."""
    if result.space and not result.is_binary and result.calls:
        return result.space.words(result.solution)
    if result.is_binary and not result.has_names:
        bits = result.bits
        if len(bits) <= _DIGITS_SHOWN:
            return bits
        return (
            f"{bits.count('1'):,} of {len(bits):,} variables are 1; --json or --out gives them all"
        )
    chosen = {name: value for name, value in _by_text(result).items() if value}
    if result.is_binary:
        return f"set to 1: {_listed(list(chosen))}"
    return "not 0: " + _listed([f"{name} = {value_words(at)}" for name, at in chosen.items()])


def _listed(names: Sequence[str]) -> str:
    more = f", and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return (", ".join(names[:_NAMES_SHOWN]) or "none") + more


def _call_fields(result: Result) -> dict[str, Any]:
    if not (calls := result.calls):
        return {}
    return {
        "failed_calls": len(calls.failures),
        "reused_calls": calls.reused,
        "call_seconds": calls.seconds,
        "stages": [stage._asdict() for stage in result.stages],
        "notes": list(result.notes),
    }


def result_words(result: Result) -> str:
    target = result.settings.target
    clash = f"\n  cannot hold together: {_listed(result.conflict)}" if result.conflict else ""
    if result.ending == "infeasible":
        cause = f": {result.cause}" if result.cause else ""
        return f"infeasible{cause}; proved after {result.cpu_seconds:.3g} s{clash}"
    if result.ending == "likely infeasible":
        doubt = "HiGHS finds no valid solution, but no exact method has confirmed that"
        return f"likely infeasible: {doubt}; after {result.cpu_seconds:.3g} s{clash}"
    if not result.valid:
        found = (
            f"no valid solution; the best breaks {result.violations:,} hard clauses or constraints"
        )
    elif result.claim:
        found = f"{cell_words(exact(result.best))}, {claim_words(result)}"
    elif target is None:
        found = f"best {cell_words(exact(result.best))}"
    else:
        verdict = "reached" if result.reached else "missed"
        found = f"best {cell_words(exact(result.best))}, {verdict} {cell_words(exact(target))}"
    if result.bound is not None and not result.claim:
        found += f", {bound_words(result.best, result.bound)}"
    ending = "" if result.reached else f"{result.ending} "
    if calls := result.calls:
        ending = _CALL_ENDINGS.get(result.ending, ending)
        failed = f", of which {len(calls.failures):,} failed" if calls.failures else ""
        reused = f"; resumed from {calls.reused:,} stored calls" if calls.reused else ""
        return f"{found}; {ending}after {result.evaluations:,} calls{failed}{reused}"
    return f"{found}; {ending}after {result.cpu_seconds:.3g} s, {result.evaluations:,} evaluations"
