"""Linking with the bundled lexicon. Braces mark the spans, so that no model has a say."""

import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulktag import Tagger
from bulktag.core.arrays import from_list
from bulktag.core.errors import RefusedError
from bulktag.lexicon.build import LexiconBuilder
from bulktag.lexicon.lexicon import load_lexicon
from bulktag.lexicon.linker import Linker
from bulktag.lexicon.linking.readings import new_memo
from bulktag.lexicon.names import NAME_SCHEMA, Kind
from bulktag.taggers.catalog import BUNDLED_LEXICON
from bulktag.text.batch import Spans, cut
from bulktag.text.vocabulary import Vocabulary

HUMAN, MOUSE, RAT, YEAST, FLY, PIG = 9606, 10090, 10116, 4932, 7227, 9823
NOTHING = (None,) * 5
BASE = load_lexicon(BUNDLED_LEXICON)


class Marked:
    def __init__(self, *own_names, species=HUMAN):
        builder = LexiconBuilder()
        builder.add(pa.RecordBatch.from_pylist(list(own_names), NAME_SCHEMA))
        self.vocabulary = Vocabulary()
        self.linker = Linker(BASE, builder.finish() if own_names else None, species, self.vocabulary)

    def links(self, *texts):
        batch = cut(from_list(re.sub("[{}]", "", text) for text in texts), self.vocabulary)
        braces = [found.start() - count for count, found in enumerate(re.finditer(b"[{}]", "".join(texts).encode()))]
        firsts, stops = np.searchsorted(batch.tokens.start, braces).astype(np.int32).reshape(-1, 2).T.copy()
        return self.linker.link(batch, Spans(firsts, stops, np.ones(len(firsts), np.float32)))

    def rows(self, *texts):
        return self.linker.values(self.links(*texts))

    def symbols(self, text):
        return [row[1] for row in self.rows(text)]

    def taxa(self, text):
        return [row[2] for row in self.rows(text)]


@pytest.fixture(scope="module")
def bundled():
    return Marked()


@pytest.mark.parametrize(
    ("name", "symbols"),
    [
        *((name, "TNF") for name in ("TNF-α", "TNFalpha", "TNF", "tumour necrosis factor alpha")),
        *((name, "IL6") for name in ("IL‑6", "human IL-6 gene", "interleukin (IL)-6", "rhIL-6", "INTERLEUKIN-6")),
        *((name, "TP53") for name in ("p53 protein", "wild-type p53", "TP53 mRNA", "TP53R175H")),
        *((name, "KRAS") for name in ("KRASG12D", "KRAS(G12D)", "KRAS Gly12Asp")),
        *((name, "MIR21") for name in ("miR-21", "miR-21-5p", "hsa-miR-21", "miRNA-21", "microRNA-21")),
        ("hTERT", "TERT"),
        ("p-STAT3", "STAT3"),
        ("sCD14", "CD14"),
        ("androgen receptors", "AR"),
        ("EGFRs", "EGFR"),
        ("IGF-II", "IGF2"),
        ("type 1 angiotensin II receptor", "AGTR1"),
        ("VEGF receptor 3", "FLT4"),
        ("Lyn kinase", "LYN"),
        ("NF-κB p65", "RELA"),
        ("p27", "CDKN1B"),
        ("BRCA1/2", "BRCA1 BRCA2"),
        ("Smad2/3", "SMAD2 SMAD3"),
        ("ERK1/2", "MAPK3 MAPK1"),
        ("MMP-1/3", "MMP1 MMP3"),
        ("IL-4 and -13", "IL4 IL13"),
        ("IL-1α/β", "IL1A IL1B"),
        ("S100A8/A9", "S100A8 S100A9"),
        ("TLRs 2, 4, and 9", "TLR2 TLR4 TLR9"),
        ("E- and P-selectin", "SELE SELP"),
        ("MCM2-5", "MCM2 MCM3 MCM4 MCM5"),
        ("Bax/Bcl-2", "BAX BCL2"),
        ("HER2/neu", "ERBB2"),
        ("C/EBPβ", "CEBPB"),
        ("NKX2-5", "NKX2-5"),
    ],
)
def test_names_as_authors_write_them(bundled, name, symbols):
    assert bundled.symbols(f"We measured {{{name}}} twice.") == symbols.split()


