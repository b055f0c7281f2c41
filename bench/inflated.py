"""Make a dataset as large as PubMed, by repeating the tagged rows of a few files under new PMIDs.

    python -m bench.inflated FOLDER OUT --documents 40000000

FOLDER holds files with NLM's names. OUT is a whole dataset, which `bulktag tag` can update and `verify` accepts.
"""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bulktag.core.arrays import Array
from bulktag.dataset import events, layout
from bulktag.dataset.columns import between
from bulktag.dataset.commit import Draft, commit
from bulktag.dataset.parts import PartWriter
from bulktag.dataset.schemas import SCHEMAS
from bulktag.dataset.status import open_dataset, read_status
from bulktag.run.tagging import tag_files

FILE_RECORDS = 30_000
_SAMPLE_RECORDS = 200_000


def inflate(folder: Path, out: Path, documents: int, mentions_each: float, keep_text: bool, model: str | None) -> None:
    tag_files(folder, out, model=model, keep_text=keep_text)
    manifest = open_dataset(out)
    tables = (pq.read_table(out / table) for table in (layout.DOCUMENTS, layout.MENTIONS, layout.TEXTS))
    sample = events.from_rows(*tables).slice(0, _SAMPLE_RECORDS).combine_chunks()
    chances = _chances(np.diff(sample["mentions"].chunk(0).offsets), mentions_each)

    work = out / layout.UPDATE
    work.mkdir()
    random = np.random.default_rng(0)
    drafts: list[Draft] = []
    for start in range(0, documents + 1, layout.RANGE_SIZE):
        pmids = np.arange(max(start, 1), min(start + layout.RANGE_SIZE, documents + 1))
        picked = sample.take(random.choice(len(sample), len(pmids), p=chances))
        drafts += _write_range(work, start, picked.set_column(0, sample.schema.field(0), [pmids]), keep_text)

    sizes = np.diff([*range(0, documents, FILE_RECORDS), documents]).tolist()
    name = f"pubmed{(manifest.baseline or 0) % 100}n{{:04}}.xml.gz"
    manifest.inputs = [
        replace(manifest.inputs[0], path=name.format(rank), rank=rank, records=size, deletions=0, documents=size)
        for rank, size in enumerate(sizes, 1)
    ]
    obsolete = list(manifest.parts)
    kept = [layout.part_name(layout.GENES), layout.part_name(layout.TEXTS)]
    manifest.parts = {name: manifest.parts[name] for name in kept}
    commit(out, layout.UPDATE, manifest, drafts, obsolete)
    shutil.rmtree(work)


def _chances(counts: Array, wanted_mean: float) -> Array:
    """How often to draw each record, so that those with mentions are as common as `wanted_mean` needs."""
    has = counts > 0
    share = min(wanted_mean / counts[has].mean(), 1)
    return np.asarray(np.where(has, share / has.sum(), (1 - share) / (~has).sum()))


def _write_range(work: Path, start: int, rows: pa.Table, keep_text: bool) -> list[Draft]:
    ranks = ((rows["pmid"].to_numpy() - 1) // FILE_RECORDS + 1).astype(np.int32)
    ledger = pa.table([rows["pmid"], rows["version"], rows["deleted"], ranks], schema=SCHEMAS[layout.LEDGER])
    public = (layout.DOCUMENTS, layout.MENTIONS, *([layout.TEXTS] if keep_text else []))
    # In row groups of the size that a merge gives a full range.
    step = layout.RANGE_SIZE // (8 if keep_text else 2)
    writers = {table: PartWriter(layout.part_name(table, start)) for table in public}
    for first in range(0, layout.RANGE_SIZE, step):
        window = between(rows, range(start + first, start + first + step))
        for table, writer in writers.items():
            writer.write(events.to_rows(window, table))
    writers[layout.LEDGER] = PartWriter(layout.part_name(layout.LEDGER, start)).write(ledger)
    return [writer.save(work) for writer in writers.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--documents", type=int, default=40_000_000)
    parser.add_argument("--mentions-each", type=float, default=2.5)
    parser.add_argument("--keep-text", action="store_true")
    parser.add_argument("--model")
    asked = parser.parse_args()
    if asked.out.exists():
        parser.error(f"{asked.out} exists")
    inflate(asked.folder, asked.out, asked.documents, asked.mentions_each, asked.keep_text, asked.model)
    status = read_status(asked.out)
    print(f"{status.documents:,} documents, {status.mentions:,} mentions, {status.bytes / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
