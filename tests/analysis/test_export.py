import csv
import gzip
import json

import pytest
from bioc import biocjson, biocxml, pubtator, validate
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import bulktag
from tests.analysis.support import PAPERS, Paper, make_dataset, mentions_of, plain


def from_pubtator(file):
    for paper in pubtator.load(file):
        yield paper.pmid, paper.text.replace("\n", " "), [(a.start, a.end, a.text, a.id) for a in paper.annotations]


def from_bioc(collection):
    validate(collection)
    for paper in collection.documents:
        text = " ".join(passage.text or "" for passage in paper.passages)
        notes = [(note.total_span, note) for passage in paper.passages for note in passage.annotations]
        yield paper.id, text, [(at.offset, at.end, n.text, n.infons.get("identifier", "-")) for at, n in notes]


READERS = {
    "a.pubtator": from_pubtator,
    "a.xml": lambda file: from_bioc(biocxml.load(file.buffer)),
    "a.json": lambda file: from_bioc(biocjson.load(file)),
}


def read_back(run, dataset, path, *options):
    assert run("export", dataset, "-o", path, *options).status == 0
    with path.open(encoding="utf-8") as file:
        return {int(pmid): (text, spans) for pmid, text, spans in READERS[path.name](file)}


@pytest.mark.parametrize("name", READERS)
def test_bioc_reads_every_paper_back(run, data, tmp_path, name):
    papers = read_back(run, data, tmp_path / name)
    assert [(pmid, text) for pmid, (text, _) in papers.items()] == [
        (paper.pmid, plain(f"{paper.title} {paper.abstract}").strip()) for paper in PAPERS
    ]
    assert papers[100_003][1] == [(0, 7, "BRCA1/2", "672;675"), (25, 28, "p53", "7157"), (30, 35, "NF-κB", "NFkappaB")]
    assert papers[1][1][-1] == (44, 50, "Zorbin", "-")
    assert papers[200_006][1][-1][2:] == ("my-1", "007")


_AWKWARD = st.lists(st.sampled_from([*'a<>&"\\|α𝛼\xa0\u2009\u2028\x85\x0b\x1b\uffff', "|t|", "|a|", "]]>"])).map(
    "".join
)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(_AWKWARD, _AWKWARD), min_size=5, max_size=20))
def test_every_offset_is_right_in_awkward_text(run, tmp_path_factory, texts):
    papers = [Paper(pmid, 2001, a, f"{b}{{x{a}y:7157}}{b}", b) for pmid, (a, b) in enumerate(texts, 1)]
    dataset = make_dataset(tmp_path_factory.mktemp("awkward"), papers)
    wanted = [[(row["start_char"], row["end_char"]) for row in mentions_of(paper)] for paper in papers]
    for name in READERS:
        found = read_back(run, dataset, dataset / name).values()
        assert [[span[:2] for span in spans] for _, spans in found] == wanted
        assert all(text[start:end] == name for text, spans in found for start, end, name, _ in spans)
    run("export", dataset, "-o", dataset / "a.jsonl")
    lines = (dataset / "a.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["title"] for line in lines] == [paper.title for paper in papers]


@pytest.mark.parametrize("name", READERS)
def test_filters(run, data, tmp_path, name):
    def names(*options):
        papers = read_back(run, data, tmp_path / name, *options)
        return {pmid: [span[2] for span in spans] for pmid, (_, spans) in papers.items()}

    assert names("--gene", "mdm2", "--orthologs", "--no-retracted") == {1: ["MDM2", "MDM2"], 2: ["Mdm2"]}
    assert names("--years", "2020", "--min-score", "1") == {100_004: [], 200_005: [], 300_007: []}
    assert names("--species", "fly") == {}


def test_json_lines_hold_the_rows_unchanged(run, data, tmp_path):
    run("export", data, "-o", tmp_path / "a.jsonl.gz")
    papers = list(map(json.loads, gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes()).splitlines()))
    assert [paper["abstract"] for paper in papers] == [plain(paper.abstract) for paper in PAPERS]
    rows = [{"pmid": paper["pmid"], "year": paper["year"], **row} for paper in papers for row in paper["mentions"]]
    assert rows == [row for paper in PAPERS for row in mentions_of(paper)]


def test_csv_has_a_row_for_each_mention_and_no_formula(run, tmp_path):
    dataset = make_dataset(tmp_path / "out", [*PAPERS, Paper(400_000, 2001, "{=SUM(A1):}")], keep_text=False)
    run("export", dataset, "--format", "csv", "-o", tmp_path / "rows")
    with (tmp_path / "rows").open(encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    assert texts == [*(row["text"] for paper in PAPERS for row in mentions_of(paper)), "'=SUM(A1)"]


def test_without_text_it_says_how_to_get_it(run, tmp_path):
    dataset = make_dataset(tmp_path / "out", keep_text=False)
    for format_ in ("pubtator", "bioc"):
        outcome = run("export", dataset, "--format", format_, "-o", tmp_path / "a")
        assert (outcome.status, "--keep-text" in outcome.messages, (tmp_path / "a").exists()) == (2, True, False)
    assert "Wrote 7 documents" in run("export", dataset, "-o", tmp_path / "a.jsonl").messages


@pytest.mark.parametrize(("name", "opening"), [("a.JSON", "{"), ("a.xml", "<"), ("a.bioc", "<")])
def test_bioc_is_json_only_for_that_extension(run, data, tmp_path, name, opening):
    run("export", data, "--format", "bioc", "-o", tmp_path / name)
    assert (tmp_path / name).read_text(encoding="utf-8")[0] == opening


def test_an_unknown_format_is_refused(run, data, tmp_path):
    assert run("export", data, "-o", tmp_path / "a.txt").status == 2
    assert run("export", data, "--format", "brat", "-o", tmp_path / "a.csv").status == 2


def test_real_records_read_back(run, real_data, tmp_path, monkeypatch):
    monkeypatch.undo()  # stretches of the usual size
    summary = bulktag.tag_files([real_data / "pubmed/records/records-1.xml.gz"], tmp_path / "out", workers=1)
    [(spans,)] = bulktag.Dataset(tmp_path / "out").sql("SELECT count(DISTINCT (pmid, start_char)) FROM mentions")
    for name in READERS:
        papers = read_back(run, tmp_path / "out", tmp_path / name).values()
        right = [text[start:end] == name for text, found in papers for start, end, name, _ in found]
        assert (len(papers), sum(right)) == (summary.documents, spans.as_py())
