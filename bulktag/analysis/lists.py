"""Users' lists of genes and of PMIDs: an entry on each line, all on one line, or a column of a table."""

import re
from collections.abc import Sequence
from pathlib import Path

from bulktag.core.errors import InputError
from bulktag.readers.tables import Layout, cells, find_header, guess_separator, is_column_number, read_table
from bulktag.readers.textfile import first_lines

MAX_GENES = 1_000_000
MAX_PMIDS = 50_000_000

# The most exact first. Where a table has several, each row takes the first that it fills.
_GENE_HEADINGS = (
    *("entrez_id", "entrezid", "entrez", "entrez_gene_id", "entrezgene_id", "ncbi_gene_id", "gene_id", "geneid"),
    *("symbol", "symbols", "gene_symbol", "gene_symbols", "hgnc_symbol", "approved_symbol", "gene", "genes"),
    *("gene_name", "gene_names", "external_gene_name", "family", "source_id", "name", "names"),
)
_PMID_HEADINGS = ("pmid", "pmids", "pubmed_id", "pubmed_ids", "pubmedid", "pubmed")
_ENSEMBL = re.compile(r"ENS[A-Z]*G\d{11}")
_PMID = re.compile(r"(?:pmid:?\s*|(?:https?://)?[a-z.]+\.nih\.gov/(?:pubmed/)?)?0*([1-9]\d{0,9})(?:\.0+|/)?", re.I)
_PADDING = " \t\xa0\ufeff\u200b"


def read_genes(path: Path, column: str | None = None) -> list[str]:
    return _entries(path, _GENE_HEADINGS, column, MAX_GENES)


def read_pmids(path: Path, column: str | None = None) -> list[int]:
    pmids = []
    for entry in _entries(path, _PMID_HEADINGS, column, MAX_PMIDS):
        if not (found := _PMID.fullmatch(entry)):
            raise InputError(f'{path}: "{entry[:80]}" is not a PMID. Remove it, or head the column of PMIDs "PMID".')
        pmids.append(int(found[1]))
    return list(dict.fromkeys(pmids))


def _entries(path: Path, headings: Sequence[str], column: str | None, limit: int) -> list[str]:
    lines = first_lines(path)
    filled = [line for line in lines if line.strip(f"{_PADDING},;") and not line.startswith("#")]
    layout, columns = _layout(path, lines, filled, headings, column)
    entries: dict[str, None] = {}
    for rows in read_table(path, layout, columns):
        for row in zip(*(array.to_pylist() for array in rows.columns), strict=True):
            values = [value for cell in row if (value := cell.strip(_PADDING))]
            if not values or values[0].startswith("#"):
                continue
            if layout.headings or column:
                entries[next((value for value in values if not _ENSEMBL.match(value)), values[0])] = None
            elif len(filled) == 1:
                entries |= dict.fromkeys(_pasted(filled[0]))
            else:
                entries[_alone(path, values)] = None
        if len(entries) > limit:
            raise InputError(f"{path}: more than {limit:,} entries. Split the list.")
    entries.pop("", None)
    if not entries:
        raise InputError(f"{path}: the list is empty.")
    return list(entries)


def _layout(
    path: Path, lines: list[str], filled: list[str], headings: Sequence[str], column: str | None
) -> tuple[Layout, list[str]]:
    """How to read the file, and which of its columns."""
    named = column and not is_column_number(column)
    wanted = [column] if column and named else headings
    if header := find_header(lines, lambda layout: any(map(layout.has, wanted))):
        return header, [column] if column else [heading for heading in headings if header.has(heading)]
    if named:
        raise InputError(f'{path}: no column is headed "{column}". Give a heading from the file, or a number from 1.')
    return Layout(guess_separator(filled) or "\t"), [column] if column else ["1", "2", "3"]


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
