"""From the labels of words to spans, with the clean-up that the thesis proposes in its last chapter."""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import inline, kernel
from bulktag.taggers.bayes import INSIDE
from bulktag.taggers.columns import BOOLEANS
from bulktag.text.batch import Spans
from bulktag.text.keys import LOWER, UPPER
from bulktag.text.tokens import CLOSING, OPENING, Tokens
from bulktag.text.words import Words

RULES = ["join", "brackets", "signs", "generic", "adjectives", "stop-list"]
JOIN, BRACKETS, SIGNS, GENERIC, ADJECTIVES, STOP_LIST = (1 << rule for rule in range(len(RULES)))
_GENERIC_COLUMN, _ADJECTIVE_COLUMN = 0, -1  # of word types; every model has these two
_TRUE = BOOLEANS.index("1")


@inline
def _sign(tokens: Tokens, words: Words, word: int) -> int:
    return int(tokens.sign[words.first[word]]) if words.first[word + 1] - words.first[word] == 1 else 0


@inline
def balanced_until(signs: Array, first: int, stop: int) -> int:
    """The first bracket among the signs from `first` up to `stop` that has no partner there; else `stop`."""
    depth, opened = 0, stop
    for at in range(first, stop):
        if OPENING[signs[at]]:
            opened = opened if depth else at
            depth += 1
        elif CLOSING[signs[at]]:
            depth -= 1
            if depth < 0:
                opened = at
                break
    return opened if depth else stop


@kernel
def to_spans(
    rules: int, facts: Array, columns: Array, tokens: Tokens, words: Words, labels: Array, scores: Array
) -> Spans:
    """`columns` are those of the word types. An I that follows an O begins a span."""
    gene_words = np.flatnonzero(labels)
    spans = Spans(np.empty(len(gene_words), np.int32), np.empty(len(gene_words), np.int32), scores[gene_words])
    count = done = 0
    for index in range(len(gene_words)):
        first = int(gene_words[index])
        if first < done:
            continue
        stop = first + 1
        while labels[stop] == INSIDE or (labels[stop] and rules & JOIN):
            stop += 1
        done = stop
        if rules & BRACKETS:
            lone = balanced_until(tokens.sign, words.first[first], words.first[stop])
            while words.first[stop] > lone:
                stop -= 1
            done = min(done, stop + 1)
        if rules & SIGNS:
            while first < stop and _is_loose(_sign(tokens, words, first), _sign(tokens, words, stop - 1), True):
                first += 1
                stop -= OPENING[_sign(tokens, words, first - 1)]
            while first < stop and _is_loose(_sign(tokens, words, stop - 1), 0, False):
                stop -= 1
        specific = not rules & GENERIC
        for word in range(first, stop):
            fact = facts[words.type[word]]
            named = fact.key_length > 1 and fact.shape & (UPPER | LOWER) != 0
            specific |= named and columns[words.type[word], _GENERIC_COLUMN] != _TRUE
        adjective = stop - first == 1 and columns[words.type[first], _ADJECTIVE_COLUMN] == _TRUE
        if first < stop and specific and not (adjective and rules & ADJECTIVES):
            spans.first[count], spans.stop[count] = words.first[first], words.first[stop]
            spans.score[count] = scores[first:stop].mean()
            count += 1
    return Spans(spans.first[:count], spans.stop[:count], spans.score[:count])


@inline
def _is_loose(sign: int, other_end: int, leading: bool) -> bool:
    """Whether a sign at the end of a span is no part of it. Brackets are, unless they wrap the whole."""
    if OPENING[sign]:
        return bool(CLOSING[other_end])
    return sign != 0 and (leading or not CLOSING[sign])
