"""What the CRF sees of each token. Training and tagging both take it from here."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import kernel
from bulktag.lexicon.gazetteer import Matches
from bulktag.lexicon.lexicon import STYLE_SHIFT
from bulktag.taggers.attributes import NAME_KINDS, name_kind
from bulktag.text.keys import style_of
from bulktag.text.tokens import Tokens, span_key
from bulktag.text.vocabulary import EDGE
from bulktag.text.words import REACH, Words

# The columns that depend on a token's surroundings, and what their numbers stand for.
CONTEXT = {
    "gap": ["<edge>", "free", "touches-left", "touches-right", "touches-both"],
    "match": [
        "<edge>",
        "none",
        "whole",
        *(f"{place}-of-{size}" for size in "234" for place in ("first", "inner", "last")),
    ],
    "kind": ["<edge>", *(kind + case for kind in NAME_KINDS for case in ("", "="))],
}
_GAP, _MATCH, _KIND = range(len(CONTEXT))

# A slot points from a token to a word type nearby: a token's, or a hyphenated word's.
SLOT_KINDS = ["token", "word", "opens", "continues"]
TOKEN, WORD, OPENS, CONTINUES = range(len(SLOT_KINDS))


class Inputs(NamedTuple):
    """A batch's tokens with REACH edges around each sentence: token `t` of sentence `s` is at `t + REACH * (s + 1)`."""

    type: Array
    context: Array  # a row for each of CONTEXT
    word: Array  # a position in `word_types`
    word_types: Array
    opens: Array  # the type of the hyphenated word that a token opens, or EDGE
    continues: Array


@kernel
def gather_inputs(facts: Array, tokens: Tokens, sentences: Array, words: Words, matches: Matches) -> Inputs:
    size = len(tokens.type) + REACH * len(sentences)
    types, context = np.full(size, EDGE, np.int32), np.zeros((3, size), np.uint8)
    word_of = np.full(size, min(REACH, len(words.type) - 1), np.int32)
    opens, continues = np.full(size, EDGE, np.int32), np.full(size, EDGE, np.int32)
    match = 0
    for sentence in range(len(sentences) - 1):
        first, stop, shift = sentences[sentence], sentences[sentence + 1], REACH * (sentence + 1)
        starts, ends, gaps = (
            tokens.start[first:stop],
            tokens.end[first:stop],
            context[_GAP, first + shift : stop + shift],
        )
        own_types, placed_types = tokens.type[first:stop], types[first + shift : stop + shift]
        for index in range(stop - first):
            placed_types[index], gaps[index] = own_types[index], 1
        for index in range(stop - first - 1):
            touching = ends[index] == starts[index + 1]
            gaps[index] += 2 * touching
            gaps[index + 1] += touching
        context[_MATCH, first + shift : stop + shift] = 1
        context[_KIND, first + shift : stop + shift] = 1

        for word in range(np.uint64(words.sentences[sentence]), np.uint64(words.sentences[sentence + 1] - REACH)):
            start, end = words.first[word] + shift, words.first[word + np.uint64(1)] + shift
            word_of[np.uint64(start)] = word
            if end - start > 1:
                word_of[start:end], opens[start], continues[start + 1 : end] = word, words.type[word], words.type[word]

        while match < len(matches.first) and matches.first[match] < stop:
            start, end, traits = matches.first[match], matches.stop[match], matches.traits[match]
            same_case = traits >> STYLE_SHIFT & style_of(span_key(facts, tokens, start, end)[2]) != 0
            kind, word_count = 1 + 2 * name_kind(traits) + same_case, 0
            for token in range(start, end):
                word_count += tokens.sign[token] == 0
            for token in range(start, end):
                place = 3 * (min(word_count, 4) - 1) + (token > start) + (token == end - 1)
                context[_MATCH, token + shift], context[_KIND, token + shift] = place if word_count > 1 else 2, kind
            match += 1
    return Inputs(types, context, word_of, words.type, opens, continues)


@kernel
def slot_types(inputs: Inputs, slots: Array, start: int, types: Array) -> None:
    """Fill `types[slot, index]` for the tokens from `start` on. A slot is one of SLOT_KINDS and an offset."""
    size = min(types.shape[1], len(inputs.type) - REACH - start)
    for slot in range(len(slots)):
        kind, offset, out = slots[slot, 0], slots[slot, 1], types[slot]
        if kind == WORD:
            words = inputs.word[start:]
            for index in range(size):
                out[index] = inputs.word_types[np.uint64(words[index] + offset)]
        else:
            source = (inputs.type if kind == TOKEN else inputs.opens if kind == OPENS else inputs.continues)[
                start + offset :
            ]
            for index in range(size):
                out[index] = source[index]
