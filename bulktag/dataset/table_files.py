"""Streaming rows into one file for other tools: CSV, TSV, JSON Lines, JSON or Parquet."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bulktag.core.errors import RefusedError
from bulktag.core.files import atomic_write

Batches = Iterable[pa.RecordBatch]
Writer = Callable[[BinaryIO, pa.Schema, Batches], None]

_ROW_GROUP_BYTES = 32 << 20
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_NUMBER = r"^[+-]?\d+(\.\d+)?$"
# Besides what JSON must escape: other line ends, and characters that would steer a terminal.
_ESCAPED = r'["\\\x00-\x1f\x7f-\x9f\x{2028}-\x{202e}\x{2066}-\x{2069}]'


def write_table(path: Path, schema: pa.Schema, batches: Batches) -> None:
    """Write the format that the extension names. The file appears whole or not at all."""
    write = writer_for(path)
    with atomic_write(path) as file:
        write(file, schema, batches)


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
    text = pc.if_else(column.is_valid(), _json(column), "") if pa.types.is_nested(column.type) else _text(column)
    formulas = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _NUMBER))
    text = _change(text, formulas, lambda cells: _join(["'", cells]))
    # A spreadsheet may take any of these signs for the separator, and so find a formula inside a cell.
    unsafe = pc.match_substring_regex(text, rf'["\r\n{separator}]|[,;\t]\s*[=+\-@]')
    return _change(text, unsafe, lambda cells: _join(['"', pc.replace_substring(cells, '"', '""'), '"']))


def _write_json_lines(file: BinaryIO, schema: pa.Schema, batches: Batches) -> None:
    for batch in batches:
        _write_lines(file, _objects(batch))


def _write_json_array(file: BinaryIO, schema: pa.Schema, batches: Batches) -> None:
    lead = b"["
    for batch in filter(len, batches):
        file.writelines([lead, _concatenated(_objects(batch), ",\n")])
        lead = b",\n"
    file.write(b"[]\n" if lead == b"[" else b"]\n")


def _objects(batch: pa.RecordBatch) -> pa.Array:
    members = [_join([f"{json.dumps(name)}: ", _json(batch[place])]) for place, name in enumerate(batch.schema.names)]
    return _join(["{", _join(members, ", "), "}"])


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
}
