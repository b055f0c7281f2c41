"""The gazetteer: where a batch of text holds names of a lexicon, with case, spaces and signs ignored."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.blocks import true_places
from bulktag.core.hashing import Hash, HashIndex, find, values_of
from bulktag.core.kernels import inline, kernel, signed, step
from bulktag.lexicon.lexicon import USES_SHIFT, LookUps, Names
from bulktag.lexicon.phrases import PhraseFinder
from bulktag.text.batch import Batch
from bulktag.text.tokens import COMMA, SLASH, Tokens, span_key, ties
from bulktag.text.vocabulary import TypeTable, Vocabulary, type_hashes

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
        _describe(self.names.look_ups, self._vocabulary.types.facts[first:], rows)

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


@step
def look_up_types(names: LookUps, facts: Array) -> tuple[Array, Array]:
    """For each of these types, its traits as a name and its facts as a word."""
    keys = type_hashes(facts)[0]
    return values_of(names.keys, names.traits, keys), values_of(names.words, names.word_facts, keys)


@kernel
def _describe(names: LookUps, facts: Array, rows: Array) -> None:
    traits, word_facts = look_up_types(names, facts[: len(rows)])
    for row in range(len(rows)):
        rows[row, _TRAITS], rows[row, _USES] = traits[row], word_facts[row] >> USES_SHIFT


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

    runs = _runs(tokens, sentences, phrase_firsts, phrase_lasts)
    run_keys = np.empty(len(runs), np.uint64)
    for run in range(len(runs)):
        run_keys[run] = span_key(facts, tokens, runs[run, 0], runs[run, 1])[0]
    for run, run_traits in enumerate(values_of(keys, traits, run_keys)):
        first, size = runs[run, 0], runs[run, 1] - runs[run, 0]
        if run_traits & wanted and size > sizes[first]:
            sizes[first], found[first] = size, run_traits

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
def _runs(tokens: Tokens, sentences: Array, phrase_firsts: Array, phrase_lasts: Array) -> Array:
    """The first token and the stop of all that may be a name of several tokens."""
    joints = _joints(tokens, sentences)
    places = true_places(joints)
    runs, count = np.empty(((_MAX_RUN - 1) * len(places) + len(phrase_firsts), 2), np.int32), 0
    for joint in places:
        end = signed(joint)
        while end < joint + 2 * (_MAX_RUN - 1) and joints[end]:
            end += 2
            runs[count, 0], runs[count, 1] = joint - 1, end
            count += 1
    for phrase in range(len(phrase_firsts)):
        runs[count, 0], runs[count, 1] = phrase_firsts[phrase], phrase_lasts[phrase] + 1
        count += 1
    return runs[:count]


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
