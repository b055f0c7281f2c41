import codecs
import gzip
import io
import tracemalloc
from pathlib import Path

import pytest

from bulktag.core.errors import InputError
from bulktag.readers.pubmed import BATCH_BYTES, BATCH_RECORDS, is_pubmed_name, read_records
from bulktag.readers.records import MAX_DEPTH, MAX_RECORD_BYTES, RECORD_SCHEMA
from tests.readers.pubmed_oracle import article, article_set, read

XML = article_set(article(1, "Café\nau lait"), article(2))
NBIB = "PMID- 1\nTI  - Café\n      au lait\nSO  - J.\n\nPMID- 2\nTI  - A title.\nSO  - J.\n"
SAVED_FORMS = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip in members": lambda text: gzip.compress(text[:30].encode()) + gzip.compress(text[30:].encode()) + bytes(9),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "CRCRLF": lambda text: text.replace("\n", "\r\r\n"),
    "UTF-16": lambda text: text.replace('"1.0"', '"1.0" encoding="utf-8"').encode("utf-16"),
    "UTF-16 BE, gzip": lambda text: gzip.compress(codecs.BOM_UTF16_BE + text.encode("utf-16-be")),
    "blank lines": lambda text: f"\n \n{text}\n\n",
    "no last line end": str.rstrip,
}


def batches(xml):
    return list(read_records(io.BytesIO(xml.encode()), "in.xml"))


@pytest.mark.parametrize("chunk_bytes", [None, 1])
@pytest.mark.parametrize("text", [XML, NBIB], ids=["xml", "nbib"])
@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_read_alike(form, text, chunk_bytes):
    assert read(SAVED_FORMS[form](text), chunk_bytes) == read(XML)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [XML, NBIB], ids=["xml", "nbib"])
def test_downloads_appended_into_one_file(text, encoding):
    assert read(text.encode(encoding) * 3) == read(XML) * 3


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "windows-1252", "UTF8"])
def test_a_declared_encoding_is_followed(encoding):
    assert read(XML.replace('"1.0"', f'"1.0" encoding="{encoding}"').encode(encoding)) == read(XML)


