import os
import signal
import subprocess
import sys

import pytest

from bulktag.core.errors import BulktagError
from bulktag.dataset.status import read_status
from bulktag.run import machine, stages, workforce
from bulktag.run.inputs import Source
from bulktag.run.pool import Pool, WorkerLostError
from tests.run.support import Record, all_rows, nlm, titles


def test_a_death_costs_one_task_and_errors_cross_whole(tmp_path):
    with Pool(1) as pool:
        first = pool.submit(os.getpid).result()
        with pytest.raises(WorkerLostError, match="killed"):
            pool.submit(signal.raise_signal, signal.SIGKILL).result()
        with pytest.raises(FileNotFoundError, match="none"):
            pool.submit(os.stat, tmp_path / "none").result()
        with pytest.raises(RuntimeError, match="invalid literal"):
            pool.submit(int, "x").result()
        assert pool.submit(os.getpid).result() != first


def test_workers_give_the_rows_of_one_process(tag, folder, out, tmp_path):
    for number in range(1, 4):
        nlm(folder, number, *(Record(pmid, f"TP53 {number}") for pmid in range(number, 400_000, 997)), large=True)
    tag(folder, workers=2, keep_text=True)
    tag(folder, workers=1, keep_text=True, output=tmp_path / "alone")
    assert all_rows(out) == all_rows(tmp_path / "alone")


def fatal_for(names):
    class Fatal(Pool):
        def submit(self, function, *arguments):
            if any(name in str(getattr(arguments[0], "files", "")) for name in names):
                return super().submit(os._exit, 3)
            return super().submit(function, *arguments)

    return Fatal


def test_the_file_of_a_worker_that_dies_is_named_and_the_others_go_on(tag, folder, out, monkeypatch):
    files = [nlm(folder, number, Record(number), large=True) for number in (1, 2, 3)]
    monkeypatch.setattr(workforce, "Pool", fatal_for([files[1].name]))
    (message,) = tag(folder, workers=2).failed.values()
    assert f"{files[1]}: its worker ended with status 3" in message
    assert list(titles(out)) == [1, 3]
    assert tag(folder).files == 1 and read_status(out).complete


def test_workers_that_all_die_end_the_run(tag, folder, monkeypatch):
    monkeypatch.setattr(workforce, "Pool", fatal_for([nlm(folder, n, Record(n), large=True).name for n in range(1, 6)]))
    with pytest.raises(BulktagError, match="one worker after another"):
        tag(folder, workers=2)


@pytest.mark.parametrize(("workers", "files"), [(1, 3), (8, 1), (None, 3)])
def test_a_small_job_starts_no_pool(tag, folder, monkeypatch, workers, files):
    monkeypatch.setattr(workforce, "Pool", None)
    assert tag(*(nlm(folder, n + 1, Record(n + 1), large=True) for n in range(files)), workers=workers).files == files


def test_small_files_share_tasks_and_large_ones_go_first():
    sources = [*(Source(f"{n}.xml", 10_000, 0) for n in range(5000)), Source("big.xml", 10**9, 0)]
    groups = stages.group_sources(sources)
    assert groups[0] == [sources[-1]] and 10 < len(groups) < 50
    assert {source for group in groups for source in group} == set(sources)


def test_a_script_needs_no_main_guard(folder, out, tmp_path):
    for number in (1, 2):
        nlm(folder, number, Record(number), large=True)
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, bulktag\nprint(bulktag.tag_files(*sys.argv[1:], workers=2, model='dictionary').records)"
    )
    done = subprocess.run([sys.executable, script, folder, out], capture_output=True, text=True, timeout=600)
    assert (done.stdout, done.stderr) == ("2\n", "")


@pytest.mark.parametrize(
    ("groups", "files", "workers"),
    [
        ("0::/job/step", {"job/step/cpu.max": "max 100000", "job/memory.max": "max"}, 16),
        ("0::/job/step", {"job/cpu.max": "250000 100000"}, 3),
        ("0::/", {"memory.max": str(2 << 30)}, 3),
        ("0::/", {"memory.max": "1000"}, 1),
        ("1:cpu,cpuacct:/a", {"cpu,cpuacct/cpu.cfs_quota_us": "200", "cpu,cpuacct/cpu.cfs_period_us": "100"}, 2),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 16),
        ("4:memory:/a", {"memory/a/memory.limit_in_bytes": str(3 << 30)}, 5),
    ],
)
def test_default_workers_follow_the_jobs_share(tmp_path, monkeypatch, groups, files, workers):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    memory = machine.psutil.virtual_memory()._replace(available=1 << 40)
    monkeypatch.setattr(machine.psutil, "virtual_memory", lambda: memory)
    for name, text in {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{n}": t for n, t in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert machine.default_workers(tmp_path) == workers
