"""Time the life of a dataset: a night's update, a run with nothing to do, and first builds of several shapes.

python -m bench.updates night DATASET FILE     DATASET is from bench.inflated; FILE lends its records
python -m bench.updates idle FILE              1,500 known files
python -m bench.updates tiny FILE              5,000 files of one record each
python -m bench.updates build FOLDER...        time for each record, peak disk, and the parent's share
"""

import argparse
import hashlib
import json
import os
import random
import re
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import psutil
from isal import igzip

from bench.measure import BULKTAG, run_command, time_pubmed_parser
from bulktag.dataset.status import read_status

_RECORD = re.compile(rb"(<PubmedArticle>.*?<PMID[^>]*>)\d+(.*?</PubmedArticle>)", re.DOTALL)
_ALL_PMIDS = 40_000_000

Records = Iterator[tuple[bytes, bytes]]


def night(dataset: Path, lender: Path, scratch: Path, options: list[str]) -> None:
    """30,000 records, half of them revisions spread over all PMIDs, and 500 deletions."""
    status, chance = read_status(dataset), random.Random(0)
    held = range(1, status.documents + 1)
    pmids = [*sorted(chance.sample(held, 15_000)), *range(held.stop, held.stop + 15_000)]
    update = scratch / f"pubmed{(status.baseline or 0) % 100}n{status.files + 1:04}.xml.gz"
    _write(update, _records(lender), pmids, chance.sample(held, 500))
    # Links leave the original as it is, since no file of a dataset is changed in place.
    copy = shutil.copytree(dataset, scratch / "dataset", copy_function=os.link)

    parser = time_pubmed_parser([update])
    run = run_command([*BULKTAG, "tag", update, "-o", copy, *options])
    print(run.stdout, end="")
    print(
        f"{run.seconds:.1f} s, which is {run.seconds / parser.seconds:.1f} times pubmed_parser's {parser.seconds:.1f} s"
    )
    print(f"{run.parent_mb + sum(run.children_mb):,.0f} MB, as the sum of each process's peak")


def idle(lender: Path, scratch: Path, options: list[str]) -> None:
    records, out = _records(lender), scratch / "dataset"
    for number in range(1, 1501):
        _write(scratch / "in" / f"pubmed26n{number:04}.xml.gz", records, [number * (_ALL_PMIDS // 1500)])
    command = [*BULKTAG, "tag", str(scratch / "in"), "-o", str(out), *options]
    run_command(command)
    before = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    seconds = run_command(command).seconds
    changed = [path for path in out.rglob("*") if before.get(path) != path.stat().st_mtime_ns]
    print(f"{seconds:.2f} s; {len(changed)} of {len(before):,} files and folders changed")


def tiny(lender: Path, scratch: Path, options: list[str]) -> None:
    records = _records(lender)
    for pmid in random.Random(0).sample(range(1, _ALL_PMIDS), 5000):
        _write(scratch / "in" / f"{pmid}.xml.gz", records, [pmid], md5=False)
    build(scratch / "in", scratch, options)


def build(folder: Path, scratch: Path, options: list[str]) -> None:
    out, peak_disk, parent_seconds = scratch / "dataset", 0, 0.0
    finished = threading.Event()

    def watch() -> None:
        nonlocal peak_disk, parent_seconds
        while not finished.wait(0.2):
            with suppress(psutil.Error, OSError):
                for parent in psutil.Process().children():
                    parent_seconds = max(parent_seconds, sum(parent.cpu_times()[:2]))
                peak_disk = max(peak_disk, _size(out))

    threading.Thread(target=watch, daemon=True).start()
    before = os.times()
    run = run_command([*BULKTAG, "tag", folder, "-o", out, "--json", *options])
    all_seconds = sum(os.times()[2:4]) - sum(before[2:4])
    finished.set()
    records, size = json.loads(run.stdout)["records"], _size(out)
    print(f"{folder}: {records:,} records in {run.seconds:.1f} s, {run.seconds / records * 1e6:.1f} µs each")
    print(f"  peak disk {max(peak_disk, size) / size:.2f} times the final {size / 1e6:,.0f} MB")
    print(f"  largest process {run.peak_mb:.0f} MB; the parent {run.parent_mb:.0f} MB")
    print(f"  the parent used {parent_seconds:.1f} s of {all_seconds:.1f} s of CPU: {parent_seconds / all_seconds:.1%}")
    shutil.rmtree(out)


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _records(lender: Path) -> Records:
    """The file's records without end, each as the XML before and after its PMID."""
    return cycle(_RECORD.findall(igzip.decompress(lender.read_bytes())))


def _write(path: Path, records: Records, pmids: Iterable[int], deleted: Iterable[int] = (), md5: bool = True) -> None:
    body = b"\n".join((b"%d" % pmid).join(next(records)) for pmid in pmids)
    if deletions := b"".join(b'<PMID Version="1">%d</PMID>' % pmid for pmid in deleted):
        body += b"<DeleteCitation>%s</DeleteCitation>" % deletions
    data = igzip.compress(b'<?xml version="1.0" encoding="utf-8"?>\n<PubmedArticleSet>%s</PubmedArticleSet>' % body)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    if md5:
        Path(f"{path}.md5").write_text(f"MD5({path.name})= {hashlib.md5(data).hexdigest()}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["night", "idle", "tiny", "build"])
    parser.add_argument("paths", type=Path, nargs="+")
    parser.epilog = "Other options, such as --workers=2, go to `bulktag tag`."
    asked, options = parser.parse_known_args()
    first, last = asked.paths[0], asked.paths[-1]
    with tempfile.TemporaryDirectory(dir=first.parent if asked.what == "night" else None) as scratch:
        if asked.what == "night":
            night(first, last, Path(scratch), options)
        elif asked.what == "build":
            for folder in asked.paths:
                build(folder, Path(scratch), options)
        else:
            {"idle": idle, "tiny": tiny}[asked.what](first, Path(scratch), options)


if __name__ == "__main__":
    main()
