"""CSV and TSV as spreadsheets and scripts save them, read as batches of strings."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.arrays import Array
from bulktag.core.errors import InputError
from bulktag.readers.textfile import MAX_LINE, abridged, blocks, split_lines

SEPARATORS = ("\t", ",", ";", "|")


@dataclass(frozen=True)
class Layout:
    """How to read a table. One without a header has no `headings`."""

    separator: str = "\t"
    headings: tuple[str, ...] = ()
    skipped_lines: int = 0  # the header, and any title above it

    def find(self, column: str) -> int | None:
        """The place of a column given by its heading, or by its number from 1."""
        if heading(column) in self.headings:
            return self.headings.index(heading(column))
        return int(column) - 1 if is_column_number(column) else None

    def has(self, *columns: str) -> bool:
        return all(heading(column) in self.headings for column in columns)


class Rows(NamedTuple):
    numbers: Array  # from 1, at the first row below the header
    columns: list[pa.Array]


@lru_cache
def heading(cell: str) -> str:
    """Headings are the same in any letter case, and with a space, a hyphen or an underscore between words."""
    return re.sub(r"[\s_-]+", "_", cell.strip().lstrip("#").strip()).casefold()


def list_columns(headings: Sequence[str]) -> str:
    return abridged(", ".join(filter(None, headings)), 1000) or "none"


def is_column_number(column: str) -> bool:
    return re.fullmatch(r"[1-9]\d{0,4}", column) is not None


def cells(line: str, separator: str) -> list[str]:
    csv.field_size_limit(MAX_LINE)
    return next(csv.reader([line], delimiter=separator)) if len(separator) == 1 else line.split(separator)


def find_header(
    lines: Sequence[str], is_wanted: Callable[[Layout], bool], separator: str | None = None
) -> Layout | None:
    """The first of a file's first `lines` that is a wanted header, whatever separates its cells."""
    for number, line in enumerate(lines, 1):
        for candidate in [separator] if separator else SEPARATORS:
            layout = Layout(candidate, tuple(map(heading, cells(line, candidate))), number)
            if is_wanted(layout):
                return layout
    return None


def guess_separator(lines: Sequence[str]) -> str | None:
    """A tab if any line has one, else the separator that most lines have; None for a single column."""
    filled = [line for line in lines if line.strip()]
    if any("\t" in line.strip() for line in filled):
        return "\t"
    counts = {separator: sum(len(cells(line, separator)) > 1 for line in filled) for separator in ("~|~", *SEPARATORS)}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > len(filled) / 2 else None


def read_table(
    path: Path, layout: Layout, columns: Sequence[str], skip: Callable[[str], bool] | None = None
) -> Iterator[Rows]:
    """The cells of `columns`, exactly as typed. A row that ends early has empty cells; a repeated header is skipped.

    Blocks of lines that `skip` accepts are neither parsed nor numbered.
    """
    places = [_place(path, layout, column) for column in columns]
    for numbers, rows in read_rows(path, layout, skip):
        yield Rows(numbers, [_column(rows, place) for place in places])


def read_rows(
    path: Path, layout: Layout, skip: Callable[[str], bool] | None = None
) -> Iterator[tuple[Array, pa.ListArray]]:
    """Block by block, the number of each row and all its cells."""
    count, unfinished = 0, ""
    for block in chain(blocks(path, layout.skipped_lines), [""]):
        if not unfinished and (not block or (skip and skip(block))):
            continue
        rows, unfinished = _split_rows(unfinished + block, layout.separator, bool(block), path, count)
        if not len(rows):
            continue
        numbers = np.arange(count + 1, count + 1 + len(rows))
        count += len(rows)
        _check_widths(path, layout, rows, numbers)
        if repeated := _repeated_headers(layout, rows):
            kept = np.delete(np.arange(len(rows)), repeated)
            rows, numbers = rows.take(kept), numbers[kept]
        yield numbers, rows


