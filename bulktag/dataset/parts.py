"""Reading and writing the Parquet files of the tables."""

import io
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bulktag.core.errors import BulktagError
from bulktag.core.files import atomic_write
from bulktag.dataset import layout
from bulktag.dataset.checksums import checksum_of
from bulktag.dataset.columns import between, concat
from bulktag.dataset.commit import Draft
from bulktag.dataset.manifest import Part
from bulktag.dataset.schemas import schema_of

REMEDY = "Restore the dataset from a backup, or tag it afresh with --rebuild."

REPETITIVE = [
    *("year", "version", "rank", "journal", "publication_types.list.element", "mention_count", "species"),
    *("section", "sentence", "start_char", "end_char", "text", "gene_id", "symbol", "tax_id", "family", "source_id"),
]
_SEARCHED = ["pmid", "year", "gene_id"]


class DamageError(BulktagError):
    """A file of the dataset is not as it was written."""


class PartReader:
    """One file of a table, checked against the manifest. With no `part`, it reads as empty."""

    def __init__(self, root: Path, name: str, part: Part | None) -> None:
        self.schema = schema_of(layout.table_of(name))
        self._groups: list[pq.RowGroupMetaData] = []
        if part:
            self.file = pq.ParquetFile(pa.BufferReader(_read_checked(root / name, part)))
            self._groups = [self.file.metadata.row_group(index) for index in range(self.file.num_row_groups)]

    def read(self, pmids: range) -> pa.Table:
        tables = [
            between(self.file.read_row_group(index, use_threads=False), pmids)
            for index, group in enumerate(self._groups)
            if group.num_rows and (held := group.column(0).statistics).min < pmids.stop and held.max >= pmids.start
        ]
        return concat(tables, self.schema)


class PartWriter:
    """A new file for a table, made in memory and then saved in the work folder for a commit to move."""

    def __init__(self, name: str) -> None:
        self._name, self._rows, self._sink = name, 0, io.BytesIO()
        table = layout.table_of(name)
        self._writer = pq.ParquetWriter(
            self._sink,
            schema_of(table),
            compression="zstd",
            use_dictionary=["tax_id", "species"] if table == layout.GENES else REPETITIVE,
            write_statistics=_SEARCHED,
        )

    def write(self, rows: pa.Table) -> "PartWriter":
        if len(rows):
            self._writer.write_table(rows)
            self._rows += len(rows)
        return self

    def save(self, work: Path) -> Draft:
        self._writer.close()
        data = self._sink.getbuffer()
        draft = Draft(self._name, f"{uuid.uuid4().hex}.draft", Part(self._rows, len(data), str(checksum_of([data]))))
        with atomic_write(work / draft.file) as file:
            file.write(data)
        return draft


def _read_checked(path: Path, part: Part) -> bytes:
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        cause = "missing"
    else:
        if str(checksum_of([data])) == part.checksum:
            return data
        cause = "cut short" if len(data) < part.size else "changed since it was written"
    raise DamageError(f"{path}: {cause}. {REMEDY}")
