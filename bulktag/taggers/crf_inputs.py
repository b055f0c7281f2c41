"""What the CRF sees of each token. Training and tagging both take it from here."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import inline, kernel, unsigned
from bulktag.lexicon.gazetteer import Matches
from bulktag.lexicon.lexicon import STYLE_SHIFT
from bulktag.taggers.attributes import NAME_KINDS, name_kind
from bulktag.text.batch import Batch
from bulktag.text.keys import style_of
from bulktag.text.tokens import Tokens, span_key, ties
from bulktag.text.vocabulary import EDGE, Types, Vocabulary
from bulktag.text.words import REACH, find_compounds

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

# A slot points from a token to a type nearby: a token's, or that of the hyphenated word that it opens or continues.
SLOT_KINDS = ["token", "opens", "continues"]
TOKEN, OPENS, _CONTINUES = range(len(SLOT_KINDS))


class Inputs(NamedTuple):
    """A batch's tokens with REACH edges around each sentence: token `t` of sentence `s` is at `t + REACH * (s + 1)`."""

    types: Array  # a row for each of SLOT_KINDS; EDGE where there is none
    context: Array  # a row for each of CONTEXT


def inputs_of(batch: Batch, matches: Matches, vocabulary: Vocabulary) -> Inputs:
    return vocabulary.checked(_gather(vocabulary.types, batch.tokens, batch.sentences, matches))


@kernel
def _gather(word_types: Types, tokens: Tokens, sentences: Array, matches: Matches) -> Inputs:
    compounds, tied = find_compounds(word_types, tokens, sentences, False), ties(tokens, sentences)
    size = len(tokens.type) + REACH * len(sentences)
    types, context = np.full((3, size), EDGE, np.int32), np.zeros((3, size), np.uint8)
    compound = match = 0
    for sentence in range(len(sentences) - 1):
        first, stop, shift = sentences[sentence], sentences[sentence + 1], REACH * (sentence + 1)
        for token in range(unsigned(first), unsigned(stop)):
            at = token + unsigned(shift)
            types[TOKEN, at], context[_MATCH, at], context[_KIND, at] = tokens.type[token], 1, 1
            context[_GAP, at] = 1 + tied[token] + 2 * tied[token + unsigned(1)]

        while compound < len(compounds.first) and compounds.first[compound] < stop:
            start, end = compounds.first[compound] + shift, compounds.stop[compound] + shift
            types[OPENS, start] = compounds.type[compound]
            for later in range(start + 1, end):
                types[_CONTINUES, later] = compounds.type[compound]
            compound += 1

        while match < len(matches.first) and matches.first[match] < stop:
            start, end, traits = matches.first[match], matches.stop[match], matches.traits[match]
            _mark_match(word_types.facts, tokens, start, end, traits, context, shift)
            match += 1
    return Inputs(types, context)


@inline
def _mark_match(facts: Array, tokens: Tokens, start: int, end: int, traits: int, context: Array, shift: int) -> None:
    same_case = traits >> STYLE_SHIFT & style_of(span_key(facts, tokens, start, end)[2]) != 0
    kind, word_count = 1 + 2 * name_kind(traits) + same_case, 0
    for token in range(start, end):
        word_count += tokens.sign[unsigned(token)] == 0
    for token in range(start, end):
        place, at = 3 * (min(word_count, 4) - 1) + (token > start) + (token == end - 1), unsigned(token + shift)
        context[_MATCH, at], context[_KIND, at] = place if word_count > 1 else 2, kind
