"""Users' lists of genes and of PMIDs: an entry on each line, all on one line, or a column of a table."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from bulktag.core.errors import InputError
from bulktag.core.wording import counted
from bulktag.readers.tables import (
    Layout,
    cells,
    find_header,
    guess_separator,
    heading,
    is_column_number,
    read_rows,
    read_table,
)
from bulktag.readers.textfile import first_lines

MAX_GENES = 1_000_000
MAX_PMIDS = 10_000_000

# The most exact first. Where a table has several, each row takes the first that it fills.
_GENE_HEADINGS = (
    *("entrez_id", "entrezid", "entrez", "entrez_gene_id", "entrezgene_id", "ncbi_gene_id", "gene_id", "geneid"),
    *("symbol", "symbols", "gene_symbol", "gene_symbols", "hgnc_symbol", "approved_symbol", "gene", "genes"),
    *("gene_name", "gene_names", "external_gene_name", "family", "source_id", "name", "names"),
)
_PMID_HEADINGS = ("pmid", "pmids", "pubmed_id", "pubmed_ids", "pubmedid", "pubmed")
_ENSEMBL = re.compile(r"ENS[A-Z]*G\d{11}")
_PMID = re.compile(r"(?:pmid:?\s*|(?:https?://)?[a-z.]+\.nih\.gov/(?:pubmed/)?)?0*([1-9]\d{0,9})(?:\.0+|/)?", re.I)
_GROUPED = re.compile(r"\d{1,3}(?:[,.'\s]\d{3}){2}")  # as a spreadsheet shows a number
_MISSING = {"", "-", "NA", "N/A", "#N/A", "NaN", "NULL"}
_HEAD_LINES = 100
_PADDING = " \t\xa0\ufeff\u200b"

log = logging.getLogger(__name__)


def read_genes(path: Path, column: str | None = None) -> list[str]:
    return _entries(path, _GENE_HEADINGS, column, MAX_GENES)


def read_pmids(path: Path, column: str | None = None) -> list[int]:
    pmids = []
    for entry in _entries(path, _PMID_HEADINGS, column, MAX_PMIDS):
        digits = re.sub(r"\D", "", entry) if _GROUPED.fullmatch(entry) else entry
        if not (found := _PMID.fullmatch(digits)):
            raise InputError(f'{path}: "{entry[:80]}" is not a PMID. Remove it, or head the column of PMIDs "PMID".')
        pmids.append(int(found[1]))
    return list(dict.fromkeys(pmids))


def _entries(path: Path, headings: Sequence[str], column: str | None, limit: int) -> list[str]:
    entries: dict[str, None] = {}
    for entry in filter(None, _read(path, headings, column)):
        entries[entry] = None
        if len(entries) > limit:
            raise InputError(f"{path}: more than {limit:,} entries. Split the list.")
    if not entries:
        raise InputError(f"{path}: the list is empty.")
    return list(entries)


def _read(path: Path, headings: Sequence[str], column: str | None) -> Iterator[str]:
    lines = first_lines(path, _HEAD_LINES)
    filled = [line for line in lines if line.strip(f"{_PADDING},;") and not line.startswith("#")]
    wanted = [column] if column and not is_column_number(column) else headings
    if header := find_header(lines, lambda layout: any(map(layout.has, wanted))):
        if above := sum(line in filled for line in lines[: header.skipped_lines - 1]):
            log.info("%s: skipped %s above the header.", path, counted(above, "line"))
        for values in _rows(path, header, [column] if column else list(filter(header.has, headings))):
            if heading(values[0]) not in header.headings:
                yield next((value for value in values if not _ENSEMBL.match(value)), values[0])
    elif wanted is not headings:
        raise InputError(f'{path}: no column is headed "{column}". Give a heading from the file, or a number from 1.')
    elif len(filled) == 1 and len(lines) < _HEAD_LINES and not column:
        yield from _pasted(filled[0])
    else:
        layout = Layout(guess_separator(filled) or "\t")
        yield from (_alone(path, values) for values in _rows(path, layout, [column] if column else []))


def _rows(path: Path, layout: Layout, columns: list[str]) -> Iterator[list[str]]:
    """The filled cells of each row that has any, and is no comment: those in `columns`, or else all."""
    blocks: Iterator[Iterable[Sequence[str]]] = (rows.to_pylist() for _, rows in read_rows(path, layout))
    if columns:
        tables = read_table(path, layout, columns)
        blocks = (zip(*(array.to_pylist() for array in table.columns), strict=True) for table in tables)
    for row in chain.from_iterable(blocks):
        values = [value for cell in row if (value := cell.strip(_PADDING)) not in _MISSING]
        if values and not values[0].startswith("#"):
            yield values


def _pasted(line: str) -> list[str]:
    """The entries of a list that is all on one line."""
    separator = guess_separator([line])
    entries = cells(line, separator) if separator else re.sub(r"(?i)\bpmid:?\s+", "", line).split()
    return [entry.strip(f"{_PADDING}\"'") for entry in entries]


def _alone(path: Path, values: list[str]) -> str:
    if len(values) > 1:
        raise InputError(
            f'{path}: the line with "{values[0][:80]}" has several cells, and no header says which to take. '
            "Give --column, by heading or number, or put one entry on each line."
        )
    return values[0].rstrip(",;")
