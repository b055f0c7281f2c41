import json

import pytest

from bulktag.core.arrays import to_arrow
from bulktag.lexicon.lexicon import load_lexicon


@pytest.fixture
def run(cli, tmp_path):
    files = {
        "names.csv": "name,id\nblue widget,007\nzorp,8\n---,9\n",
        "stop.txt": "ZORP\n",
        "thesaurus": "P1~|~blue widget~|~DNA\nP2~|~liver~|~organ\n",
        "aliases.tsv": "tax_id\tgene_id\tname\n9606\t1\tblue widget\n10090\t2\tZorp\n",
        "empty.txt": "",
        "corpus": "1|t|A Blue-widget binds zorp and p53.\n1|a|\n"
        "1\t2\t13\tBlue-widget\tGene\n1\t20\t24\tzorp\tGene\n1\t29\t32\tp53\tGene\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    return lambda line, *more: cli(*line.split(), *more, cwd=tmp_path)


def tagged(run, text):
    mentions = json.loads(run("text --model dictionary --lexicon my --json", text).stdout)
    return [mention["text"] for mention in mentions]


def source_ids(folder):
    return to_arrow(load_lexicon(folder / "my").targets.source_id).to_pylist()


def test_a_list_keeps_its_ids_and_drops_are_reported(run, tmp_path):
    report = json.loads(run("lexicon build names.csv --stop-list stop.txt -o my --json").stdout)
    assert report["kept"] == 1
    drops = {drop["reason"]: drop["examples"] for drop in report["dropped"]}
    assert drops == {"on the stop list": ["zorp"], "no letter or digit": ["---"]}
    assert tagged(run, "The blue widget binds zorp.") == ["blue widget"]
    assert source_ids(tmp_path) == ["007"]


def test_a_table_with_its_own_separator_and_a_row_filter(run, tmp_path):
    done = run("lexicon build thesaurus --separator ~|~ --name-column 2 --id-column 1 --where 3=dna -o my")
    assert "1  dropped: not chosen by the row filter" in done.stdout
    assert tagged(run, "A blue widget in the liver.") == ["blue widget"]
    assert source_ids(tmp_path) == ["P1"]


def test_species_filter(run):
    report = json.loads(run("lexicon build aliases.tsv --species 10090 -o my --json").stdout)
    assert (report["kept"], report["dropped"][0]["reason"]) == (1, "another species")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("names.csv -o names.csv", "this is the input"),
        ("names.csv -o absent/my", "no such folder"),
        ("names.csv empty.txt -o my", "empty.txt: holds no names"),
        ("names.csv absent.txt -o my", "absent.txt: no such file"),
        ("aliases.tsv --species 7227 -o my", "every name was dropped (2 another species)"),
        ("names.csv --where DNA -o my", "COLUMN=VALUE"),
        ("thesaurus -o my", "--name-column"),
    ],
)
def test_refusals_write_nothing(run, tmp_path, arguments, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = run(f"lexicon build {arguments}")
    assert done.returncode and cause in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_coverage(run):
    run("lexicon build aliases.tsv --species 9606 -o my")
    rows = json.loads(run("lexicon coverage corpus --lexicon my --source names.csv --json").stdout)
    assert [(row["lexicon"], row["covered"]) for row in rows] == [("my", 1), ("names.csv", 1), ("together", 2)]
    assert rows[-1]["coverage"] == 2 / 3
    assert json.loads(run("lexicon coverage corpus --json").stdout)[0]["lexicon"] == "bundled"
