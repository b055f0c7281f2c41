"""Timing commands and the yardstick, `pubmed_parser`."""

import os
import re
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import psutil

BULKTAG = (sys.executable, "-m", "bulktag")

_SAMPLING_SECONDS, _SAMPLES_A_LISTING = 0.1, 20


@dataclass(frozen=True)
class Rate:
    records: int
    seconds: float

    @property
    def per_second(self) -> float:
        return self.records / self.seconds

    @property
    def microseconds(self) -> float:
        """The time for one record."""
        return self.seconds / self.records * 1e6


@dataclass(frozen=True)
class Run:
    """A finished command. Memory is the peak resident size, in MB."""

    seconds: float
    parent_mb: float
    children_mb: list[float]
    stdout: str

    @property
    def peak_mb(self) -> float:
        """The peak of the largest process."""
        return max([self.parent_mb, *self.children_mb])


@contextmanager
def one_core() -> Iterator[None]:
    """Pin this process, and those that it starts meanwhile, to one core. macOS cannot pin, so there it does nothing."""
    if not hasattr(psutil.Process, "cpu_affinity"):
        yield
        return
    process = psutil.Process()
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[-1:])
    try:
        yield
    finally:
        process.cpu_affinity(cores)


def time_pubmed_parser(files: Sequence[Path]) -> Rate:
    """`parse_medline_xml` on one core, not counting its import."""
    from pubmed_parser import parse_medline_xml

    with one_core():
        start = time.perf_counter()
        records = sum(1 for file in files for _ in parse_medline_xml(str(file)))
        return Rate(records, time.perf_counter() - start)


def run_command(command: Sequence[str | os.PathLike[str]]) -> Run:
    """Run a command to its end, watching the memory of each of its processes. Inside `one_core()`, it is pinned."""
    peaks: dict[int, float] = {}
    finished = threading.Event()

    def watch(parent: psutil.Process) -> None:
        children: list[psutil.Process] = []
        for sample in count():
            if finished.wait(_SAMPLING_SECONDS):
                return
            # Listing the children at every sample would take 2% of the core that is being timed.
            if sample < _SAMPLES_A_LISTING or sample % _SAMPLES_A_LISTING == 0:
                with suppress(psutil.Error):
                    children = parent.children(recursive=True)
            for process in [parent, *children]:
                with suppress(psutil.Error, OSError):
                    peaks[process.pid] = max(peaks.get(process.pid, 0), _peak_mb(process))

    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as running:
        watcher = threading.Thread(target=watch, args=[psutil.Process(running.pid)], daemon=True)
        watcher.start()
        stdout, stderr = running.communicate()
    seconds = time.perf_counter() - start
    finished.set()
    watcher.join()
    if running.returncode:
        raise SystemExit(f"{shlex.join(map(str, command))} ended with status {running.returncode}:\n{stderr}")
    return Run(seconds, peaks.pop(running.pid, 0), list(peaks.values()), stdout)


def _peak_mb(process: psutil.Process) -> float:
    """Linux keeps the true peak; elsewhere it is the highest of our samples."""
    if sys.platform == "linux":
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        return int(peak[1]) * 1024 / 1e6 if peak else 0
    return process.memory_info().rss / 1e6
