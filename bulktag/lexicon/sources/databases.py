"""The gene databases that come as tables, each known by its header."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from bulktag.lexicon.names import Kind
from bulktag.lexicon.sources.batches import leave_out, name_batch, null_if_empty, numbers
from bulktag.lexicon.taxa import HUMAN_TAXON
from bulktag.readers.tables import Layout, find_header, heading, read_table

# Older releases of gene_info name their columns in a comment, with spaces between them.
_OLD_GENE_INFO = "#Format: tax_id GeneID "


def _gene_info(path: Path, columns: list[pa.Array], left_out: Counter[str]) -> pa.RecordBatch:
    columns = leave_out(columns, pc.equal(columns[2], "NEWENTRY"), "NEWENTRY placeholder", left_out)
    columns = leave_out(columns, pc.equal(columns[-1], "biological-region"), "biological region", left_out)
    tax_id, gene_id, symbol, description, official_symbol, official_name, locus_tag, synonyms, designations, kind = (
        columns
    )
    # A locus that is known only by its trait bears the trait's names: "Allergic rhinitis", "Chordoma".
    description, official_name, synonyms, designations = (
        pc.if_else(pc.equal(kind, "unknown"), "", column)
        for column in (description, official_name, synonyms, designations)
    )
    names = [
        (Kind.SYMBOL, symbol),
        (Kind.FULL_NAME, description),
        (Kind.ALIAS, pc.split_pattern(synonyms, "|")),
        (Kind.ALIAS, _unless_same(official_symbol, symbol)),
        (Kind.ALIAS, _unless_same(locus_tag, symbol)),
        (Kind.DESIGNATION, _unless_same(official_name, description)),
        (Kind.DESIGNATION, pc.split_pattern(designations, "|")),
    ]
    return name_batch(names, gene_id=numbers(path, gene_id, "gene_id"), tax_id=numbers(path, tax_id, "tax_id"))


def _unless_same(names: pa.Array, others: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(names, others), "", names)


def _hgnc(path: Path, columns: list[pa.Array], left_out: Counter[str]) -> pa.RecordBatch:
    withdrawn = pc.match_substring(columns[-1], "withdrawn", ignore_case=True)
    columns = leave_out(columns, withdrawn, "withdrawn entry", left_out)
    hgnc_id, gene_id, symbol, name, aliases, old_symbols, other_names, old_names, _ = columns
    names = [
        (Kind.SYMBOL, symbol),
        (Kind.FULL_NAME, name),
        *((Kind.ALIAS, pc.split_pattern(column, "|")) for column in (aliases, old_symbols)),
        *((Kind.DESIGNATION, pc.split_pattern(column, "|")) for column in (other_names, old_names)),
    ]
    human = pa.repeat(pa.scalar(HUMAN_TAXON, pa.int32()), len(symbol))
    return name_batch(names, gene_id=numbers(path, gene_id, "gene_id"), tax_id=human, source_id=null_if_empty(hgnc_id))


def _families(path: Path, columns: list[pa.Array], left_out: Counter[str]) -> pa.RecordBatch:
    family, name = columns
    return name_batch([(Kind.FAMILY, name)], family=null_if_empty(pc.utf8_trim_whitespace(family)))


def _aliases(path: Path, columns: list[pa.Array], left_out: Counter[str]) -> pa.RecordBatch:
    tax_id, gene_id, name = columns
    ids = {"gene_id": numbers(path, gene_id, "gene_id"), "tax_id": numbers(path, tax_id, "tax_id")}
    return name_batch([(Kind.ALIAS, name)], **ids)


class _Format(NamedTuple):
    known_by: str
    columns: str
    convert: Callable[[Path, list[pa.Array], Counter[str]], pa.RecordBatch]

    def heads(self, layout: Layout) -> bool:
        return layout.has(*self.known_by.split()) and not layout.has("id")  # `id` marks a user's own table


_FORMATS = [
    _Format(
        "tax_id GeneID Symbol Synonyms",
        "tax_id GeneID Symbol description Symbol_from_nomenclature_authority Full_name_from_nomenclature_authority "
        "LocusTag Synonyms Other_designations type_of_gene",
        _gene_info,
    ),
    _Format(
        "hgnc_id symbol alias_symbol",
        "hgnc_id entrez_id symbol name alias_symbol prev_symbol alias_name prev_name status",
        _hgnc,
    ),
    _Format("family_id name", "family_id name", _families),
    _Format("tax_id gene_id name", "tax_id gene_id name", _aliases),
]


def read_database(
    path: Path, lines: list[str], left_out: Counter[str], species: Collection[int]
) -> Iterator[pa.RecordBatch] | None:
    """The names of a file that starts with `lines`; None if it is no known database."""
    if lines and lines[0].startswith(_OLD_GENE_INFO):
        layout: Layout | None = Layout("\t", tuple(map(heading, lines[0].partition("(")[0].split()[1:])), 1)
    else:
        layout = find_header(lines, lambda layout: any(known.heads(layout) for known in _FORMATS))
    if layout is None:
        return None
    found = next((known for known in _FORMATS if known.heads(layout)), _FORMATS[0])  # the old header may lack a column
    can_skip = species and found.convert is _gene_info and (layout.headings[0], layout.separator) == ("tax_id", "\t")
    skip = partial(_has_none_of, species, left_out) if can_skip else None
    return (
        found.convert(path, rows.columns, left_out) for rows in read_table(path, layout, found.columns.split(), skip)
    )


def _has_none_of(species: Collection[int], left_out: Counter[str], block: str) -> bool:
    """NCBI's whole gene_info is sorted by species, so nearly all of its blocks need no parsing."""
    wanted = any(block.startswith(f"{tax_id}\t") or f"\n{tax_id}\t" in block for tax_id in species)
    if wanted or not (block[0].isdigit() and block.endswith("\n")):
        return False
    left_out["gene of another species"] += block.count("\n")
    return True
