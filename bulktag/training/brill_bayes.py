"""Training the thesis's two stages on annotated documents."""

import logging
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from nltk.tag import RegexpTagger

from bulktag.core.arrays import Array
from bulktag.lexicon.gazetteer import Gazetteer
from bulktag.lexicon.lexicon import Names
from bulktag.taggers.attributes import CLASSES, WordClasses
from bulktag.taggers.bayes import BEGIN, INSIDE, LABELS, OUTSIDE
from bulktag.taggers.brill import BrillTagger
from bulktag.taggers.brill_bayes import BrillBayesTables
from bulktag.taggers.cleanup import RULES
from bulktag.taggers.columns import BOOLEANS, PLACES, ColumnTables, TypeColumns, places_in_names
from bulktag.text.vocabulary import EDGE, Vocabulary
from bulktag.text.words import REACH, Words, join_words
from bulktag.training import bayes, brill
from bulktag.training.columns import Values, number_values
from bulktag.training.corpora import Document
from bulktag.training.examples import CutCorpus, as_text, cut_corpus, index_texts
from bulktag.training.features import GENERIC, WORD_COLUMNS, parse_bayes_feature
from bulktag.training.recipe import BayesRecipe, BrillBayesRecipe, BrillRecipe

_RARELY_ALONE = 0.05  # of its uses in names, for a word to be generic

log = logging.getLogger(__name__)


class Examples(NamedTuple):
    """All corpora as one run of words, with an array or a list entry for each."""

    vocabulary: Vocabulary
    words: Words
    places: Array
    labels: Array
    pos: list[str | None]

    def sentence_slices(self) -> list[slice]:
        return [slice(start, end - REACH) for start, end in pairwise(self.words.sentences.tolist())]

    def spelled(self) -> Array:
        return np.array(as_text(self.vocabulary.spellings()), object)[self.words.type]


def gather_examples(corpora: Sequence[Sequence[Document]], names: Names) -> Examples:
    vocabulary = Vocabulary()
    gazetteer = Gazetteer(names, vocabulary)

    def gather() -> Examples:
        parts, pos, sentences, count = list[list[Array]](), [], [], 0
        for documents in corpora:
            corpus = cut_corpus(documents, vocabulary)
            words = join_words(corpus.batch, vocabulary)
            places = places_in_names(words, gazetteer.match(corpus.batch))
            start = REACH if parts else 0  # the corpus before ends with the same edge
            parts.append([column[start:] for column in (words.type, words.first, places, _labels(corpus, words))])
            pos += _parts_of_speech(corpus, words)[start:]
            sentences.append(words.sentences[:-1] + count - start)
            count += len(words.type) - start
        types, firsts, places, labels = map(np.concatenate, zip(*parts, strict=True))
        words = Words(types, firsts, np.concatenate([*sentences, [count]]).astype(np.int32))
        return Examples(vocabulary, words, places, labels, pos)

    return vocabulary.with_room(gather)


def _labels(corpus: CutCorpus, words: Words) -> Array:
    labels = np.zeros(len(words.type), np.uint8)
    for index, document in enumerate(corpus.documents):
        for gene in document.genes:
            if tokens := corpus.tokens_of(index, gene.span):
                first, last = np.searchsorted(words.first, np.array([tokens[0], tokens[-1]], np.int32), "right") - 1
                labels[first : last + 1] = INSIDE
                labels[first] = BEGIN
    labels[words.type == EDGE] = OUTSIDE
    return labels


def _parts_of_speech(corpus: CutCorpus, words: Words) -> list[str | None]:
    pos: list[str | None] = [None] * len(words.type)
    real = np.flatnonzero(np.diff(words.first))
    owners = np.searchsorted(corpus.batch.tokens.texts, words.first[real], "right") - 1
    for word, owner, start in zip(real, owners, corpus.token_starts[words.first[real]].tolist(), strict=True):
        document = corpus.documents[owner]
        if document.pos and document.tokens:
            pos[word] = document.pos[bisect_right(document.tokens, start, key=lambda token: token[1])]
    return pos


def tagged_sentences(examples: Examples, recipe: BrillRecipe) -> list[brill.TaggedSentence]:
    """Genes are tagged B and I. A corpus without parts of speech gets those that the recipe's patterns suggest."""
    guesses = [tag or "O" for _, tag in RegexpTagger(recipe.patterns).tag(as_text(examples.vocabulary.spellings()))]
    columns = zip(examples.labels.tolist(), examples.pos, examples.words.type.tolist(), strict=True)
    tags = [LABELS[label] if label else pos or guesses[word] for label, pos, word in columns]
    spelled = examples.spelled().tolist()
    return [list(zip(spelled[part], tags[part], strict=True)) for part in examples.sentence_slices()]


