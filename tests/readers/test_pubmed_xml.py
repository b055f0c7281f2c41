import gzip
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bulktag.core.errors import InputError
from tests.readers.pubmed_oracle import article, article_set, is_well_formed, plain_parse, read

EXAMPLE = Path(__file__).parents[2] / "examples" / "pubmed-sample.xml"


def only(*arguments, **options):
    (row,) = read(article_set(article(*arguments, **options)))
    return row


def abstract(*parts):
    return f"<Abstract>{''.join(parts)}</Abstract>"


def test_the_example_file():
    rows = read(EXAMPLE.read_bytes())
    assert rows == plain_parse(EXAMPLE.read_bytes())
    assert rows[4] == {
        "pmid": 900000005,
        "version": 1,
        "deleted": False,
        "year": 2024,
        "journal": "J Invented Results",
        "title": "Apolipoprotein E, insulin and the ageing brain: a comment.",
        "abstract": "",
        "publication_types": ["Comment"],
        "labels": [],
    }


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        ("<i>TP53</i> and <i>MDM2</i>-R1 in CO<sub>2</sub> at 10<sup>4</sup>", "TP53 and MDM2-R1 in CO2 at 104"),
        ("A <mml:math><mml:mtr><mml:mi>x</mml:mi><mml:mo>=</mml:mo></mml:mtr></mml:math> B", "A x= B"),
        ("\n  a \t\r\n b <i> c </i>&#13;&#x9;d ", "a b c d"),
        ("\u00a0a\u2009\u200bb\u0085", "\u00a0a\u2009\u200bb\u0085"),
        ("&lt;&gt;&amp;lt;&quot;&apos; &#946;&#x3B2;&#x2013;&#x1D6FD;&#0000065;", "<>&lt;\"' ββ–𝛽A"),
        ("a<!-- </ArticleTitle> & -->b<?note <i> ?>c<br/>d", "abcd"),
        ("<![CDATA[<i>&amp;</ArticleTitle>]]]]>>", "<i>&amp;</ArticleTitle>]]>"),
        ("""<a href='x>y' title="]]>/>">link</a > ]]<i/>>""", "link ]]>"),
        ("a<?x:y?><b xmlns='not a URI é' x:y='' x:z=''>b</b>", "ab"),
        ("a<ArticleTitle>b</ArticleTitle>c", "abc"),
    ],
)
def test_markup_gives_its_text_with_nothing_added(xml, text):
    assert only(title=xml)["title"] == text


def test_parts_are_joined_and_labels_located_in_code_points():
    row = only(
        inside=abstract(
            '<AbstractText Label="UNLABELLED">𝛽 first.</AbstractText>',
            '<AbstractText NlmCategory="METHODS" Label=" Ä &amp;  B "><b>Bold.</b></AbstractText>',
            '<AbstractText Label="EMPTY"> </AbstractText><AbstractText Label="CLOSED"/>',
            '<AbstractText Label="">Bare.</AbstractText><AbstractText Label="END">KRAS.</AbstractText>',
            "<CopyrightInformation>Not text.</CopyrightInformation>",
        )
    )
    assert row["abstract"] == "𝛽 first. Ä & B: Bold. Bare. END: KRAS."
    assert row["labels"] == [9, 15, 28, 32]


@pytest.mark.parametrize(
    ("own", "languages", "expected"),
    [("", ["fre", "eng", None], "1"), ("", [None, "eng"], "0"), ("", ["fre"], ""), ("Own.", ["eng"], "Own.")],
)
def test_the_first_english_other_abstract_stands_in(own, languages, expected):
    attributes = [f' Language="{language}"' if language else "" for language in languages]
    others = [f"<OtherAbstract{a}><AbstractText>{n}</AbstractText></OtherAbstract>" for n, a in enumerate(attributes)]
    assert only(inside=abstract(f"<AbstractText>{own}</AbstractText>"), after="".join(others))["abstract"] == expected


def test_an_empty_title_gives_way_to_the_vernacular_one():
    assert only(title=" <i/>", inside="<VernacularTitle>Titre.</VernacularTitle>")["title"] == "Titre."


@pytest.mark.parametrize(("date", "year"), [("Winter 1999", 1999), ("1998 Dec-1999 Jan", 1998), ("12 Spring", None)])
def test_the_year_is_the_first_four_digits(date, year):
    journal = f"<Journal><JournalIssue><PubDate><MedlineDate>{date}</MedlineDate></PubDate></JournalIssue></Journal>"
    assert only(inside=journal, after="<DateRevised><Year>2020</Year></DateRevised>")["year"] == year


def test_the_ids_and_titles_of_other_papers_are_not_the_records():
    other = "<CommentsCorrections><PMID>9</PMID><ArticleTitle>No.</ArticleTitle></CommentsCorrections>"
    row = only(7, title="", after=other)
    assert (row["pmid"], row["title"]) == (7, "")


