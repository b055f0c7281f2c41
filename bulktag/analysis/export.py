"""The selected papers and mentions in other tools' formats. DuckDB spells out each document, a stretch at a time."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import pyarrow as pa
from isal import igzip

from bulktag.analysis.scan import Scan
from bulktag.core.errors import RefusedError
from bulktag.core.files import atomic_write
from bulktag.dataset.manifest import Manifest
from bulktag.dataset.table_files import WRITERS, write_joined

_STRETCH = 100_000
_BATCH_ROWS = 2048
_MACROS = Path(__file__).with_name("export.sql")
_EXTENSIONS = {".pubtator": "pubtator", ".xml": "bioc-xml", ".json": "bioc-json", ".jsonl": "jsonl", ".csv": "csv"}
_SOURCE = "PubMed, courtesy of the U.S. National Library of Medicine; tagged by bulktag"
_UNIT = "Unicode code points"

# A row for each span: one that names several genes has all their IDs.
_SPANS = """(
    SELECT pmid, start_char, end_char, section, text, max(score) AS score,
        if(count(gene_id) = 0 AND count(family) > 0, 'FamilyName', 'Gene') AS type,
        list(coalesce(gene_id::VARCHAR, family, source_id)).list_distinct().list_sort().array_to_string(';') AS ids
    FROM exported GROUP BY ALL)"""
_PASSAGES = f"""(
    SELECT pmid, in_order(list((start_char, 0, {{0}})) FILTER (section = 'title')) AS in_title,
        in_order(list((start_char, 0, {{0}})) FILTER (section != 'title')) AS in_abstract
    FROM {_SPANS} GROUP BY pmid)"""
_ANNOTATION = "_annotation(pmid, start_char, end_char, text, type, ids, score)"
_MENTIONS = """(
    SELECT pmid, in_order(list((start_char, gene_id, struct_pack(
        section, sentence, start_char, end_char, text, score := shortest(score), gene_id, symbol, tax_id, family,
        source_id)))) AS mentions
    FROM exported GROUP BY pmid)"""


class _Layout(NamedTuple):
    """A file is `head`, then each paper's `document` (SQL, over `annotations` too) with `between`, then `tail`."""

    annotations: str
    document: str
    head: str = ""
    between: str = ""
    tail: str = ""


def choose_format(asked: str | None, path: Path) -> str:
    extension = Path(path.name.lower().removesuffix(".gz")).suffix
    chosen = asked.lower() if asked else _EXTENSIONS.get(extension, "")
    if chosen == "bioc":
        return "bioc-json" if extension == ".json" else "bioc-xml"
    if chosen not in _EXTENSIONS.values():
        cause = f"--format {asked}: no such format" if asked else f"{path}: the extension names no format"
        raise RefusedError(f"{cause}. Give --format pubtator, bioc, bioc-xml, bioc-json, jsonl or csv.")
    return chosen


def require_text(folder: Path, manifest: Manifest, format_: str) -> None:
    if format_ not in ("jsonl", "csv") and not manifest.keeps_text:
        raise RefusedError(
            f"{folder}: {format_} needs the abstracts, and this dataset does not keep them. Run `bulktag tag` or "
            "`bulktag sync` again with --rebuild --keep-text, or download the papers you need from PubMed and tag "
            "that file into a new folder. jsonl and csv need no text."
        )


def export(scan: Scan, format_: str, path: Path) -> int:
    """Write the file, whole or not at all. Return the number of its documents; for CSV, of its mentions."""
    require_text(scan.dataset.folder, scan.manifest, format_)
    scan.connection.execute(_MACROS.read_text(encoding="utf-8"))
    count = 0

    def batches(query: str) -> Iterator[pa.RecordBatch]:
        nonlocal count
        for stretch in scan.stretches(_STRETCH):
            exported = f"WITH exported AS (FROM scored WHERE {scan.chosen}) {query}"
            for batch in scan.connection.sql(scan.within(stretch, exported)).to_arrow_reader(_BATCH_ROWS):
                count += len(batch)
                yield batch

    with atomic_write(path) as draft, ExitStack() as stack:
        file = draft
        if path.suffix.lower() == ".gz":
            file = cast(BinaryIO, stack.enter_context(igzip.IGzipFile("", "wb", fileobj=draft, mtime=0)))
        if format_ == "csv":
            schema = scan.connection.sql("FROM mentions LIMIT 0").to_arrow_table().schema
            WRITERS["csv"](file, schema, batches("FROM exported ORDER BY pmid, start_char, gene_id"))
        else:
            layout = _layout(format_, scan.manifest)
            documents = (batch[0] for batch in batches(_documents(scan, layout)))
            write_joined(file, documents, layout.head, layout.between, layout.tail)
    return count


def _documents(scan: Scan, layout: _Layout) -> str:
    # Asking for genes or species means the papers that have them.
    join = "JOIN" if scan.subjects or scan.species else "LEFT JOIN"
    texts = "JOIN (SELECT pmid, abstract FROM texts) USING (pmid)" if scan.manifest.keeps_text else ""
    return f"SELECT {layout.document} FROM papers {texts} {join} {layout.annotations} USING (pmid) ORDER BY pmid"


def _layout(format_: str, manifest: Manifest) -> _Layout:
    day = (manifest.updated or date.today().isoformat())[:10].replace("-", "")
    passages = "(pmid, year, journal, retracted, title, abstract, in_title, in_abstract)"
    if format_ == "pubtator":
        return _Layout(_PASSAGES.format(f"pubtator{_ANNOTATION}"), f"pubtator_document{passages}")
    if format_ == "bioc-xml":
        head = (
            '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection>'
            f'<source>{_SOURCE}</source><date>{day}</date><key></key><infon key="offsets">{_UNIT}</infon>\n'
        )
        return _Layout(_PASSAGES.format(f"xml{_ANNOTATION}"), f"xml_document{passages}", head, "", "</collection>\n")
    if format_ == "bioc-json":
        collection = {"source": _SOURCE, "date": day, "key": "", "infons": {"offsets": _UNIT}, "documents": []}
        head = json.dumps(collection).removesuffix("]}") + "\n"
        return _Layout(_PASSAGES.format(f"json{_ANNOTATION}"), f"json_document{passages}", head, ",\n", "\n]}\n")
    fields = f"pmid, year, journal, publication_types, title{', abstract' * manifest.keeps_text}"
    return _Layout(_MENTIONS, f"one_line(struct_pack({fields}, mentions := coalesce(mentions, []))) || chr(10)")
