"""Small PubMed files, and what a dataset made from them must hold."""

import gzip
import hashlib
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

GENES = {"TP53": 7157, "BRCA1": 672, "MDM2": 4193}
TABLES = ("documents", "mentions", "texts")


class Record(NamedTuple):
    pmid: int
    title: str | None = "TP53 at work"  # None is a deletion
    version: int = 1
    abstract: str = ""


def deletion(pmid, version=1):
    return Record(pmid, None, version)


def xml(records, padding=0):
    parts = []
    for pmid, title, version, abstract in records:
        key = f'<PMID Version="{version}">{pmid}</PMID>'
        body = f"<Abstract><AbstractText>{abstract}</AbstractText></Abstract>" if abstract else ""
        parts.append(
            f"<DeleteCitation>{key}</DeleteCitation>"
            if title is None
            else f"<PubmedArticle><MedlineCitation>{key}<Article><Journal><JournalIssue><PubDate><Year>2001</Year>"
            f"</PubDate></JournalIssue></Journal><ArticleTitle>{title}</ArticleTitle>{body}<PublicationTypeList>"
            "<PublicationType>Review</PublicationType></PublicationTypeList></Article><MedlineJournalInfo>"
            "<MedlineTA>J Test</MedlineTA></MedlineJournalInfo></MedlineCitation></PubmedArticle>"
        )
    return f"<PubmedArticleSet>{''.join(parts)}{' ' * padding}</PubmedArticleSet>".encode()


def write(path, *records, md5=False, large=False):
    """A `large` file gets a task of its own."""
    path.parent.mkdir(parents=True, exist_ok=True)
    data = xml(records, padding=2_200_000 * large)
    path.write_bytes(gzip.compress(data, 0 if large else 6, mtime=0) if path.suffix == ".gz" else data)
    if md5:
        Path(f"{path}.md5").write_text(f"MD5({path.name})= {hashlib.md5(path.read_bytes()).hexdigest()}\n")
    return path


def nlm(folder, number, *records, year=26, **how):
    return write(folder / f"pubmed{year}n{number:04}.xml.gz", *records, **how)


def rows(dataset, table):
    files = sorted((dataset / table).iterdir())
    return [row for file in files for row in pq.ParquetFile(file).read().to_pylist()]


def all_rows(dataset):
    return {table: rows(dataset, table) for table in TABLES}


def titles(dataset):
    return {row["pmid"]: row["title"] for row in rows(dataset, "documents")}


def snapshot(folder):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def replay(files):
    """The records that are current after `files`, each a list of records, in order of rank."""
    last = {}
    for records in files:
        for record in records:
            last[record.pmid, record.version] = record
    shown = {}
    for (pmid, _), record in sorted(last.items()):
        if record.title is not None:
            shown[pmid] = record
    return list(shown.values())
