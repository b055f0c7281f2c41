"""Running tasks on a Dask cluster that shares the dataset's file system."""

import logging
import pickle
import uuid
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from bulktag.core.cache import once_per_install
from bulktag.core.errors import BulktagError, RefusedError
from bulktag.dataset import layout
from bulktag.run.pool import Pool, WorkerLostError, attempt

Result = TypeVar("Result")

CONNECT_SECONDS = 15
_COMPILING = "bulktag-compiling"  # the topic of an event

log = logging.getLogger(__name__)


class Cluster(Executor):
    """Dask gives the task of a worker that dies to another. That does no harm: each attempt writes its own files."""

    def __init__(self, address: str, root: Path) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise RefusedError("--scheduler needs Dask. Install bulktag with its extra `dask`.") from None
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise RefusedError(
                f"{address}: no Dask scheduler answers ({error}). Start one, or check the address."
            ) from None
        self._address, self._root = address, root
        self.before_tasks: Callable[[], None] | None = None  # for a worker to call, since one may join at any time
        self._told_of_compiling = False
        self._client.subscribe_topic(_COMPILING, self._tell_of_compiling)
        self._pending: set[Any] = set()  # Dask cancels a task whose future is let go
        self.threads: int = sum(self._client.nthreads().values())
        if not self.threads:
            log.info("The cluster has no workers yet. Waiting for them.")

    def submit(self, function: Callable[..., Result], /, *arguments: Any, **keywords: Any) -> Future[Result]:
        future: Future[Result] = Future()
        task = pickle.dumps((_in_turn, (self.before_tasks, partial(function, *arguments, **keywords)), {}))
        try:
            key = f"{function.__name__}-{uuid.uuid4().hex}"
            remote = self._client.submit(_attempt_there, _release(), self._root, task, key=key)
        except Exception as error:
            raise self._failure(error) from None
        self._pending.add(remote)
        remote.add_done_callback(lambda remote: self._settle(remote, future))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._client.close()

    def _tell_of_compiling(self, event: object) -> None:
        if not self._told_of_compiling:
            self._told_of_compiling = True
            log.info("A worker's machine is new to this model. Compiling there takes up to two minutes, and is kept.")

    def _settle(self, remote: Any, future: Future[Any]) -> None:
        from distributed import KilledWorker

        try:
            result, error = pickle.loads(remote.result())
        except KilledWorker:
            error = WorkerLostError("died, as did each that took its place")
        except BaseException as failure:
            error = self._failure(failure)
        self._pending.discard(remote)
        if error:
            future.set_exception(error)
        else:
            future.set_result(result)

    def _failure(self, error: BaseException) -> BulktagError:
        cause = " ".join(str(error).split()) or type(error).__name__
        return BulktagError(
            f"{self._address}: the cluster failed ({cause}). See that it is up and has bulktag {_release()} "
            "installed throughout, and run the same command again."
        )


def compile_once(name: str, warm_up: Callable[[], object]) -> None:
    """On a worker. It takes a process of its own, since the compiler's memory would stay and have Dask pause this."""
    from distributed import get_worker

    def apart() -> None:
        get_worker().log_event(_COMPILING, name)
        with Pool(1) as pool:
            pool.submit(warm_up).result()

    once_per_install(name, apart)


def _in_turn(first: Callable[[], None] | None, task: Callable[[], Result]) -> Result:
    if first:
        first()
    return task()


@cache
def _release() -> str:
    return version("bulktag")


def _attempt_there(release: str, root: Path, task: bytes) -> bytes:
    if _release() != release:
        error = f"A Dask worker has bulktag {_release()}, and this is {release}. Install one release everywhere."
    elif not (root / layout.MANIFEST).exists():
        error = f"{root}: a Dask worker cannot see this folder. Use one that has the same path on every machine."
    else:
        return pickle.dumps(attempt(task))
    return pickle.dumps((None, BulktagError(error)))
