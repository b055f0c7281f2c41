"""From names to their parts, one for each gene that a name lists, and from those to the lexicon's entries."""

from typing import Any, NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import HashIndex, find_all, mix, place_of
from bulktag.core.intrinsics import prefetch
from bulktag.core.kernels import helper, kernel, step
from bulktag.core.slots import expect, look_up, new_slots, remember
from bulktag.lexicon.lexicon import USES_SHIFT, Entries
from bulktag.lexicon.linking.lists import MAX_MEMBERS, split_list
from bulktag.lexicon.linking.pieces import (
    MAX_NAME,
    NOTHING,
    NUMBER,
    SPACE,
    WORD,
    copy,
    loose_key,
    next_piece,
    spell_tokens,
)
from bulktag.lexicon.linking.variants import (
    INITIALS,
    LONG_FORM,
    MAX_READINGS,
    PARTIAL,
    READING,
    USUAL,
    Known,
    is_known,
    read_name,
    species_prefix,
)
from bulktag.lexicon.names import Kind
from bulktag.lexicon.taxa import HUMAN_TAXON
from bulktag.text.characters import IS_LETTER, IS_LOWER
from bulktag.text.keys import fold
from bulktag.text.tokens import CLOSING, OPENING, Tokens
from bulktag.text.vocabulary import Types
from bulktag.text.word_lists import position, word_list

MAX_WORDS = 12
PART = np.dtype(
    [
        ("name", np.int32),
        ("tax_id", np.int32),  # the only species that it can be of, or 0
        ("prefix", np.int32),  # the species that its prefix suggests, or 0
        ("first_reading", np.int32),  # in the memo
        ("stop_reading", np.int32),
        ("size", np.int16),
        ("listed", np.bool_),  # with others, in one name
        ("last", np.bool_),
        ("numbered", np.bool_),
        ("is_group", np.bool_),  # it ends in "family"
        ("has_siblings", np.bool_),  # with a number after it, it is also a name
        ("commonness", np.uint8),  # of its rarest word in gene names, as a bit length; 0 unless it is plain words
        ("word_count", np.uint8),
        ("words", np.uint8, MAX_WORDS),  # codes: of its long form, or of itself if only some of it is a name
    ],
    align=True,
)
HIT = np.dtype(
    [
        ("gene_id", np.int64),
        ("key", np.uint64),
        ("part", np.int32),
        ("target", np.int32),
        ("tax_id", np.int32),
        ("cluster", np.int32),  # negative for a gene that only the user's lexicon has
        ("kind", np.uint8),
        ("how", np.uint8),
        ("same_style", np.bool_),
        ("own", np.bool_),
    ],
    align=True,
)
_H, _TWO = b"h2"
_MOST_READINGS = MAX_MEMBERS * MAX_READINGS
_SYMBOL, _ALIAS = int(Kind.SYMBOL), int(Kind.ALIAS)
_GROUPS = word_list("family subfamily superfamily")
_MEMO_PARTS = 1 << 17
_AHEAD = 4


class Memo(NamedTuple):
    """The spellings that have been read, since names recur; it starts afresh when it fills. Also room to work in."""

    slots: Array  # the first part of each spelling
    parts: Array
    readings: Array
    used: Array  # how many of those two
    texts: Array
    numbers: Array


def new_memo(parts: int = _MEMO_PARTS) -> Memo:
    return Memo(
        new_slots(parts),
        np.zeros(parts, PART),
        np.zeros(2 * parts + _MOST_READINGS, READING),
        np.zeros(2, np.int64),
        np.zeros((4 + MAX_MEMBERS, MAX_NAME), np.uint8),
        np.zeros((2 + MAX_MEMBERS, MAX_MEMBERS), np.int64),
    )


@step
def with_room(rows: Array, needed: int) -> Array:
    if needed <= len(rows):
        return rows
    larger = np.zeros(2 * needed, rows.dtype)
    for row in range(len(rows)):
        larger[row] = rows[row]
    return larger


@helper
def _open_brackets(known: Known, text: Array, size: int, long: Array) -> tuple[int, int]:
    """Turn `interleukin (IL)-6` into `IL-6`, and write `interleukin -6` into `long`. Return both sizes."""
    opening = 1
    while opening < size and not OPENING[text[opening]]:
        opening += 1
    closing, letters = opening, 0
    while closing < size and not CLOSING[text[closing]]:
        letters += IS_LETTER[text[closing]]
        closing += 1
    if letters < 2 or is_known(known, text, 0, size):
        return size, 0
    long_size = copy(text, closing + 1, size, long, copy(text, 0, opening, long, 0))
    short_size = copy(text, closing + 1, size, text, copy(text, opening + 1, closing, text, 0))
    return short_size, long_size - (long[long_size - 1] == SPACE)


@helper
def _describe(known: Known, text: Array, end: int, part: Any) -> None:
    """Note what suggests a family or a mere description, such as `claudin` or `serine protease`."""
    at, rarest, part.numbered, part.has_siblings, part.commonness = 0, 255, False, False, 0
    while at < end:
        start, at, kind, value = next_piece(text, at, end)
        part.is_group = position(_GROUPS, value) >= 0
        part.numbered |= kind >= NUMBER
        rarest *= IS_LOWER[text[at - 1]] or kind == NOTHING
        if rarest and kind == WORD:
            found = place_of(known.words, mix(fold(text, start, at)[0]))
            rarest = min(rarest, known.word_facts[found] >> USES_SHIFT if found >= 0 else 0)
    if not part.numbered:
        after, text[end] = text[end], _TWO
        part.has_siblings, part.commonness = is_known(known, text, 0, end + 1), rarest
        text[end] = after