PACKED = gzip.compress(XML.encode())
LATIN = XML.replace('"1.0"', '"1.0" encoding="latin1"').encode("latin1")
ERROR_REPLY = '<?xml version="1.0"?>\n<eFetchResult><ERROR>Empty id list - nothing todo</ERROR></eFetchResult>'
PAGE = "<!DOCTYPE html>\n<html><head><title>502 Bad Gateway</title></head></html>"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (gzip.compress(b" \n"), "is empty"),
        (PACKED[:-5], "cut short"),
        (PACKED[:5], "cut short"),
        (PACKED[:-8] + bytes(4) + PACKED[-4:], "damaged gzip"),
        (PACKED + b"trailing junk", "damaged gzip"),
        (gzip.compress(PACKED), "Unpack it first"),
        (b"PK\x03\x04rest", "Unpack it first"),
        (XML.encode("utf-16")[:-1], "marked as utf-16"),
        (XML.replace('"1.0"', '"1.0" encoding="hex"'), "unknown encoding hex"),
        (XML.encode("latin1"), "not well-formed XML at line 3"),
        (LATIN + XML.encode(), "different encodings"),
        (PAGE, "an HTML page"),
        (XML + PAGE, "an HTML page.* at line 7"),
        (NBIB + PAGE, "an HTML page.* at line 9"),
        (ERROR_REPLY, "error reply from E-utilities .*Empty id list"),
        (XML + ERROR_REPLY + XML, "error reply from E-utilities .* at line 7"),
        (article_set(article(), "<ERROR>Backend failed</ERROR>"), "error reply .*Backend failed.* at line 4"),
        ('{"error":"API rate limit exceeded","count":"4"}', "error reply .*API rate limit exceeded"),
        ("<eSearchResult><Count>3</Count></eSearchResult>", "ESearch"),
        ('\ufeffPMID,Title,Authors\n"1","A title","Nobody"\n', 'CSV format.*choose Save and then the format "PubMed"'),
        ("PMID;Title;Authors\r\n".encode("utf-16"), "CSV format"),
        ("1: A title. J Invented. 2020;1:1. PMID: 1.\n", "Summary format"),
        ("\n1. J Invented. 2020;1:1.\n\nA title.\n\nPMID: 1 [Indexed for MEDLINE]\n", "Abstract format"),
        ("J Invented. 2020;1:1.\n\nA title.\n\nPMID: 1\n", "Abstract format"),
        ("31452104\r\n31437182\r\n", "list of PMIDs"),
        ("TY  - JOUR\nTI  - A title.\nER  -\n", "RIS"),
        ("Notes on TP53.", "bulktag text --file"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_refusals_name_the_file_and_the_cause(data, cause):
    with pytest.raises(InputError, match=rf"^in\.xml .*{cause}"):
        read(data)


def test_a_failing_disk_is_an_input_error():
    class Failing:
        def read(self, size):
            raise OSError(5, "Input/output error")

    with pytest.raises(InputError, match=r"^in\.xml cannot be read: Input/output error"):
        list(read_records(Failing(), "in.xml"))


@pytest.mark.parametrize("data", [XML.encode() + b"\n" * 3_000_000, PACKED + bytes(3_000_000)], ids=["plain", "gzip"])
def test_the_file_is_read_to_its_end(data):
    file = io.BytesIO(data)
    list(read_records(file, "in.xml"))
    assert file.tell() == len(data)


def test_batches_are_bounded_in_records():
    found = batches(article_set(*map(article, range(1, 5001))))
    assert max(map(len, found)) == BATCH_RECORDS
    assert [pmid for batch in found for pmid in batch["pmid"].to_pylist()] == list(range(1, 5001))
    assert all(batch.schema == RECORD_SCHEMA for batch in found)


def test_batches_are_bounded_in_bytes():
    found = batches(article_set(*[article(title="x" * 100_000)] * 150))
    assert max(batch.nbytes for batch in found) < 2 * BATCH_BYTES


def test_memory_does_not_grow_with_the_file():
    def peak(records):
        file = io.BytesIO(article_set(article(title="word " * 200) * records).encode())
        tracemalloc.start()
        assert sum(map(len, read_records(file, "in.xml"))) == records
        _, highest = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return highest

    read(XML)
    assert peak(60_000) < 1.2 * peak(10_000)


def test_a_very_large_record_is_read():
    assert read(article_set(article(title="β &lt; 1. " * 1_000_000)))[0]["title"] == ("β < 1. " * 1_000_000).strip()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: article_set(article(title="x" * (MAX_RECORD_BYTES + 3_000_000))), "line 3 .* limit of 32 MB"),
        (lambda: "PMID- 1\nTI  - " + "x" * MAX_RECORD_BYTES, "line 1 .* limit of 32 MB"),
        (lambda: article_set(article(title="<i>" * MAX_DEPTH + "</i>" * MAX_DEPTH)), "line 3 .* over 256 deep"),
        (lambda: article_set(article(title="<h1/>" * 700_000)), "line 3 .* tags unlike PubMed's"),
        (lambda: gzip.compress(XML.encode()) + gzip.compress(b" " * 10**6) * 1000, "over 250 times its size"),
    ],
)
def test_limits(make, cause):
    with pytest.raises(InputError, match=cause):
        read(make())


@pytest.mark.parametrize("name", ["pubmed26n0001.xml.gz", "A B.XML", "é.nbib", "set.TXT", "set.nbib.GZ"])
def test_names_of_inputs(name):
    assert is_pubmed_name(Path("folder", name))


@pytest.mark.parametrize(
    "name", ["a.xml.gz.md5", "README.txt", "readme.TXT", "a_stats.html", "._a.xml", "deleted.pmids.gz", "a.xml.gz.part"]
)
def test_names_of_other_files(name):
    assert not is_pubmed_name(Path("folder", name))
