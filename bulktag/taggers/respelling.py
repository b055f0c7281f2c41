"""Words that a model should read as other words: titles in capitals, and symbols with an allele run into them."""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import mix
from bulktag.core.kernels import inline, kernel, unsigned
from bulktag.lexicon import lexicon
from bulktag.lexicon.gazetteer import look_up_types, value_of
from bulktag.lexicon.lexicon import ENGLISH, PROPER_NOUN, LookUps, Names
from bulktag.text.batch import Batch
from bulktag.text.characters import IS_DIGIT, IS_UPPER, TO_LOWER
from bulktag.text.keys import DIGIT, LOWER, UPPER, fold
from bulktag.text.tokens import Tokens
from bulktag.text.vocabulary import Types, TypeTable, Vocabulary, intern

# PubMed's superscripts run into the symbol: KRASG12D, Ptenfl/fl, CD44high.
_ALLELE_NAMES = b"fl flox loxP KO WT mut null tg Tg high low hi lo neg pos"
_ALLELES = np.array([list(allele.ljust(5, b"\0")) for allele in _ALLELE_NAMES.split()], np.uint8)
_SYMBOL_LIKE = lexicon.HUMAN | lexicon.RODENT | lexicon.FAMILY
_SHOUTED_WORDS = 2  # English words in capitals, with no small letter in the sentence
_LONGEST_SYMBOL = 6


class Respeller:
    def __init__(self, names: Names, vocabulary: Vocabulary) -> None:
        self._names, self._vocabulary = names.look_ups, vocabulary
        self._types = TypeTable(vocabulary, self._fill, np.uint8, (3,))

    def _fill(self, first: int, rows: Array) -> None:
        _describe(self._vocabulary.types, self._names, first, rows)

    def respell(self, batch: Batch) -> Batch:
        """The batch with other types for some of its tokens."""
        types = batch.tokens.type.copy()
        self._vocabulary.checked(_respell(self._vocabulary.types, self._types.rows(), types, batch.sentences))
        return batch._replace(tokens=Tokens(types, *batch.tokens[1:]))


@inline
def _allele_start(word: Array, start: int, end: int) -> int:
    """Where a substitution such as G12D, or one of _ALLELES, starts at the end of a word; else `end`."""
    at = end - 1
    while at > start and IS_DIGIT[word[at - 1]]:
        at -= 1
    found = at - 1 if start < at < end - 1 and IS_UPPER[word[end - 1]] and IS_UPPER[word[at - 1]] else end
    for allele in range(len(_ALLELES)):
        size = 0
        while _ALLELES[allele, size]:
            size += 1
        same = end - start > size
        for index in range(size if same else 0):
            same &= word[end - size + index] == _ALLELES[allele, index]
        found = end - size if same else found
    return found


@kernel
def _describe(types: Types, names: LookUps, first: int, rows: Array) -> None:
    """For each type: the length of its symbol if an allele follows that; if it is English; if it is a symbol."""
    all_traits, word_facts = look_up_types(names, types.facts[first : first + len(rows)])
    for row in range(len(rows)):
        fact = types.facts[first + row]
        if fact.shape & UPPER:
            traits, english = all_traits[row], word_facts[row] & (ENGLISH | PROPER_NOUN) != 0
            rows[row, 1] = english and fact.length > 1
            rows[row, 2] = fact.shape & DIGIT != 0 or fact.length == 1
            rows[row, 2] |= not english and fact.length <= _LONGEST_SYMBOL and traits != 0
            stem_end = _allele_start(types.spellings, fact.start, fact.start + fact.length)
            if not traits and not english and 3 <= stem_end - fact.start < fact.length:
                stem = value_of(names.keys, names.traits, mix(fold(types.spellings, fact.start, stem_end)[0]))
                rows[row, 0] = stem_end - fact.start if stem & _SYMBOL_LIKE else 0


@kernel
def _respell(types: Types, rows: Array, token_types: Array, sentences: Array) -> None:
    facts, spellings = types.facts, types.spellings
    for sentence in range(len(sentences) - 1):
        first, stop = sentences[sentence], sentences[sentence + 1]
        at, english = first, 0
        while at < stop and not facts[token_types[at]].shape & LOWER:
            english += rows[token_types[at], 1]
            at += 1
        shouted = at == stop and english >= _SHOUTED_WORDS
        for token in range(first, stop):
            word = np.uint32(token_types[unsigned(token)])
            if rows[word, 0] or (shouted and facts[word].shape & UPPER and not rows[word, 2]):
                size, out = rows[word, 0] or facts[word].length, types.used[1]
                for index in range(size):
                    byte = spellings[facts[word].start + index]
                    spellings[out + index] = byte if rows[word, 0] else TO_LOWER[byte]
                token_types[token] = intern(types, out + size)
