"""A chain of n-gram and regexp taggers with Brill rules on top, run from tables. It gives NLTK's tags."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from bulktag.core.arrays import Array, to_arrow
from bulktag.core.hashing import HashIndex, find_all
from bulktag.core.kernels import inline, kernel, step
from bulktag.taggers.patterns import matching
from bulktag.text.sentences import MAX_SENTENCE
from bulktag.text.vocabulary import EDGE, TypeTable, Vocabulary
from bulktag.text.words import REACH, Words

EDGE_TAG, NO_TAG = 0, 1

_BLOCK = 8 * MAX_SENTENCE  # words whose bit sets stay in the processor's cache
_ONE, _LAST_BIT = np.uint64(1), np.uint64(63)


class Rules(NamedTuple):
    """Rules test sets: one for each tag, then one for each word that a rule names."""

    changes: Array  # for each rule: the tag it replaces, the tag it puts, the end of its conditions
    conditions: Array  # a set, and a bit for each of the offsets from -REACH to REACH at which it may hold
    set_count: int


@dataclass(frozen=True)
class BrillTables:
    tags: list[str]
    patterns: list[tuple[str, int]]  # the tag of an unknown word is that of the first pattern it matches
    words: HashIndex
    word_rows: Array  # for each known word, its row in `choices` and its set
    choices: Array  # the tag for each history of one or two tags; row `t` gives tag `t` whatever came before
    rules: Rules


class BrillTagger:
    def __init__(self, tables: BrillTables, vocabulary: Vocabulary) -> None:
        self._tables, self._vocabulary = tables, vocabulary
        self._types = TypeTable(vocabulary, self._fill, np.uint32, (2,))

    def _fill(self, first: int, rows: Array) -> None:
        spellings = to_arrow(self._vocabulary.spellings(first, len(rows)))
        rows[:, 0] = NO_TAG
        for pattern, tag in reversed(self._tables.patterns):
            rows[matching(spellings, pattern), 0] = tag
        known = find_all(self._tables.words, self._vocabulary.types.facts["hash"][first : first + len(rows)].copy())
        rows[known >= 0] = self._tables.word_rows[known[known >= 0]]
        if first == EDGE:
            rows[EDGE] = EDGE_TAG

    def tag(self, words: Words) -> Array:
        """For each word, a position in the table's `tags`."""
        return _tag(self._tables.choices, len(self._tables.tags), self._tables.rules, self._types.rows(), words)


@kernel
def _tag(choices: Array, tag_count: int, rules: Rules, type_rows: Array, words: Words) -> Array:
    tags = np.empty(len(words.type), np.uint8)
    older = np.uint64(tag_count if choices.shape[1] > tag_count else 0)
    history, tag = np.uint64(0), np.uint64(0)
    for word in range(len(tags)):
        previous, tag = tag, np.uint64(choices[type_rows[np.uint32(words.type[word]), 0], history])
        tags[word], history = tag, previous * older + tag

    # A spare column at each end lets a shift read its neighbour. Column by column, a rule sees 64 words at once.
    sets = np.zeros((rules.set_count + 2, min(len(tags), _BLOCK) // 64 + 3), np.uint64)
    present = np.zeros(rules.set_count, np.bool_)
    sentence = 0
    while sentence < len(words.sentences) - 1:
        start = words.sentences[sentence]
        while sentence < len(words.sentences) - 1 and words.sentences[sentence + 1] - start <= _BLOCK:
            sentence += 1
        block = tags[start : words.sentences[sentence]]
        for word in range(len(block)):
            column, bit = np.uint64(word // 64 + 1), _ONE << np.uint64(word % 64)
            word_set = type_rows[np.uint32(words.type[np.uint64(start + word)]), 1]
            sets[block[word], column] |= bit
            sets[word_set, column] |= bit
            present[word_set] = True
        present[:tag_count] = True
        _apply_rules(rules, sets, present, block)
        for word_set in np.flatnonzero(present):
            sets[word_set] = 0
            present[word_set] = False
    return tags


@inline
def _shifted(low: np.uint64, high: np.uint64, shift: np.uint64) -> np.uint64:
    return low >> shift | (high << _ONE) << (_LAST_BIT - shift)


@step
def _apply_rules(rules: Rules, sets: Array, present: Array, tags: Array) -> None:
    changes, conditions = rules.changes, rules.conditions
    columns = np.uint64((len(tags) + 63) // 64)
    chosen, holds = sets[-1], sets[-2]
    end = 0
    for rule in range(len(changes)):
        old, new, first, end = changes[rule, 0], changes[rule, 1], end, changes[rule, 2]
        possible = True
        for condition in range(first, end):
            possible &= present[conditions[condition, 0]]
        if not possible:
            continue
        for column in range(columns):
            chosen[column] = sets[old, column + _ONE]
        left = np.uint64(0)
        for condition in range(first, end):
            tested = conditions[condition, 0]
            for offset in range(-REACH, REACH + 1):
                if conditions[condition, 1] >> (offset + REACH) & 1:
                    base, shift = np.uint64(offset >= 0), np.uint64(offset % 64)
                    for column in range(columns):
                        holds[column] |= _shifted(
                            sets[tested, column + base], sets[tested, column + base + _ONE], shift
                        )
            left = np.uint64(0)
            for column in range(columns):
                chosen[column] &= holds[column]
                holds[column] = 0
                left |= chosen[column]
        for column in range(columns if left else np.uint64(0)):
            changed = chosen[column]
            if changed:
                sets[old, column + _ONE] &= ~changed
                sets[new, column + _ONE] |= changed
                while changed:
                    tags[column * np.uint64(64) + trailing_zeros(changed)] = new
                    changed &= changed - _ONE
