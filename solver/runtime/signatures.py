"""The kernels and their argument types, as `resources/kernels.toml` declares them."""

import ast
import functools
import pkgutil
import tomllib
from pathlib import Path
from typing import Any

DECLARATIONS = Path(__file__).parents[2] / "resources" / "kernels.toml"


@functools.cache
def _declarations() -> dict[str, Any]:
    return tomllib.loads(DECLARATIONS.read_text("utf-8"))


@functools.cache
def kernel_groups() -> dict[str, str]:
    """Each kernel's group by its name, "module:function", in the order in which to compile them."""
    return {name: group for group, own in _declarations()["kernels"].items() for name in own}


def signatures(name: str) -> list[tuple[Any, ...]]:
    """In numba's types."""
    declared = _declarations()["kernels"][kernel_groups()[name]][name]
    return [_types(text) for text in ([declared] if isinstance(declared, str) else declared)]


def _types(text: str) -> tuple[Any, ...]:
    return tuple(map(_type, ast.parse(f"[{text}]", mode="eval").body.elts))  # type: ignore[attr-defined]


def _type(node: Any) -> Any:
    from numba import types

    if isinstance(node, ast.Tuple):
        return types.BaseTuple.from_types([_type(member) for member in node.elts])
    if isinstance(node, ast.Subscript):
        return types.Array(_type(node.value), ast.literal_eval(node.slice), "C")
    if record := _declarations()["records"].get(node.id):
        return types.BaseTuple.from_types(_types(record[1]), pkgutil.resolve_name(record[0]))
    return getattr(types, node.id)
