from types import SimpleNamespace

import pytest

from bulktag.taggers.tagger import Tagger
from bulktag.training import evaluation
from bulktag.training.corpora import Document
from bulktag.training.corpora.documents import from_tokens
from bulktag.training.overlap import fingerprints

TEXT = "An α subunit . It binds BRCA1 ."


@pytest.mark.parametrize(
    "document", [Document("1", TEXT), Document("1", TEXT, title_end=14), from_tokens("1", TEXT.split(), None)]
)
def test_offsets_index_the_document_in_every_kind_of_corpus(monkeypatch, document):
    monkeypatch.setattr(evaluation, "_BATCH", 2)
    predictions = evaluation.predict(Tagger("dictionary"), [document] * 3)
    assert [[TEXT[gene.start : gene.end] for gene in genes] for genes in predictions] == [["BRCA1"]] * 3


@pytest.mark.parametrize(("seen", "warns"), [(2, False), (3, True)])
def test_the_warning_tolerates_a_few_shared_sentences(caplog, seen, warns):
    documents = [Document("1", f"Sentence {number}") for number in range(100)]
    tagger = SimpleNamespace(model=SimpleNamespace(fingerprints=fingerprints(documents[:seen])))
    assert evaluation.check_overlap(tagger, documents) == seen
    assert ("overlaps" in caplog.text) == warns
