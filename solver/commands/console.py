"""What all commands share: common options, JSON lines, and running a job under Ctrl-C."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click
import numpy as np

from solver.runtime.compiling import watching_compiler
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.progress import Cancelled, Progress, Report
from solver.runtime.saving import check_output
from solver.runtime.stopping import on_stop_request

Outcome = TypeVar("Outcome")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
force_option = click.option(
    "--force",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _option, given: context.meta.update(force=given),
    help="Replace an output file that exists.",
)


def _default_workspace() -> Path | None:
    """A `--db` given before the command's name."""
    path: Path | None = click.get_current_context().find_root().params.get("db")
    return path


db_option = click.option(
    "--db",
    type=click.Path(dir_okay=False, path_type=Path),
    default=_default_workspace,
    help="The workspace file (default: HBOA_STUDIO_DB, else your data folder).",
)


def check_outputs(outputs: Iterable[AnyPath | None], inputs: Iterable[AnyPath | None] = ()) -> None:
    """Apply the rule for outputs, with the command's own `--force` and `--db`."""
    context = click.get_current_context()
    sources = [source for source in (*inputs, context.params.get("db")) if source]
    for output in filter(None, outputs):
        check_output(output, sources, context.meta.get("force", False))
        if not Path(output).resolve().parent.is_dir():
            raise InputError("cannot be saved: its folder does not exist", output)


def print_json(record: dict[str, Any]) -> None:
    click.echo(json.dumps(_plain(record), allow_nan=False))


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [item if isinstance(item, str) else _plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def run_job(job: Callable[[Progress], Outcome]) -> Outcome:
    """Run a job in a thread, so that Ctrl-C or SIGTERM cancels it even inside a kernel.

    A job that keeps its partial result returns it as usual; the command's next job is not begun.
    """
    shared = click.get_current_context().meta
    if shared.get("stopped"):
        raise Cancelled

    def stop() -> None:
        if shared.get("stopped"):
            raise KeyboardInterrupt
        shared["stopped"] = True
        progress.cancel()

    def watched() -> Outcome:
        with watching_compiler(progress):
            return job(progress)

    with _progress_bar() as listener, ThreadPoolExecutor(1) as thread:
        progress = Progress(listener)
        with on_stop_request(stop):
            future = thread.submit(watched)
            # Short waits, since on Windows a long one is deaf to Ctrl-C.
            while not wait([future], timeout=0.2).done:
                pass
        return future.result()


@contextmanager
def _progress_bar() -> Iterator[Callable[[Report], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    columns = [
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeRemainingColumn(),
    ]
    with progress.Progress(
        *columns,
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("Working", total=None)
        yield lambda report: bar.update(
            task, description=report.message, completed=report.done, total=report.total
        )
