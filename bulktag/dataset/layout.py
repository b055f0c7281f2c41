"""Where things are in a dataset. Names are relative to its folder, so that it can be moved."""

import re
from collections.abc import Iterable
from pathlib import Path

RANGE_SIZE = 100_000

MENTIONS, DOCUMENTS, TEXTS, GENES = TABLES = ("mentions", "documents", "texts", "genes")

PRIVATE = "_bulktag"
MANIFEST = f"{PRIVATE}/manifest.json"
JOURNAL = f"{PRIVATE}/journal.json"
LOCK = f"{PRIVATE}/lock"
TAGGER = f"{PRIVATE}/tagger"
LEDGER = f"{PRIVATE}/ledger"
HIDDEN = f"{PRIVATE}/hidden"
# Work in progress. A rebuild has its own folder, so that nightly updates can go on while it is unfinished.
UPDATE = f"{PRIVATE}/update"
REBUILD = f"{PRIVATE}/rebuild"
REBUILD_MANIFEST = f"{REBUILD}/manifest.json"

RANGED = (LEDGER, HIDDEN, DOCUMENTS, MENTIONS, TEXTS)

_NAME = re.compile(r"(\w+/)+\w[\w.-]*")


def range_start(pmid: int) -> int:
    return pmid - pmid % RANGE_SIZE


def part_name(table: str, start: int = 0) -> str:
    """The file of `table` for the range that begins at PMID `start`."""
    if table == GENES:
        return f"{GENES}/genes.parquet"
    return f"{table}/pmid-{start:09}.{'parquet' if table in TABLES else 'part'}"


def require_inside(names: Iterable[str]) -> None:
    """A dataset may come from a stranger, and the names that it lists are written to and removed."""
    for name in names:
        if not _NAME.fullmatch(name):
            raise ValueError(f"{name!r} is no file of a dataset")


def is_own_folder(folder: Path) -> bool:
    """Whether it is one of those in a dataset that must hold nothing else."""
    return folder.name in (*TABLES, PRIVATE) and (folder.parent / PRIVATE).is_dir()


def table_of(name: str) -> str:
    return name.rpartition("/")[0]


def start_of(name: str) -> int:
    return int(name.rpartition("-")[2].partition(".")[0])
