"""How the commands print a run's result."""

from typing import Any

from solver.experiments.tables import cell_words, exact
from solver.operations.verdicts import claim_words
from solver.search.result import Result

_CALL_ENDINGS = {"budget": "budget spent ", "failures": "ended by repeated failure "}


def result_fields(result: Result) -> dict[str, Any]:
    return {
        "algorithm": result.settings.algorithm,
        "best": result.best,
        "solution": result.bits,
        "valid": result.valid,
        "reached": result.reached,
        "optimal": result.optimal,
        "proved": result.proved,
        "claim": result.claim or None,
        "ending": result.ending,
        "cpu_seconds": result.cpu_seconds,
        "evaluations": result.evaluations,
        "hc_steps": result.hc_steps,
        "generations": result.generations,
        "population": result.population,
        "target": result.settings.target,
        "kappa": result.settings.kappa,
        "seed": result.settings.seed,
    } | _call_fields(result)


def _call_fields(result: Result) -> dict[str, Any]:
    if not (calls := result.calls):
        return {}
    return {
        "failed_calls": len(calls.failures),
        "reused_calls": calls.reused,
        "call_seconds": calls.seconds,
    }


def result_words(result: Result) -> str:
    target = result.settings.target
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
    ending = "" if result.reached else f"{result.ending} "
    if calls := result.calls:
        ending = _CALL_ENDINGS.get(result.ending, ending)
        failed = f", of which {len(calls.failures):,} failed" if calls.failures else ""
        reused = f"; resumed from {calls.reused:,} stored calls" if calls.reused else ""
        return f"{found}; {ending}after {result.evaluations:,} calls{failed}{reused}"
    return f"{found}; {ending}after {result.cpu_seconds:.3g} s, {result.evaluations:,} evaluations"
