"""Fuzz the readers of PubMed files: `python tests/readers/fuzz_pubmed.py -max_total_time=60`. It needs `atheris`.

Kernels run with bounds checks. XML must pass exactly where lxml passes it, with the rows of a plain parse; and any
input must read alike in whatever chunks it comes, or fail with an `InputError`. Make each find a test.
"""

import gzip
import os
import sys
import tempfile
from pathlib import Path

# numba's cache does not tell checked kernels from unchecked ones.
SCRATCH = tempfile.TemporaryDirectory()
os.environ.update(NUMBA_BOUNDSCHECK="1")
os.environ.setdefault("BULKTAG_CACHE", SCRATCH.name)

import atheris  # noqa: E402
from pubmed_oracle import article, article_set, is_well_formed, plain_parse, read  # noqa: E402

from bulktag.core.errors import InputError  # noqa: E402
from bulktag.readers import medline, pubmed_xml, refusals, stream  # noqa: E402

PROSE = """β <i a='>' b="&lt;">&#x3b2;&#946;</i><!-- c --><![CDATA[<&]]><?p i?><m:h1/> ]&amp;"""
ABSTRACT = f'<Abstract><AbstractText Label="AIM &gt;">{PROSE}</AbstractText></Abstract>'
NBIB = "PMID- 1\r\nDP  - 2020\r\nTI  - β\r\n      b.\r\nAB  - AIM: a. RESULTS: b\r\nOAB - c\r\nOABL- eng\r\nSO  - J\r\n"
XML = article_set(article(inside=ABSTRACT), "<DeleteCitation><PMID>2</PMID></DeleteCitation>")
FILES = [XML.encode(), NBIB.encode() * 2, NBIB.encode("utf-16"), gzip.compress(XML.encode())]
FILES.append(b'<!DOCTYPE a SYSTEM "b" [<!-- c -->]><PubmedArticleSet/><?d?>' + XML.encode())
# The first byte of an input picks its place: a whole file, a field, a dropped element, or an attribute.
PLACES = [
    "@",
    article_set(article(title="@")),
    article_set(article(after="<Dropped>@</Dropped>")),
    article_set(article(inside=ABSTRACT.replace("Label", "@ Label"))),
]
SEEDS = [*(b"\0" + file for file in FILES), b"\1" + PROSE.encode(), b"\2" + PROSE.encode(), b"\3a = '&#9;' b=\"c\""]
# The fuzzer cannot see into kernels, so it is told the pieces that they look for.
WORDS = ["<i>", "</i>", "/>", "<!--", "-->", "<![CDATA[", "]]>", "<?", "?>", "&#x", "&#", "&apos;", " a='b'", "N" * 31]


def rows_or_none(data, chunk_bytes=None):
    try:
        return read(data, chunk_bytes)
    except InputError:
        return None


def check(data):
    place = data[0] % len(PLACES) if data else 0
    file = PLACES[place].encode().replace(b"@", data[1:])
    rows = rows_or_none(file)
    if place:
        assert (rows is not None) == is_well_formed(file)
        assert rows is None or rows == plain_parse(file)
    if rows is not None:
        # Chunks this small may split a long prolog, which real ones never do.
        assert rows_or_none(file, len(data) % 61 + 20) in ([rows] if place else [rows, None])


def main():
    for module in (medline, pubmed_xml, refusals, stream):
        for function in vars(module).values():
            if getattr(function, "__module__", None) == module.__name__ and hasattr(function, "__code__"):
                atheris.instrument_func(function)
    corpus = Path(SCRATCH.name, "corpus")
    corpus.mkdir()
    for number, seed in enumerate(SEEDS):
        (corpus / str(number)).write_bytes(seed)
        check(seed)
    words = Path(SCRATCH.name, "words")
    words.write_text("".join(f'"{word}"\n' for word in WORDS))
    atheris.Setup([*sys.argv, "-len_control=0", "-max_len=1000", f"-dict={words}", str(corpus)], check)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
