import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulktag.training.corpora import Annotation, Document, read_corpus, read_predictions
from bulktag.training.scoring import Counts, mistakes, score

KINASE, ZAP, P9, GOUT = (0, 10), (0, 3), (17, 19), (23, 27)
DOCUMENT = Document(
    "1",
    "Zap kinase binds p9 in gout",
    [Annotation(*KINASE, gene_ids=(1, 2)), Annotation(*P9, is_family=True, gene_ids=(3,))],
    alternatives=[ZAP, (11, 16)],
    others=[GOUT],
)


@pytest.mark.parametrize(
    ("predicted", "official", "strict"),
    [
        ([KINASE, P9, P9], (2, 0, 0), (2, 0, 0)),
        ([ZAP], (1, 0, 1), (0, 1, 2)),
        ([ZAP, KINASE], (1, 0, 1), (1, 1, 1)),
        ([(11, 16)], (0, 0, 2), (0, 1, 2)),  # an alternative that overlaps no gene is neither right nor wrong
        ([(4, 10)], (0, 1, 2), (0, 1, 2)),
    ],
)
def test_alternatives(predicted, official, strict):
    scores = score([DOCUMENT], [predicted])
    assert (scores.official, scores.strict) == (Counts(*official), Counts(*strict))


def test_measures():
    assert (Counts(3, 1, 3).precision, Counts(3, 1, 3).recall, Counts(3, 1, 3).f, Counts().f) == (0.75, 0.5, 0.6, 0)


def test_gene_ids_are_a_set_for_each_document_without_families():
    predicted = [Annotation(*ZAP, gene_ids=(1,)), Annotation(*P9, gene_ids=(1, 3)), Annotation(*GOUT, True, (2,))]
    assert score([DOCUMENT, DOCUMENT], [predicted, []]).gene_ids == Counts(1, 1, 3)
    assert score([Document("1", "Zap")], [[ZAP]]).gene_ids is None


def test_token_accuracy_tells_b_from_i():
    assert score([DOCUMENT], [[ZAP, (4, 10), P9]]).token_accuracy == 5 / 6


def test_other_spans():
    scores = score([DOCUMENT] * 3, [[GOUT], [(17, 27)], [(17, 23)]])
    assert (scores.others, scores.others_equal, scores.others_overlapping) == (3, 1, 2)


SPANS = st.sets(st.builds(lambda start, size: (start, start + size), st.integers(0, 30), st.integers(1, 9)))


@given(SPANS, SPANS)
def test_spans_overlap_where_they_share_a_character(others, predicted):
    covered = {at for span in predicted for at in range(*span)}
    scores = score([Document("1", "x" * 40, others=list(others))], [predicted])
    assert scores.others_overlapping == sum(not covered.isdisjoint(range(*span)) for span in others)


def test_mistakes_by_kind():
    found = [(m.kind, m.gold, m.predicted) for m in mistakes([DOCUMENT], [[(4, 10), GOUT]])]
    assert found == [("boundary", KINASE, (4, 10)), ("missed", P9, None), ("spurious", None, GOUT)]


def test_a_mistake_in_an_abstract_shows_its_sentence():
    document = Document("1", "A title. Zap is in E. coli. More.", [Annotation(9, 12)], title_end=8)
    assert [mistake.sentence for mistake in mistakes([document], [[]])] == ["[[Zap]] is in E. coli."]


def test_the_counts_of_biocreatives_own_script(real_data):
    corpus = real_data / "corpora/genetag/round1"
    documents = read_corpus(corpus)
    predicted = read_predictions(corpus / "abgene.predictions", corpus, documents)
    assert score(documents, predicted).official == Counts(4083, 2255, 1866)
