"""`--scheduler`, on a real Dask scheduler and workers that listen on loopback."""

import json
import logging
import os
import pickle
import subprocess
import sys
import time

import pytest

from bulktag.core import cache
from bulktag.core.errors import RefusedError
from bulktag.dataset.verify import verify
from bulktag.run import cluster, mapping
from tests.run.support import Record, all_rows, nlm

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def dask(tmp_path):
    """The scheduler's address and the workers' processes."""
    distributed = pytest.importorskip("distributed")
    file, workers_cache = tmp_path / "scheduler.json", tmp_path / "cache"
    # The kernels, which are slow to compile, without the marks that say so.
    workers_cache.mkdir()
    for kernels in cache._cache_root().glob("*/"):
        (workers_cache / kernels.name).symlink_to(kernels)
    environment = os.environ | {"BULKTAG_CACHE": str(workers_cache)}

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", file]
        return subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", "0"), *(start("worker", "--nthreads=1", "--no-nanny") for _ in range(2))]
    try:
        with distributed.Client(scheduler_file=str(file), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_same_rows(dask, tag, folder, out, tmp_path):
    address, workers = dask
    for number in range(1, 9):
        nlm(
            folder, number, *(Record(pmid, f"TP53 {number}") for pmid in range(number % 3 + 1, 400_000, 97)), large=True
        )
    (folder / "pubmed26n0009.xml").write_text("junk")

    def kill_one(progress):
        if progress.stage == "Tagging" and progress.done:
            workers[0].kill()

    summary = tag(folder, scheduler=address, workers=None, progress=kill_one)
    assert (summary.files, len(summary.failed), workers[0].wait()) == (8, 1, -9)
    tag(folder, output=tmp_path / "alone")
    assert all_rows(out) == all_rows(tmp_path / "alone") and verify(out).ok


def test_only_a_clusters_first_run_compiles_and_it_says_so(dask, tag, folder, tmp_path, caplog):
    from distributed import Client

    address, _ = dask
    caplog.set_level(logging.INFO, "bulktag")
    for number in (1, 2, 3):
        nlm(folder, number, Record(number), large=True)
    for name, notices in (("first", 1), ("second", 0)):
        caplog.clear()
        assert tag(folder, output=tmp_path / name, scheduler=address, workers=None).documents == 3
        assert caplog.text.count("Compiling there") == notices
    with Client(address) as client:
        assert len(client.get_events(cluster._COMPILING)) == 1


def test_tasks_that_run_twice_do_no_harm(tag, folder, out, tmp_path, monkeypatch):
    tag(nlm(folder, 1, Record(1), Record(1, "MDM2", 2), Record(100_001)), output=tmp_path / "once")
    for name in ("map_files", "merge", "draft_genes"):
        task = getattr(mapping, name)
        monkeypatch.setattr(mapping, name, lambda *arguments, task=task: [task(*arguments), task(*arguments)][0])
    tag(folder)
    assert all_rows(out) == all_rows(tmp_path / "once") and verify(out).ok
    assert not (out / "_bulktag/update").exists()


def test_a_worker_with_another_release_or_file_system_says_so(tmp_path):
    task = pickle.dumps((time.time, (), {}))
    for release, cause in (("0.0", "one release everywhere"), (cluster._release(), "cannot see this folder")):
        assert cause in str(pickle.loads(cluster._attempt_there(release, tmp_path, task))[1])


def test_a_scheduler_that_has_gone_is_refused(dask, tag, folder, out, monkeypatch):
    from distributed import Client

    address, _ = dask
    with Client(address) as client:
        client.shutdown()
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    with pytest.raises(RefusedError, match="no Dask scheduler answers"):
        tag(nlm(folder, 1, Record(1)), scheduler=address)
    assert not out.exists()


def test_without_dask_the_message_names_the_extra(tag, folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(RefusedError, match=r"extra `dask`"):
        tag(nlm(folder, 1, Record(1)), scheduler="unused")