def _place(path: Path, layout: Layout, column: str) -> int:
    place = layout.find(column)
    if place is None or (layout.headings and place >= len(layout.headings)):
        raise InputError(f'{path}: no column "{column}". Its columns are: {list_columns(layout.headings)}.')
    if layout.headings.count(heading(column)) > 1:
        raise InputError(f'{path}: two columns are headed "{column}". Rename one.')
    return place


def _column(rows: pa.ListArray, place: int) -> pa.Array:
    offsets = rows.offsets.to_numpy()
    wanted = offsets[:-1] + place
    return rows.values.take(pa.array(wanted, mask=wanted >= offsets[1:])).fill_null("")


def _check_widths(path: Path, layout: Layout, rows: pa.ListArray, numbers: Array) -> None:
    """A cell beyond the header means that a separator inside a cell has shifted the row."""
    if not layout.headings or pc.max(pc.list_value_length(rows)).as_py() <= len(layout.headings):
        return
    beyond = pc.list_slice(rows, len(layout.headings))
    filled = pc.list_parent_indices(beyond).filter(pc.not_equal(pc.utf8_trim_whitespace(beyond.flatten()), ""))
    if len(filled):
        raise InputError(
            f"{path}: row {numbers[filled[0].as_py()]} below the header has more cells than the header. "
            f"Put quotes around each cell that holds {layout.separator!r}."
        )


def _repeated_headers(layout: Layout, rows: pa.ListArray) -> list[int]:
    """Files that were appended to one another keep their headers."""
    if len(layout.headings) < 2:
        return []
    first = pc.ascii_lower(pc.utf8_ltrim(_column(rows, 0), "#\ufeff "))
    suspects = pc.indices_nonzero(pc.equal(first, layout.headings[0])).to_pylist()
    return [row for row in suspects if tuple(heading(c.lstrip("\ufeff")) for c in rows[row].as_py()) == layout.headings]


def _split_rows(block: str, separator: str, goes_on: bool, path: Path, rows_before: int) -> tuple[pa.ListArray, str]:
    """The block's whole rows, and the start of one that may end in the next block."""
    opens_quote = '"' in block and (block[0] == '"' or any(f'{sign}"' in block for sign in (separator, "\n", "\r")))
    if not opens_quote or len(separator) > 1:
        return pc.split_pattern(split_lines(block), separator), ""
    lines = io.StringIO(block, newline="").readlines()
    flat: list[str] = []
    offsets = [0]
    try:
        for row in _take_quoted_rows(lines, separator, goes_on):
            flat += row
            offsets.append(len(flat))
    except csv.Error:
        raise InputError(
            f"{path}: row {rows_before + len(offsets)} has a quote that is never closed, or text after a closing "
            'quote. Put quotes around the whole cell, and write each quote inside it as "".'
        ) from None
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), pa.array(flat, pa.string())), "".join(lines)


def _take_quoted_rows(lines: list[str], separator: str, goes_on: bool) -> Iterator[list[str]]:
    """Parse `lines`, and leave in the list only those of an unfinished last row."""
    csv.field_size_limit(MAX_LINE)
    done = failed = 0
    while (first := done) < len(lines):
        # A quote that stays open before the line that failed would fail there too, so it need not be followed.
        tried = range(first, first + 1 if first < failed else len(lines))
        reader = csv.reader(map(lines.__getitem__, tried), delimiter=separator, strict=True)
        try:
            for row in reader:
                done = first + reader.line_num
                yield row
        except csv.Error:
            if goes_on and first + reader.line_num == len(lines) and sum(map(len, lines[done:])) <= MAX_LINE:
                break
            if separator != "\t":
                raise
            # Spreadsheets quote the cells of a TSV. Scripts do not, so there a quote is just a character.
            yield lines[done].rstrip("\r\n").split(separator)
            done, failed = done + 1, max(failed, first + reader.line_num - 1)
    del lines[:done]
