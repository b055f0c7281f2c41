"""Users' own texts and their IDs, from plain text, CSV, TSV, JSON Lines or Parquet."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, islice, starmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bulktag.core.arrays import Array
from bulktag.core.errors import InputError, RefusedError
from bulktag.readers.tables import Layout, cells, find_header, guess_separator, heading, list_columns, read_table
from bulktag.readers.textfile import abridged, first_lines, line_batches

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".json"}
_BATCH_ROWS, _BATCH_BYTES = 2000, 16_000_000
_PARQUET_FAULTS = (pa.ArrowException, OSError, UnicodeError)
_decode_json = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None).decode


class Texts(NamedTuple):
    """Batches with the columns of `keys` (`row`, from 1, and perhaps `id`), and then `text`."""

    keys: pa.Schema
    batches: Iterator[pa.RecordBatch]


def read_texts(path: Path, column: str | None = None, id_column: str | None = None) -> Texts:
    """Plain text has a text on each line. A table's columns are by default `text`, and `id` if it has one."""
    if _is_parquet(path):
        return _read_parquet(path, column, id_column)
    lines = first_lines(path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if not (column or id_column or suffix in _TABLE_SUFFIXES):
        return Texts(_keys(None), starmap(_batch, _numbered(line_batches(path))))
    if "".join(lines).lstrip().startswith("{") or "json" in suffix:
        return _read_json_lines(path, column, id_column)
    return _read_table(path, lines, column, id_column)


def _keys(id_type: pa.DataType | None) -> pa.Schema:
    return pa.schema([pa.field("row", pa.int64(), nullable=False), *([] if id_type is None else [("id", id_type)])])


def _batch(rows: Any, text: pa.Array, ids: pa.Array | None = None) -> pa.RecordBatch:
    return pa.record_batch({"row": rows} | ({} if ids is None else {"id": ids}) | {"text": text})


def _choose(path: Path, names: Sequence[str], column: str | None, id_column: str | None) -> list[str]:
    """The file's own spelling of the column of texts, and of that of IDs if there is one."""
    spelled = {heading(name): name for name in names} | {name: name for name in names}
    chosen = []
    for option, wanted in {"--column": column or "text", "--id": id_column or ("id" in spelled and "id")}.items():
        if not wanted:
            continue
        if (name := spelled.get(wanted) or spelled.get(heading(wanted))) is None:
            known = list_columns(names)
            raise RefusedError(f'{path}: no column "{wanted}". Choose one with {option}; its columns are: {known}.')
        if names.count(name) > 1:
            raise InputError(f'{path}: two columns are headed "{wanted}". Rename one.')
        chosen.append(name)
    return chosen


def _numbered(batches: Iterator[Any]) -> Iterator[tuple[Array, Any]]:
    """Each batch, after the numbers of its rows."""
    first = 1
    for batch in batches:
        yield np.arange(first, first + len(batch)), batch
        first += len(batch)


def _read_table(path: Path, lines: list[str], column: str | None, id_column: str | None) -> Texts:
    layout = find_header(lines, lambda layout: layout.has(column or "text", *filter(None, [id_column])))
    if layout is None:  # the likeliest header, so that the refusal can list its columns
        separator = guess_separator(lines) or "\t"
        rows = (cells(line, separator) for line in lines)
        layout = Layout(separator, tuple(max(rows, key=lambda row: min(sum(map(bool, row)), 2), default=[])))
    chosen = _choose(path, layout.headings, column, id_column)
    batches = (_batch(rows.numbers, *rows.columns) for rows in read_table(path, layout, chosen))
    return Texts(_keys(pa.string() if chosen[1:] else None), batches)


def _is_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(5)
    return start == b"PAR1\x15" or path.suffix.lower() == ".parquet"  # text may well open with the gene PAR1


def _read_parquet(path: Path, column: str | None, id_column: str | None) -> Texts:
    def damaged(error: Exception) -> InputError:
        return InputError(f"{path}: not a whole Parquet file ({abridged(error).strip()}). Copy or write it again.")

    def batches() -> Iterator[pa.RecordBatch]:
        try:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            row_bytes = max([1, *(group.total_byte_size // max(group.num_rows, 1) for group in groups)])
            size = min(_BATCH_ROWS, _BATCH_BYTES // row_bytes + 1)
            for rows, batch in _numbered(file.iter_batches(size, columns=list(set(chosen)), use_threads=False)):
                batch.validate(full=True)  # the reader takes on trust that strings are UTF-8, and so do kernels
                yield _batch(rows, *(batch[name].cast(kind) for name, kind in zip(chosen, types, strict=True)))
        except _PARQUET_FAULTS as error:
            raise damaged(error) from None

    try:
        file = pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
        schema = file.schema_arrow
        chosen = _choose(path, schema.names, column, id_column)
    except _PARQUET_FAULTS as error:
        raise damaged(error) from None
    text_type, *id_types = (_plain(schema.field(name).type) for name in chosen)
    if text_type not in (pa.string(), pa.large_string(), pa.binary(), pa.null()):
        raise RefusedError(
            f'{path}: the column "{chosen[0]}" holds {text_type}, not text. Choose another with --column.'
        )
    types = [pa.large_string(), *id_types]
    return Texts(_keys(id_types[0] if id_types else None), batches())


def _plain(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else pa.string() if kind == pa.string_view() else kind


def _read_json_lines(path: Path, column: str | None, id_column: str | None) -> Texts:
    def batches() -> Iterator[pa.RecordBatch]:
        for part in filter(None, map(list, _json_blocks(path))):
            text, *ids = (pa.array([_cell(path, *row, name) for row in part], pa.string()) for name in chosen)
            yield _batch([number for number, _ in part], text, *(values.cast(id_type) for values in ids))

    names = {name: None for _, row in islice(chain.from_iterable(_json_blocks(path)), _BATCH_ROWS) for name in row}
    chosen = _choose(path, list(names), column, id_column)
    id_type = None
    if chosen[1:]:  # a column has one type, and it has to be known before the first row is written
        values = (row.get(chosen[1]) for block in _json_blocks(path) for _, row in block)
        numeric = all(value is None or (type(value) is int and abs(value) < 1 << 63) for value in values)
        id_type = pa.int64() if numeric else pa.string()
    return Texts(_keys(id_type), batches())


def _json_blocks(path: Path) -> Iterator[Iterator[tuple[int, dict[str, Any]]]]:
    return (_json_objects(path, numbers, lines) for numbers, lines in _numbered(line_batches(path)))


def _json_objects(path: Path, numbers: Array, lines: pa.Array) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in zip(numbers.tolist(), lines.to_pylist(), strict=True):
        if not (line := line.strip("\ufeff \t")):
            continue
        try:
            row = _decode_json(line)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise InputError(f"{path}: line {number} is not a JSON object. Write JSON Lines: one object on each line.")
        yield number, row


def _cell(path: Path, number: int, row: dict[str, Any], name: str) -> bytes | None:
    value = row.get(name)
    if isinstance(value, list | dict):
        raise InputError(f'{path}: on line {number}, "{name}" is a list or an object. Make it a string.')
    # Half of a surrogate pair becomes one question mark, so offsets hold.
    return None if value is None else (value if isinstance(value, str) else json.dumps(value)).encode(errors="replace")
