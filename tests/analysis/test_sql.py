import math
import shutil
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import bulktag
from bulktag.dataset.manifest import Waiting
from tests.analysis.support import PAPERS, Paper, make_dataset


def test_the_tables_from_python(data):
    dataset = bulktag.Dataset(data)
    assert dataset.documents.to_table()["pmid"].to_pylist() == [paper.pmid for paper in PAPERS]
    assert (dataset.mentions.count_rows(), dataset.texts.count_rows(), dataset.genes.count_rows()) == (19, 7, 11)
    rows = dataset.sql("SELECT DISTINCT pmid, year FROM mentions WHERE symbol = ? ORDER BY pmid", ["MDM2"])
    assert rows.to_pylist() == [{"pmid": 1, "year": 2001}, {"pmid": 200_005, "year": 2020}]


def test_each_access_sees_the_current_files(tmp_path, caplog):
    dataset = bulktag.Dataset(make_dataset(tmp_path / "out", PAPERS[:1]))
    shutil.rmtree(tmp_path / "out")
    make_dataset(tmp_path / "out", ranks=[2])
    assert dataset.documents.count_rows() == len(dataset.sql("FROM documents")) == 7
    assert len([message for message in caplog.messages if "0001 missing" in message]) == 1


def test_gene_years(run, data):
    query = "SELECT year, mentions, papers FROM gene_years WHERE symbol = 'TP53' ORDER BY year"
    rows = run("sql", data, query, "--json").rows
    assert [tuple(row.values()) for row in rows] == [(2001, 2, 1), (2010, 2, 2), (2020, 1, 1)]


def test_gene_pairs(run, data):
    rows = run("sql", data, "FROM gene_pairs WHERE symbol = 'MDM2' OR other_symbol = 'MDM2'", "--json").rows
    assert sorted((row["gene_id"], row["other_gene_id"]) for row in rows) == [(4193, 7157), (7157, 4193)]
    # Of the 6 papers with a gene, 4 have TP53, and 2 have both.
    npmi = math.log((2 / 6) / (4 / 6 * 2 / 6)) / -math.log(2 / 6)
    assert [(row["papers"], row["sentences"], row["npmi"]) for row in rows] == [(2, 2, pytest.approx(npmi))] * 2


def test_a_pair_counts_each_paper_and_sentence_once(tmp_path):
    title = "{TP53:7157}, {p53:7157}, {MDM2:4193} and {HDM2:4193}."
    papers = [Paper(1, 2001, title, "{TP53:7157}. {MDM2:4193}."), Paper(2, 2001, "{TP53:7157}.", "{MDM2:4193}.")]
    rows = bulktag.Dataset(make_dataset(tmp_path, papers)).sql("SELECT papers, sentences, other_papers FROM gene_pairs")
    assert rows.to_pylist() == [{"papers": 2, "sentences": 1, "other_papers": 2}] * 2


def test_a_pair_in_every_paper_scores_one(tmp_path):
    dataset = bulktag.Dataset(make_dataset(tmp_path, PAPERS[:1]))
    assert dataset.sql("SELECT npmi FROM gene_pairs")["npmi"].to_pylist() == [1, 1]


def test_each_format(run, cli, data, tmp_path):
    query = "SELECT pmid, journal, 1 / pmid AS small FROM documents WHERE pmid IN (1, 100003) ORDER BY pmid"
    assert run("sql", data, query).stdout.splitlines() == [
        "  pmid  journal  small",
        "     1  J Test   1.000",
        "100003  J Other  1e-05",
    ]
    assert cli("sql", data, "-", "--format", "csv", input=query).stdout.startswith("pmid,journal,small\n1,J Test,1\n")
    assert run("sql", data, query, "-o", tmp_path / "rows.parquet").status == 0
    assert pq.read_table(tmp_path / "rows.parquet")["journal"].to_pylist() == ["J Test", "J Other"]


@pytest.mark.parametrize("format_", ["table", "csv", "json", "xlsx"])
def test_any_type_can_be_written(run, data, tmp_path, format_):
    query = "SELECT now(), INTERVAL 1 DAY, [1], {'a': 1}, MAP {1: 2}, '\\xff'::BLOB, uuid(), sum(1), NULL, 1 / 0, true"
    output = ["-o", tmp_path / "rows"] if format_ == "xlsx" else []
    assert run("sql", data, query, "--format", format_, *output).status == 0


