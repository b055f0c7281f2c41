"""What the bundled CRF makes of documents, and of names as authors write them."""

import pytest


def names(bundled, text):
    return list(dict.fromkeys((found.start_char, found.text) for found in bundled("crf").tag(text)))


def test_a_definition_settles_an_abbreviation_for_the_whole_text(bundled):
    later = " Many patients had AR. AR expression was high."
    assert [text for _, text in names(bundled, "We studied the androgen receptor (AR)." + later)] == [
        "androgen receptor",
        *["AR"] * 3,
    ]
    assert names(bundled, "We studied allergic rhinitis (AR)." + later) == []


def test_a_name_found_with_confidence_is_found_everywhere(bundled):
    vague = "Dr. Zorbin lives in Paris."
    assert names(bundled, vague) == []
    found = names(bundled, f"The Zorbin gene encodes a kinase. Zorbin protein phosphorylates p53. {vague}")
    assert [text for _, text in found].count("Zorbin") == 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Serum TNF-α and TNFalpha levels rose.", ["TNF-α", "TNFalpha"]),
        ("NF-κB drives IL‑6, IL‐8 and IL−10.", ["NF-κB", "IL‑6", "IL‐8", "IL−10"]),
        ("We saw p53-mediated apoptosis and EGFR-dependent growth.", ["p53", "EGFR"]),
        ("Patients were given anti-CD20 therapy.", ["CD20"]),
        ("Sera held anti-PD-1 and anti-HER2 antibodies.", ["PD-1", "HER2"]),
        ("Levels of anti-Müllerian hormone fell.", ["anti-Müllerian hormone"]),
        ("CD4+ and CD8+ T cells were counted.", ["CD4", "CD8"]),
        ("Tumours grew in Trp53-/- and Ptenfl/fl mice.", ["Trp53", "Ptenfl"]),
        ("Tumours with KRASG12D or BRAFV600E grew.", ["KRASG12D", "BRAFV600E"]),
        ("Carriers of BRCA1/2 mutations were screened.", ["BRCA1/2"]),
        ("Of the tumours, 9 had amplified MET and 4 had KRAS mutations.", ["MET", "KRAS"]),
        ("Both hTERT and miR-21 were overexpressed.", ["hTERT", "miR-21"]),
        ("STUDIES ON THE ACTION OF INSULIN AND TP53 IN HYPERGLYCEMIA OF THE RAT.", ["INSULIN", "TP53"]),
        ("Patients with EGFR mutations had a low eGFR.", ["EGFR"]),
    ],
)
def test_names_as_authors_write_them(bundled, text, expected):
    assert [name for _, name in names(bundled, text)] == expected


@pytest.mark.parametrize(
    ("name", "symbol"),
    [("growth hormone", "GH1"), ("AST", "GOT1"), ("IgM", "IGHM"), ("IgA", None), ("LMP1", None), ("CPK", None)],
)
def test_a_misleading_alias_does_not_decide(bundled, name, symbol):
    assert [found.symbol for found in bundled("crf").tag(f"Serum {name} levels were measured in patients.")] == [symbol]
