"""The gazetteer: where a batch of text holds names of a lexicon, with case, spaces and signs ignored."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import Hash, HashIndex, find, mix
from bulktag.core.intrinsics import borrow
from bulktag.core.kernels import inline, kernel, unsigned
from bulktag.lexicon.lexicon import USES_SHIFT, Names
from bulktag.lexicon.phrases import PhraseFinder
from bulktag.text.batch import Batch
from bulktag.text.tokens import COMMA, SLASH, Tokens, span_key, touches
from bulktag.text.vocabulary import TypeTable, Vocabulary

ANY_TRAIT = 0xFFFF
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
        self._traits = TypeTable(vocabulary, self._fill_traits, np.uint16)
        self._in_phrases = TypeTable(vocabulary, self._fill_in_phrases, np.uint8)

    def _fill_traits(self, first: int, rows: Array) -> None:
        _look_up_types(self.names.keys, self.names.traits, self._vocabulary.types.facts[first:], rows)

    def _fill_in_phrases(self, first: int, rows: Array) -> None:
        _look_up_types(self.names.words, self.names.word_facts, self._vocabulary.types.facts[first:], rows)
        rows >>= USES_SHIFT

    def match(self, batch: Batch, wanted: int = ANY_TRAIT) -> Matches:
        """The names that have any of the `wanted` traits."""
        facts, tokens, sentences = self._vocabulary.types.facts, batch.tokens, batch.sentences
        phrases = self._phrases.find(facts, tokens, sentences, self._in_phrases.rows())
        keys, traits = self.names.keys, self.names.traits
        return Matches(*_longest(keys, traits, self._traits.rows(), wanted, facts, tokens, sentences, *phrases))


@inline
def value_of(index: HashIndex, values: Array, key: Hash) -> int:
    """The traits of a key, or the facts of a word; 0 if the lexicon lacks it."""
    found = find(index, key)
    return int(values[found]) if found >= 0 else 0


@kernel
def _look_up_types(index: HashIndex, values: Array, facts: Array, rows: Array) -> None:
    for row in range(len(rows)):
        rows[row] = value_of(index, values, mix(facts[row].key))


@kernel
def _longest(
    keys: HashIndex,
    traits: Array,
    type_traits: Array,
    wanted: int,
    facts: Array,
    tokens: Tokens,
    sentences: Array,
    phrase_firsts: Array,
    phrase_lasts: Array,
) -> tuple[Array, Array, Array]:
    keys, traits, facts, tokens = borrow((keys, traits, facts, tokens))
    count = len(tokens.type)
    sizes, found = np.empty(count, np.int16), np.empty(count, np.uint16)  # of the longest name from each token
    for token in range(count):
        found[token] = type_traits[np.uint32(tokens.type[token])]
        sizes[token] = (found[token] & wanted != 0) & (tokens.sign[token] == 0)

    for sentence in range(len(sentences) - 1):
        stop = sentences[sentence + 1]
        for joint in range(sentences[sentence] + 1, stop - 1):
            if _is_joint(tokens, joint) & (tokens.sign[unsigned(joint - 1)] == 0):
                end = joint
                while end < min(joint + 2 * (_MAX_RUN - 1), stop - 1) and _is_joint(tokens, end):
                    end += 2
                    run_traits = value_of(keys, traits, span_key(facts, tokens, joint - 1, end)[0])
                    if run_traits & wanted:
                        sizes[joint - 1], found[joint - 1] = end - joint + 1, run_traits

    for index in range(len(phrase_firsts)):
        first, end = phrase_firsts[index], phrase_lasts[index] + 1
        if end - first > sizes[first]:
            phrase_traits = value_of(keys, traits, span_key(facts, tokens, first, end)[0])
            if phrase_traits & wanted:
                sizes[first], found[first] = end - first, phrase_traits

    firsts, stops = np.empty(count + 1, np.int32), np.empty(count + 1, np.int32)
    out, free = unsigned(0), 0
    for token in range(count):
        taken = (sizes[token] != 0) & (token >= free)
        firsts[out], stops[out], found[out] = token, token + sizes[token], found[token]
        free = token + sizes[token] if taken else free
        out += unsigned(taken)
    return firsts[:out], stops[:out], found[:out]


@inline
def _is_joint(tokens: Tokens, token: int) -> bool:
    """Whether `token` is a sign that ties the word before it to a word after it."""
    sign = tokens.sign[unsigned(token)]
    tied = touches(tokens, token) & touches(tokens, token + 1) & (tokens.sign[unsigned(token + 1)] == 0)
    return bool(tied & (sign != 0) & (sign != COMMA) & (sign != SLASH))
