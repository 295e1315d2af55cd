"""The `implications` command."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click
import numpy as np

from fca.commands.contexts import ContextReader, offering_support, reads_context, support_option
from fca.context.many_valued import ManyValuedContext
from fca.implications.rules import read_rules
from solver.commands.console import json_option, run_job
from solver.commands.parameters import PATH
from solver.runtime.progress import Progress

if TYPE_CHECKING:
    from fca.implications.packed import Rules

_BLOCK = 1024


@click.command("implications")
@click.argument("file", type=PATH)
@support_option
@click.option(
    "--background",
    type=PATH,
    help='Rules already known, one a line as "a, b -> c"; the basis leaves out what they entail.',
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    help="Also list the Luxenburger rules with at least this confidence.",
)
@click.option("--if", "premise", default="", metavar="A,B,...", help="Only with these premises.")
@click.option(
    "--then", "conclusion", default="", metavar="A,B,...", help="Only with these conclusions."
)
@reads_context
@json_option
def command(
    file: Path,
    read: ContextReader,
    min_support: str,
    background: Path | None,
    min_confidence: float | None,
    premise: str,
    conclusion: str,
    as_json: bool,
) -> None:
    """List the canonical basis of a context's implications."""
    content, support = read.with_support(file, min_support)
    context = read.context(file, content, support)

    from fca.implications.association import luxenburger_rules
    from fca.implications.background import ScaleBackground
    from fca.implications.basis import canonical_basis
    from fca.lattice.lattice import build_lattice

    known = read_rules(background, context.attributes) if background else []

    scales = ScaleBackground(content) if isinstance(content, ManyValuedContext) else None

    def job(progress: Progress) -> tuple[Rules, Rules | None]:
        # Programs get the whole basis, and people only what the scales do not say already.
        if scales and not as_json:
            basis = scales.basis(known, support, progress)
        else:
            basis = canonical_basis(context, known, support, progress)
        if min_confidence is None:
            return basis, None
        lattice = build_lattice(context, support, progress=progress)
        rules = luxenburger_rules(lattice, min_confidence)
        return basis, scales.shortened(rules) if scales and not as_json else rules

    with offering_support(file):
        basis, partial = run_job(job)
    count = len(basis)
    if premise or conclusion:
        basis = basis.take(basis.mentioning(premise, conclusion))
        partial = partial and partial.take(partial.mentioning(premise, conclusion))
    # A basis can name tens of millions of attributes, so it is written piece by piece.
    if as_json:
        entailed = scales.entails(basis) if scales else np.zeros(len(basis), bool)
        basis = basis.take(np.argsort(entailed, kind="stable"))
        sys.stdout.writelines(_json(file, count, basis, int((~entailed).sum()), partial))
    else:
        sys.stdout.writelines(_text(basis, partial, " beyond the scales" if scales else ""))


def _json(
    file: Path, count: int, basis: Rules, findings: int, partial: Rules | None
) -> Iterator[str]:
    """The implications after the first `findings` follow from the scales alone."""
    summary = {"file": str(file), "count": count, "cpu_seconds": basis.cpu_seconds}
    names = [json.dumps(name) for name in basis.context.attributes]
    yield json.dumps(summary).removesuffix("}")
    for key, rules in (("implications", basis), ("rules", partial)):
        if rules is not None:
            yield f', "{key}": ['
            for index, (premise, conclusion, support, share) in enumerate(_rows(rules, names)):
                sides = f'"premise": [{premise}], "conclusion": [{conclusion}]'
                extra = ', "from_scales": true' * (index >= findings)
                extra = f', "confidence": {share}' if rules is partial else extra
                yield f'{", " if index else ""}{{{sides}, "support": {support}{extra}}}'
            yield "]"
    yield "}\n"


def _text(basis: Rules, partial: Rules | None, scope: str) -> Iterator[str]:
    names = list(basis.context.attributes)
    yield f"Implications{scope}: {len(basis):,}, in {basis.cpu_seconds:.3f} s. "
    yield "Each follows its support.\n"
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
