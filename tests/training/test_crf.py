"""The compiled CRF against CRFsuite's own."""

import numba
import numpy as np
import pycrfsuite
import pytest

from bulktag.lexicon.lexicon import load_lexicon
from bulktag.taggers.catalog import BUNDLED_LEXICON
from bulktag.taggers.crf import Crf
from bulktag.taggers.lattice import LEAST_PROBABILITY, find_candidates
from bulktag.text.sentences import MAX_SENTENCE
from bulktag.text.vocabulary import Vocabulary
from bulktag.text.words import REACH
from bulktag.training.corpora import Annotation, Document, read_corpus
from bulktag.training.crf_design import Design, narrowest_spans, prepare
from bulktag.training.crfsuite import fit
from bulktag.training.recipe import parse_recipe
from bulktag.training.word_classes import learn_classes
from tests.training.support import CONF, write_conll


def spans_of(labels, first):
    starts = [at for at, label in enumerate(labels, first) if label in "BS"]
    return set(zip(starts, [at + 1 for at, label in enumerate(labels, first) if label in "ES"], strict=True))


def assert_agrees_with_crfsuite(documents, folder):
    """Train on every other sentence, and compare on all."""
    settings = parse_recipe((CONF / "crf.toml").read_text()).crf.model_copy(update={"iterations": 30})
    names, vocabulary = load_lexicon(BUNDLED_LEXICON).names, Vocabulary()
    classes = learn_classes([document.text for document in documents], [], [2, 4, 8])
    (part,) = prepare([documents], names, vocabulary)
    design = Design(settings, [part], classes, names, vocabulary)
    sentences = design.sequences.sentences
    weights = fit(design.sequences, np.arange(0, len(sentences) - 1, 2), settings, folder / "crf")
    found, in_name = Crf(design.compile(weights), names, vocabulary).candidates(
        part.inputs, part.corpus.batch.sentences
    )
    probabilities = dict(
        zip(zip(found.first.tolist(), found.stop.tolist(), strict=True), found.probability, strict=True)
    )

    reference, compared = pycrfsuite.Tagger(), 0
    reference.open(str(folder / "crf"))
    for first, (items, _) in zip(sentences, design.sequences.items(np.arange(len(sentences) - 1)), strict=False):
        labels, tokens = reference.tag(items), range(first, first + len(items))
        expected = [1 - reference.marginal("O", at) for at in range(len(items))]
        np.testing.assert_allclose(in_name[tokens], expected, atol=1e-3 if in_name[tokens].any() else LEAST_PROBABILITY)
        for token in tokens:
            if (token, token + 1) in probabilities:
                assert probabilities[token, token + 1] == pytest.approx(
                    reference.marginal("S", token - first), abs=1e-3
                )
        if (whole := reference.probability(labels)) > 0.501:  # then its spans, and no others, are likelier than not
            likely = {span for span, value in probabilities.items() if span[0] in tokens and value > 0.5}
            assert likely == spans_of(labels, first)
            assert all(probabilities[span] > whole - 1e-3 for span in likely)
            compared += len(likely)
    assert compared > 50


def test_it_gives_crfsuites_tags_and_probabilities(tmp_path):
    write_conll(tmp_path / "small.conll", 300)
    assert_agrees_with_crfsuite(read_corpus(tmp_path / "small.conll"), tmp_path)


def test_likewise_on_real_abstracts(real_data, tmp_path):
    assert_agrees_with_crfsuite(read_corpus(real_data / "corpora/pubtator/nlm-gene.dev.pubtator"), tmp_path)


def test_a_sentence_of_nothing_but_sure_names_does_not_overflow():
    odds = np.tile(np.array([1, 1, 1, 1e25], np.float32), (MAX_SENTENCE + 2 * REACH, 1))
    found, in_name = numba.njit(find_candidates.py_func)(odds, np.ones((5, 5)), np.array([0, MAX_SENTENCE], np.int32))
    assert found.first.tolist() == list(range(MAX_SENTENCE))
    np.testing.assert_allclose([found.probability, in_name], 1, atol=1e-6)


def test_training_takes_the_narrowest_accepted_spans():
    document = Document("", "human GATA1 / SP1 genes", [Annotation(0, 23)], [(6, 17), (6, 11), (14, 17), (0, 11)])
    assert sorted(narrowest_spans(document)) == [(6, 11), (14, 17)]
