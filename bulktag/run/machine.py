"""How many workers this process may use: its share of the machine, which may be far less than the whole."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

WORKER_BYTES = 600 << 20


def default_workers(system: Path = Path("/")) -> int:
    limits = [
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1,
        psutil.virtual_memory().available // WORKER_BYTES,
    ]
    for group in _control_groups(system):
        if len(quota := _numbers(group / "cpu.max", group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us")) == 2:
            limits.append(math.ceil(quota[0] / quota[1]))
        limits += [size // WORKER_BYTES for size in _numbers(group / "memory.max", group / "memory.limit_in_bytes")]
    return max(1, min(limits))


def _control_groups(system: Path) -> Iterator[Path]:
    """The folders of this process's cgroups, of version 1 or 2, and of all groups above them."""
    with suppress(OSError):
        for line in (system / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            group = Path(name.lstrip("/"))
            yield from (system / "sys/fs/cgroup" / controllers / level for level in (group, *group.parents))


def _numbers(*files: Path) -> list[int]:
    """The limits written in `files`. "max" and -1 mean none."""
    words = []
    for file in files:
        with suppress(OSError):
            words += file.read_text().split()
    return [int(word) for word in words if word.isdigit()]
