"""hboa-studio example"""

from pathlib import Path

import click

from solver.calling.files import functions_in
from solver.commands.console import check_outputs, db_option, force_option
from solver.commands.options import PATH
from solver.operations.functions import EXAMPLE, EXAMPLE_VARIABLES
from solver.runtime.saving import save_text


@click.command("example")
@click.argument("out", type=PATH, default=EXAMPLE.name)
@force_option
@db_option
def command(out: Path, db: Path | None) -> None:
    """Save an example series of functions, and say how to solve it."""
    check_outputs([out], [EXAMPLE])
    save_text(out, EXAMPLE.read_text("utf-8"))
    quote = '"' * (" " in str(out))
    weeks = " ".join(f"{quote}{out}:{name}{quote}" for name in functions_in(EXAMPLE))
    click.echo(f"Saved {out}. Solve its weeks as a series, then see what each one cost:")
    click.echo(f"  hboa-studio solve {weeks} --variables {EXAMPLE_VARIABLES} --bias shop --learn")
    click.echo("  hboa-studio bias show shop")
