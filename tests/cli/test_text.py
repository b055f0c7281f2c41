import csv
import json
import os
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

SENTENCE = "The α form of the BRCA1 protein binds p53."


def test_an_argument_and_standard_input_give_the_same_mentions(cli):
    mentions = json.loads(cli("text", SENTENCE, "--json").stdout)
    assert "p53" in [mention["text"] for mention in mentions]
    assert all(SENTENCE[mention["start_char"] : mention["end_char"]] == mention["text"] for mention in mentions)
    assert json.loads(cli("text", "--json", input=f"\ufeff{SENTENCE}\n").stdout) == mentions


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_highlights_but_not_the_texts_own_escapes():
    ours, theirs = os.openpty()
    subprocess.run([sys.executable, "-m", "bulktag", "text", f"\x1b[2J {SENTENCE}"], stdout=theirs, check=True)
    shown = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert "\x1b[4mp53\x1b[0m" in shown
    assert "\\x1b[2J" in shown and "\x1b[2J" not in shown


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_output_is_utf_8_in_every_locale(cli, options):
    done = cli("text", "--model", "dictionary", *options, input="TNF-α", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "TNF-α" in done.stdout


def test_no_file_is_written_among_a_datasets_own(cli, tmp_path):
    for name in ("_bulktag", "mentions"):
        (tmp_path / name).mkdir()
    done = cli("text", "p53", "-o", "stray.csv", cwd=tmp_path / "mentions")
    assert (done.returncode, list((tmp_path / "mentions").iterdir())) == (2, [])


def test_a_table_keeps_its_ids(cli, tmp_path):
    source = tmp_path / "papers.csv"
    source.write_text(f"PMID;Title\n007;{SENTENCE}\n8;\n=1+1;{SENTENCE}\n\x1b[2J;{SENTENCE}\n", encoding="utf-8")
    arguments = ("text", "--file", source, "--column", "title", "--id", "pmid")
    assert cli(*arguments, "-o", tmp_path / "out.parquet").returncode == 0
    rows = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert {(row["row"], row["id"]) for row in rows} == {(1, "007"), (3, "=1+1"), (4, "\x1b[2J")}
    printed = csv.DictReader(cli(*arguments).stdout.splitlines(), delimiter="\t")
    assert {row["id"] for row in printed} == {"007", "'=1+1", "\\x1b[2J"}


def test_workers_give_the_rows_of_one_process_in_order(cli, tmp_path):
    source = tmp_path / "lines.txt"
    source.write_text("".join(f"{'no ' * (400 + line % 9)}. {SENTENCE}\n" for line in range(12_000)), encoding="utf-8")
    for workers in (1, 2):
        assert (
            cli("text", "--file", source, "--workers", workers, "-o", tmp_path / f"{workers}.parquet").returncode == 0
        )
    one, two = (pq.read_table(tmp_path / f"{workers}.parquet") for workers in (1, 2))
    assert one == two
    assert one["row"].unique().to_pylist() == list(range(1, 12_001))


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--file", "a.csv", "-o", "a.csv"], 2, "this is the input"),
        (["p53", "-o", "absent/out.csv"], 2, "no such folder"),
        (["--file", "a.csv", "-o", "out.xls"], 2, "must name a format"),
        (["--file", "a.csv", "--column", "title", "-o", "out.csv"], 2, "its columns are: id, text"),
        (["--file", "a.csv", "-o", "out.csv"], 1, "row 2 below the header has more cells"),
        (["--file", "absent.txt"], 2, "absent.txt: no such file"),
        (["a.csv"], 2, "give it with --file"),
        (["--file", "pubmed26n0001.XML.gz"], 2, "`bulktag tag`"),
        (["p53", "--file", "a.csv"], 2, "not both"),
    ],
)
def test_refusals_write_nothing(cli, tmp_path, arguments, status, cause):
    (tmp_path / "a.csv").write_text("id,text\n1,p53\n2,a,b\n")
    done = cli("text", *arguments, cwd=tmp_path)
    assert (done.returncode, [path.name for path in tmp_path.iterdir()]) == (status, ["a.csv"])
    assert cause in done.stderr
