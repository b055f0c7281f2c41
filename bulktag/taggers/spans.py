"""What happens to spans after any model has found them."""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import HashIndex, combine, find
from bulktag.core.kernels import kernel, step
from bulktag.lexicon.gazetteer import Matches, value_of
from bulktag.lexicon.lexicon import FAMILY, HUMAN, STOPPED, LookUps
from bulktag.text.batch import Batch, Spans
from bulktag.text.characters import count_characters
from bulktag.text.keys import DIGIT, style_of
from bulktag.text.tokens import HYPHEN, Tokens, span_key
from bulktag.text.word_lists import listed, word_list

(_ANTI,) = word_list("anti")
_CONJUNCTIONS = word_list("and or")


@kernel
def without_stopped(spans: Spans, names: LookUps, facts: Array, tokens: Tokens) -> Spans:
    """Drop the spans that are, as a whole, on a lexicon's stop list."""
    kept = np.empty(len(spans.first), np.bool_)
    for span in range(len(kept)):
        key = span_key(facts, tokens, spans.first[span], spans.stop[span])[0]
        kept[span] = not value_of(names.keys, names.traits, key) & STOPPED
    return keep(spans, kept)


@step
def inside_antibodies(spans: Spans, matches: Matches, facts: Array, tokens: Tokens) -> None:
    """Narrow `anti-CD20` to the gene. `anti-Müllerian hormone` stays, since the lexicon knows it whole."""
    match = 0
    for span, first in enumerate(spans.first):
        if facts[tokens.type[first]].lower_hash == _ANTI and spans.stop[span] > first + 2:
            while match < len(matches.first) - 1 and matches.first[match] < first + 2:
                match += 1
            named = len(matches.first) and matches.first[match] == first + 2 and matches.stop[match] <= spans.stop[span]
            if named and tokens.sign[first + 1] == HYPHEN and matches.traits[match] & (HUMAN | FAMILY):
                spans.first[span], spans.stop[span] = first + 2, matches.stop[match]


@step
def without_counts(spans: Spans, facts: Array, tokens: Tokens) -> None:
    """Narrow `MET and 4` to the gene: only a numbered name, as in `Smad2 and 3`, can go on with a number."""
    for span, stop in enumerate(spans.stop):
        if stop - spans.first[span] > 2 and facts[tokens.type[stop - 1]].shape == DIGIT:
            joined = listed(_CONJUNCTIONS, facts[tokens.type[stop - 2]].hash) and not tokens.sign[stop - 3]
            if joined and not facts[tokens.type[stop - 3]].shape & DIGIT:
                spans.stop[span] = stop - 2


@kernel
def spelling_hashes(facts: Array, tokens: Tokens, firsts: Array, stops: Array) -> Array:
    """For each run, a hash that tells `eGFR` from `EGFR`, but not `LDL-C` from `LDL C`; 0 in other scripts."""
    hashes = np.empty(len(firsts), np.uint64)
    for run in range(len(hashes)):
        key, _, shape = span_key(facts, tokens, firsts[run], stops[run])
        hashes[run] = combine(key, style_of(shape)) if shape else np.uint64(0)
    return hashes


@step
def without_look_alikes(spans: Spans, never: HashIndex, facts: Array, tokens: Tokens) -> Spans:
    """Drop the spellings in `never`, and words of other scripts, which are as new to a model as a new symbol."""
    kept = np.empty(len(spans.first), np.bool_)
    for span, spelling in enumerate(spelling_hashes(facts, tokens, spans.first, spans.stop)):
        kept[span] = spelling != 0 and find(never, spelling) < 0
    return keep(spans, kept)


@step
def keep(spans: Spans, kept: Array) -> Spans:
    count = 0
    for span in range(len(kept)):
        spans.first[count], spans.stop[count], spans.score[count] = (
            spans.first[span],
            spans.stop[span],
            spans.score[span],
        )
        count += kept[span]
    return Spans(spans.first[:count], spans.stop[:count], spans.score[:count])


@kernel
def overlay(spans: Spans, winners: Spans) -> Spans:
    """All of `winners`, and those of `spans` that overlap none of them."""
    size = len(spans.first) + len(winners.first)
    firsts, stops, scores = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.float32)
    count = span = 0
    for winner in range(len(winners.first) + 1):
        last = winner == len(winners.first)
        while span < len(spans.first) and (last or spans.first[span] < winners.stop[winner]):
            if last or spans.stop[span] <= winners.first[winner]:
                firsts[count], stops[count], scores[count] = spans.first[span], spans.stop[span], spans.score[span]
                count += 1
            span += 1
        if not last:
            firsts[count], stops[count], scores[count] = (
                winners.first[winner],
                winners.stop[winner],
                winners.score[winner],
            )
            count += 1
    return Spans(firsts[:count], stops[:count], scores[:count])


@kernel
def outside_labels(spans: Spans, batch: Batch, label_offsets: Array, label_chars: Array) -> Spans:
    """Cut the labels of structured abstracts out of the spans.

    Text `t` has `label_chars[label_offsets[t]:label_offsets[t + 1]]`: starts and ends, counted from its abstract.
    """
    data, tokens = batch.texts.data, batch.tokens
    kept = np.ones(len(spans.first), np.bool_)
    text, at, char, border = -1, 0, 0, 0
    for span in range(len(kept)):
        while spans.first[span] >= tokens.texts[text + 1]:
            text += 1
            at, char, border = batch.title_ends[text], -1, label_offsets[text]
        if border == label_offsets[text + 1]:
            continue
        first = stop = -1
        for token in range(spans.first[span], spans.stop[span]):
            char += count_characters(data, at, tokens.start[token])
            at = max(at, tokens.start[token])
            while border < label_offsets[text + 1] and label_chars[border] <= char:
                border += 1
            in_label = (border - label_offsets[text]) % 2 == 1
            if not in_label and (first < 0 or stop == token):
                first, stop = token if first < 0 else first, token + 1
        spans.first[span], spans.stop[span], kept[span] = first, stop, first >= 0
    return keep(spans, kept)
