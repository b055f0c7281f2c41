"""The whole document's view of each candidate: its other occurrences, its definition, and the genes around it."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import Hash, combine
from bulktag.core.intrinsics import borrow
from bulktag.core.kernels import inline, signed, step, unsigned
from bulktag.core.slots import look_up, new_slots, remember
from bulktag.taggers.cleanup import balanced_until
from bulktag.taggers.lattice import LEAST_PROBABILITY, Candidates
from bulktag.text.batch import Batch
from bulktag.text.tokens import CLOSING, OPENING, Tokens, span_key

_CONFIDENT = 0.5
_REPEAT = -1
_FILTER = 1024
_MOST_REPEATED_TOKENS = 15


class Pool(NamedTuple):
    """Candidates by text. Those of one text with one key form a group."""

    first: Array
    stop: Array
    probability: Array
    text: Array
    group: Array
    short_group: Array  # for the long form of a definition, the group of its short form; else -1
    definition: Array  # for each group, the definition of which it is the short form; else -1


@inline
def _is_whole(signs: Array, first: int, stop: int) -> bool:
    """Whether a span could be a name: its brackets pair up without wrapping it, and no loose sign opens it."""
    wrapped = OPENING[signs[first]] and CLOSING[signs[stop - 1]]
    return balanced_until(signs, first, stop) == stop and not wrapped and (not signs[first] or OPENING[signs[first]])


@inline
def _occurrence(facts: Array, tokens: Tokens, text: int, first: int, stop: int) -> Hash:
    """What repeats share. It covers all that the filter tests, so the numbers of types, which vary, decide nothing."""
    opening = combine(facts[tokens.type[first]].hash, stop - first)
    return combine(combine(text, opening), span_key(facts, tokens, first, stop)[0])


@step
def _spans_to_judge(facts: Array, batch: Batch, found: Candidates, in_name: Array) -> list[tuple[int, int, int, int]]:
    """First token, stop, text and source: a position among the candidates, _REPEAT, or below it for a long form."""
    facts, batch, found = borrow((facts, batch, found))
    tokens, definitions = batch.tokens, batch.definitions
    spans = [(0, 0, 0, 0)][:0]
    slots, candidate = new_slots(len(found.first) + len(definitions.key)), 0
    lengths = np.zeros(_FILTER, np.uint16)  # by first type, a bit for each number of tokens to try
    for text in range(len(tokens.texts) - 1):
        before, sought = len(spans), [(0, 0)][:0]
        while candidate < len(found.first) and found.first[candidate] < tokens.texts[text + 1]:
            spans.append((signed(found.first[candidate]), signed(found.stop[candidate]), text, candidate))
            if found.probability[candidate] >= _CONFIDENT:
                sought.append((signed(found.first[candidate]), signed(found.stop[candidate])))
            candidate += 1
        for defined in range(definitions.texts[text], definitions.texts[text + 1] if len(spans) > before else 0):
            ends = in_name[definitions.long_stop[defined] - 1], in_name[definitions.short_first[defined]]
            if max(ends) < LEAST_PROBABILITY:
                continue
            long_form = signed(definitions.long_first[defined]), signed(definitions.long_stop[defined])
            spans.append((long_form[0], long_form[1], text, _REPEAT - 1 - defined))
            sought.append((signed(definitions.short_first[defined]), signed(definitions.short_stop[defined])))
        if len(sought) == 0:
            continue
        lengths[:] = 0
        for first, stop in sought:
            remember(slots, _occurrence(facts, tokens, text, first, stop), 0)
            lengths[tokens.type[first] % _FILTER] |= 1 << min(stop - first, _MOST_REPEATED_TOKENS)
        for sentence in range(batch.text_sentences[text], batch.text_sentences[text + 1]):
            end = batch.sentences[sentence + 1]
            for start in range(batch.sentences[sentence], end):
                sizes, size = lengths[np.uint32(tokens.type[unsigned(start)]) % np.uint32(_FILTER)] >> 1, 1
                while sizes and start + size <= end:
                    last_sign = tokens.sign[start + size - 1]
                    if sizes & 1 and (not last_sign or CLOSING[last_sign]):
                        key = _occurrence(facts, tokens, text, start, start + size)
                        if look_up(slots, key)[0] >= 0:
                            spans.append((signed(start), start + size, text, _REPEAT))
                    sizes, size = sizes >> 1, size + 1
    return spans


@step
def gather_pool(facts: Array, batch: Batch, found: Candidates, in_name: Array) -> Pool:
    """The CRF's candidates, the long form of each definition, and each occurrence of a short form or of a sure name."""
    facts, batch, found = borrow((facts, batch, found))
    tokens, definitions = batch.tokens, batch.definitions
    spans = _spans_to_judge(facts, batch, found, in_name)
    columns, probabilities = np.full((6, len(spans)), -1, np.int32), np.empty(len(spans), np.float32)
    firsts, stops, texts, groups, short_groups, definition_of = columns
    row_slots, group_slots = new_slots(len(spans)), new_slots(len(spans))
    count = group_count = 0
    for first, stop, text, source in spans:
        if _is_whole(tokens.sign, first, stop):
            if remember(row_slots, combine(first, stop), count) < count:
                continue
            groups[count] = remember(group_slots, combine(text, span_key(facts, tokens, first, stop)[0]), group_count)
            firsts[count], stops[count], texts[count] = first, stop, text
            probabilities[count] = found.probability[source] if source >= 0 else LEAST_PROBABILITY / 2
            count, group_count = count + 1, group_count + (groups[count] == group_count)
    for first, stop, text, source in spans:
        if source < _REPEAT:
            defined = _REPEAT - 1 - source
            short = look_up(group_slots, combine(text, definitions.key[defined]))[0]
            row = look_up(row_slots, combine(first, stop))[0]
            if short >= 0 and definition_of[short] < 0:
                definition_of[short] = defined
            if row >= 0:
                short_groups[row] = short
    rows = slice(0, count)
    return Pool(
        firsts[rows],
        stops[rows],
        probabilities[rows],
        texts[rows],
        groups[rows],
        short_groups[rows],
        definition_of[:group_count],
    )
