"""hboa-studio compile"""

import click

from solver.commands.console import run_job
from solver.runtime.compiling import compile_all, kernel_files
from solver.runtime.errors import InputError


@click.command("compile")
def command() -> None:
    """Compile now whatever this computer lacks, so that no run has to wait for it."""
    from solver.runtime.kernel_cache import cache_folder

    run_job(compile_all)
    if not all(kernel_files().values()):
        cause = "the kernels could not be compiled into it; HBOA_STUDIO_CACHE names another folder"
        raise InputError(cause, cache_folder())
    click.echo("Everything is compiled for this computer.")
