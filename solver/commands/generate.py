"""`generate KIND`: one subcommand for each generator, with its parameters as options."""

from pathlib import Path
from typing import Any

import click

from solver.commands.console import (
    check_outputs,
    db_option,
    force_option,
    json_option,
    print_json,
    run_job,
)
from solver.commands.parameters import one_of
from solver.problems.generators import (
    GENERATORS,
    Generator,
    Parameter,
    generate_files,
    generated_path,
)
from solver.runtime.progress import Progress
from solver.runtime.saving import make_folder


@click.group("generate", context_settings={"show_default": True})
def command() -> None:
    """Generate seeded instances, with proved optima where that is quick."""


def _option(parameter: Parameter) -> click.Option:
    kind: click.ParamType
    if parameter.choices:
        kind = one_of(parameter.choices)
    elif isinstance(parameter.default, int):
        kind = click.IntRange(int(parameter.low), int(parameter.high))
    else:
        kind = click.FloatRange(parameter.low, parameter.high)
    name = "--" + parameter.name.replace("_", "-")
    return click.Option([name], type=kind, default=parameter.default, help=parameter.help)


def _subcommand(generator: Generator) -> click.Command:
    @click.command(
        generator.kind,
        help=generator.description,
        params=[_option(parameter) for parameter in generator.parameters],
    )
    @click.option("--count", type=click.IntRange(1, 100_000), default=1, help="How many instances.")
    @click.option(
        "--seed",
        type=click.IntRange(0, 2**63 - 1),
        default=0,
        help="The first instance's seed; the others count up from it.",
    )
    @click.option(
        "--out",
        "folder",
        type=click.Path(file_okay=False, path_type=Path),
        default=".",
        help="The folder to write to.",
    )
    @click.option("--prove/--no-prove", default=True, help="Whether to spend time on proofs.")
    @force_option
    @json_option
    @db_option
    def subcommand(
        count: int, seed: int, prove: bool, as_json: bool, db: Path | None, **options: Any
    ) -> None:
        kind = generator.kind
        make_folder(options["folder"])
        check_outputs(generated_path(kind, seed=seed + each, **options) for each in range(count))

        def job(progress: Progress) -> None:
            made = generate_files(
                kind, count=count, seed=seed, progress=progress, prove=prove, **options
            )
            for path, problem in made:
                if as_json:
                    print_json({"file": path, "optimum": problem.optimum})
                elif problem.optimum is None:
                    click.echo(f"{path}  optimum not proved")
                else:
                    click.echo(f"{path}  optimum {problem.optimum:.12g}")

        run_job(job)

    return subcommand


for _generator in GENERATORS.values():
    command.add_command(_subcommand(_generator))
