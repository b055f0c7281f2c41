"""Kill `bulktag tag` at random moments, and check the dataset after each kill and after the run that follows it.

    python -m bench.kills FOLDER --kills 200

FOLDER holds `baseline/` and `updatefiles/`. A few thousand records are enough.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from bench.measure import BULKTAG
from bulktag.core.errors import BulktagError
from bulktag.dataset import layout
from bulktag.dataset.status import read_status
from bulktag.dataset.verify import verify
from bulktag.run.tagging import tag_files

KINDS = ("first build", "update", "rebuild")
# A delay counts from the start or from a line of the log, so that the short stages get their share of kills.
CUES = ("", "Tagging", "Merging", "Merging: done")
_PATIENCE_SECONDS = 120

Rows = dict[str, pa.Table]


def _kill_a_worker(parent: psutil.Process) -> None:
    while parent.status() != psutil.STATUS_ZOMBIE:
        if workers := [child for child in parent.children() if "spawn_main" in " ".join(child.cmdline())]:
            workers[0].kill()
            return
        time.sleep(0.01)


WAYS: dict[str, Callable[[psutil.Process], None]] = {
    "parent": psutil.Process.kill,
    "worker": _kill_a_worker,
    "all": lambda parent: os.killpg(parent.pid, signal.SIGKILL),
    "ctrl-c": lambda parent: os.killpg(parent.pid, signal.SIGINT),
}


@dataclass
class Outcome:
    left: str  # the state that the kill left
    faults: list[str]


class Scenario:
    def __init__(self, kind: str, folder: Path, scratch: Path, model: str | None) -> None:
        self.kind, self.folder, self.model = kind, folder, model
        self.start, self.out = scratch / f"{kind} start", scratch / kind
        self.start.mkdir()
        if kind != "first build":
            tag_files(folder / "baseline", self.start, workers=1, model=model, keep_text=kind == "update")
        self.before = _read_rows(self.start)
        tag_files(folder, self.out, workers=1, model=model, keep_text=True)
        self.expected = _read_rows(self.out)

    def time_cues(self) -> dict[str, float]:
        """The seconds from each cue to the next, in a run that is left alone."""
        times = {"": time.perf_counter()}
        with self._launch() as run:
            for line in run.stdout or ():
                times.setdefault(_cue(line), time.perf_counter())
            moments = [*(times[cue] for cue in CUES), times.get("end", time.perf_counter())]
        return {cue: moments[index + 1] - moments[index] for index, cue in enumerate(CUES)}

    def trial(self, kill: Callable[[psutil.Process], None], cue: str, delay: float) -> Outcome:
        faults = []
        with self._launch() as run:
            assert run.stdout
            while cue and (line := run.stdout.readline()) and _cue(line) != cue:
                pass
            time.sleep(delay)
            with suppress(psutil.Error, ProcessLookupError):
                kill(psutil.Process(run.pid))
            try:
                # Workers share this pipe, so it ends only when they all have.
                messages = run.communicate(timeout=_PATIENCE_SECONDS)[0]
            except subprocess.TimeoutExpired:
                os.killpg(run.pid, signal.SIGKILL)
                return Outcome("hung", ["the run hung, or a worker outlived it"])
        if cue and "Traceback" in messages:
            faults.append(f"a traceback:\n{messages}")

        rows, left = _read_rows(self.out), self._state()
        for table in rows.keys() & {layout.DOCUMENTS, layout.TEXTS}:
            if len(rows[table]["pmid"].unique()) < len(rows[table]):
                faults.append(f"a PMID is twice in {table}")
        if left == "complete" and rows not in (self.before, self.expected):
            faults.append("status calls an unfinished dataset complete")
        tag_files(self.folder, self.out, workers=1, model=self.model, keep_text=True, rebuild=self.kind == "rebuild")
        if _read_rows(self.out) != self.expected:
            faults.append("the rows differ from a clean run's")
        faults += [*verify(self.out).problems, *read_status(self.out).problems]
        return Outcome(("done" if rows == self.expected else "untouched") if left == "complete" else left, faults)

    def _launch(self) -> subprocess.Popen[str]:
        shutil.rmtree(self.out)
        shutil.copytree(self.start, self.out, copy_function=os.link)  # no file is ever changed in place
        command = [*BULKTAG, "tag", str(self.folder), "-o", str(self.out), "--workers", "2", "--keep-text"]
        command += ["--model", self.model] if self.model else []
        command += ["--rebuild"] if self.kind == "rebuild" else []
        return subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
        )

    def _state(self) -> str:
        if (self.out / layout.JOURNAL).exists():
            return "in a commit"
        try:
            return "complete" if read_status(self.out).complete else "unfinished"
        except BulktagError:
            return "untouched"


def _cue(line: str) -> str:
    stage, _, figures = line.partition(": ")
    if stage == "Merging" and not figures.startswith("0/"):
        return "Merging: done"
    return "end" if line.startswith("Tagged") else stage


def _read_rows(root: Path) -> Rows:
    files = {table: sorted((root / table).glob("*")) for table in layout.TABLES}
    return {
        table: pa.concat_tables(pq.ParquetFile(path).read() for path in paths)
        for table, paths in files.items()
        if paths
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--kind", choices=KINDS, action="append", help="by default, all three in turn")
    parser.add_argument("--model")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    chance, states, faults = random.Random(arguments.seed), Counter[tuple[str, str]](), 0
    with tempfile.TemporaryDirectory() as scratch:
        scenarios = [
            Scenario(kind, arguments.folder, Path(scratch), arguments.model) for kind in arguments.kind or KINDS
        ]
        spans = {scenario: scenario.time_cues() for scenario in scenarios}
        for number in range(arguments.kills):
            scenario, way, cue = scenarios[number % len(scenarios)], chance.choice(list(WAYS)), chance.choice(CUES)
            delay = chance.uniform(0, spans[scenario][cue])
            outcome = scenario.trial(WAYS[way], cue, delay)
            states[scenario.kind, outcome.left] += 1
            faults += len(outcome.faults)
            for fault in outcome.faults:
                print(f"{scenario.kind}, {way}, {delay:.3f} s after {cue or 'the start'}: {fault}", flush=True)
    for (kind, left), count in sorted(states.items()):
        print(f"{kind}: {count} kills left it {left}")
    print(f"{arguments.kills} kills, {faults} faults")
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
