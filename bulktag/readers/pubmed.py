"""Reading a PubMed file into batches of records."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
from isal import igzip, isal_zlib
from lxml import etree

from bulktag.core.errors import InputError
from bulktag.readers.records import RECORD_SCHEMA

_INPUT_NAME = re.compile(r"(?!\.|readme).*\.(xml|nbib|txt)(\.gz)?", re.IGNORECASE | re.DOTALL)


def is_pubmed_name(path: Path) -> bool:
    """Whether a file found in a folder is an input, going by its name alone."""
    return bool(_INPUT_NAME.fullmatch(path.name))


def read_records(file: BinaryIO, name: str) -> Iterator[pa.RecordBatch]:
    """Yield the file's records and deletions in order."""
    source: Any = io.BufferedReader(_Raw(file))
    if source.peek(2)[:2] == b"\x1f\x8b":
        source = igzip.open(source)
    rows: list[dict[str, Any]] = []
    tags = ("PubmedArticle", "PubmedBookArticle", "MedlineCitation", "DeleteCitation")
    try:
        events = etree.iterparse(source, tag=tags, resolve_entities=False, huge_tree=True)
        for _, element in events:
            parent = element.getparent()
            if parent is not None and parent.getparent() is None:
                rows += _rows(element)
                element.clear()
            if len(rows) >= 2000:
                yield pa.RecordBatch.from_pylist(rows, RECORD_SCHEMA)
                rows = []
        if events.root.tag not in ("PubmedArticleSet", "MedlineCitationSet"):  # type: ignore[attr-defined]
            raise InputError(f"{name} is not PubMed XML. Download it again.")
    except (etree.XMLSyntaxError, EOFError, igzip.BadGzipFile, isal_zlib.error, ValueError) as error:
        raise InputError(f"{name} is damaged: {error}. Download it again.") from None
    if rows:
        yield pa.RecordBatch.from_pylist(rows, RECORD_SCHEMA)


class _Raw(io.RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        self.file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _squeeze(text: str) -> str:
    return re.sub(r"[ \t\r\n]{2,}|[\t\r\n]", " ", text).strip(" ")


def _text(element: Any) -> str:
    return "" if element is None else _squeeze("".join(element.itertext()))


def _key(pmid: Any) -> dict[str, Any]:
    return {"pmid": int(_text(pmid)), "version": int(pmid.get("Version", 1))}


def _abstract(parts: list[Any]) -> tuple[str, list[int]]:
    abstract, labels = "", []
    for part in parts:
        if text := _text(part):
            abstract += " " if abstract else ""
            label = _squeeze(part.get("Label", ""))
            if label not in ("", "UNLABELLED"):
                labels += [len(abstract), len(abstract) + len(label) + 1]
                abstract += f"{label}: "
            abstract += text
    return abstract, labels


def _rows(element: Any) -> list[dict[str, Any]]:
    if element.tag == "DeleteCitation":
        empty = {"deleted": True, "title": "", "abstract": "", "publication_types": [], "labels": []}
        return [_key(pmid) | empty for pmid in element.findall("PMID")]
    citation = element if element.tag == "MedlineCitation" else element[0]

    def first(*paths: str) -> str:
        return next(filter(None, (_text(citation.find(path)) for path in paths)), "")

    abstract, labels = _abstract(citation.xpath("Article/Abstract/AbstractText | Abstract/AbstractText"))
    if not abstract:
        abstract, labels = _abstract(citation.xpath("OtherAbstract[not(@Language) or @Language='eng'][1]/AbstractText"))
    date = "Article/Journal/JournalIssue/PubDate/"
    year = re.search(r"\d{4}", first(date + "Year", date + "MedlineDate", "Book/PubDate/Year"))
    titles = ("Article/ArticleTitle", "ArticleTitle", "Article/VernacularTitle", "VernacularTitle", "Book/BookTitle")
    types = citation.xpath("Article/PublicationTypeList/PublicationType | PublicationType")
    row = {
        "deleted": False,
        "year": year and int(year[0]),
        "journal": first("MedlineJournalInfo/MedlineTA", "Article/Journal/ISOAbbreviation") or None,
        "title": first(*titles),
        "abstract": abstract,
        "publication_types": list(filter(None, map(_text, types))),
        "labels": labels,
    }
    return [_key(citation.find("PMID")) | row]
