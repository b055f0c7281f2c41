import pytest

from tests.analysis.support import Paper, make_dataset

TP53 = [200_005, 100_003, 2, 1]


def test_papers_come_newest_first_with_their_sentence(run, data):
    outcome = run("find", data, "TP53", "--json")
    assert [(row["pmid"], row["retracted"], row["mentions"], row["sentence"]) for row in outcome.rows] == [
        (200_005, True, 1, "A claim on TP53."),
        (100_003, False, 1, "We saw p53."),
        (2, False, 1, "Human TP53 helped."),
        (1, False, 2, "MDM2 binds p53."),
    ]
    assert "4 papers since 2001" in outcome.messages


def test_on_screen(run, data):
    outcome = run("find", data, "TP53", "--limit", 2)
    assert outcome.stdout.splitlines() == [
        "   200005  2020  [RETRACTED] A claim on TP53.",
        "   100003  2010  BRCA1/2 carriers.",
        "                 > We saw p53.",
    ]
    assert "4 papers since 2001. These are the newest 2" in outcome.messages


@pytest.mark.parametrize("limit", [0, 1])
def test_a_span_that_names_two_chosen_genes_is_one_mention(run, tmp_path, limit):
    dataset = make_dataset(tmp_path, [Paper(1, 2001, "{p53:7157+22059~0.5} and {TP53:7157~0.75}")])
    [row] = run("find", dataset, "TP53", "--orthologs", "--json", "--limit", limit).rows
    assert (row["mentions"], row["score"]) == (2, 0.75)


def test_only_the_screen_stops_early(run, tmp_path):
    dataset = make_dataset(tmp_path, [Paper(pmid, 2001, "{TP53:7157}") for pmid in range(1, 31)], keep_text=False)
    assert len(run("find", dataset, "TP53").stdout.splitlines()) == 20
    assert len(run("find", dataset, "TP53", "--limit", 0).stdout.splitlines()) == 30
    rows = run("find", dataset, "TP53", "--json").rows
    assert (len(rows), rows[0]["title"], "sentence" in rows[0]) == (30, "TP53", False)


@pytest.mark.parametrize(
    ("arguments", "pmids"),
    [
        *(([name], TP53) for name in ("tp53", " Tp53", "7157", "GeneID:7157", "P53", "TRP53", "Tumor Protein P53")),
        *(([name], [2, 200_006]) for name in ("Trp53", "trp53", "22059")),
        *(([name], [100_003]) for name in ("nfkappab", "NF-κB", "family:NFkappaB", "brca2")),
        *(([name], [200_006]) for name in ("complex iv", "007")),
        (["TNF-α"], []),
        (["p53", "--species", "mouse"], [2, 200_006]),
        (["p53", "--species", "fly"], []),
        (["mdm2", "--species", "9606", "--species", "10090"], [200_005, 2, 1]),
        (["Trp53", "--orthologs"], [*TP53, 200_006]),
        (["hdm2", "--orthologs", "--species", "mouse"], [2]),
        (["TP53", "--no-retracted", "--years", "2002-2020", "--min-score", "0.5"], [2]),
    ],
)
def test_names_and_filters(run, data, arguments, pmids):
    assert run("find", data, *arguments, "--json").column("pmid") == pmids


def test_an_ambiguous_name_shows_its_candidates(run, data):
    outcome = run("find", data, "P21")
    assert (outcome.status, outcome.messages.splitlines()[1:]) == (
        2,
        [
            "  CDKN1A: cyclin dependent kinase inhibitor 1A, Homo sapiens, gene 1026; papers: 1",
            "  TCEAL1: transcription elongation factor A like 1, Homo sapiens, gene 9338; papers: 0",
        ],
    )


@pytest.mark.parametrize(("typed", "nearest"), [("BRAC1", "BRCA1, BRCA2"), ("HDM22", "HDM2 (MDM2)")])
def test_an_unknown_name_shows_the_nearest(run, data, typed, nearest):
    outcome = run("find", data, typed)
    assert (outcome.status, f"The nearest are: {nearest}" in outcome.messages) == (2, True), outcome.messages


@pytest.mark.parametrize("typed", ["' OR 1=1 --", "%", "TP5_", "", "\\", "9" * 30, "a" * 100_000, "\udcff"], ids=len)
def test_a_name_is_never_sql_or_a_pattern(run, data, typed):
    outcome = run("find", data, typed)
    assert (outcome.status, "No gene or family is called" in outcome.messages) == (2, True)


def test_a_family_may_hold_a_quote(run, tmp_path):
    dataset = make_dataset(tmp_path, [Paper(1, 2001, "{5'-NT:5'_NT}"), Paper(2, 2001, "{TP53:7157}")])
    assert run("find", dataset, "5'-nt", "--json").column("pmid") == [1]
