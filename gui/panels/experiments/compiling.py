"""Compiling before an experiment, where the user can see it and stop it."""

from collections.abc import Iterable

from solver.runtime.progress import Progress


def compile_algorithms(algorithms: Iterable[str], progress: Progress) -> None:
    from solver.runtime.compiling import watching_compiler
    from solver.search.warmup import warm_up

    with watching_compiler(progress):
        for algorithm in algorithms:
            warm_up(algorithm)
