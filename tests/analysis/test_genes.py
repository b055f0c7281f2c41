import openpyxl
import pytest


def ranking(outcome):
    return [(row["symbol"] or row["family"] or row["source_id"], row["papers"]) for row in outcome.rows]


def test_genes_and_families_rank_by_distinct_papers(run, data):
    outcome = run("genes", data, "--json")
    assert ranking(outcome)[:3] == [("TP53", 3), ("Trp53", 2), ("MDM2", 1)]
    assert {("NFkappaB", 1), ("BRCA1", 1), ("BRCA2", 1), ("007", 1)} < set(ranking(outcome))
    assert (outcome.column("rank")[:4], outcome.column("mentions")[:3]) == ([1, 2, 3, 3], [4, 2, 2])
    assert "1 of 17 mentions (5.9%)" in outcome.messages
    assert "1 retracted paper" in outcome.messages


@pytest.mark.parametrize(
    ("options", "first"),
    [
        (["--retracted"], [("TP53", 4), ("MDM2", 2)]),
        (["--orthologs"], [("TP53", 4), ("MDM2", 2)]),  # paper 2 has both orthologs, and counts once
        (["--species", "10090"], [("Trp53", 2), ("Mdm2", 1)]),
        (["--species", "Mouse", "--orthologs"], [("TP53", 2), ("MDM2", 1)]),
        (["--species", "mus musculus,9606"], [("TP53", 3), ("Trp53", 2)]),
        (["--years", "2010"], [("TP53", 2), ("BRCA1", 1)]),
        (["--years", "2011-"], [("SEPT9", 1)]),
        (["--years", "-2009"], [("MDM2", 1), ("TP53", 1)]),
        (["--min-score", "0.7"], [("TP53", 2), ("Trp53", 2)]),  # 0.7 as a float32 is a little less
        (["--min-score", "1"], []),
        (["--gene", "mdm2", "--gene", "tnf"], [("MDM2", 1), ("TNF", 0)]),
    ],
)
def test_filters(run, data, options, first):
    assert ranking(run("genes", data, "--json", "--limit", 2, *options)) == first


@pytest.mark.parametrize(
    "options", [["--years", "20"], ["--years", "2020-2010"], ["--min-score", "50"], ["--species", "dodo"]]
)
def test_a_bad_filter_is_refused_by_name(run, data, options):
    outcome = run("genes", data, *options)
    assert (outcome.status, " ".join(options) in outcome.messages) == (2, True)


def test_the_unlinked_share_is_of_all_mentions_whatever_the_gene(run, data):
    assert "1 of 17 mentions" in run("genes", data, "--gene", "TP53", "--species", "human").messages


def test_by_year_beside_the_papers_of_that_year(run, data):
    rows = run("genes", data, "--by-year", "--limit", 1, "--json").rows
    assert [(row["year"], row["symbol"], row["papers"], row["year_papers"], row["per_10000"]) for row in rows] == [
        (2001, "MDM2", 1, 1, 10_000),
        (2010, "TP53", 2, 2, 10_000),
        (2020, "SEPT9", 1, 2, 5000),
        (None, "CDKN1A", 1, 1, 10_000),
    ]


def test_a_list_of_genes_names_what_it_could_not_match(run, data, tmp_path):
    (listed := tmp_path / "genes.txt").write_text("tp53\nHDM2\n672\nNF-kB\np21\n9-Sep\nO'Nope\nTNF\n")
    outcome = run("genes", data, "--genes", listed, "--json")
    assert ranking(outcome) == [("TP53", 3), ("MDM2", 1), ("BRCA1", 1), ("NFkappaB", 1), ("TNF", 0)]
    assert "Not matched: 9-Sep (a spreadsheet made it a date), O'Nope." in outcome.messages
    assert "p21 may be CDKN1A (1026), TCEAL1 (9338)" in outcome.messages
    assert "HDM2 as MDM2" in outcome.messages
    listed.write_text("nope\n")
    assert run("genes", data, "--genes", listed).status == 2


def test_a_list_of_pmids(run, data, tmp_path):
    (listed := tmp_path / "pmids.txt").write_text("100004\n999\n300007\n")
    outcome = run("genes", data, "--pmids", listed, "--by-year", "--json")
    assert (ranking(outcome), outcome.column("year_papers")) == ([("SEPT9", 1)], [2])
    assert "lacks 1 PMID of the list: 999" in outcome.messages


def test_its_own_table_reads_back_as_a_list(run, data, tmp_path):
    run("genes", data, "--years", "2010", "-o", saved := tmp_path / "genes.csv")
    again = run("genes", data, "--years", "2010", "--genes", saved, "--json")
    assert again.rows == run("genes", data, "--years", "2010", "--json").rows
    assert run("genes", data, "--genes", saved, "-o", saved).status == 2


def test_a_symbol_stays_text_in_a_workbook(run, data, tmp_path):
    run("genes", data, "--gene", "sept9", "-o", tmp_path / "genes.xlsx")
    header, row = openpyxl.load_workbook(tmp_path / "genes.xlsx").active.rows
    cells = {name.value: (cell.value, cell.data_type) for name, cell in zip(header, row, strict=True)}
    assert (cells["symbol"], cells["papers"], cells["family"][0]) == (("SEPT9", "s"), (1, "n"), None)


def test_no_cell_of_a_workbook_is_a_formula_or_a_rounded_id(run, data, tmp_path):
    query = """SELECT '=1+1' AS "=a", '{=A1}', 'https://example.org', '007', 1234567890123456789, 0.1::FLOAT"""
    run("sql", data, query, "-o", tmp_path / "rows.xlsx")
    header, row = openpyxl.load_workbook(tmp_path / "rows.xlsx").active.rows
    assert [cell.value for cell in row] == ["=1+1", "{=A1}", "https://example.org", "007", "1234567890123456789", 0.1]
    assert {(cell.data_type, cell.hyperlink) for cell in (header[0], *row[:5])} == {("s", None)}


def test_what_a_workbook_cannot_hold_is_refused(run, data, tmp_path):
    outcome = run("sql", data, "SELECT repeat('a', 40000)", "-o", tmp_path / "rows.xlsx")
    assert (outcome.status, "32,767" in outcome.messages, list(tmp_path.iterdir())) == (2, True, [])