def test_books_versions_and_deletions_come_in_file_order():
    book = (
        '<PubmedBookArticle><BookDocument><PMID Version="3">2</PMID><Book><BookTitle>A book</BookTitle>'
        "<PubDate><Year>2002</Year></PubDate></Book><PublicationType>Review</PublicationType>"
        "</BookDocument></PubmedBookArticle>"
    )
    deletions = '<DeleteCitation><PMID Version="2">1</PMID><PMID>99</PMID></DeleteCitation>'
    rows = read(article_set(article(1, version=' Version="2"'), book, deletions, article(1, version="")))
    events = [(row["pmid"], row["version"], row["deleted"]) for row in rows]
    assert events == [(1, 2, False), (2, 3, False), (1, 2, True), (99, 1, True), (1, 1, False)]
    assert [rows[1][name] for name in ("title", "year", "publication_types")] == ["A book", 2002, ["Review"]]


def test_the_old_root():
    record = article(5).replace("<PubmedArticle>", "").replace("</PubmedArticle>", "")
    assert read(f"<MedlineCitationSet>{record}</MedlineCitationSet>") == read(article_set(article(5)))


@pytest.mark.parametrize("xml", ["<PubmedArticleSet/>", article_set()])
def test_a_set_may_be_empty(xml):
    assert read(xml) == []


@pytest.mark.parametrize("chunk_bytes", [None, 1000])
@pytest.mark.parametrize(
    "damage",
    [
        *[b"<a></b>", b"<a>", b"</a>", b"<a></ab>", b"<ab></a>", b"a < b", b"<1/>", b"<a/ >", b"<>", b"<!a>"],
        *[b"<a b/>", b"<a b=c/>", b'<a b="1"c="2"/>', b'<a b="1" b="2"/>', b'<a b="<"/>', b'<a b="&"/>', b"<a b='\"/>"],
        *[b"R & D", b"&nbsp;", b"&amp", b"&#0;", b"&#xD800;", b"&#x110000;", b"&#X41;", b"&#;", b"&am<i/>p;"],
        *[b"]]>", b"\x00", b"\x0c", b"\xe9", b"\xc3<i/>\xa9", b"\xed\xa0\x80", b"\xef\xbf\xbf"],
        *[b"<!-- -- -->", b"<?xml version='1.0'?>", b"<![CDATA[\x01]]>"],
    ],
)
@pytest.mark.parametrize("place", [{"title": "@"}, {"inside": "<AuthorList><Author>@</Author></AuthorList>"}])
def test_damage_fails_at_its_line_even_in_a_dropped_element(damage, place, chunk_bytes):
    records = [article(pmid, **place) if pmid == 900 else article(pmid) for pmid in range(1, 904)]
    with pytest.raises(InputError, match=r"^in\.xml is not well-formed XML at line 902: .+\. Download it again\.$"):
        read(article_set(*records).encode().replace(b"@", damage), chunk_bytes)


def test_complaints_about_namespaces_hide_no_fault():
    with pytest.raises(InputError, match="not well-formed"):
        read(article_set(article(title="<?x:y?><x:y/>" * 500 + "&unknown;")))


def test_a_file_cut_anywhere_fails():
    xml = article_set(article(1, "β <!-- x --> &amp;"), article(2)).rstrip().encode()
    for length in range(len(xml)):
        with pytest.raises(InputError, match=r"cut short|empty|not well-formed"):
            read(xml[:length])


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (article_set(article(1)).removesuffix("</PubmedArticleSet>\n"), "cut short: it ends at line 4"),
        (article_set(article(1).replace("</PubmedArticle>", ""), article(2)), "not well-formed XML at line 5"),
        (article_set(article(1)).replace("</PubmedArticleSet>", "</Other>"), "not well-formed XML at line 4"),
        (article_set(article(1)) + "stray", "not PubMed XML at line 5"),
        (article_set(article(1)) + "<!-- -- -->", "not well-formed XML at line 5"),
        (article_set(article(1))[:-30] + article_set(article(2)), "not well-formed XML at line 3"),
        (article_set(article(1), "<Note>x</Note>"), "<Note>, which is not a PubMed record, at line 4"),
        ("<pmc-articleset><article/></pmc-articleset>", "root element <pmc-articleset>"),
        (article_set(article(1), article("12a")), "impossible PMID '12a' after PMID 1"),
        (article_set(article("9" * 30), article(2)), "impossible PMID '9+' before PMID 2"),
        (article_set(article(1), "<PubmedArticle/>"), "no PMID after PMID 1"),
        (article_set(article(1), "<DeleteCitation><PMID/></DeleteCitation>"), "no PMID after PMID 1"),
        (article_set(article(4, version=' Version="70000"')), "impossible version '70000' of PMID 4"),
    ],
)
def test_faults_name_their_cause_and_place(xml, cause):
    with pytest.raises(InputError, match=cause):
        read(xml)


