"""What a plain lxml parse of a whole file gives, and the small files that the readers' tests are made of."""

import io
import re
from unittest import mock

from lxml import etree

from bulktag.readers import stream, window
from bulktag.readers.pubmed import read_records


class OnlyRead:
    def __init__(self, data):
        self.read = io.BytesIO(data).read


def read(data, chunk_bytes=None):
    """Our reader's rows. With `chunk_bytes`, it sees only that much at a time after the first hundred bytes."""
    data = data.encode() if isinstance(data, str) else data
    with (
        mock.patch.object(stream, "CHUNK_BYTES", chunk_bytes or stream.CHUNK_BYTES),
        mock.patch.object(stream, "_HEAD_BYTES", 100 if chunk_bytes else stream._HEAD_BYTES),
        mock.patch.object(window, "MAX_MATCH_BYTES", 100 if chunk_bytes else window.MAX_MATCH_BYTES),
    ):
        batches = list(read_records(OnlyRead(data), "in.xml"))
    for batch in batches:
        batch.validate(full=True)
    return [row for batch in batches for row in batch.to_pylist()]


def article(pmid=1, title="A title.", inside="", after="", version=' Version="1"'):
    """`inside` goes into `Article`, and `after` behind it."""
    return (
        f"<PubmedArticle><MedlineCitation><PMID{version}>{pmid}</PMID><Article><ArticleTitle>{title}</ArticleTitle>"
        f"{inside}</Article>{after}</MedlineCitation></PubmedArticle>\n"
    )


def article_set(*records):
    """The records start at line 3, one to a line."""
    return f'<?xml version="1.0"?>\n<PubmedArticleSet>\n{"".join(records)}</PubmedArticleSet>\n'


def is_well_formed(data):
    """By XML 1.0 alone: NLM's DTD, which is never loaded, may be what declares a namespace."""
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
    try:
        etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        return not parser.error_log.filter_from_fatals()
    return True


def plain_parse(data):
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, recover=True)
    rows = []
    for element in etree.fromstring(data, parser).iterchildren(etree.Element):
        if element.tag in ("DeleteCitation", "DeleteDocument"):
            nothing = {
                "year": None,
                "journal": None,
                "title": "",
                "abstract": "",
                "publication_types": [],
                "labels": [],
            }
            rows += [{**_key(pmid), "deleted": True, **nothing} for pmid in element.findall("PMID")]
        else:
            rows.append(_record(element.xpath("(. | *)[self::MedlineCitation or self::BookDocument]")[0]))
    return rows


def _record(citation):
    def texts(*paths):
        return [text for path in paths for element in citation.xpath(path) if (text := _text(element))]

    abstract, labels = _abstract(citation.xpath("Article/Abstract/AbstractText | Abstract/AbstractText"))
    if not abstract:
        english = "OtherAbstract[not(normalize-space(@Language)) or normalize-space(@Language) = 'eng']"
        abstract, labels = _abstract(citation.xpath(english + "[1]/AbstractText"))
    dates = texts("(Article/Journal/JournalIssue | Book)/PubDate/*[self::Year or self::MedlineDate]")
    year = re.search("[0-9]{4}", dates[0]) if dates else None
    titles = texts("(Article | .)/ArticleTitle", "(Article | .)/VernacularTitle", "Book/BookTitle")
    return {
        **_key(citation.find("PMID")),
        "deleted": False,
        "year": (int(year[0]) or None) if year else None,
        "journal": next(iter(texts("MedlineJournalInfo/MedlineTA", "Article/Journal/ISOAbbreviation")), None),
        "title": titles[0] if titles else "",
        "abstract": abstract,
        "publication_types": texts("(Article/PublicationTypeList | .)/PublicationType"),
        "labels": labels,
    }


def _key(pmid):
    return {"pmid": int(_text(pmid)), "version": int(pmid.get("Version", "").strip() or 1)}


def _abstract(parts):
    abstract, labels = "", []
    for part in filter(_text, parts):
        abstract += " " if abstract else ""
        label = _squeeze(part.get("Label", ""))
        if label not in ("", "UNLABELLED"):
            labels += [len(abstract), len(abstract) + len(label) + 1]
            abstract += f"{label}: "
        abstract += _text(part)
    return abstract, labels


def _text(element):
    return _squeeze(element.xpath("string()"))


def _squeeze(text):
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")
