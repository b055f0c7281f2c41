"""What happens to spans after any model has found them."""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import kernel
from bulktag.lexicon.gazetteer import value_of
from bulktag.lexicon.lexicon import STOPPED, Names
from bulktag.text.batch import Batch, Spans
from bulktag.text.tokens import Tokens, span_key


@kernel
def without_stopped(spans: Spans, names: Names, facts: Array, tokens: Tokens) -> Spans:
    """Drop the spans that are, as a whole, on a lexicon's stop list."""
    kept = np.empty(len(spans.first), np.bool_)
    for span in range(len(kept)):
        key = span_key(facts, tokens, spans.first[span], spans.stop[span])[0]
        kept[span] = not value_of(names.keys, names.traits, key) & STOPPED
    return keep(spans, kept)


@kernel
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

    Text `t` has `label_chars[label_offsets[t]:label_offsets[t + 1]]`: starts and ends, in code points from its abstract.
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
            for byte in data[at : tokens.start[token]]:
                char += byte & 0xC0 != 0x80
            at = max(at, tokens.start[token])
            while border < label_offsets[text + 1] and label_chars[border] <= char:
                border += 1
            in_label = (border - label_offsets[text]) % 2 == 1
            if not in_label and (first < 0 or stop == token):
                first, stop = token if first < 0 else first, token + 1
        spans.first[span], spans.stop[span], kept[span] = first, stop, first >= 0
    return keep(spans, kept)
