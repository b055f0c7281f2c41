"""Compiling kernels with numba, once for each install.

numba's own cache key misses an edit to a callee or a constant in another file, so each module's kernels are cached
under a hash of its source and of every bulktag module that it imports, directly or not.
"""

import atexit
import hashlib
import logging
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Casts for kernels, where `int()` keeps a number's width. An unsigned index spares numba its test for negative ones.
signed: Callable[[Any], int] = cast(Any, np.int64)
unsigned: Callable[[Any], int] = cast(Any, np.uint64)

_CACHE_VARIABLE = "BULKTAG_CACHE"
_STEP = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_HELPER = _STEP | {"_nrt": False}
_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from bulktag\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)

log = logging.getLogger(__name__)


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, and keep the machine code on disk."""
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_module_cache(Path(function.__code__.co_filename)))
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


def once_per_install(name: str, warm_up: Callable[[], object]) -> None:
    """Run `warm_up` unless this install already has, so that workers find the kernels it calls compiled."""
    stamps = [f"{path} {path.stat().st_mtime_ns}" for path in sorted(_PACKAGE.rglob("*.py"))]
    marker = _cache_root() / f"{name}-{_digest([sys.version, numba.__version__, *stamps])}"
    if not marker.exists():
        warm_up()
        marker.touch()


@cache
def _cache_root() -> Path:
    try:
        root = Path(os.environ.get(_CACHE_VARIABLE) or platformdirs.user_cache_dir("bulktag")).expanduser()
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except (OSError, RuntimeError):  # the second, for a user with no home
        # Private, because the cache holds machine code; exported, so that workers share it.
        root = Path(tempfile.mkdtemp(prefix="bulktag-"))
        atexit.register(shutil.rmtree, root, ignore_errors=True)
        os.environ[_CACHE_VARIABLE] = str(root)
        log.warning("No cache folder is writable, so each run compiles anew. Set %s to one.", _CACHE_VARIABLE)
    return root


@cache
def _module_cache(module: Path) -> Path:
    return _cache_root() / f"{module.stem}-{_digest(sorted(map(_source, _with_imports(module))))}"


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogateescape")).hexdigest()[:16]


@cache
def _source(module: Path) -> str:
    return module.read_text(encoding="utf-8")


@cache
def _with_imports(module: Path) -> frozenset[Path]:
    found = {module}
    for package, names in _IMPORT.findall(_source(module)):
        base = _PACKAGE.joinpath(*package.split("."))
        for candidate in [base, *(base / name for name in re.findall(r"\w+", names))]:
            if candidate.with_suffix(".py").is_file():
                found |= _with_imports(candidate.with_suffix(".py"))
    return frozenset(found)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, compiling: Any) -> None:
        if not self.given and compiling.data["dispatcher"].py_func.__module__.startswith("bulktag."):
            self.given = True
            log.info("Compiling for this machine. It takes a minute or two, and happens once.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