def test_each_gene_of_a_span_has_a_row(bundled):
    links = bundled.links("{BRCA1/2}, {qqqzz} and {TP53}.")
    assert links.span.tolist() == [0, 0, 1, 2]
    rows = bundled.linker.values(links)
    assert rows[1:3] == [(675, "BRCA2", HUMAN, None, None), NOTHING]
    assert list(zip(*(column.to_pylist() for column in bundled.linker.columns(links)), strict=True)) == rows


@pytest.mark.parametrize(
    ("name", "family"),
    [("NF-κB", "NFkappaB"), ("nuclear factor-kappa B", "NFkappaB"), ("ERK protein", "ERK"), ("p-Akt", "AKT")],
)
def test_a_family_has_no_gene(bundled, name, family):
    assert bundled.rows(f"{{{name}}} rose.") == [(None, None, None, family, None)]


@pytest.mark.parametrize(
    "name", ["p40", "miR-124", "transcription factor", "Ca2+", "GATA3 family", "leptin receptor antagonist"]
)
def test_what_is_ambiguous_or_vague_stays_null(bundled, name):
    assert bundled.rows(f"{{{name}}} rose.") == [NOTHING]


def test_a_definition_settles_an_abbreviation(bundled):
    assert bundled.symbols("{AR} rose. The {androgen receptor} ({AR}) fell.") == ["AR"] * 3
    assert bundled.symbols("{AR} rose. Then {amphiregulin} ({AR}) fell.") == ["AREG"] * 3
    assert bundled.symbols("Allergic rhinitis ({AR}) is common. {AR} is mild.") == [None] * 2


def test_another_name_in_the_text_settles_an_alias(bundled):
    assert bundled.symbols("{CAR} is a target. {NR1I3} rose.") == ["NR1I3"] * 2
    assert bundled.symbols("{CAR} is a target. {CXADR} rose.") == ["CXADR"] * 2


@pytest.mark.parametrize(
    ("text", "taxa"),
    [
        ("{Mdm2} binds {p53}.", [HUMAN] * 2),
        ("We fed mice. {IL-6} and {p53} rose.", [MOUSE] * 2),
        ("{Interleukin-6} rose in Wistar rats.", [RAT]),
        ("{IL-6} rose in RAW 264.7 cells.", [MOUSE]),
        ("{Trp53} is lost.", [MOUSE]),
        ("{Sox2}, {Pax6} and {Shh} pattern the brain.", [MOUSE] * 3),
        ("Mice with {hTERT} had more {IL-6}.", [HUMAN, MOUSE]),
        ("Human {STAT3} differs from mouse {STAT3}.", [HUMAN, MOUSE]),
        ("In yeast, {CDC42} and {RAD51} matter.", [YEAST] * 2),
        ("{RAD52} of S. cerevisiae.", [YEAST]),
        ("{Notch} signals in Drosophila.", [FLY]),
        ("{miR-21} rose in mice.", [MOUSE]),
        ("Garlic lowers {IL-6}.", [HUMAN]),
        ("In a yeast two-hybrid screen, {RAD51} was found.", [HUMAN]),
        ("Piglets had more {IL-6}.", [None]),
        ("HIV-1 {Tat} binds {CD4}.", [None, HUMAN]),
    ],
)
def test_species(bundled, text, taxa):
    assert bundled.taxa(text) == taxa


@pytest.mark.parametrize("species", [MOUSE, RAT])
def test_the_default_species_holds_until_the_text_speaks(species):
    marked = Marked(species=species)
    assert marked.taxa("{BRCA1}, {IL-6} and {TP53} rose.") == [species] * 3
    assert marked.taxa("{IL-6} rose in HeLa cells.") == [HUMAN]


def test_an_unknown_species_is_refused():
    with pytest.raises(RefusedError, match=r"no genes of species 1090\b.*10090"):
        Tagger(species=1090)


