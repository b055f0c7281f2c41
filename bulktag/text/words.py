"""The thesis's coarser tokens, here called words: hyphens join what they touch, and `'s` is one word."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.blocks import true_places
from bulktag.core.kernels import helper, kernel, step, unsigned
from bulktag.text.batch import Batch
from bulktag.text.tokens import APOSTROPHE, HYPHEN, Tokens, ties
from bulktag.text.vocabulary import EDGE, MAX_SPELLING, Types, Vocabulary, intern
from bulktag.text.word_lists import word_list

REACH = 3  # how far models look to either side of a word

(_S,) = word_list("s")


class Words(NamedTuple):
    """Sentences end to end, with REACH words of the type EDGE around each, so that looking aside needs no check."""

    type: Array
    first: Array  # a word's first token; the word ends where the next one starts, so an edge has no tokens
    sentences: Array  # the first word of each sentence, then the number of words


class Compounds(NamedTuple):
    """The words of several tokens."""

    first: Array
    stop: Array
    type: Array


def join_words(batch: Batch, vocabulary: Vocabulary) -> Words:
    return vocabulary.checked(_join(vocabulary.types, batch.tokens, batch.sentences, batch.pretokenized))


@step
def find_compounds(types: Types, tokens: Tokens, sentences: Array, pretokenized: bool) -> Compounds:
    tied = true_places(ties(tokens, sentences))
    found, count = np.empty((3, len(tied)), np.int32), 0
    for token in tied:
        before, sign = tokens.sign[token - 1], tokens.sign[token]
        joins = ((before == 0) | (before == HYPHEN)) & ((sign == 0) | (sign == HYPHEN))
        if pretokenized or joins or (before == APOSTROPHE and types.facts[tokens.type[token]].lower_hash == _S):
            if not count or found[1, count - 1] != token:
                found[0, count] = token - 1
                count += 1
            found[1, count - 1] = token + 1
    for word in range(count):
        found[2, word] = _intern_span(types, tokens, found[0, word], found[1, word])
    return Compounds(found[0, :count], found[1, :count], found[2, :count])


@helper
def _intern_span(types: Types, tokens: Tokens, first: int, stop: int) -> int:
    """The type of the tokens from `first` up to `stop`, written with nothing between them."""
    spellings = types.spellings
    start = out = types.used[1]
    for token in range(first, stop):
        fact = types.facts[tokens.type[token]]
        if out - start + fact.length > MAX_SPELLING and out > start:
            break
        for at in range(unsigned(fact.start), unsigned(fact.start + fact.length)):
            spellings[unsigned(out)] = spellings[at]
            out += 1
    return intern(types, out)


@kernel
def _join(types: Types, tokens: Tokens, sentences: Array, pretokenized: bool) -> Words:
    compounds = find_compounds(types, tokens, sentences, pretokenized)
    word_types, firsts = np.empty((2, len(tokens.type) + REACH * len(sentences)), np.int32)
    word_sentences, count, compound = np.empty_like(sentences), 0, 0
    for sentence in range(len(sentences)):
        first, stop = int(sentences[sentence]), sentences[min(sentence + 1, len(sentences) - 1)]
        for _ in range(REACH):
            word_types[count], firsts[count] = EDGE, first
            count += 1
        word_sentences[sentence] = count
        while first < stop:
            word_types[unsigned(count)], firsts[unsigned(count)] = tokens.type[unsigned(first)], first
            if compound < len(compounds.first) and compounds.first[unsigned(compound)] == first:
                word_types[count], first = compounds.type[compound], compounds.stop[compound] - 1
                compound += 1
            count, first = count + 1, first + 1
    return Words(word_types[:count], firsts[:count], word_sentences)