def test_a_long_table_streams_whole(run, data):
    assert run("sql", data, "FROM range(30000)").stdout.splitlines() == ["range", *map(str, range(30_000))]


@pytest.mark.parametrize(
    ("query", "status", "cause"),
    [
        ("SELEC 1", 2, "syntax error"),
        ("SELECT nope FROM mentions", 2, "nope"),
        ("", 2, "no rows"),
        ("SELECT if(range = 900000, 'x', '1')::INT FROM range(1000000)", 1, "convert"),
    ],
)
def test_a_bad_query_is_one_message(cli, data, tmp_path, query, status, cause):
    done = cli("sql", data, query, "-o", tmp_path / "rows.csv")
    assert (done.returncode, cause in done.stderr, list(tmp_path.iterdir())) == (status, True, [])


def test_duckdb_fetches_nothing_and_spills_to_a_temporary_folder(data):
    with bulktag.Dataset(data).connect() as connection:
        settings = dict(connection.sql("SELECT name, value FROM duckdb_settings()").fetchall())
    spill = Path(settings["temp_directory"])
    assert (settings["autoinstall_known_extensions"], settings["custom_extension_repository"]) == ("false", str(spill))
    assert (spill.parent, spill.exists()) == (Path(tempfile.gettempdir()), False)


def commands(dataset, folder):
    return [
        ["sql", dataset, "FROM mentions"],
        ["genes", dataset],
        ["genes", dataset, "--by-year"],
        ["find", dataset, "TP53"],
        ["report", dataset, "-o", folder / "report.html"],
        ["report", dataset, "-o", folder / "report.html", "--gene", "TP53"],
        ["export", dataset, "-o", folder / "papers.xml"],
    ]


@pytest.mark.parametrize(
    ("state", "said"),
    [
        ({"ranks": [1, 3]}, "0002 missing"),
        ({"waiting": [Waiting("bad.xml", 2, "cut short")]}, "bad.xml failed"),
        ({"papers": [], "waiting": [Waiting("next.xml", 2)]}, "unfinished"),
    ],
)
def test_every_command_says_what_the_dataset_lacks(run, tmp_path, state, said):
    for command in commands(make_dataset(tmp_path / "out", **state), tmp_path):
        outcome = run(*command)
        assert (outcome.status, outcome.messages.count(said)) == (0, 1), command
    assert said in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_lost_file_is_an_error_and_not_fewer_rows(run, tmp_path):
    dataset = make_dataset(tmp_path / "out")
    (dataset / "mentions/pmid-000100000.parquet").unlink()
    for command in commands(dataset, tmp_path):
        outcome = run(*command)
        assert (outcome.status, "bulktag verify" in outcome.messages) == (1, True), command


def test_a_folder_that_is_no_dataset_is_refused(run, tmp_path):
    assert {run(*command).status for command in commands(tmp_path, tmp_path)} == {2}


@pytest.mark.parametrize("name", ["mentions/mine.parquet", "_bulktag/manifest.json", "absent/rows.csv", "rows.xls"])
def test_an_output_that_would_do_harm_or_fail_is_refused(run, data, name):
    assert run("sql", data, "SELECT 1", "-o", data / name).status == 2


@pytest.mark.parametrize("format_", ["table", "tsv", "json", "jsonl"])
@pytest.mark.parametrize("command", [["find", "TP53"], ["sql", 'SELECT *, [abstract] AS "\x9b" FROM texts']])
def test_a_record_cannot_steer_the_terminal(run, tmp_path, command, format_):
    dataset = make_dataset(tmp_path, [Paper(1, 2001, "\x1b[2J{TP53:7157}", "So \x9b {TP53:7157} is \u202e.")])
    printed = run(command[0], dataset, *command[1:], "--format", format_).stdout
    assert "1b[2JTP53" in printed
    assert not {"\x1b", "\x9b", "\u202e"} & set(printed)


def test_columns_that_share_a_name_are_all_kept(run, data):
    assert run("sql", data, "SELECT 1 AS a, 2 AS a", "--json").rows == [{"a": 1, "a_1": 2}]


def test_a_dataset_opens_from_the_home_folder(data, monkeypatch):
    monkeypatch.setenv("HOME", str(data.parent))
    assert bulktag.Dataset(f"~/{data.name}").folder == data
