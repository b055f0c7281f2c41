"""The gazetteer alone: the names that are safe to tag with no regard to their context."""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import inline, kernel
from bulktag.lexicon import lexicon
from bulktag.lexicon.gazetteer import Gazetteer, Matches, value_of
from bulktag.lexicon.lexicon import ENGLISH, LISTED, PROPER_NOUN, STYLE_SHIFT, LookUps, Names
from bulktag.taggers.cleanup import balanced_until
from bulktag.taggers.spans import keep
from bulktag.text.batch import Batch, Spans
from bulktag.text.keys import CAPITALISED, CAPITALS, DIGIT, GREEK, SMALL, style_of
from bulktag.text.tokens import CLOSING, span_key, touches
from bulktag.text.vocabulary import Vocabulary

_WELL_CURATED = lexicon.HUMAN | lexicon.RODENT | lexicon.FAMILY
_OFFICIAL = lexicon.HUMAN_SYMBOL | lexicon.FAMILY


class Dictionary:
    """Finds the names that have any of the `wanted` traits. `language` knows which words are English."""

    def __init__(self, gazetteer: Gazetteer, wanted: int, language: Names, vocabulary: Vocabulary) -> None:
        self._gazetteer, self._wanted, self._vocabulary = gazetteer, wanted, vocabulary
        self._language = language.look_ups

    def find(self, batch: Batch) -> Spans:
        matches = self._gazetteer.match(batch, self._wanted)
        return _safe_spans(matches, self._language, self._vocabulary.types.facts, batch)


@inline
def _is_safe(traits: int, length: int, shape: int, words: int, word_facts: int) -> bool:
    """`words` counts what spaces separate, and `word_facts` are those of a name that is one token."""
    style, styles = style_of(shape), traits >> STYLE_SHIFT
    same_case = styles & style != 0 or (style == CAPITALISED and styles & SMALL != 0)
    if traits & LISTED:
        return same_case or not word_facts & ENGLISH
    if not traits & _WELL_CURATED or length < 3 or (words > 1 and length < 6):  # "and 1" is not AND-1
        return False
    if word_facts & (ENGLISH | PROPER_NOUN) and not shape & GREEK:
        return traits & lexicon.HUMAN_FULL_NAME != 0 and same_case and length > 4  # insulin, but not WAS or "hairy"
    if shape & (DIGIT | GREEK):
        return same_case or (style != SMALL and length > 3) or words > 1
    if length > 5:  # many a mouse gene is named for its mutant: "hair loss"
        return traits & (lexicon.HUMAN | lexicon.FAMILY) != 0 or (same_case and traits & lexicon.SYMBOL != 0)
    # A few letters: most are also an abbreviation of something else.
    return same_case and (traits & _OFFICIAL != 0 or length > 3) and (style == CAPITALS or length > 3)


@kernel
def _safe_spans(matches: Matches, language: LookUps, facts: Array, batch: Batch) -> Spans:
    tokens = batch.tokens
    kept = np.empty(len(matches.first), np.bool_)
    text = 0
    for match in range(len(kept)):
        first, stop = matches.first[match], matches.stop[match]
        key, length, shape = span_key(facts, tokens, first, stop)
        word_facts, words = value_of(language.words, language.word_facts, key) if stop - first == 1 else 0, 1
        for token in range(first + 1, stop):
            words += not touches(tokens, token)
        kept[match] = _is_safe(matches.traits[match], length, shape, words, word_facts)
        while tokens.texts[text + 1] <= first:
            text += 1
        closes = stop < tokens.texts[text + 1] and CLOSING[tokens.sign[stop]] and touches(tokens, stop)
        if closes and balanced_until(tokens.sign, first, stop + 1) > stop:
            matches.stop[match] += 1  # p27(Kip1): a match ends at its last word
    return keep(Spans(matches.first, matches.stop, np.ones(len(kept), np.float32)), kept)
