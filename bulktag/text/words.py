"""The thesis's coarser tokens, here called words: hyphens join what they touch, and `'s` is one word."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.intrinsics import borrow
from bulktag.core.kernels import helper, inline, kernel, unsigned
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
def _may_join(tokens: Tokens, token: int) -> bool:
    """Whether the signs let `token` continue the word that it touches."""
    before, sign = tokens.sign[unsigned(token - 1)], tokens.sign[unsigned(token)]
    return bool(((before == 0) | (before == HYPHEN) | (before == APOSTROPHE)) & ((sign == 0) | (sign == HYPHEN)))


@helper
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
    tokens, types, words = borrow((tokens, types, words))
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
            while end < stop and touches(tokens, end) & (pretokenized | _may_join(tokens, end)):
                if not pretokenized and tokens.sign[end - 1] == APOSTROPHE and facts[tokens.type[end]].lower_hash != _S:
                    break
                end += 1
            found = tokens.type[unsigned(first)] if end == first + 1 else intern_span(types, tokens, first, end)
            if found == FULL:
                return FULL
            word_types[unsigned(count)], firsts[unsigned(count)] = found, first
            count += 1
            first = end
    return count