def train_brill_bayes(
    recipe: BrillBayesRecipe, corpora: Sequence[Sequence[Document]], names: Names
) -> tuple[BrillBayesTables, dict[str, Any]]:
    examples = gather_examples(corpora, names)
    sentences = tagged_sentences(examples, recipe.brill)
    tag_set = brill.tag_set(recipe.brill, sentences)
    log.info("Training Brill's tagger on %s sentences.", f"{len(sentences):,}")
    learned = brill.train_brill(recipe.brill, sentences)
    brill_tables = brill.compile_brill(learned, tag_set)
    tags = BrillTagger(brill_tables, examples.vocabulary).tag(examples.words)
    # On its own training text Brill is nearly always right, and naive Bayes would learn to trust it too much.
    folds = min(recipe.bayes.folds, len(sentences))
    for fold in range(folds if folds > 1 else 0):
        log.info("Training it again without part %d of %d.", fold + 1, folds)
        others = [sentence for index, sentence in enumerate(sentences) if index % folds != fold]
        blind = brill.compile_brill(brill.train_brill(recipe.brill, others), tag_set)
        blind_tags = BrillTagger(blind, examples.vocabulary).tag(examples.words)
        for part in examples.sentence_slices()[fold::folds]:
            tags[part] = blind_tags[part]

    log.info("Training naive Bayes.")
    column_tables, values = _column_tables(recipe, examples, names)
    extractor = bayes.Extractor(recipe.bayes, {"tag": tag_set, "match": PLACES} | values)
    type_columns = TypeColumns(column_tables, names, examples.vocabulary).rows()
    columns = np.vstack([tags, examples.places, type_columns[examples.words.type].T])
    real = np.flatnonzero(examples.words.type != EDGE)
    labels = (LABELS[label] for label in examples.labels[real])
    classifier = bayes.train_bayes(recipe.bayes, zip(extractor.featuresets(columns, real), labels, strict=True))

    rules = sum(1 << RULES.index(rule) for rule in set(recipe.cleanup.rules))
    tables = BrillBayesTables(brill_tables, column_tables, bayes.compile_bayes(classifier, extractor), rules)
    findings = {"brill": learned, "bayes": bayes.counts_of(classifier), "values": extractor.values}
    return tables, findings | {"features": bayes.telling_features(classifier)}


def _column_tables(recipe: BrillBayesRecipe, examples: Examples, names: Names) -> tuple[ColumnTables, Values]:
    """The columns of word types, and what the numbers in each stand for. Clean-up reads the first and the last."""
    features = [parse_bayes_feature(feature, recipe.bayes.patterns) for feature in recipe.bayes.features]
    used = {term.column for feature in features for group in feature for term in group}
    attributes = [name for name in WORD_COLUMNS if name in used]
    patterns = {name: pattern for name, pattern in recipe.bayes.patterns.items() if name in used}
    generic = _generic_words(examples, recipe.bayes)
    classes = WordClasses(index_texts(generic)[0], np.ones((len(generic), 1), np.uint16))
    vocabulary, types = examples.vocabulary, examples.words.type
    tables, values = number_values([CLASSES[0], *attributes], classes, names, vocabulary, types, recipe.bayes.min_count)
    not_alone = f"(?:{recipe.cleanup.adjective})|(?:{recipe.cleanup.never})"
    tables = replace(tables, patterns=[*patterns.values(), not_alone])
    return tables, {GENERIC: values.pop(CLASSES[0])} | values | dict.fromkeys(patterns, BOOLEANS)


def _generic_words(examples: Examples, recipe: BayesRecipe) -> list[str]:
    """Words such as "gene" and "receptor": common in names, and hardly ever a name alone."""
    spelled, labels = examples.spelled(), examples.labels
    in_names = Counter(word.lower() for word in spelled[labels > 0])
    alone = Counter(word.lower() for word in spelled[(labels == BEGIN) & (np.roll(labels, -1) != INSIDE)])
    outside = Counter(word.lower() for word in spelled[labels == 0])
    return sorted(
        word
        for word, count in in_names.items()
        if min(count, outside[word]) >= recipe.generic_count and alone[word] <= _RARELY_ALONE * count and word.isalpha()
    )
