"""A failure at each write, rename and removal of a first build, an update and a rebuild."""

import errno
import io
import itertools
import os
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from bulktag.core.errors import BulktagError
from bulktag.dataset.status import read_status
from bulktag.dataset.verify import verify
from tests.run.support import TABLES, Record, all_rows, deletion, nlm, rows


class Death(BaseException):
    """Stands for a kill: nothing reaches the disk after it, not even tidying up."""


class Disk:
    def __init__(self, patch, fails_at, dies):
        self.steps, self.fails_at, self.dies = 0, fails_at, dies
        for name in ("replace", "unlink"):
            patch.setattr(os, name, self._guarded(getattr(os, name)))
        disk, open_file = self, Path.open

        class Draft(io.FileIO):
            def write(self, data):
                half = len(data) // 2
                if not self.tell() or disk.dead:
                    super().write(memoryview(data)[:half])
                    disk.step()
                    return half + super().write(memoryview(data)[half:])
                return super().write(data)

        def open_draft(path, mode="r", *more, **named):
            return Draft(path, "x") if mode == "xb" else open_file(path, mode, *more, **named)

        patch.setattr(Path, "open", open_draft)

    @property
    def dead(self):
        return self.dies and self.steps >= self.fails_at

    def step(self):
        self.steps += 1
        if self.dead:
            raise Death
        if self.steps == self.fails_at:
            raise OSError(errno.ENOSPC, "No space left on device")

    def _guarded(self, operation):
        def guarded(*arguments, **named):
            self.step()
            return operation(*arguments, **named)

        return guarded


@pytest.fixture(params=["first build", "update", "rebuild"])
def scenario(request, tag, folder, tmp_path):
    """The dataset to start from, the run, and the rows that it must end with."""
    start = tmp_path / "start"
    base = nlm(folder, 1, Record(1), Record(1, "MDM2 anew", 2), Record(100_001))
    news = nlm(folder, 2, deletion(1, 2), deletion(100_001), Record(200_001, "BRCA1 too"))
    if request.param == "first build":
        start.mkdir()
    else:
        tag(base, output=start, keep_text=request.param == "update")

    def run(output):
        return tag(base, news, output=output, keep_text=True, rebuild=request.param == "rebuild")

    tag(base, news, output=tmp_path / "clean", keep_text=True)
    return start, run, all_rows(tmp_path / "clean")


@pytest.mark.parametrize("dies", [False, True], ids=["full disk", "killed"])
def test_a_failure_at_any_step_loses_nothing(scenario, tmp_path, monkeypatch, dies):
    start, run, expected = scenario
    monkeypatch.setattr(os, "fsync", lambda _: None)
    before = all_rows(start) if any(start.iterdir()) else None
    for step in itertools.count(1):
        out = shutil.copytree(start, tmp_path / f"out{step}")
        with pytest.MonkeyPatch.context() as patch, suppress(BulktagError, Death):
            disk = Disk(patch, step, dies)
            run(out)
        if disk.steps < step:
            break
        found = {table: rows(out, table) for table in TABLES if (out / table).exists()}
        assert max(Counter(row["pmid"] for row in found.get("documents", [])).values(), default=1) == 1
        with suppress(BulktagError):  # no dataset yet
            assert not read_status(out).complete or found in (before, expected)

        run(out)
        assert all_rows(out) == expected
        assert verify(out).ok and read_status(out).complete
        assert {path.name for path in (out / "_bulktag").iterdir()} <= {
            "hidden",
            "ledger",
            "lock",
            "manifest.json",
            "tagger",
        }
    assert step > 30


def test_all_that_the_journal_names_is_on_disk_before_it_and_in_place_before_it_goes(scenario, monkeypatch):
    """What a power cut keeps is what was synced, so the order of syncs is the guarantee."""
    start, run, _ = scenario
    synced, unsynced_folders, journals = set(), set(), []
    replace, unlink = os.replace, os.unlink

    def fsync(descriptor):
        synced.add(os.fstat(descriptor).st_ino)
        unsynced_folders.discard(os.fstat(descriptor).st_ino)

    def checked_replace(source, target):
        assert Path(source).stat().st_ino in synced
        if Path(target).name == "journal.json":
            assert not unsynced_folders
        elif Path(target).suffix == ".parquet":
            assert (start / "_bulktag").stat().st_ino not in unsynced_folders
        replace(source, target)
        unsynced_folders.add(Path(target).parent.stat().st_ino)

    def checked_unlink(path, **named):
        if Path(path).name == "journal.json":
            journals.append(set(unsynced_folders))
        unlink(path, **named)

    for name, stand_in in (("fsync", fsync), ("replace", checked_replace), ("unlink", checked_unlink)):
        monkeypatch.setattr(os, name, stand_in)
    run(start)
    assert journals and not any(journals)
