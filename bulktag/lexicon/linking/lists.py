"""Names that stand for several: `BRCA1/2`, `IL-4 and -13`, `E- and P-selectin`, `Mcm2-7`, `Bax/Bcl-2`."""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import mix, place_of
from bulktag.core.kernels import helper
from bulktag.lexicon.linking.pieces import (
    GREEK,
    LETTER,
    NOTHING,
    NUMBER,
    ROMAN,
    SPACE,
    WORD,
    copy,
    loose_key,
    next_piece,
)
from bulktag.lexicon.linking.variants import Known, is_known
from bulktag.text.characters import IS_DIGIT, IS_UPPER
from bulktag.text.keys import fold
from bulktag.text.tokens import COMMA, HYPHEN, SLASH
from bulktag.text.word_lists import position, word_list

MAX_MEMBERS = 12

_CONJUNCTIONS = word_list("and or")
_S, _ZERO, _PLUS = b"s0+"


@helper
def _cut_items(text: Array, end: int, items: Array) -> tuple[int, bool]:
    """Write where each item starts and ends. Return their number, and whether two numbers or letters are parted."""
    count = at = last_kind = 0
    parted = enumerates = False
    while True:
        start, stop, kind, value = next_piece(text, at, end)
        if kind == NOTHING:
            return count, enumerates
        for sign in range(at, start):
            # A comma between digits is chemistry: fructose-1,6-bisphosphatase.
            parted |= text[sign] == SLASH or (text[sign] == COMMA and (text[sign + 1] == SPACE or stop == end))
        at = stop
        if kind == WORD and position(_CONJUNCTIONS, value) >= 0:
            parted = True
            continue
        if count == 0 or (parted and count < MAX_MEMBERS):
            enumerates |= kind == last_kind and kind != WORD and (kind != LETTER or stop == end)
            items[count, 0] = start
            count += 1
        items[count - 1, 1], parted, last_kind = stop + (stop < end and text[stop] == _PLUS), False, kind


@helper
def _stem_end(text: Array, start: int, end: int, item: int, item_end: int) -> int:
    """Where the end of a name starts that an item such as `2` or `beta` replaces; -1 if the item is a name itself."""
    _, stop, wanted, _ = next_piece(text, item, item_end)
    numbered = wanted == LETTER and stop < item_end and IS_DIGIT[text[stop]]  # S100A8/A9, but not NF-kB/p65
    found, at = -1, start
    while at < end and wanted != WORD:
        first, at, kind, _ = next_piece(text, at, end)
        if kind == wanted and kind in (NUMBER, ROMAN, GREEK):
            found = first
        elif (
            wanted in (LETTER, ROMAN) and stop == item + 1 and (at == first + 1 or (at == end and IS_UPPER[text[item]]))
        ):
            alike = kind != NUMBER and IS_UPPER[text[at - 1]] == IS_UPPER[text[item]]
            found = at - 1 if alike and (not numbered or (at < end and text[at - 1] == text[item])) else found
        elif kind == WORD:
            found = -1
    return found


@helper
def _write_range(known: Known, text: Array, end: int, members: Array, sizes: Array) -> int:
    dash = end
    while dash > 0 and IS_DIGIT[text[dash - 1]]:
        dash -= 1
    stem = dash - 1
    while stem > 0 and IS_DIGIT[text[stem - 1]]:
        stem -= 1
    if not (0 < stem < dash - 1 and dash < end <= dash + 2 and text[dash - 1] == HYPHEN):
        return 0
    low, high = np.int64(next_piece(text, stem, end)[3]), np.int64(next_piece(text, dash, end)[3])
    if not 0 < high - low < MAX_MEMBERS:
        return 0
    for number in range(low, high + 1):
        member = members[number - low]
        size = copy(text, 0, stem, member, 0)
        member[size], member[size + (number > 9)] = _ZERO + number // 10, _ZERO + number % 10
        sizes[number - low] = size = size + 1 + (number > 9)
        if number in (low, high) and not is_known(known, member, 0, size):
            return 0
    return int(high - low + 1)


@helper
def split_list(known: Known, text: Array, end: int, items: Array, codes: Array, members: Array, sizes: Array) -> int:
    """Write the names that `text[:end]` lists into the rows of `members`, and return their number: 0 if it is one."""
    count, enumerates = _cut_items(text, end, items)
    if count < 2 and not IS_DIGIT[text[end - 1]]:
        return 0
    key = mix(fold(text, 0, end)[0])
    if place_of(known.own_keys, key) >= 0 > place_of(known.keys, key):
        return 0
    # Keys ignore signs, so `MMP-1/3` must not be looked up whole; `F4/80` may be.
    if (not enumerates or (IS_DIGIT[text[end - 1]] and IS_DIGIT[text[end - 2]])) and is_known(known, text, 0, end):
        return 0
    if count < 2:
        return _write_range(known, text, end, members, sizes)
    if not enumerates and place_of(known.loose.keys, loose_key(text, 0, end, codes)[0]) >= 0:
        return 0

    tail, head = items[count - 1, 0], 0  # the words after the last number belong to all: `p42/p44 MAPK`
    while next_piece(text, tail, end)[2] >= NUMBER:
        tail = next_piece(text, tail, end)[1]
    for item in range(count):
        start, stop = items[item, 0], items[item, 1]
        stem = _stem_end(text, items[head, 0], items[head, 1], start, stop) if item else -1
        if stem < 0:
            head, size = item, 0
        else:
            plural = stem > 2 and text[stem - 1] == SPACE and text[stem - 2] == _S and IS_UPPER[text[stem - 3]]
            size = copy(text, items[head, 0], stem - 2 * plural, members[item], 0)
            if plural:  # TLRs 2 and 4
                sizes[head] = copy(text, stem, items[head, 1], members[head], size)
        sizes[item] = copy(text, start, stop, members[item], size)
    for item in range(head, count - 1):
        sizes[item] = copy(text, tail, end, members[item], sizes[item])
    return count