def listed(name, source_id=None):
    return {"name": name, "kind": Kind.LISTED, "source_id": source_id}


def gene(name, gene_id, kind=Kind.SYMBOL, tax_id=HUMAN, **more):
    return {"name": name, "kind": kind, "gene_id": gene_id, "tax_id": tax_id, **more}


def test_a_listed_name_has_its_own_id_and_its_gene():
    marked = Marked(listed("p53", "A"), listed("zorkin", "B"), listed("ERK", "C"), listed("Qz1/2", "D"), listed("MDM2"))
    assert marked.rows("{p53}, {zorkin}, {ERK}, {Qz1/2}, {MDM2}") == [
        (7157, "TP53", HUMAN, None, "A"),
        (None, None, None, None, "B"),
        (None, None, None, "ERK", "C"),
        (None, None, None, None, "D"),
        (4193, "MDM2", HUMAN, None, None),
    ]


def test_listed_names_keep_their_ids_apart():
    marked = Marked(*map(listed, ["Zork", "ZORK", "blip", "blip", "quick zapper", "QZ"], "ABCDEF"))
    rows = marked.rows("{Zork}, {ZORK}, {blip} and {quick zapper} ({QZ}).")
    assert [row[4] for row in rows] == ["A", "B", None, "E", "F"]


def test_a_database_wins_ties_and_only_those():
    marked = Marked(
        gene("MDM2", 900_000_000),
        gene("NEW1", 900_000_001),
        gene("p53", 900_000_001, Kind.ALIAS),
        gene("EGFR", 900_000_001, Kind.ALIAS),
    )
    assert [row[0] for row in marked.rows("{MDM2}, {NEW1}, {p53}, {EGFR}")] == [
        900_000_000,
        900_000_001,
        900_000_001,
        1956,
    ]
    assert marked.rows("{Mdm2} in mice.")[0][0] == 17246


def test_a_database_renames_a_gene_and_gives_its_ids():
    marked = Marked(gene("TP53X", 7157, source_id="HGNC:1"), gene("zork", None, source_id="P1"))
    assert marked.rows("{p53} and {zork}") == [(7157, "TP53X", HUMAN, None, "HGNC:1"), (*NOTHING[:4], "P1")]
    assert marked.symbols("{TP53X} in mice.") == ["Trp53"]


def test_a_database_brings_a_species():
    assert Marked(gene("IL6", 900_000_002, tax_id=PIG)).rows("Piglets had more {IL-6}.") == [
        (900_000_002, "IL6", PIG, None, None)
    ]
    assert Marked(gene("IL6", 900_000_002, tax_id=PIG)).taxa("{IL-6} rose.") == [HUMAN]
    assert Marked(gene("IL6", 900_000_002, tax_id=77), species=77).taxa("{IL-6} rose.") == [77]


BITS = ["IL", "6", "p53", "BRCA1", "2", "β", "II", "h", "s", "receptor", "mouse", "and", "AR", "x" * 90, *"-/,()+ .é "]
NAMES = st.lists(st.sampled_from(BITS), min_size=1, max_size=14).map("".join).map(str.strip).filter(bool)
TEXTS = st.lists(st.one_of(NAMES, NAMES.map("{{{}}}".format)), max_size=6).map(" ".join)


@given(st.lists(TEXTS, min_size=1, max_size=6))
def test_links_depend_on_their_own_text_alone(bundled, texts):
    forgetful = Linker(BASE, None, HUMAN, bundled.vocabulary)
    forgetful._memo = new_memo(16)
    alone = [row for text in texts for row in bundled.rows(text)]
    remembering, bundled.linker = bundled.linker, forgetful
    try:
        assert bundled.rows(*texts) == alone
    finally:
        bundled.linker = remembering


@pytest.mark.parametrize(
    "name", ["IL-" + "1/" * 400 + "2", "very " * 300 + "long (" + "x" * 99, "receptor " * 99 + "II"]
)
def test_a_name_of_any_length_has_a_row(bundled, name):
    assert set(bundled.links(f"{{{name}}}").span) == {0}
