"""Executors that run tasks in this process, or in supervised workers."""

import ctypes
import os
import pickle
import platform
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import Any, TypeVar

from bulktag.core.errors import BulktagError

Result = TypeVar("Result")

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_starting = threading.Lock()


class WorkerLostError(BulktagError):
    """A worker died with a task in hand."""


class InProcess(Executor):
    def submit(self, function: Callable[..., Result], /, *arguments: Any, **keywords: Any) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_result(function(*arguments, **keywords))
        return future


class Pool(Executor):
    """Worker processes, started as tasks call for them.

    A thread minds each worker over a pipe of its own. So a death shows at once, as the end of that pipe, and costs only
    the task in hand; the next task starts a new worker.
    """

    def __init__(self, size: int) -> None:
        self._threads = ThreadPoolExecutor(size)
        self._minded = threading.local()
        self._processes: list[Any] = []
        self._closed = False

    def submit(self, function: Callable[..., Result], /, *arguments: Any, **keywords: Any) -> Future[Result]:
        return self._threads.submit(self._call, pickle.dumps((function, arguments, keywords)))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """End the workers at once: all that they write is either whole or ignored."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with _starting:
            self._closed = True
        for process in self._processes:
            process.kill()
        self._threads.shutdown()
        for process in self._processes:
            process.join()

    def _call(self, task: bytes) -> Any:
        process, pipe = self._minded.worker = getattr(self._minded, "worker", None) or self._start()
        try:
            pipe.send_bytes(task)
            result, error = pickle.loads(pipe.recv_bytes())
        except (EOFError, OSError):
            self._minded.worker = None
            process.join()
            raise WorkerLostError(_cause_of_death(process.exitcode)) from None
        if error:
            raise error
        return result

    def _start(self) -> tuple[Any, Any]:
        import multiprocess

        context = multiprocess.get_context("spawn")
        pipe, workers_end = context.Pipe()
        process = context.Process(target=_serve, args=(workers_end,), daemon=True)
        with _starting, workers_end:
            if self._closed:
                raise WorkerLostError("was stopped")
            _leave_ctrl_c_to_parent()
            # A spawned worker would run the user's script again, which breaks one that has no main guard.
            script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
            try:
                process.start()
            finally:
                sys.modules["__main__"] = script
            self._processes.append(process)
        return process, pipe


def _leave_ctrl_c_to_parent() -> None:
    """Workers inherit this thread's mask, so it shields them from their first moment."""
    if os.name == "posix":
        from multiprocess import resource_tracker

        resource_tracker.ensure_running()  # starting it lifts the mask
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _cause_of_death(status: int | None) -> str:
    if status == -9:
        return "was killed, most likely for lack of memory"
    return f"ended with signal {-status}" if status and status < 0 else f"ended with status {status}"


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send_bytes(pickle.dumps(attempt(pipe.recv_bytes())))


def attempt(task: bytes) -> tuple[object, Exception | None]:
    """Run a pickled call. Returns its result and its error, in a form that survives pickling."""
    _keep_freed_memory()
    try:
        function, arguments, keywords = pickle.loads(task)
        return function(*arguments, **keywords), None
    except BulktagError as error:
        return None, error
    except OSError as error:
        return None, OSError(error.errno, error.strerror or str(error), error.filename)
    except MemoryError:
        return None, WorkerLostError("ran out of memory")
    except Exception:
        return None, RuntimeError(f"A worker failed:\n{traceback.format_exc()}")


@cache
def _keep_freed_memory() -> None:
    """Dask tells glibc to give freed memory back at once, and then every batch's arrays are paged in anew.

    It does so through the environment, which a pool inherits too if the program has ever started a local cluster.
    """
    if "MALLOC_TRIM_THRESHOLD_" in os.environ and platform.libc_ver()[0] == "glibc":
        for option, size in ((_M_TRIM_THRESHOLD, 64 << 20), (_M_MMAP_THRESHOLD, 32 << 20)):  # where glibc would settle
            ctypes.CDLL(None).mallopt(option, size)


def _die_with_parent() -> None:
    import multiprocess

    multiprocess.parent_process().join()
    os._exit(1)
