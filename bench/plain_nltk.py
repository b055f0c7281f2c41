"""A model of the kind `brill-nb`, run by NLTK's own taggers."""

import time
from pathlib import Path

import numpy as np

from bench.measure import Rate, one_core
from bulktag.readers.pubmed import read_records
from bulktag.taggers.brill_bayes import BrillBayesTables
from bulktag.taggers.catalog import BUNDLED_LEXICON, model_path
from bulktag.taggers.columns import TypeColumns
from bulktag.taggers.tagger import check
from bulktag.text.vocabulary import EDGE
from bulktag.training.bayes import Extractor, nltk_classifier
from bulktag.training.brill import nltk_tagger
from bulktag.training.brill_bayes import gather_examples
from bulktag.training.corpora import Document
from bulktag.training.recipe import BrillBayesRecipe, parse_recipe

SAMPLE_RECORDS = 100


def time_nltk(file: Path, model_name: str | None) -> Rate | None:
    """Brill's tagger and naive Bayes on the file's first records; None for a model of another kind.

    Reading, tokens, the gazetteer and features come from bulktag, and are not timed.
    """
    model, names, *_ = check(model_path(model_name), BUNDLED_LEXICON)
    recipe = parse_recipe(model.recipe)
    if not (isinstance(recipe, BrillBayesRecipe) and isinstance(model.tables, BrillBayesTables)):
        return None
    findings = model.findings()
    tagger, classifier = nltk_tagger(findings["brill"]), nltk_classifier(recipe.bayes, findings["bayes"])
    documents = _sample(file)
    examples = gather_examples([documents], names)
    spelled, slices = examples.spelled().tolist(), examples.sentence_slices()

    with one_core():
        start = time.perf_counter()
        sentences = [tagger.tag(spelled[part]) for part in slices]
        seconds = time.perf_counter() - start

        numbers = {tag: number for number, tag in enumerate(findings["values"]["tag"])}
        tags = np.zeros(len(spelled), np.int64)
        for part, sentence in zip(slices, sentences, strict=True):
            tags[part] = [numbers[tag] for _, tag in sentence]
        by_type = TypeColumns(model.tables.columns, names, examples.vocabulary).rows()
        columns = np.vstack([tags, examples.places, by_type[examples.words.type].T])
        extractor = Extractor(recipe.bayes, findings["values"])
        featuresets = list(extractor.featuresets(columns, np.flatnonzero(examples.words.type != EDGE)))

        start = time.perf_counter()
        classifier.prob_classify_many(featuresets)
        return Rate(len(documents), seconds + time.perf_counter() - start)


def _sample(path: Path) -> list[Document]:
    with path.open("rb") as file:
        rows = next(read_records(file, str(path)))[:SAMPLE_RECORDS].to_pylist()
    return [Document("", f"{row['title']} {row['abstract']}", title_end=len(row["title"])) for row in rows]
