"""Users' own names: one a line, or a table with a column of names and perhaps one of IDs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.errors import InputError
from bulktag.lexicon.names import Kind
from bulktag.lexicon.sources.batches import leave_out, name_batch, null_if_empty
from bulktag.readers.tables import Layout, find_header, guess_separator, is_column_number, read_table

# Over a column that is given by number or stands alone, these are a heading and not a name.
_HEADINGS = {"name", "names", "gene", "genes", "symbol", "symbols", "gene_name", "gene_symbol", "protein", "gene_id"}
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DATE = rf"^(\d\d?-{_MONTH}(-\d+)?|\d{{4}}-\d\d-\d\d( 00:00:00)?|\d\d?[/.]\d\d?[/.]\d{{4}})$"


@dataclass(frozen=True)
class TableOptions:
    """How to read a user's table. A column is given by its heading, or by its number from 1."""

    separator: str | None = None
    name_column: str | None = None  # by default `name`, or the only column
    id_column: str | None = None  # by default `id`, if there is one
    where: tuple[str, str] | None = None  # keep the rows that have this (column, value), in any letter case


def read_list(path: Path, lines: list[str], table: TableOptions, left_out: Counter[str]) -> Iterator[pa.RecordBatch]:
    return _read_rows(path, lines, *_layout(path, lines, table), table, left_out)


def _read_rows(
    path: Path, lines: list[str], layout: Layout, name_column: str, table: TableOptions, left_out: Counter[str]
) -> Iterator[pa.RecordBatch]:
    id_column = table.id_column or ("id" if layout.has("id") else None)
    left_out += Counter({"above the header": sum(bool(line.strip()) for line in lines[: layout.skipped_lines][:-1])})
    filter_column, value = table.where or (name_column, None)
    for rows in read_table(path, layout, [name_column, id_column or name_column, filter_column]):
        columns = [pc.utf8_trim(rows.columns[0], " \t\xa0\ufeff"), *rows.columns[1:]]
        if value is not None:
            others = pc.not_equal(pc.utf8_lower(pc.utf8_trim_whitespace(columns[2])), value.strip().lower())
            columns = leave_out(columns, others, "not chosen by the row filter", left_out)
        nameless = pc.and_(pc.equal(columns[0], ""), pc.not_equal(pc.utf8_trim_whitespace(columns[1]), ""))
        columns = leave_out(columns, nameless, "an ID without a name", left_out)
        columns = leave_out(columns, pc.starts_with(columns[0], "#"), "comment", left_out)
        columns = leave_out(columns, pc.utf8_is_decimal(columns[0]), "only a number", left_out)
        dates = pc.match_substring_regex(columns[0], _DATE)
        names, ids, _ = leave_out(columns, dates, "turned into a date by a spreadsheet", left_out)
        yield name_batch([(Kind.LISTED, names)], **({"source_id": null_if_empty(ids)} if id_column else {}))


def _layout(path: Path, lines: list[str], table: TableOptions) -> tuple[Layout, str]:
    """The table's layout, and its column of names."""
    name_column = table.name_column or "name"
    given = [name_column, table.id_column, table.where[0] if table.where else None]
    headings = [column for column in given if column and not is_column_number(column)]
    if headings and (layout := find_header(lines, lambda layout: layout.has(*headings), table.separator)):
        return layout, name_column

    separator = table.separator or guess_separator([line for line in lines if not line.startswith("#")])
    if table.name_column is None and separator is None:
        name_column, headings = "1", headings[1:]
    if headings:
        raise InputError(
            f"{path}: not a known gene database, and no header has the column {' and '.join(map(repr, headings))}. "
            "Give the column of names with --name-column, by heading or number (for one name a line: "
            "--name-column 1 --separator tab)."
        )
    place = slice(int(name_column) - 1, int(name_column))
    header = find_header(lines[:5], lambda layout: bool(_HEADINGS & {*layout.headings[place]}), separator or "\t")
    return header or Layout(separator or "\t"), name_column
