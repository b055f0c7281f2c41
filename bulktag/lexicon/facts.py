"""Sources that hold no gene names, but what linking weighs: papers, orthologs, organisms and the like."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.errors import InputError
from bulktag.lexicon.lexicon import Cue
from bulktag.readers.tables import Layout, find_header, read_table
from bulktag.readers.textfile import first_lines

PAPERS = pa.schema({"gene_id": pa.int64(), "papers": pa.int64()})
ORTHOLOGS = pa.schema({"group": pa.int64(), "tax_id": pa.int32(), "gene_id": pa.int64()})
DISCONTINUED = pa.schema({"gene_id": pa.int64()})
ORGANISMS = pa.schema({"tax_id": pa.int32(), "name": pa.string(), "kind": pa.string()})
USUAL_SENSES = pa.schema({"name": pa.string(), "usual_symbol": pa.string()})

CUES = {
    "scientific": Cue.BYSTANDER,
    "common": Cue.BYSTANDER,
    "organism": Cue.ORGANISM,
    "vertebrate": Cue.VERTEBRATE,
    "cell line": Cue.CELL_LINE,
    "hint": Cue.HINT,
    "tool": Cue.BYSTANDER,
}


class Facts:
    """Tables in the schemas above, gathered from any number of sources."""

    def __init__(self) -> None:
        self._tables: defaultdict[pa.Schema, list[pa.Table]] = defaultdict(list)

    def add(self, table: pa.Table) -> None:
        self._tables[table.schema].append(table)

    def table(self, schema: pa.Schema) -> pa.Table:
        return pa.concat_tables([schema.empty_table(), *self._tables[schema]]).combine_chunks()


def _count_papers(gene_ids: pa.Array) -> list[pa.Array]:
    return list(pc.value_counts(gene_ids).flatten())


def _pairs_to_groups(*columns: pa.Array) -> list[pa.Array]:
    """NCBI pairs one gene of a group with each of the others. Negative numbers keep these groups from other files'."""
    tax_ids, gene_ids, other_tax_ids, other_gene_ids = columns
    groups = pc.negate(gene_ids)
    return [pa.concat_arrays(pair) for pair in ([groups] * 2, [tax_ids, other_tax_ids], [gene_ids, other_gene_ids])]


class _Format(NamedTuple):
    what: str
    header: str  # all of it, so that a user's table of names with some of these columns is not mistaken for one
    columns: str
    schema: pa.Schema
    convert: Callable[..., list[pa.Array]] = lambda *columns: list(columns)

    def heads(self, layout: Layout) -> bool:
        return layout.has(*self.header.split()) and len(layout.headings) == len(self.header.split())


_FORMATS = [
    _Format("paper counts", "gene_id n_papers", "gene_id n_papers", PAPERS),
    _Format("paper counts", "tax_id GeneID PubMed_ID", "GeneID", PAPERS, _count_papers),
    _Format("orthologs", "group tax_id gene_id", "group tax_id gene_id", ORTHOLOGS),
    _Format(
        "orthologs",
        "tax_id GeneID relationship Other_tax_id Other_GeneID",
        "tax_id GeneID Other_tax_id Other_GeneID",
        ORTHOLOGS,
        _pairs_to_groups,
    ),
    _Format("discontinued IDs", "gene_id", "gene_id", DISCONTINUED),
    _Format(
        "discontinued IDs",
        "tax_id GeneID Discontinued_GeneID Discontinued_Symbol Discontinue_Date",
        "Discontinued_GeneID",
        DISCONTINUED,
    ),
    _Format("names of organisms", "tax_id name kind", "tax_id name kind", ORGANISMS),
    _Format("usual senses", "name usual_symbol", "name usual_symbol", USUAL_SENSES),
]


def read_facts(path: Path) -> tuple[str, Iterator[pa.Table]] | None:
    """What a file holds, in words, and its rows; None if it is not one of these sources."""
    lines = first_lines(path)
    layout = find_header(lines[:5], lambda layout: any(known.heads(layout) for known in _FORMATS))
    if layout is None:
        return None
    if len(layout.headings) == 1 and any(map(str.isalpha, "".join(lines[layout.skipped_lines :]))):
        return None  # a list of names under the heading `gene_id`
    found = next(known for known in _FORMATS if known.heads(layout))
    return found.what, (_table(path, found, rows.columns) for rows in read_table(path, layout, found.columns.split()))


def _table(path: Path, found: _Format, columns: list[pa.Array]) -> pa.Table:
    cells = pa.record_batch([pc.utf8_trim_whitespace(column) for column in columns], found.columns.split())
    cells = cells.filter(pc.not_equal(pc.binary_join_element_wise(*cells.columns, ""), ""))
    try:
        typed = [
            cells[name] if name in ("name", "kind", "usual_symbol") else cells[name].cast(pa.float64()).cast(pa.int64())
            for name in cells.column_names
        ]
        table = pa.table(found.convert(*typed), found.schema.names).cast(found.schema)
    except pa.ArrowInvalid as error:
        raise InputError(f"{path}: these {found.what} need whole numbers ({error}). Mend that row.") from None
    if found.schema == ORGANISMS:
        table = table.set_column(2, "kind", pc.utf8_lower(table["kind"]))
        if unknown := set(pc.unique(table["kind"]).to_pylist()) - CUES.keys():
            raise InputError(f'{path}: "{min(unknown)}" is no kind of organism name. Use one of: {", ".join(CUES)}.')
    return table
