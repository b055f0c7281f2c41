"""`bulktag tag` as users run it, and as they stop it."""

import json
import os
import pty
import resource
import subprocess
import sys
from contextlib import suppress

import pytest

from bench.kills import WAYS, Scenario
from tests.run.support import Record, deletion, nlm, titles


def test_messages_and_exit_status(cli, folder, out):
    nlm(folder, 1, Record(1), Record(2))
    nlm(folder, 2, Record(3)).write_text("<html>Not found</html>")
    done = cli("tag", folder, "-o", out, "--model", "dictionary")
    assert done.returncode == 1 and "Tagging: 2/2 files" in done.stderr and "\x1b" not in done.stderr
    assert "Tagged 2 records from 1 file" in done.stdout and "1 file failed" in done.stdout

    nlm(folder, 2, Record(3))
    assert json.loads(cli("tag", folder, "-o", out, "--json", check=True).stdout)["documents"] == 3
    assert cli("tag", folder, "-o", out, "--species", 10090).returncode == 2
    assert cli("tag", folder).returncode == 2

    idle = cli("tag", folder, "-o", out, check=True, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Nothing new" in idle.stdout
    assert "filelock" in idle.stderr and not any(heavy in idle.stderr for heavy in ("numpy", "pyarrow", "numba"))


def test_a_disk_that_takes_no_more_gets_one_message(cli, folder, out):
    cli("tag", nlm(folder, 1, Record(1), Record(2)), "-o", out, "--model", "dictionary", check=True)
    nlm(folder, 2, *(Record(pmid, f"TP53 {pmid**9}") for pmid in range(1, 9000)))
    done = cli("tag", folder, "-o", out, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000,) * 2))
    assert done.returncode == 1 and ".events: File too large. Put that right" in done.stderr
    assert len(titles(out)) == 2 and not list(out.rglob("*.tmp"))


def test_a_terminal_gets_a_bar(folder, out):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "bulktag", "tag", nlm(folder, 1, Record(1)), "-o", out, "--model", "dictionary"]
    shown = b""
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}), suppress(OSError):
        os.close(terminal)
        while block := os.read(screen, 4096):
            shown += block
    os.close(screen)
    assert "━" in shown.decode() and "records/s" in shown.decode()


@pytest.mark.parametrize(
    ("kind", "way", "cue"),
    [
        ("first build", "parent", "Merging"),
        ("first build", "ctrl-c", "Tagging"),
        ("update", "worker", "Tagging"),
        ("rebuild", "all", "Merging"),
    ],
)
def test_a_killed_run_is_finished_by_the_next(folder, tmp_path, kind, way, cue):
    for number in (1, 2):
        nlm(folder / "baseline", number, *(Record(pmid) for pmid in range(number, 900_000, 4999)), large=True)
        nlm(folder / "updatefiles", number + 2, Record(number, "MDM2"), deletion(number + 4999), large=True)
    outcome = Scenario(kind, folder, tmp_path, "dictionary").trial(WAYS[way], cue, delay=0.01)
    assert outcome.faults == []
