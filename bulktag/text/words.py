"""The thesis's coarser tokens, here called words: hyphens join what they touch, and `'s` is one word."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import inline, kernel
from bulktag.text.batch import Batch
from bulktag.text.tokens import APOSTROPHE, HYPHEN, Tokens, touches
from bulktag.text.vocabulary import EDGE, FULL, MAX_SPELLING, Types, Vocabulary, VocabularyFullError, intern
from bulktag.text.word_lists import word_list

REACH = 3  # how far models look to either side of a word

(_S,) = word_list("s")


class Words(NamedTuple):
    """Sentences end to end, with REACH words of the type EDGE around each, so that looking aside needs no check."""

    type: Array
    first: Array  # a word's first token; the word ends where the next one starts, so an edge has no tokens
    sentences: Array  # the first word of each sentence, then the number of words


def join_words(batch: Batch, vocabulary: Vocabulary) -> Words:
    room = len(batch.tokens.type) + REACH * len(batch.sentences)
    types, firsts = np.empty((2, room), np.int32)
    sentences = np.empty_like(batch.sentences)
    count = _join(batch.tokens, batch.sentences, batch.pretokenized, vocabulary.types, Words(types, firsts, sentences))
    if count == FULL:
        raise VocabularyFullError
    return Words(types[:count], firsts[:count], sentences)


@inline
def _joins(facts: Array, tokens: Tokens, token: int) -> bool:
    """Whether `token`, which touches the one before, belongs to the same word."""
    before, sign = tokens.sign[token - 1], tokens.sign[token]
    if before == APOSTROPHE:
        return bool(facts[tokens.type[token]].lower_hash == _S)
    return bool((before == 0 or before == HYPHEN) and (sign == 0 or sign == HYPHEN))


@kernel
def intern_span(types: Types, tokens: Tokens, first: int, stop: int) -> int:
    """The type of the tokens from `first` up to `stop`, written with nothing between them, or FULL."""
    spellings = types.spellings
    start = out = types.used[1]
    for token in range(first, stop):
        fact = types.facts[tokens.type[token]]
        if out - start + fact.length > MAX_SPELLING and out > start:
            break
        for at in range(fact.start, fact.start + fact.length):
            spellings[out] = spellings[at]
            out += 1
    return intern(types, out)


@kernel
def _join(tokens: Tokens, sentences: Array, pretokenized: bool, types: Types, words: Words) -> int:
    facts = types.facts
    word_types, firsts, word_sentences = words
    count = 0
    for sentence in range(len(sentences)):
        first = int(sentences[sentence])
        for _ in range(REACH):
            word_types[count], firsts[count] = EDGE, first
            count += 1
        word_sentences[sentence] = count
        stop = sentences[min(sentence + 1, len(sentences) - 1)]
        while first < stop:
            end = first + 1
            while end < stop and touches(tokens, end) and (pretokenized or _joins(facts, tokens, end)):
                end += 1
            found = tokens.type[np.uint64(first)] if end == first + 1 else intern_span(types, tokens, first, end)
            if found == FULL:
                return FULL
            word_types[np.uint64(count)], firsts[np.uint64(count)] = found, first
            count += 1
            first = end
    return count
