"""hBOA Studio: the window when run with no command, otherwise the command line."""

import os
import sys

if __name__ == "__main__" and not sys.flags.safe_path:
    # A `queue.py` saved beside this file must not replace Python's, so this folder goes last,
    # or just ahead of any other copy of this program.
    _here = sys.path.pop(0)
    _copies = [
        at for at, folder in enumerate(sys.path) if os.access(f"{folder}/solver/hboa", os.F_OK)
    ]
    sys.path.insert(min(_copies, default=len(sys.path)), _here)

import atexit
import gc
import importlib
import io
from pathlib import Path
from typing import Any

import click

from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled
from solver.runtime.stopping import exit_past_abandoned_threads, on_stop_request

# Each is the `command` of the module of its name, imported only when it is used.
COMMANDS = {
    "solver.commands": (
        "solve",
        "generate",
        "example",
        "bias",
        "runs",
        "project",
        "crossval",
        "experiment",
        "race",
        "compile",
    ),
    "fca.commands": (
        "lattice",
        "implications",
        "query",
        "convert",
        "explore",
        "diagram",
        "ert",
        "advise",
    ),
}
BAD_INPUT = 2
INTERRUPTED = 130


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in COMMANDS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for package, names in COMMANDS.items():
            if cmd_name in names:
                command: click.Command = importlib.import_module(f"{package}.{cmd_name}").command
                return command
        return None

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """As the program itself, which owns the process; tests call `main`."""
        with on_stop_request(_interrupt):
            try:
                return self.main(*arguments, **options)
            except SystemExit as ending:
                exit_past_abandoned_threads(int(ending.code or 0))
                raise

    def main(self, *arguments: Any, **options: Any) -> Any:
        # Redirected output on Windows would otherwise be in a code page without κ or →.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(BAD_INPUT)
        except (Cancelled, KeyboardInterrupt):
            click.echo("Stopped.", err=True)
            sys.exit(INTERRUPTED)


def _interrupt() -> None:
    raise KeyboardInterrupt


def _chooser(problem: Any, workspace: Any, bias: str | None) -> Any:
    from fca.advisor.discrete import choose

    return choose(problem, workspace, bias)


def _adviser() -> Any:
    from fca.advisor.optimisers.automatic.steering import shipped_rules

    return shipped_rules()


def _rules() -> Any:
    from fca.advisor.solutions.rules import solution_rules

    return solution_rules


def _renderer() -> Any:
    from gui.launch import missing_library

    try:
        from gui.panels.lattice.rendering import render
    except ImportError as error:
        raise InputError(missing_library(error)) from error
    return render


@click.group(
    "hboa-studio",
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option("--db", type=click.Path(dir_okay=False, path_type=Path), help="The workspace file.")
@click.version_option(package_name="hboa-studio")
@click.pass_context
def main(context: click.Context, db: Path | None) -> None:
    """Solve optimisation problems and learn from the runs. With no command, open the window."""
    # A last search of numba's objects for garbage would outlast a short command.
    atexit.register(gc.freeze)
    # Imports run one way, so commands are handed what they need from the layers above them.
    context.obj = _chooser
    context.meta["adviser"] = _adviser
    context.meta["rules"] = _rules
    context.meta["renderer"] = _renderer
    if context.invoked_subcommand is None:
        from gui.launch import launch

        sys.exit(launch(db))


if __name__ == "__main__":
    main()