def test_no_dtd_is_loaded_and_no_entity_expanded(tmp_path):
    dtd = tmp_path / "own.dtd"
    dtd.write_text('<!ENTITY gene "TP53"> this would not parse')
    external = f'<!DOCTYPE PubmedArticleSet SYSTEM "{dtd.as_uri()}" [<!-- ]> -->]><PubmedArticleSet>'
    assert len(read(external + article() + "</PubmedArticleSet>")) == 1
    with pytest.raises(InputError, match="Entity 'gene' not defined"):
        read(external + article(title="&gene;") + "</PubmedArticleSet>")
    with pytest.raises(InputError, match="never expanded"):
        read(f'<!DOCTYPE PubmedArticleSet [<!ENTITY gene SYSTEM "{dtd.as_uri()}">]><PubmedArticleSet/>')


SCRAPS = [
    *["TP53", " ", "\n\t", "\r\n", "β", "𝛽", "\u00a0", ">", "]", "'", '"', "x" * 31, "a b " * 9, "1987", "eng"],
    *["&amp;", "&lt;", "&#10;", "&#x3b2;", "&#32;", "UNLABELLED"],
]
SECTIONS = ["<!-- <a> & -->", "<![CDATA[ <b>&]]>", "<?pi > </c>?>", "<!---->", "<![CDATA[]]>"]
texts = st.lists(st.sampled_from(SCRAPS), max_size=4).map(lambda scraps: "".join(scraps).replace("]>", "] >"))
values = texts.map(lambda text: text.replace('"', "&quot;"))
spaces = st.sampled_from(["", "", " ", "\n"])


@st.composite
def elements(draw, names, content, attributes=("Label", "Language", "UI", "Lapel", "xml:lang", "é-1")):
    name, inside = draw(st.sampled_from(names)), "".join(draw(st.lists(content, max_size=3)))
    pairs = draw(st.dictionaries(st.sampled_from(attributes), values, max_size=2))
    tag = name + "".join(f' {key}{draw(spaces)}="{value}"' for key, value in pairs.items()) + draw(spaces)
    return f"<{tag}/>" if not inside and draw(st.booleans()) else f"<{tag}>{inside}</{name}{draw(spaces)}>"


prose = st.recursive(
    texts.map(lambda text: text + " " * text.endswith("]")) | st.sampled_from(SECTIONS),
    lambda inner: elements(["i", "mml:mi", "h1", "PMID", "AbstractText", "N" * 32, "N" * 70], inner),
    max_leaves=4,
)
parts = elements(["AbstractText", "AbstractText", "CopyrightInformation"], prose)
in_article = elements(["ArticleTitle", "VernacularTitle", "AuthorList"], prose) | elements(["Abstract"], parts)
in_citation = (
    elements(["Article"], in_article)
    | elements(["OtherAbstract"], parts)
    | elements(["MedlineJournalInfo"], elements(["MedlineTA", "Country"], prose))
)
records = st.lists(in_citation, max_size=4).map(lambda inside: article(title="", after="".join(inside)))
files = st.lists(records | st.sampled_from(SECTIONS), max_size=3).map(lambda inside: article_set(*inside).encode())


@given(files, st.integers(1, 200))
def test_rows_equal_a_plain_parse_wherever_chunks_end(xml, chunk_bytes):
    assert read(xml, chunk_bytes) == plain_parse(xml)


@settings(max_examples=100)
@given(files, st.data())
def test_a_changed_file_passes_only_if_lxml_passes_it(xml, data):
    at = data.draw(st.integers(len(article_set()) // 2, len(xml) - 1))
    new = data.draw(st.sampled_from([b"", *(bytes([byte]) for byte in b"<>/&;\"'= !?-]a\x00\xc3")]))
    xml = xml[:at] + new + xml[at + data.draw(st.integers(0, 2)) :]
    try:
        rows = read(xml)
    except InputError as error:
        assert not is_well_formed(xml) or "well-formed" not in str(error)
    else:
        assert is_well_formed(xml)
        assert rows == plain_parse(xml)


def test_every_real_file_equals_a_plain_parse(real_data):
    paths = [path for path in (real_data / "pubmed").glob("*/*") if ".xml" in path.name or "easyPubMed" in path.name]
    assert paths
    for path in paths:
        data = path.read_bytes()
        assert read(data) == plain_parse(gzip.decompress(data) if path.suffix == ".gz" else data), path


def test_too_much_before_the_root_names_the_limit():
    with pytest.raises(InputError, match="no root element in 100 kB"):
        read(f"<!--{' ' * 100_000}--><PubmedArticleSet/>")
