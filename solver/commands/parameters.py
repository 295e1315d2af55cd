"""What options are built from. It imports no solver, so that any command can use it cheaply."""

import functools
import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]

PATH = click.Path(path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)


def one_of(choices: Iterable[str]) -> click.Choice[str]:
    return click.Choice(list(choices), case_sensitive=False)


def combined(*options: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda inner, one: one(inner), options[::-1], command)


def bundled(name: str, build: Callable[..., Any]) -> Decorator:
    """Pass a command `name`, which `build` makes of the options that are its own parameters."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def with_bundle(**given: Any) -> None:
            own = {key: given.pop(key) for key in inspect.signature(build).parameters}
            command(**{name: build(**own)}, **given)

        return with_bundle

    return decorate
