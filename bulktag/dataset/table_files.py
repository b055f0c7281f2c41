"""Streaming rows into one file for other tools: CSV, TSV, JSON Lines, JSON, Parquet or an Excel workbook."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bulktag.core.errors import RefusedError

Batches = Iterable[pa.RecordBatch]
Writer = Callable[[BinaryIO, pa.Schema, Batches], None]

_ROW_GROUP_BYTES = 32 << 20
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_NUMBER = r"^[+-]?\d+(\.\d+)?$"
_SHEET_NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?(e[+-]?\d+)?")
# Besides what JSON must escape: other line ends, and characters that would steer a terminal.
_ESCAPED = r'["\\\x00-\x1f\x7f-\x9f\x{2028}-\x{202e}\x{2066}-\x{2069}]'


def writer_for(path: Path) -> Writer:
    if (writer := WRITERS.get(path.suffix.lower().lstrip("."))) is None:
        raise RefusedError(f"{path}: the extension must name a format. End it in one of: .{', .'.join(WRITERS)}.")
    return writer


def _write_parquet(file: BinaryIO, schema: pa.Schema, batches: Batches) -> None:
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for group in _row_groups(batches):
            writer.write_table(pa.Table.from_batches(group, schema))


def _row_groups(batches: Batches) -> Iterator[list[pa.RecordBatch]]:
    group, size = [], 0
    for batch in filter(len, batches):
        group.append(batch)
        size += batch.nbytes
        if size >= _ROW_GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _write_delimited(separator: str, file: BinaryIO, schema: pa.Schema, batches: Batches) -> None:
    file.write(f"{separator.join(_cells(pa.array(schema.names), separator).to_pylist())}\n".encode())
    for batch in batches:
        _write_lines(file, _join([_cells(column, separator) for column in batch.columns], separator))


def _cells(column: pa.Array, separator: str) -> pa.Array:
    """Quoted only where needed. Text that a spreadsheet would run as a formula is led by an apostrophe."""
    if _is_number(column):
        return column.cast(pa.string()).fill_null("")
    text = _plain(column)
    formulas = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _NUMBER))
    text = _change(text, formulas, lambda cells: _join(["'", cells]))
    # A spreadsheet may take any of these signs for the separator, and so find a formula inside a cell.
    unsafe = pc.match_substring_regex(text, rf'["\r\n{separator}]|[,;\t]\s*[=+\-@]')
    return _change(text, unsafe, lambda cells: _join(['"', pc.replace_substring(cells, '"', '""'), '"']))


def _write_json_lines(file: BinaryIO, schema: pa.Schema, batches: Batches) -> None:
    for batch in batches:
        _write_lines(file, _objects(batch))


def _write_json_array(file: BinaryIO, schema: pa.Schema, batches: Batches) -> None:
    write_joined(file, map(_objects, filter(len, batches)), "[", ",\n", "]\n")


def write_joined(file: BinaryIO, texts: Iterable[pa.Array], head: str, between: str, tail: str) -> None:
    """Nothing is written until the first text has come, so an early failure prints no `head`."""
    lead, empty = head, True
    for array in filter(len, texts):
        file.writelines([lead.encode(), _concatenated(array, between)])
        lead, empty = between, False
    file.write(f"{head * empty}{tail}".encode())


def _write_workbook(file: BinaryIO, schema: pa.Schema, batches: Batches) -> None:
    """Each text is a string cell, so that none becomes a date, a formula or a link."""
    from xlsxwriter import Workbook

    with TemporaryDirectory() as scratch, Workbook(file, {"constant_memory": True, "tmpdir": scratch}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        # The text format keeps SEPT9 from becoming a date when its cell is edited.
        as_text, bold = workbook.add_format({"num_format": "@"}), workbook.add_format({"bold": True})
        for place, field in enumerate(schema):
            sheet.set_column(place, place, max(len(field.name) + 2, 22 if pa.types.is_string(field.type) else 11))
        rows = (row for batch in batches for row in zip(*map(_sheet_values, batch.columns), strict=True))
        for number, row in enumerate(chain([schema.names], rows)):
            for place, value in enumerate(row):
                if isinstance(value, str):
                    failed = sheet.write_string(number, place, value, as_text if number else bold)
                else:
                    failed = sheet.write(number, place, value)
                if failed:
                    raise RefusedError(
                        "A spreadsheet holds at most 1,048,576 rows, and 32,767 characters in a cell. "
                        "Ask for less, or write .csv or .parquet."
                    )


def _sheet_values(column: pa.Array) -> list[object]:
    if pa.types.is_boolean(column.type):
        return list(column.to_pylist())
    texts = _plain(column).to_pylist()
    if not _is_number(column):
        return [text or None for text in texts]
    # A spreadsheet keeps 15 digits, and has no infinity.
    return [float(text) if _SHEET_NUMBER.fullmatch(text) else text or None for text in texts]


def _objects(batch: pa.RecordBatch) -> pa.Array:
    keys = (f"{', ' if place else '{'}{json.dumps(name)}: " for place, name in enumerate(batch.schema.names))
    return _join([*chain.from_iterable(zip(keys, map(_json, batch.columns), strict=True)), "}"])


def _json(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        return _dumped(column)
    if pa.types.is_floating(column.type):
        digits = pc.if_else(pc.is_finite(column), column, None).cast(pa.string())
        return pc.replace_substring_regex(digits, r"^-?\d+$", r"\0.0").fill_null("null")
    if _is_number(column):
        return column.cast(pa.string()).fill_null("null")
    text = _text(column)
    quoted = _join(['"', text, '"'])
    quoted = _change(quoted, pc.match_substring_regex(text, _ESCAPED), lambda cells: _dumped(_unquoted(cells)))
    return pc.if_else(column.is_valid(), quoted, "null")


def _unquoted(cells: pa.Array) -> pa.Array:
    return pc.utf8_slice_codeunits(cells, 1, -1)


def _dumped(column: pa.Array) -> pa.Array:
    return pa.array([json.dumps(value, default=str) for value in column.to_pylist()], pa.string())


def _is_number(column: pa.Array) -> bool:
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    return any(is_kind(column.type) for is_kind in kinds)


def _plain(column: pa.Array) -> pa.Array:
    return pc.if_else(column.is_valid(), _json(column), "") if pa.types.is_nested(column.type) else _text(column)


def _text(column: pa.Array) -> pa.Array:
    try:
        return column.cast(pa.string()).fill_null("")
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # bytes, intervals
        return pa.array(["" if value is None else str(value) for value in column.to_pylist()], pa.string())


def _change(text: pa.Array, chosen: pa.Array, how: Callable[[pa.Array], pa.Array]) -> pa.Array:
    return pc.replace_with_mask(text, chosen, how(text.filter(chosen))) if chosen.true_count else text


def _join(parts: list[pa.Array | str], separator: str = "") -> pa.Array:
    return pc.binary_join_element_wise(*parts, separator)


def _write_lines(file: BinaryIO, lines: pa.Array) -> None:
    if len(lines):
        file.writelines([_concatenated(lines, "\n"), b"\n"])


def _concatenated(lines: pa.Array, separator: str) -> pa.Buffer:
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), separator)[0].as_buffer()


# Each takes an open file, so they also serve for standard output.
WRITERS: dict[str, Writer] = {
    "csv": partial(_write_delimited, ","),
    "tsv": partial(_write_delimited, "\t"),
    "jsonl": _write_json_lines,
    "json": _write_json_array,
    "parquet": _write_parquet,
    "xlsx": _write_workbook,
}
