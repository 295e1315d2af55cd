"""The `implications` command."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click
import numpy as np

from fca.commands.contexts import offering_support, reads_context, support_count, support_option
from fca.context.context import Context
from solver.commands.console import json_option, run_job
from solver.runtime.progress import Progress

if TYPE_CHECKING:
    from fca.implications.packed import Rules

_BLOCK = 1024


@click.command("implications")
@click.argument("file", type=click.Path(path_type=Path))
@support_option
@click.option(
    "--background",
    type=click.Path(path_type=Path),
    help='Rules already known, one a line as "a, b -> c"; the basis leaves out what they entail.',
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    help="Also list the Luxenburger rules with at least this confidence.",
)
@reads_context
@json_option
def command(
    file: Path,
    read: Callable[[Path], Context],
    min_support: str,
    background: Path | None,
    min_confidence: float | None,
    as_json: bool,
) -> None:
    """List the canonical basis of a context's implications."""
    context = read(file)
    support = support_count(min_support, context)

    from fca.implications.association import luxenburger_rules
    from fca.implications.basis import canonical_basis
    from fca.implications.rules import read_rules
    from fca.lattice.lattice import build_lattice

    known = read_rules(background, context.attributes) if background else []

    def job(progress: Progress) -> tuple[Rules, Rules | None]:
        basis = canonical_basis(context, known, support, progress)
        if min_confidence is None:
            return basis, None
        lattice = build_lattice(context, support, progress=progress)
        return basis, luxenburger_rules(lattice, min_confidence)

    with offering_support(file):
        basis, partial = run_job(job)
    # A basis can name tens of millions of attributes, so it is written piece by piece.
    sys.stdout.writelines(_json(file, basis, partial) if as_json else _text(basis, partial))


def _json(file: Path, basis: Rules, partial: Rules | None) -> Iterator[str]:
    summary = {"file": str(file), "count": len(basis), "cpu_seconds": basis.cpu_seconds}
    names = [json.dumps(name) for name in basis.context.attributes]
    yield json.dumps(summary).removesuffix("}")
    for key, rules in (("implications", basis), ("rules", partial)):
        if rules is not None:
            yield f', "{key}": ['
            for index, (premise, conclusion, support, share) in enumerate(_rows(rules, names)):
                sides = f'"premise": [{premise}], "conclusion": [{conclusion}]'
                confidence = f', "confidence": {share}' if rules is partial else ""
                yield f'{", " if index else ""}{{{sides}, "support": {support}{confidence}}}'
            yield "]"
    yield "}\n"


def _text(basis: Rules, partial: Rules | None) -> Iterator[str]:
    names = list(basis.context.attributes)
    yield f"Implications: {len(basis):,}, in {basis.cpu_seconds:.3f} s. Each follows its support.\n"
    for premise, conclusion, support, _ in _rows(basis, names):
        yield f"{support:>7}  {premise} -> {conclusion if support else '(no object has these)'}\n"
    if partial is not None:
        yield f"Rules with exceptions: {len(partial):,}.\n"
        for premise, conclusion, support, share in _rows(partial, names):
            yield f"{support:>7}  {premise} -> {conclusion}  ({share:.1%})\n"


def _rows(rules: Rules, names: list[str]) -> Iterator[tuple[str, str, int, float]]:
    """Each rule's premise and conclusion as joined names, its support and its confidence."""
    labels = np.array(names, object)
    for start in range(0, len(rules), _BLOCK):
        block = rules[start : start + _BLOCK]
        premises, conclusions = (
            (", ".join(labels[mask].tolist()) for mask in masks)
            for masks in (block.premise_masks(), block.conclusion_masks())
        )
        numbers = block.supports.tolist(), block.confidences.tolist()
        yield from zip(premises, conclusions, *numbers, strict=True)
