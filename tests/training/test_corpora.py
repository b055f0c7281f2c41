import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulktag.core.errors import InputError
from bulktag.training.corpora import Annotation, read_corpus, read_predictions

PUBTATOR = """\
7|t|TNF-α binds ERK.
7|a|Gout | needs Zap1/2.
7\t0\t5\tTNF-α\tGene\t7124(Tax:9606)
7\t12\t15\tERK\tFamilyName
7\t17\t21\tGout\tDisease\tD1
7\t30\t36\tZap1/2\tGeneOrGeneProduct\t11;12
7\tAssociation\t7124\tD1\tNovel
"""


def write(folder, files):
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    return folder


def read_file(folder, content):
    return read_corpus(write(folder, {"corpus": content}) / "corpus")


def genes(document):
    return [document.text[gene.start : gene.end] for gene in document.genes]


def test_genetag_reports_bad_lines_and_goes_on(tmp_path, caplog):
    files = {
        "TAGGED_GENE_CORPUS": "@@1 The/DT Zap/NEWGENE kinase/NEWGENE and/or/CC //SYM p9/NEWGENE\n@@2 untagged\n",
        "Gold.format": "@@1|5 5p9\n@@1|1 2|Zap kinase\n@@1|5 6|p9\n@@3|0 0|x\n",
        "Correct.Data": "@@1|1 1|Zap\n",
    }
    [document] = read_corpus(write(tmp_path, files))
    assert document.text == "The Zap kinase and/or / p9"
    assert document.pos == ["DT", "NEWGENE", "NEWGENE", "CC", "SYM", "NEWGENE"]
    assert (genes(document), document.alternatives, document.tokens[1]) == (["Zap kinase"], [(4, 7)], (4, 7))
    places = [message.removeprefix(str(tmp_path))[1:].partition(":")[0] for message in caplog.messages]
    assert places == ["TAGGED_GENE_CORPUS, line 2", *(f"Gold.format, line {line}" for line in (1, 3, 4))]


def test_annotations_with_no_usable_line_are_refused(tmp_path):
    with pytest.raises(InputError, match="eval: no line is"):
        read_corpus(write(tmp_path, {"a.in": "P1 Zap.\n", "GENE.eval": "P1,0 2,Zap\n"}))


def test_biocreative_offsets_skip_white_space(tmp_path):
    [document] = read_corpus(write(tmp_path, {"a.in": "P1 An  α zap kinase.\n", "GENE.eval": "P1|3 11|zap kinase\n"}))
    assert (genes(document), document.tokens, document.title_end) == (["zap kinase"], None, None)


def test_pubtator(tmp_path, caplog):
    [document] = read_file(tmp_path, PUBTATOR)
    assert (document.text, document.title_end) == ("TNF-α binds ERK. Gout | needs Zap1/2.", 16)
    assert document.genes == [(0, 5, False, (7124,)), (12, 15, True, ()), (30, 36, False, (11, 12))]
    assert (document.others, caplog.messages) == ([(17, 21)], [])


@pytest.mark.parametrize(
    ("line", "found", "outcome"),
    [
        ("13\t16\tERK", ["ERK"], "moved to 12"),
        ("0\t5\tTNF-alpha", ["TNF-α"], "offsets used"),
        ("6\t9\tp53", [], "line skipped"),
        ("900\t903\tERK", [], "line skipped"),
    ],
)
def test_wrong_pubtator_offsets(tmp_path, caplog, line, found, outcome):
    [document] = read_file(tmp_path, f"7|t|TNF-α binds ERK.\n7|a|\n7\t{line}\tGene\n")
    assert genes(document) == found
    assert "line 3" in caplog.text and outcome in caplog.text


def test_a_second_abstract_is_reported(tmp_path, caplog):
    [document] = read_file(tmp_path, "7|t|Title.\n7|a|One.\n7|a|Two.\n")
    assert document.text == "Title. One." and "line 3: an abstract without a title line of its own" in caplog.text


def test_a_long_faulty_line_is_read_and_reported_briefly(tmp_path, caplog):
    [document] = read_file(tmp_path, f"7|t|ERK\n7\t0\t3\tERK\tGene\t5,{'(' * 10**6}\n7\t0\t3\t{'x' * 10**6}\tGene\n")
    assert document.genes == [(0, 3, False, (5,))]
    assert caplog.messages[0].endswith("line skipped.") and len(caplog.text) < 1000


def test_a_repeated_pubtator_document_counts_once(tmp_path, caplog):
    assert read_file(tmp_path, f"{PUBTATOR}\n{PUBTATOR}") == read_file(tmp_path, PUBTATOR)
    assert "line 9: a second document" in caplog.text


@pytest.mark.parametrize(
    "labels",
    ["B-GENE I-GENE B-GENE O B-Disease", "B-protein E-protein s-DNA o S-cell_type", "I I B O I-Disease"],
)
@pytest.mark.parametrize("pos", ["", "NN\t"])
def test_conll(tmp_path, labels, pos):
    lines = [
        f"{word}\t{pos}{label}\n" for word, label in zip(["Zap", "1", "p9", "#", "gout"], labels.split(), strict=True)
    ]
    first, second = read_file(tmp_path, "-DOCSTART- -X- O\n\n" + "".join(lines) + "\n \nNo O\n")
    assert (genes(first), first.others, second.text) == (["Zap 1", "p9"], [(11, 15)], "No")
    assert first.pos == (["NN"] * 5 if pos else None)


@given(st.lists(st.tuples(st.booleans(), st.lists(st.text("aα#/", min_size=1), min_size=1, max_size=3)), min_size=1))
def test_conll_gives_back_the_chunks_that_were_written(tmp_path_factory, chunks):
    lines = [
        f"{word} {('I' if place else 'B') if is_gene else 'O'}"
        for is_gene, words in chunks
        for place, word in enumerate(words)
    ]
    [document] = read_file(tmp_path_factory.mktemp("conll"), "\n".join(lines))
    assert genes(document) == [" ".join(words) for is_gene, words in chunks if is_gene]


def test_what_is_no_corpus_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a PubTator or CoNLL file"):
        read_file(tmp_path, "Just some text.\n")
    with pytest.raises(InputError, match="not a corpus"):
        read_corpus(tmp_path)


def predictions(folder, corpus, content):
    documents = read_file(folder, corpus)
    return read_predictions(write(folder, {"predicted": content}) / "predicted", folder / "corpus", documents)


def test_pubtator_predictions_need_not_repeat_the_text(tmp_path):
    assert predictions(tmp_path, PUBTATOR, "7\t12\t15\tERK\tGene\t5\n") == [[Annotation(12, 15, False, (5,))]]


@pytest.mark.parametrize(
    ("corpus", "content", "cause"),
    [
        (PUBTATOR, "7|t|Other text.\n7|a|\n", "text of document 7"),
        (PUBTATOR, "8|t|ERK.\n8|a|\n8\t0\t3\tERK\tGene\n", "no documents of this corpus"),
        (PUBTATOR, "P1|3 11|zap\n", "no PubTator lines"),
        ("a O\n\nb O\n", "a B\n", "1 sentences, but the corpus has 2"),
    ],
)
def test_predictions_on_other_text_are_refused(tmp_path, corpus, content, cause):
    with pytest.raises(InputError, match=cause):
        predictions(tmp_path, corpus, content)


def test_genetag_has_its_published_size(real_data):
    documents = read_corpus(real_data / "corpora/genetag/round1")
    assert len(documents) == 5000
    assert sum(len(document.genes) for document in documents) == 5949
    assert sum(len(document.alternatives) for document in documents) == 4275
