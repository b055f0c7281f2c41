import re
import shlex
import shutil
from pathlib import Path

import pytest

import bulktag
from tests.analysis.support import make_dataset

REPOSITORY = Path(__file__).parents[2]


def recipes(language):
    page = (REPOSITORY / "docs/cookbook.md").read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    make_dataset(tmp_path / "out")
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def test_commands(run):
    for line in "".join(recipes("sh")).splitlines():
        outcome = run(*shlex.split(line)[1:])
        assert (outcome.status, "Not matched" in outcome.messages) == (0, False), line
    assert len(Path("tp53.csv").read_text(encoding="utf-8").splitlines()) == 1 + 4
    assert "1\t44\t50\tZorbin\tGene\t-" in Path("mdm2.pubtator").read_text(encoding="utf-8")


def test_python():
    names = {}
    for recipe in recipes("python"):
        exec(recipe, names)
    assert [paper[0] for paper in names["papers"]] == [200_005, 100_003, 2, 1]
    assert names["spellings"].to_dict() == {"TP53": 3, "p53": 2}
    assert names["top"].rows()[:2] == [(7157, "TP53", 4), (4193, "MDM2", 2)]
    assert names["mine"].groupby("symbol")["papers"].sum().to_dict() == {"MDM2": 2, "TP53": 4}


def test_sql():
    answers = (bulktag.Dataset("out").sql(recipe).to_pylist() for recipe in recipes("sql"))
    listed, trend, partners, meetings, contexts = ([tuple(row.values()) for row in rows] for rows in answers)
    assert [(symbol, papers) for symbol, _, papers in listed] == [("TP53", 4), ("MDM2", 2), ("BRCA1", 1), ("TNF", 0)]
    assert trend == [(2001, 1, 1, 1), (2010, 2, 2, 1), (2020, 2, 0, 0)]
    assert partners[0] == ("MDM2", 2, 2, 0.37)
    assert meetings == [(1, 0), (1, 2)]
    assert contexts[:2] == [(1, "TP53 and MDM2. It is kn"), (1, "is known. MDM2 binds p53")]
