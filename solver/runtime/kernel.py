"""The decorators that make a function a compiled kernel."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic

from solver.runtime.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Runs without the GIL, so that the window stays alive. Declare it in `kernels.toml`."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    KernelCache(dispatcher)
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """A kernel that only other kernels call, and that creates no array.

    It has no Python wrapper to compile and counts no references, which would otherwise cost
    an atomic operation per array argument per call.
    """
    return cast(Function, numba.njit(**_INNER)(function))


def inline(function: Function) -> Function:
    """An `inner` kernel that is always inlined: for hot ones that take tuples of arrays."""
    return cast(Function, numba.njit(forceinline=True, **_INNER)(function))


@intrinsic
def is_raised(_typing: Any, flag: Any) -> Any:
    """Whether another thread has set `flag[0]`; a plain read would be hoisted out of loops."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(flag)(context, builder, arguments[0]).data
        value = builder.load_atomic(data, "monotonic", 1)
        return builder.icmp_unsigned("!=", value, value.type(0))

    return numba.boolean(flag), generate
