"""The gazetteer: where a batch of text holds names of a lexicon, with case, spaces and signs ignored."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.blocks import true_places
from bulktag.core.hashing import Hash, HashIndex, find, mix
from bulktag.core.kernels import inline, kernel, signed, step
from bulktag.lexicon.lexicon import USES_SHIFT, LookUps, Names
from bulktag.lexicon.phrases import PhraseFinder
from bulktag.text.batch import Batch
from bulktag.text.tokens import COMMA, SLASH, Tokens, span_key, ties
from bulktag.text.vocabulary import TypeTable, Vocabulary

ANY_TRAIT = 0xFFFF
_TRAITS, _USES = range(2)  # of a word type
_MAX_RUN = 4  # words in a run such as `TGF-beta-1`, which is also looked up as one word


class Matches(NamedTuple):
    """Runs of tokens that are names: leftmost first, then longest, and never overlapping."""

    first: Array
    stop: Array
    traits: Array


class Gazetteer:
    def __init__(self, names: Names, vocabulary: Vocabulary) -> None:
        self.names = names
        self._vocabulary = vocabulary
        self._phrases = PhraseFinder(names.phrases)
        self._types = TypeTable(vocabulary, self._fill, np.uint16, (2,))

    def _fill(self, first: int, rows: Array) -> None:
        _look_up_types(self.names.look_ups, self._vocabulary.types.facts[first:], rows)

    def match(self, batch: Batch, wanted: int = ANY_TRAIT) -> Matches:
        """The names that have any of the `wanted` traits."""
        facts, tokens, sentences = self._vocabulary.types.facts, batch.tokens, batch.sentences
        rows = self._types.rows()
        phrases = self._phrases.find(facts, tokens, sentences, rows[:, _USES])
        return _longest(self.names.keys, self.names.traits, rows, wanted, facts, tokens, sentences, *phrases)


@inline
def value_of(index: HashIndex, values: Array, key: Hash) -> int:
    """The traits of a key, or the facts of a word; 0 if the lexicon lacks it."""
    found = find(index, key)
    return int(values[found]) if found >= 0 else 0


@kernel
def _look_up_types(names: LookUps, facts: Array, rows: Array) -> None:
    for row in range(len(rows)):
        rows[row, _TRAITS] = value_of(names.keys, names.traits, mix(facts[row].key))
        rows[row, _USES] = value_of(names.words, names.word_facts, mix(facts[row].key)) >> USES_SHIFT


@kernel
def _longest(
    keys: HashIndex,
    traits: Array,
    type_rows: Array,
    wanted: int,
    facts: Array,
    tokens: Tokens,
    sentences: Array,
    phrase_firsts: Array,
    phrase_lasts: Array,
) -> Matches:
    count = len(tokens.type)
    sizes, found = np.empty(count, np.int16), np.empty(count, np.uint16)  # of the longest name from each token
    for token in range(count):
        found[token] = type_rows[np.uint32(tokens.type[token]), _TRAITS]
    for token in range(count):
        sizes[token] = (found[token] & wanted != 0) & (tokens.sign[token] == 0)

    joints = _joints(tokens, sentences)
    for joint in true_places(joints):
        first, end = signed(joint) - 1, signed(joint)
        while end < joint + 2 * (_MAX_RUN - 1) and joints[end]:
            end += 2
            run_traits = value_of(keys, traits, span_key(facts, tokens, first, end)[0])
            if run_traits & wanted:
                sizes[first], found[first] = end - first, run_traits

    for index in range(len(phrase_firsts)):
        first, end = phrase_firsts[index], phrase_lasts[index] + 1
        if end - first > sizes[first]:
            phrase_traits = value_of(keys, traits, span_key(facts, tokens, first, end)[0])
            if phrase_traits & wanted:
                sizes[first], found[first] = end - first, phrase_traits

    starts = true_places(sizes != 0)
    firsts, stops = np.empty((2, len(starts)), np.int32)
    out = free = 0
    for start in starts:
        if start >= free:
            free = start + sizes[start]
            firsts[out], stops[out], found[out] = start, free, found[start]
            out += 1
    return Matches(firsts[:out], stops[:out], found[:out])


@step
def _joints(tokens: Tokens, sentences: Array) -> Array:
    """For each token and one beyond the last, whether it is a sign that ties the word before it to a word after it."""
    tied, joints = ties(tokens, sentences), np.zeros(len(tokens.type) + 1, np.bool_)
    signs = tokens.sign
    for before in range(len(signs) - 2):
        sign, between_words = signs[before + 1], (signs[before] == 0) & (signs[before + 2] == 0)
        may_tie = (sign != 0) & (sign != COMMA) & (sign != SLASH)
        joints[before + 1] = may_tie & between_words & tied[before + 1] & tied[before + 2]
    return joints
