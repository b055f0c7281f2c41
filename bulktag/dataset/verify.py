"""Checking that every file of a dataset is present, whole, in order and in agreement with the others."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.arrays import Array, to_numbers
from bulktag.core.errors import BulktagError
from bulktag.dataset import layout
from bulktag.dataset.checksums import is_intact
from bulktag.dataset.columns import concat, take
from bulktag.dataset.ledger import shown_rows
from bulktag.dataset.manifest import Manifest, read_manifest
from bulktag.dataset.parts import REMEDY, DamageError, PartReader
from bulktag.dataset.status import open_dataset

_THREADS = 4


@dataclass
class Verification:
    ok: bool
    files: int
    problems: list[str]


def verify(folder: str | PathLike[str]) -> Verification:
    root = Path(folder)
    manifest = open_dataset(root)
    if (root / layout.JOURNAL).exists():
        raise BulktagError(f"{root}: cannot be checked in the middle of a commit. Check it when that has ended.")
    problems = [*_stray_files(root, manifest), *_damaged_copies(root, manifest)]
    try:
        _read(root, manifest, layout.part_name(layout.GENES))
    except DamageError as error:
        problems.append(str(error))

    starts = sorted({layout.start_of(name) for name in manifest.parts if layout.table_of(name) != layout.GENES})
    documents: Counter[int] = Counter()
    with ThreadPoolExecutor(_THREADS) as threads:
        for found, ranks in threads.map(lambda start: _check_range(root, manifest, start), starts):
            problems += found
            documents += ranks
    if not problems and documents != Counter({entry.rank: entry.documents for entry in manifest.inputs}):
        problems.append(f"{root / layout.MANIFEST}: its inputs do not account for the documents. {REMEDY}")

    if problems and ((root / layout.JOURNAL).exists() or read_manifest(root) != manifest):
        raise BulktagError(f"{root}: a run changed it while it was being checked. Check it again.")
    return Verification(not problems, len(manifest.parts) + len(manifest.settings.resources), problems)


def _stray_files(root: Path, manifest: Manifest) -> Iterator[str]:
    for table in layout.TABLES:
        for path in sorted((root / table).glob("*")):
            if f"{table}/{path.name}" not in manifest.parts:
                yield f"{path}: is no part of the dataset, and misleads readers of the folder. Move it out."


def _damaged_copies(root: Path, manifest: Manifest) -> Iterator[str]:
    for resource in manifest.settings.resources:
        if not is_intact(root / resource.copy, resource.checksum):
            yield f"{root / resource.copy}: the dataset's copy of {resource.name} is missing or damaged. {REMEDY}"


def _read(root: Path, manifest: Manifest, name: str) -> pa.Table:
    """All rows of a file, decoded a row group at a time. Abstracts are then let go: they are most of the bytes."""
    part = manifest.parts.get(name)
    reader = PartReader(root, name, part)
    groups = [concat([], reader.schema)]
    try:
        for index in range(reader.file.num_row_groups if part else 0):
            groups.append(reader.file.read_row_group(index, use_threads=False))
            if not groups[-1].schema.equals(reader.schema):
                raise DamageError(f"{root / name}: has other columns than its table. {REMEDY}")
            groups[-1] = _without_abstracts(groups[-1])
    except (pa.ArrowException, OSError) as error:
        raise DamageError(f"{root / name}: cannot be decoded ({error}). {REMEDY}") from None
    rows = pa.concat_tables(map(_without_abstracts, groups))
    if part and len(rows) != part.rows:
        raise DamageError(f"{root / name}: has {len(rows):,} rows, and the manifest says {part.rows:,}. {REMEDY}")
    return rows


def _without_abstracts(rows: pa.Table) -> pa.Table:
    return rows.select([name for name in rows.column_names if name != "abstract"])


def _check_range(root: Path, manifest: Manifest, start: int) -> tuple[list[str], Counter[int]]:
    """The range's problems, and how many of its documents come from each input."""
    tables, problems = {}, []
    for table in layout.RANGED:
        try:
            tables[table] = _read(root, manifest, layout.part_name(table, start))
        except DamageError as error:
            problems.append(str(error))
    if problems:
        return problems, Counter()
    faults = list(_disorder(tables, start)) or _disagreement(tables, manifest.keeps_text)
    ledger = tables[layout.LEDGER]
    ranks, counts = np.unique(to_numbers(ledger["rank"])[shown_rows(ledger)], return_counts=True)
    problems = [f"{root / layout.part_name(table, start)}: {fault}. {REMEDY}" for table, fault in faults]
    return problems, Counter(dict(zip(ranks.tolist(), counts.tolist(), strict=True)))


def _disorder(tables: dict[str, pa.Table], start: int) -> Iterator[tuple[str, str]]:
    for table, rows in tables.items():
        key = to_numbers(rows["pmid"]) - start
        if ((key < 0) | (key >= layout.RANGE_SIZE)).any():
            yield table, "holds PMIDs outside its range"
        if table in (layout.MENTIONS, layout.LEDGER, layout.HIDDEN):
            key = key << 32 | to_numbers(rows["start_char" if table == layout.MENTIONS else "version"])
        if (np.diff(key) < 0).any():
            yield table, "is not sorted"
        elif table != layout.MENTIONS and (np.diff(key) == 0).any():
            yield table, "holds a record twice"


def _disagreement(tables: dict[str, pa.Table], keeps_text: bool) -> list[tuple[str, str]]:
    ledger, hidden, documents, mentions, texts = (tables[table] for table in layout.RANGED)
    shown, live = shown_rows(ledger), ~to_numbers(ledger["deleted"])
    everyone = np.arange(len(documents))
    owners = np.repeat(everyone, to_numbers(documents["mention_count"]).clip(0))
    lengths = to_numbers(mentions["end_char"]) - to_numbers(mentions["start_char"])

    def agree(rows: pa.Table, other: pa.Table, indices: Array, *columns: str) -> bool:
        expected = take(other.select(columns), indices)
        return all(rows[name].equals(expected[name]) for name in columns)

    checks = [
        (
            layout.DOCUMENTS,
            "disagrees with the ledger",
            agree(documents, ledger, np.flatnonzero(shown), "pmid", "version"),
        ),
        (
            layout.HIDDEN,
            "disagrees with the ledger",
            agree(hidden, ledger, np.flatnonzero(live & ~shown), "pmid", "version"),
        ),
        (layout.MENTIONS, "disagrees with documents/", agree(mentions, documents, owners, "pmid", "year")),
        (
            layout.TEXTS,
            "disagrees with documents/",
            agree(texts, documents, everyone if keeps_text else everyone[:0], "pmid", "title"),
        ),
        (
            layout.MENTIONS,
            "has a text that does not fit its offsets",
            np.array_equal(lengths, to_numbers(pc.utf8_length(mentions["text"]))),
        ),
    ]
    return [(table, fault) for table, fault, holds in checks if not holds]
