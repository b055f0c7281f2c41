"""Abbreviations that a text defines, by the method of Schwartz and Hearst (2003)."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.intrinsics import borrow
from bulktag.core.kernels import helper, inline, step, unsigned
from bulktag.text.characters import TO_LOWER
from bulktag.text.keys import DIGIT, GREEK, LOWER, UPPER
from bulktag.text.tokens import CLOSING, COMMA, OPENING, Tokens, span_key, touches
from bulktag.text.vocabulary import Types

_SEMICOLON = ord(";")
_LONGEST_SHORT = 12  # letters and digits
_MOST_SHORT_TOKENS = 7
_MOST_LONG_TOKENS = 40


class Definitions(NamedTuple):
    """`long form (SF)` and `SF (long form)` as runs of tokens, in the order of their brackets."""

    short_first: Array
    short_stop: Array
    long_first: Array
    long_stop: Array
    key: Array  # of the short form, as `span_key` gives it
    texts: Array  # the first definition of each text, then the number of definitions


@inline
def _could_be_short(facts: Array, tokens: Tokens, first: int, stop: int) -> bool:
    fits = 0 < stop - first <= _MOST_SHORT_TOKENS and not tokens.sign[first]
    _, length, shape = span_key(facts, tokens, first, stop if fits else first)
    spaces = 0
    for token in range(first + 1, stop if fits else first):
        spaces += not touches(tokens, token)
    coined = shape & (UPPER | GREEK) != 0 or (shape & LOWER != 0 and (shape & DIGIT != 0 or length <= 4))
    return bool(2 <= length <= _LONGEST_SHORT and spaces < 2 and coined)


@helper
def _long_form_start(types: Types, tokens: Tokens, short_first: int, short_stop: int, floor: int, stop: int) -> int:
    """The last token from `floor` on where words ending at `stop` hold the short form's letters in order; or -1."""
    facts, spellings = types.facts, types.spellings
    token, at, start = stop, 0, 0
    for short in range(short_stop - 1, short_first - 1, -1):
        fact = facts[tokens.type[short]]
        for letter in range(fact.length - 1 if not tokens.sign[short] else -1, -1, -1):
            wanted, initial = TO_LOWER[spellings[fact.start + letter]], short == short_first and letter == 0
            while True:
                while at == start:
                    token -= 1
                    if token < floor:
                        return -1
                    start = facts[tokens.type[token]].start
                    at = start + facts[tokens.type[token]].length
                at -= 1
                if TO_LOWER[spellings[at]] == wanted and (at == start or not initial):
                    break
    return token


@inline
def _words_back(tokens: Tokens, stop: int, floor: int, words: int) -> int:
    """The first token of the `words` words that end at `stop`."""
    first = stop
    while first > max(floor, stop - _MOST_LONG_TOKENS) and words and tokens.sign[first - 1] != _SEMICOLON:
        first -= 1
        words -= first == floor or not touches(tokens, first)
    return first


@step
def find_definitions(types: Types, tokens: Tokens, sentences: Array) -> Definitions:
    types, tokens = borrow((types, tokens))
    facts, signs = types.facts, tokens.sign
    found = np.empty((4, len(signs) // 3 + 1), np.int32)
    keys, texts = np.empty(found.shape[1], np.uint64), np.zeros(len(tokens.texts), np.int32)
    count = sentence = text = 0
    for bracket in range(len(signs)):
        if not OPENING[signs[unsigned(bracket)]]:
            continue
        while sentences[sentence + 1] <= bracket:
            sentence += 1
        while tokens.texts[text + 1] <= bracket:
            text += 1
        floor, limit = sentences[sentence], min(sentences[sentence + 1], bracket + _MOST_LONG_TOKENS)
        end = bracket + 1
        while end < limit and not (CLOSING[signs[end]] or OPENING[signs[end]] or signs[end] in (COMMA, _SEMICOLON)):
            end += 1
        if end == limit or bracket == floor or OPENING[signs[end]]:
            continue
        short_first, short_stop, long_first, long_stop = bracket + 1, end, -1, bracket
        if _could_be_short(facts, tokens, short_first, short_stop):
            length = span_key(facts, tokens, short_first, short_stop)[1]
            earliest = _words_back(tokens, bracket, floor, min(length + 5, 2 * length))
            long_first = _long_form_start(types, tokens, short_first, short_stop, earliest, bracket)
        else:
            short_first, short_stop, long_stop = _words_back(tokens, bracket, floor, 1), bracket, end
            if _could_be_short(facts, tokens, short_first, short_stop):
                long_first = _long_form_start(types, tokens, short_first, short_stop, bracket + 1, end)
                long_first = min(long_first, bracket + 1)
        key, length, _ = span_key(facts, tokens, short_first, short_stop)
        if long_first >= 0 and span_key(facts, tokens, long_first, long_stop)[1] > length:
            found[0, count], found[1, count] = short_first, short_stop
            found[2, count], found[3, count], keys[count] = long_first, long_stop, key
            count += 1
            texts[text + 1] += 1
    for text in range(1, len(texts)):
        texts[text] += texts[text - 1]
    return Definitions(found[0, :count], found[1, :count], found[2, :count], found[3, :count], keys[:count], texts)
