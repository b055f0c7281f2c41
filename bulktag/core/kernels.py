"""Compiling kernels with numba, once for each install."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from bulktag.core.cache import module_cache

Function = TypeVar("Function", bound=Callable[..., Any])

# Casts for kernels, where `int()` keeps a number's width. An unsigned index spares numba its test for negative ones.
signed: Callable[[Any], int] = cast(Any, np.int64)
unsigned: Callable[[Any], int] = cast(Any, np.uint64)

_STEP = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_HELPER = _STEP | {"_nrt": False}

log = logging.getLogger(__name__)


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, and keep the machine code on disk."""
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(module_cache(Path(function.__code__.co_filename)))
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def step(function: Function) -> Function:
    """A part of a kernel, which only kernels can call. A call from Python costs half a microsecond for each array."""
    return cast(Function, numba.njit(**_STEP)(function))


def inline(function: Function) -> Function:
    """A small helper that is merged into the kernels that call it. It counts no references, so it makes no arrays."""
    return cast(Function, numba.njit(forceinline=True, **_HELPER)(function))


def helper(function: Function) -> Function:
    """Like `inline`, but too large to merge into each caller."""
    return cast(Function, numba.njit(**_HELPER)(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, compiling: Any) -> None:
        # It also hears of the rest of the program's functions, and one made by `exec` may have no module.
        if not self.given and str(compiling.data["dispatcher"].py_func.__module__).startswith("bulktag."):
            self.given = True
            log.info("Compiling for this machine. It takes up to two minutes, and is kept for later runs.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
