"""Where compiled kernels are kept. Light to import.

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
from contextlib import ExitStack, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import platformdirs

_CACHE_VARIABLE = "BULKTAG_CACHE"
_LONGEST_WAIT_SECONDS = 600
_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from bulktag\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)

log = logging.getLogger(__name__)


def once_per_install(name: str, warm_up: Callable[[], object]) -> None:
    """Run `warm_up` unless this install already has, so that workers find the kernels it calls compiled.

    Of several processes that come at once, one runs it and the others wait.
    """
    marker = _cache_root() / f"{name}-{_install_digest()}"
    if marker.exists():
        return
    from filelock import FileLock

    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # the lock only saves work, and some shared folders have none
            stack.enter_context(FileLock(_cache_root() / "lock", timeout=_LONGEST_WAIT_SECONDS))
        if not marker.exists():
            warm_up()
            marker.touch()


@cache
def _install_digest() -> str:
    from llvmlite.binding import get_host_cpu_name  # machines that share a home folder may differ in this

    stamps = [f"{path} {path.stat().st_mtime_ns}" for path in sorted(_PACKAGE.rglob("*.py"))]
    return _digest([sys.version, version("numba"), get_host_cpu_name(), *stamps])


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
def module_cache(module: Path) -> Path:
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
