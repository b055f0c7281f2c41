import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulktag.core.errors import InputError
from bulktag.readers import medline
from tests.readers.pubmed_oracle import article, article_set, read

RECORD = """PMID- 11
OWN - NLM
DP  - 2019 Mar-Apr
TI  - TNF-α in the
      liver.
AB  - BACKGROUND: Little is known of β cells. EGFR: a receptor. MATERIALS AND
      METHODS: We looked (twice). AIM: None.
AD  - Somewhere, with a line like
      TI  - this one.
PT  - Journal Article
PT  - Review
TA  - J Invented
SO  - J Invented. 2019 Mar-Apr;1:1.
"""
SAME_AS_XML = article(
    11,
    "TNF-α in the liver.",
    "<Journal><JournalIssue><PubDate><MedlineDate>2019 Mar-Apr</MedlineDate></PubDate></JournalIssue></Journal>"
    '<Abstract><AbstractText Label="BACKGROUND">Little is known of β cells. EGFR: a receptor.</AbstractText>'
    '<AbstractText Label="MATERIALS AND METHODS">We looked (twice).</AbstractText>'
    '<AbstractText Label="AIM">None.</AbstractText></Abstract><PublicationTypeList>'
    "<PublicationType>Journal Article</PublicationType><PublicationType>Review</PublicationType></PublicationTypeList>",
    "<MedlineJournalInfo><MedlineTA>J Invented</MedlineTA></MedlineJournalInfo>",
)


def test_a_record_equals_its_xml_and_a_gene_is_no_label():
    assert read(RECORD) == read(article_set(SAME_AS_XML))


@pytest.mark.parametrize(
    ("fields", "title", "abstract"),
    [
        ("TT  - Titre.\nBTI - Book.", "Titre.", ""),
        ("BTI - Book.\nAB  - UNLABELLED: Text &amp; <i>. RESULTS: More.", "Book.", "Text &amp; <i>. RESULTS: More."),
        ("OAB - Non.\nOABL- fre\nOAB - Yes,\n      this.\nOABL- eng\nOAB - Later.", "", "Yes, this."),
        ("OAB - Other.\nAB  - Own.", "", "Own."),
    ],
)
def test_the_rules_for_text_are_those_of_xml(fields, title, abstract):
    (row,) = read(f"PMID- 1\n{fields}\n")
    assert (row["title"], row["abstract"]) == (title, abstract)


@given(
    st.lists(st.sampled_from(["TP53", "β-cell", "PMID-", "AB", "-", "x\u00a0y", "𝛽.", "a:"]), max_size=30),
    st.integers(8, 80),
    st.integers(1, 50),
    st.sampled_from(["\n", " \r\n", "\r"]),
)
def test_wrapping_and_chunks_change_nothing(words, width, chunk_bytes, line_end):
    text = " ".join(words)
    wrapped = "\n      ".join(textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False))
    rows = read((RECORD * 20 + f"\nPMID- 2\nAB  - {wrapped}\nSO  - J.\n" * 2).replace("\n", line_end), chunk_bytes)
    assert [row["abstract"] for row in rows[20:]] == [text, text]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_limit_is_on_a_record_however_the_file_was_saved(monkeypatch, mark, line_end):
    monkeypatch.setattr(medline, "MAX_RECORD_BYTES", 1000)
    saved = f"{mark}{RECORD}\n".replace("\n", line_end) * 20
    assert len(read(saved, 100)) == 20
    with pytest.raises(InputError, match="nor the rest of one at line 281"):
        read(saved + "stray", 100)


def test_a_book_ends_without_a_source():
    assert len(read(RECORD + "\nPMID- 2\nBTI - A book\n")) == 2


@pytest.mark.parametrize("chunk_bytes", [None, 100])
@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        (b"PMID- 2\nAB  - It stops in the mid", "cut short: it ends at line 262"),
        (b"PMID- 2\nAB  - A line that\nlost its indent.\nSO  - J.", "neither a field nor the rest of one at line 263"),
        (b"PMID- 2\nTI  - Caf\xe9\nSO  - J.", "not UTF-8 at line 262"),
        (b"PMID- 2\nTI  - A\x00Bad\nSO  - J.", "control character at line 262"),
        (b"SO  - J.PMID- 2\nTI  - Lost.\nSO  - J.", "without its PMID line, at line 262"),
        (b"PMID- two\nSO  - J.", "impossible PMID 'two' after PMID 11"),
    ],
)
def test_faults_name_their_cause_and_place(ending, cause, chunk_bytes):
    with pytest.raises(InputError, match=cause):
        read(RECORD.encode() * 20 + ending, chunk_bytes)


@pytest.mark.parametrize("name", ["pubmed-balloongui-set.nbib", "pubmed-butyrylcho-set.txt", "pubmed_result2.txt"])
def test_real_saves(real_data, name):
    data = (real_data / "pubmed" / "downloads" / name).read_bytes()
    rows = read(data)
    assert len(rows) == data.count(b"PMID- ")
    assert sum(bool(row["abstract"]) for row in rows) == data.count(b"\nAB  - ")
    assert all(row["title"] and row["year"] and row["journal"] for row in rows)


def test_real_labels_are_found_again_in_running_text(real_data):
    rows = read((real_data / "pubmed" / "records" / "records-4.xml.gz").read_bytes())
    saved = read("".join(f"PMID- {row['pmid']}\nAB  - {row['abstract']}\n" for row in rows))
    assert [row["abstract"] for row in saved] == [row["abstract"] for row in rows]
    assert sum(ours["labels"] == theirs["labels"] for ours, theirs in zip(saved, rows, strict=True)) > 0.98 * len(rows)
