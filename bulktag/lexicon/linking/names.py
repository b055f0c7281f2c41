"""The distinct names of each text. A name means one thing in a text, and an abbreviation what its long form does."""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import Hash, combine, place_of
from bulktag.core.kernels import helper, step
from bulktag.core.slots import look_up, new_slots, remember
from bulktag.lexicon.linking.variants import Known
from bulktag.text.abbreviations import Definitions
from bulktag.text.tokens import HYPHEN, Tokens, span_key, touches

NAME = np.dtype(
    [
        ("key", np.uint64),
        ("spelling", np.uint64),  # a hash of it and its long form, exactly as written
        ("text", np.int32),
        ("first", np.int32),
        ("stop", np.int32),
        ("long_first", np.int32),  # of its long form, which is empty if the text defines none
        ("long_stop", np.int32),
        ("tax_id", np.int32),  # of the organism just before it, as in "mouse Trp53"
        ("near", np.uint8),  # a bit for each of the text's species that its sentence names
        ("latest", np.int8),  # the one that was named last before its first mention
        ("is_first", np.bool_),  # a name is repeated for each set of species that it stands with
        ("long_tagged", np.bool_),
    ],
    align=True,
)


@helper
def _spelling(facts: Array, tokens: Tokens, first: int, stop: int) -> Hash:
    state = np.uint64(0)
    for token in range(first, stop):
        spaced = token > first and not touches(tokens, token)
        state = combine(state + np.uint64(spaced), facts[tokens.type[token]].hash)
    return state


@helper
def _key(facts: Array, tokens: Tokens, first: int, stop: int) -> Hash:
    return span_key(facts, tokens, first, stop)[0]


@step
def _index_definitions(
    facts: Array, tokens: Tokens, definitions: Definitions, firsts: Array, stops: Array
) -> tuple[Array, Array]:
    """Definitions by text and key of either form; and where each long form starts if a span covers it, or else -1."""
    slots, starts = new_slots(3 * len(definitions.key)), np.empty(len(definitions.key), np.int32)
    span = 0
    for text in range(len(definitions.texts) - 1):
        for index in range(definitions.texts[text], definitions.texts[text + 1]):
            first, stop = definitions.long_first[index], definitions.long_stop[index]
            while span < len(stops) and stops[span] < stop:
                span += 1
            tagged = span < len(stops) and stops[span] == stop and firsts[span] <= first
            starts[index] = firsts[span] if tagged else -1
            remember(slots, combine(definitions.key[index], text), index)
            if tagged:
                remember(slots, combine(_key(facts, tokens, starts[index], stop), text), index)
    return slots, starts


@step
def find_names(
    known: Known,
    facts: Array,
    tokens: Tokens,
    sentences: Array,
    definitions: Definitions,
    cues: Array,
    firsts: Array,
    stops: Array,
) -> tuple[Array, Array]:
    """A NAME for each, in the order of the texts, and the name of each span."""
    names, name_of_span = np.zeros(len(firsts), NAME), np.empty(len(firsts), np.int32)
    defined, long_firsts = _index_definitions(facts, tokens, definitions, firsts, stops)
    seen, met = new_slots(len(firsts)), new_slots(len(firsts))
    count = text = sentence = cue = near = 0
    for span in range(len(firsts)):
        first, stop = firsts[span], stops[span]
        while tokens.texts[text + 1] <= first:
            text += 1
        if span == 0 or sentences[sentence + 1] <= first:
            while sentences[sentence + 1] <= first:
                sentence += 1
            while cues[cue].first < sentences[sentence]:
                cue += 1
            near, ahead = 0, cue
            while cues[ahead].first < sentences[sentence + 1]:
                near |= 1 << cues[ahead].slot if cues[ahead].slot >= 0 else 0
                ahead += 1
        while cues[cue].first <= first:
            cue += 1

        key, tax_id, latest = _key(facts, tokens, first, stop), 0, -1
        last = cues[max(cue - 1, 0)]
        if tokens.texts[text] <= last.first <= first:
            latest = last.slot
            if (
                last.binds
                and last.first == first
                and last.stop < stop
                and max(place_of(known.keys, key), place_of(known.own_keys, key)) < 0
            ):
                first = last.stop + (tokens.sign[last.stop] == HYPHEN)
                key, tax_id = _key(facts, tokens, first, stop), last.tax_id
            elif last.binds and last.stop == first and first > sentences[sentence]:
                tax_id = last.tax_id
        definition = look_up(defined, combine(key, text))[0]
        if definition >= 0 and key != definitions.key[definition] and place_of(known.own_keys, key) >= 0:
            definition = -1  # a long form that the user has listed keeps its own ID
        key = definitions.key[definition] if definition >= 0 else key

        # A user's names may differ in case alone.
        exact = _spelling(facts, tokens, first, stop) if place_of(known.own_keys, key) >= 0 else key
        name_of_span[span] = remember(seen, combine(combine(exact, text), tax_id << 8 | near), count)
        name = names[name_of_span[span]]
        name.near |= near
        if name_of_span[span] == count:
            count += 1
            name.key, name.is_first = key, remember(met, combine(key, text), span) == span
            name.text, name.first, name.stop, name.tax_id, name.latest = text, first, stop, tax_id, latest
            if definition >= 0:
                name.first, name.stop = definitions.short_first[definition], definitions.short_stop[definition]
                name.long_tagged, name.long_stop = long_firsts[definition] >= 0, definitions.long_stop[definition]
                name.long_first = long_firsts[definition] if name.long_tagged else definitions.long_first[definition]
            long_spelling = _spelling(facts, tokens, name.long_first, name.long_stop)
            name.spelling = combine(_spelling(facts, tokens, name.first, name.stop), long_spelling)
    return names[:count], name_of_span