@helper
def _read(known: Known, memo: Memo, size: int, long_size: int) -> None:
    """Add the name and long form that stand in the memo's first two texts."""
    text, long, spare, codes, members = memo.texts[0], memo.texts[1], memo.texts[2], memo.texts[3], memo.texts[4:]
    sizes, edges, used = memo.numbers[0], memo.numbers[1], memo.used
    if not long_size and size:
        size, long_size = _open_brackets(known, text, size, long)
    listed = split_list(known, text, size, memo.numbers[2:], codes, members, sizes)
    for member in range(listed or 1 + (long_size > 0)):
        is_long = member > 0 and not listed
        form = members[member] if listed else long if is_long else text
        end = sizes[member] if listed else long_size if is_long else size
        used[0] += not is_long
        part = memo.parts[used[0] - 1]
        if not is_long:
            human = form[0] == _H and species_prefix(form, 0, end) == HUMAN_TAXON
            part.tax_id, part.size, part.listed = HUMAN_TAXON * human, end, listed > 0
            part.first_reading, part.prefix, part.word_count, part.last = used[1], 0, 0, member + 1 >= listed
            _describe(known, form, end, part)
        found = memo.readings[used[1] : used[1] + MAX_READINGS]
        count, prefix = read_name(known, form, end, spare, codes, edges, found)
        used[1] += count
        part.prefix, part.stop_reading, how = part.prefix or prefix, used[1], 0
        for index in range(count):
            found[index].how |= LONG_FORM * is_long
            how |= found[index].how
        if is_long or how & (PARTIAL | INITIALS):
            part.word_count = min(loose_key(form, 0, end, codes)[1], MAX_WORDS)
            for word in range(part.word_count):
                part.words[word] = codes[word]


@helper
def _expect_readings(memo: Memo, names: Array, index: int) -> None:
    """From a name to its readings is three waits for memory. Start each of them for a later name."""
    last = len(names) - 1
    expect(memo.slots, names[min(index + 3 * _AHEAD, last)].spelling)
    prefetch(memo.parts, look_up(memo.slots, names[min(index + 2 * _AHEAD, last)].spelling)[0])
    prefetch(memo.readings, memo.parts[look_up(memo.slots, names[min(index + _AHEAD, last)].spelling)[0]].first_reading)


@step
def read_names(known: Known, memo: Memo, types: Types, tokens: Tokens, names: Array) -> tuple[Array, Array]:
    """A PART for each part of each name, and their READINGs, both in order."""
    parts, readings = np.zeros(len(names), PART), np.zeros(2 * len(names), READING)
    part_count = count = 0
    for index in range(len(names)):
        _expect_readings(memo, names, index)
        name = names[index]
        at = look_up(memo.slots, name.spelling)[0]
        if at < 0:
            if memo.used[0] + MAX_MEMBERS > len(memo.parts) or memo.used[1] + _MOST_READINGS > len(memo.readings):
                memo.slots.fill(0)
                memo.used.fill(0)
            at = remember(memo.slots, name.spelling, memo.used[0])
            size = spell_tokens(types, tokens, name.first, name.stop, memo.texts[0])
            _read(known, memo, size, spell_tokens(types, tokens, name.long_first, name.long_stop, memo.texts[1]))
        if part_count + MAX_MEMBERS > len(parts) or count + _MOST_READINGS > len(readings):
            parts, readings = with_room(parts, part_count + MAX_MEMBERS), with_room(readings, count + _MOST_READINGS)
        last = False
        while not last:
            parts[part_count] = memo.parts[at]
            part = parts[part_count]
            part.name, part.tax_id = index, part.tax_id or name.tax_id
            for reading in range(part.first_reading, part.stop_reading):
                readings[count] = memo.readings[reading]
                readings[count].part = part_count
                count += 1
            last, at, part_count = part.last, at + 1, part_count + 1
    return parts[:part_count], readings[:count]


@kernel
def find_hits(
    keys: HashIndex, entries: Entries, gene_ids: Array, tax_ids: Array, clusters: Array, readings: Array
) -> Array:
    """A HIT for each entry of each reading in one lexicon."""
    positions, total = find_all(keys, readings["key"].copy()), 0
    for at in positions:
        first = entries.offsets[max(at, 0)]
        total += entries.offsets[at + 1] - first
        prefetch(entries.target, first)
        prefetch(entries.kind, first)
        prefetch(entries.style, first)
    hits, count = np.zeros(total, HIT), 0
    for index in range(len(readings)):
        reading, at = readings[index], positions[index]
        for entry in range(entries.offsets[max(at, 0)], entries.offsets[at + 1]):
            hit, target = hits[count], entries.target[entry]
            hit.part, hit.key, hit.how, hit.target = reading.part, reading.key, reading.how, target
            hit.kind, hit.same_style = entries.kind[entry], entries.style[entry] & reading.style != 0
            count += hit.kind == _SYMBOL or not hit.how & USUAL
            hit.kind = _ALIAS if hit.how & USUAL else hit.kind
    for hit in hits[:count]:  # apart, so that the processor waits for many at once
        hit.gene_id, hit.tax_id = gene_ids[hit.target], tax_ids[hit.target]
        hit.cluster = clusters[hit.target] if hit.target < len(clusters) else 0
    return hits[:count]
