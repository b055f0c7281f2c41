"""The CRF's training data as numbered features, and its weights compiled from those numbers to tables."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.lexicon.gazetteer import Gazetteer, Matches
from bulktag.lexicon.lexicon import Names
from bulktag.taggers.attributes import ATTRIBUTES, WordClasses, attribute_numbers, spell_attributes
from bulktag.taggers.columns import TypeColumns
from bulktag.taggers.crf import CrfTables, SlotWeights
from bulktag.taggers.crf_inputs import CONTEXT, TOKEN, Inputs, inputs_of
from bulktag.taggers.features import feature_rows
from bulktag.taggers.lattice import BEGIN, END, INSIDE, LABELS, SINGLE
from bulktag.taggers.respelling import Respeller
from bulktag.text.vocabulary import EDGE, Vocabulary
from bulktag.text.words import REACH
from bulktag.training.columns import lay_out, number_values
from bulktag.training.corpora import Document, Span
from bulktag.training.crfsuite import Sequences, Weights
from bulktag.training.examples import CutCorpus, as_text, cut_corpus, index_texts
from bulktag.training.features import parse_combination, parse_slot
from bulktag.training.recipe import CrfSettings
from bulktag.training.scoring import accepted_spans, overlap

_TELLING = 200


class Part(NamedTuple):
    """One corpus, as the CRF sees it."""

    corpus: CutCorpus
    matches: Matches
    inputs: Inputs


def prepare(corpora: Sequence[Sequence[Document]], names: Names, vocabulary: Vocabulary) -> list[Part]:
    gazetteer, respeller = Gazetteer(names, vocabulary), Respeller(names, vocabulary)

    def part(documents: Sequence[Document]) -> Part:
        corpus = cut_corpus(documents, vocabulary)
        batch = respeller.respell(corpus.batch)
        matches = gazetteer.match(batch)
        return Part(corpus._replace(batch=batch), matches, inputs_of(batch, matches, vocabulary))

    return vocabulary.with_room(lambda: list(map(part, corpora)))


def narrowest_spans(document: Document) -> list[Span]:
    """For each gene, its accepted spans that hold no other: they suit linking, and corpora agree on them most."""
    chosen: list[Span] = []
    accepted = {span for gene in document.genes for span in accepted_spans(document, gene.span)}
    for span in sorted(accepted, key=lambda span: (span[1] - span[0], span)):
        if not any(overlap(span, other) for other in chosen):
            chosen.append(span)
    return chosen


def _labels(corpus: CutCorpus) -> Array:
    labels = np.zeros(len(corpus.token_starts), np.uint8)
    for index, document in enumerate(corpus.documents):
        for span in narrowest_spans(document):
            if tokens := corpus.tokens_of(index, span):
                labels[tokens] = INSIDE
                labels[tokens[0]], labels[tokens[-1]] = (BEGIN, END) if len(tokens) > 1 else (SINGLE, SINGLE)
    return labels


class Design:
    """Numbers the features: the rows of the recipe's `features`, then each value of an attribute in each slot."""

    def __init__(
        self, settings: CrfSettings, parts: Sequence[Part], classes: WordClasses, names: Names, vocabulary: Vocabulary
    ) -> None:
        self._settings = settings
        self._slots = np.array([parse_slot(slot) for slot in settings.slots], np.int64).reshape(-1, 2)
        self._attributes = [name for name in ATTRIBUTES if any(name in used for used in settings.slots.values())]
        combinations = [parse_combination(feature) for feature in settings.features]
        columns = [name for name in ATTRIBUTES if any(term.column == name for terms in combinations for term in terms)]
        types = np.concatenate([part.inputs.types[TOKEN] for part in parts])
        self._columns, values = number_values(columns, classes, names, vocabulary, types, settings.min_count)
        self._features = lay_out(combinations, CONTEXT | values, settings.hash_bits)

        wanted = attribute_numbers(self._attributes)
        spelled, self._value_starts = spell_attributes(
            vocabulary.types, 0, len(vocabulary), wanted, names.look_ups, classes
        )
        numbers: dict[str, int] = {}
        self._type_values = np.array([numbers.setdefault(text, len(numbers)) for text in as_text(spelled)], np.int64)
        self._values = list(numbers)

        type_columns = TypeColumns(self._columns, names, vocabulary).rows()
        rows, slots = map(np.concatenate, zip(*(self._rows(part.inputs, type_columns) for part in parts), strict=True))
        self.sequences = Sequences(
            len(self._features.weights) + len(self._slots) * len(self._values),
            rows,
            slots,
            [self._slot_features(slot, slots[:, slot]) for slot in range(len(self._slots))],
            np.concatenate([_labels(part.corpus) for part in parts]),
            np.cumsum(np.concatenate([[0], *(np.diff(part.corpus.batch.sentences) for part in parts)])),
        )

    def _rows(self, inputs: Inputs, type_columns: Array) -> tuple[Array, Array]:
        """For each token, its row of each feature and its type in each slot."""
        rows = np.empty((len(self._features.bounds), inputs.types.shape[1]), np.uint32)
        feature_rows(self._features, inputs.types[TOKEN], type_columns, inputs.context, REACH, rows)
        real = np.flatnonzero(inputs.context[0])
        return rows.T[real - REACH], np.stack([inputs.types[kind, real + offset] for kind, offset in self._slots], 1)

    def _slot_features(self, slot: int, types: Array) -> tuple[Array, Array]:
        """The features that the word types give from a slot, end to end, and where those of each type start."""
        used = attribute_numbers(list(self._settings.slots.values())[slot])
        in_slot = np.isin([ord(value[0]) for value in self._values], used)[self._type_values]
        in_slot[self._value_starts[EDGE] : self._value_starts[EDGE + 1]] = False
        uses = np.repeat(np.bincount(types, minlength=len(self._value_starts) - 1), np.diff(self._value_starts))
        counts = np.bincount(self._type_values[in_slot], uses[in_slot], len(self._values))
        in_slot &= counts[self._type_values] >= self._settings.min_count
        first = len(self._features.weights) + slot * len(self._values)
        return first + self._type_values[in_slot], np.append(0, np.cumsum(in_slot))[self._value_starts]

    def telling_features(self, weights: Weights) -> list[dict[str, Any]]:
        """The attributes that move the odds of a label furthest from those of O."""
        odds = weights.features[len(self._features.weights) :]
        odds = odds[:, 1:] - odds[:, :1]
        rows = []
        for feature in np.argsort(-np.abs(odds.max(axis=1)), kind="stable")[:_TELLING]:
            slot, value = divmod(int(feature), len(self._values))
            text, best = self._values[value].encode(errors="replace").decode(), odds[feature].max()
            name = f"{ATTRIBUTES[ord(text[0])]} of {list(self._settings.slots)[slot]}"
            label = LABELS[1 + odds[feature].argmax()] if best > 0 else "O"
            rows.append({"feature": name, "value": text[1:], "label": label, "weight": round(abs(float(best)), 3)})
        return rows

    def compile(self, weights: Weights) -> CrfTables:
        odds = (weights.features[:, 1:] - weights.features[:, :1]).astype(np.float32)
        rows = len(self._features.weights)
        by_value = odds[rows:].reshape(len(self._slots), len(self._values), odds.shape[1]).transpose(1, 0, 2)
        weighted = np.flatnonzero(by_value.any(axis=(1, 2)))
        index, order = index_texts([self._values[value] for value in weighted])
        by_value = by_value[weighted[order]]
        entries = by_value.any(axis=2)
        offsets = np.append(0, np.cumsum(entries.sum(axis=1))).astype(np.uint32)
        slot_weights = SlotWeights(index, offsets, np.nonzero(entries)[1].astype(np.uint8), by_value[entries])
        features = self._features._replace(weights=odds[:rows])
        return CrfTables(
            self._attributes, self._slots, slot_weights, self._columns, features, np.exp(weights.transitions)
        )
