"""Sentence splitting for biomedical prose."""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.intrinsics import borrow
from bulktag.core.kernels import helper, inline, kernel, unsigned
from bulktag.text.keys import DIGIT, GREEK, UPPER
from bulktag.text.tokens import CLOSING, HYPHEN, OPENING, PERIOD, Tokens, touches
from bulktag.text.word_lists import listed, word_list

MAX_SENTENCE = 1000  # tokens; a longer sentence is cut, which bounds the memory that models need

_NEWLINE = ord("\n")
_QUOTES = np.isin(np.arange(256), list(b"\"'"))
_ENDING = np.isin(np.arange(256), list(b".?!"))
_ABBREVIATIONS = word_list(
    "al approx ca cf dr eg eq fig figs ie inc ltd mr mrs prof pv ref refs resp sp spp ssp st subsp suppl var viz vol vs"
)
_BEFORE_NUMBERS = word_list("no nos nr p pp tab")
_OPENERS = word_list("A After All Although Here However In It Our The There These They This Thus To We")
# Titles capitalise these too, as in "E. Coli".
_EPITHETS = word_list("albicans aureus cerevisiae coli difficile elegans pombe pylori subtilis thaliana")


@inline
def _is_boundary(facts: Array, tokens: Tokens, first: int, ending: int, following: int, stop: int) -> bool:
    """Whether the sign at `ending` closes the sentence begun at `first`, given the token after the next space."""
    after = facts[tokens.type[following]]
    sign = tokens.sign[following]
    if sign:
        opens = OPENING[sign] or _QUOTES[sign]
    else:
        # p53, mRNA, c-Myc and β-catenin open sentences without a capital.
        hyphenated = following + 1 < stop and tokens.sign[following + 1] == HYPHEN
        opens = after.shape & (UPPER | DIGIT | GREEK) != 0 or (hyphenated and touches(tokens, following + 1))
    if not opens or ending == first or tokens.sign[ending] != PERIOD or tokens.sign[ending - 1]:
        return bool(opens and ending > first)
    before = facts[tokens.type[ending - 1]]
    letter = before.length == 1 and not before.shape & DIGIT
    dotted = letter and ending - 2 > first and tokens.sign[ending - 2] == PERIOD and touches(tokens, ending - 1)
    initial = letter and ending - 2 >= first and OPENING[tokens.sign[ending - 2]]
    if dotted or initial or listed(_ABBREVIATIONS, before.lower_hash):
        return listed(_OPENERS, after.hash)
    if letter and listed(_EPITHETS, after.lower_hash):
        return False
    if listed(_BEFORE_NUMBERS, before.lower_hash):
        return bool(after.shape & UPPER != 0)
    return True


@helper
def _sentence_end(data: Array, facts: Array, tokens: Tokens, first: int, stop: int) -> int:
    for token in range(first, stop - 1):
        at = unsigned(token)
        if _ENDING[tokens.sign[at]]:
            following = token + 1
            while following < stop and touches(tokens, following):
                sign = tokens.sign[following]
                if not (CLOSING[sign] or _QUOTES[sign]):
                    break
                following += 1
            spaced = following < stop and not touches(tokens, following)
            if spaced and _is_boundary(facts, tokens, first, token, following, stop):
                return following
        if tokens.start[at + unsigned(1)] - tokens.end[at] > 1:
            newlines = 0
            for gap in range(tokens.end[token], tokens.start[token + 1]):
                newlines += data[gap] == _NEWLINE
            if newlines > 1:
                return token + 1
    return stop


@kernel
def split_sentences(data: Array, facts: Array, tokens: Tokens, title_ends: Array, split: bool) -> tuple[Array, Array]:
    """The first token of each sentence and the first sentence of each text, each followed by the total.

    `title_ends` gives for each text a byte that no sentence crosses. Unless `split`, nothing else ends a sentence.
    """
    data, facts, tokens = borrow((data, facts, tokens))
    sentences = np.empty(len(tokens.type) + 1, np.int32)
    texts = np.empty(len(tokens.texts), np.int32)
    count = 0
    for text in range(len(texts) - 1):
        texts[text] = count
        first, stop = int(tokens.texts[text]), int(tokens.texts[text + 1])
        body = first
        while body < stop and tokens.start[body] < title_ends[text]:
            body += 1
        while first < stop:
            sentences[count] = first
            count += 1
            limit = min(body if first < body else stop, first + MAX_SENTENCE)
            first = _sentence_end(data, facts, tokens, first, limit) if split else limit
    texts[-1] = count
    sentences[count] = len(tokens.type)
    return sentences[: count + 1], texts
