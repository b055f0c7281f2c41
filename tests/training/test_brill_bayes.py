"""The compiled stages against NLTK's own."""

import numpy as np
import pytest

from bench.thesis import TABLE_3_6, worked_example
from bulktag import Tagger
from bulktag.lexicon.lexicon import load_lexicon
from bulktag.taggers.bayes import LABELS, classify
from bulktag.taggers.brill import BrillTagger
from bulktag.taggers.catalog import BUNDLED_LEXICON, model_path
from bulktag.taggers.columns import TypeColumns
from bulktag.taggers.features import sum_features
from bulktag.taggers.model import load_model
from bulktag.text.vocabulary import EDGE
from bulktag.training.bayes import Extractor, nltk_classifier
from bulktag.training.brill import nltk_tagger
from bulktag.training.brill_bayes import gather_examples
from bulktag.training.corpora import read_corpus
from bulktag.training.corpora.documents import from_tokens
from bulktag.training.evaluation import predict
from bulktag.training.recipe import parse_recipe
from bulktag.training.scoring import score
from bulktag.training.train import train
from tests.training.support import CONF, sentences, small_recipe


def assert_agrees_with_nltk(model, documents):
    names, findings, recipe = load_lexicon(BUNDLED_LEXICON).names, model.findings(), parse_recipe(model.recipe)
    examples, tables = gather_examples([documents], names), model.tables
    tags = BrillTagger(tables.brill, examples.vocabulary).tag(examples.words)
    reference = nltk_tagger(findings["brill"])
    for document, part in zip(documents, examples.sentence_slices(), strict=True):
        expected = [tag or "<none>" for _, tag in reference.tag(document.text.split(" "))]
        assert [tables.brill.tags[tag] for tag in tags[part]] == expected

    types, context = examples.words.type, np.vstack([tags, examples.places])
    by_type = TypeColumns(tables.columns, names, examples.vocabulary).rows()
    labels, scores = classify(
        sum_features(tables.bayes.features, types, by_type, context), types, tables.bayes.outside_above
    )
    real = np.flatnonzero(types != EDGE)
    featuresets = Extractor(recipe.bayes, findings["values"]).featuresets(np.vstack([context, by_type[types].T]), real)
    classifier = nltk_classifier(recipe.bayes, findings["bayes"])
    for word, expected in zip(real, map(classifier.prob_classify, featuresets), strict=True):
        label, threshold = expected.max(), recipe.bayes.outside_above
        if threshold:
            label = "O" if expected.prob("O") > threshold else max("BI", key=expected.prob)
        assert LABELS[labels[word]] == label
        assert label == "O" or abs(scores[word] - (1 - expected.prob("O"))) < 1e-4
    assert labels.any()


def unseen_documents():
    rows = [[word for word, _, _ in sentence] for sentence in sentences(900, seed=1)]
    return [
        from_tokens("", words, None) for words in [*rows, ["Unknown", "12.5", "things", "quickly", "binds"], ["as"]]
    ]


@pytest.mark.parametrize(
    "chain",
    [
        ["bigram", "unigram", "regexp"],
        ["trigram", "bigram", "unigram", "regexp"],
        ["trigram"],
        ["bigram", "regexp", "unigram"],
        ["unigram", "trigram"],
        ["regexp"],
    ],
)
def test_any_chain_gives_nltks_tags(tmp_path, chain):
    model = train(small_recipe("thesis", tmp_path, chain=chain), tmp_path)
    assert model.findings()["brill"]["rules"]
    assert_agrees_with_nltk(model, unseen_documents())


@pytest.mark.parametrize("pos", [True, False])
def test_valued_features_give_nltks_probabilities(tmp_path, pos):
    assert_agrees_with_nltk(train(small_recipe("brill-nb", tmp_path, pos), tmp_path), unseen_documents())


def test_the_bundled_model_gives_nltks_tags_on_all_of_genetag_test(real_data):
    assert_agrees_with_nltk(load_model(model_path("brill-nb")), read_corpus(real_data / "corpora/genetag/test"))


def test_the_bundled_model_keeps_its_accuracy(real_data):
    documents = read_corpus(real_data / "corpora/genetag/test")
    assert score(documents, predict(Tagger("brill-nb"), documents)).official.f >= 0.70


def test_the_worked_example_of_the_thesis():
    recipe = parse_recipe((CONF / "thesis.toml").read_text()).bayes
    np.testing.assert_allclose(worked_example(recipe), TABLE_3_6, atol=1e-4)
