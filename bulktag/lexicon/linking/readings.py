"""From names to their parts, one for each gene that a name lists, and from those to the lexicon's entries."""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import HashIndex
from bulktag.core.kernels import kernel
from bulktag.lexicon.lexicon import HUMAN_TAXON, Entries
from bulktag.lexicon.linking.helpers import (
    IS_LETTER,
    helper,
    place_of,
)
from bulktag.lexicon.linking.lists import MAX_MEMBERS, split_list
from bulktag.lexicon.linking.pieces import MAX_NAME, SPACE, copy, loose_key, spell_tokens
from bulktag.lexicon.linking.variants import (
    LONG_FORM,
    MAX_READINGS,
    PARTIAL,
    READING,
    Known,
    is_known,
    read_name,
    species_prefix,
)
from bulktag.text.tokens import CLOSING, OPENING, Tokens
from bulktag.text.vocabulary import Types

MAX_WORDS = 12
PART = np.dtype(
    [
        ("name", np.int32),
        ("tax_id", np.int32),  # the only species that it can be of, or 0
        ("prefix", np.int32),  # the species that its prefix suggests, or 0
        ("size", np.int16),
        ("listed", np.bool_),  # with others, in one name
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
_H = ord("h")


@kernel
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


@kernel
def read_names(known: Known, types: Types, tokens: Tokens, names: Array) -> tuple[Array, Array]:
    """A PART for each part of each name, and their READINGs, both in order."""
    parts, readings = np.zeros(len(names), PART), np.zeros(2 * len(names), READING)
    scratch, members = np.zeros((4, MAX_NAME), np.uint8), np.zeros((MAX_MEMBERS, MAX_NAME), np.uint8)
    text, long, spare, codes = scratch[0], scratch[1], scratch[2], scratch[3]
    items, sizes = np.zeros((MAX_MEMBERS, 2), np.int64), np.zeros(MAX_MEMBERS, np.int64)
    found, edges = np.zeros(MAX_READINGS, READING), np.zeros(MAX_WORDS + 1, np.int64)
    part_count = count = 0
    for index in range(len(names)):
        name = names[index]
        size = spell_tokens(types, tokens, np.int64(name.first), np.int64(name.stop), text)
        if name.long_stop:
            long_size = spell_tokens(types, tokens, np.int64(name.long_first), np.int64(name.long_stop), long)
        else:
            size, long_size = _open_brackets(known, text, size, long)
        listed = split_list(known, text, size, items, codes, members, sizes)
        if part_count + MAX_MEMBERS > len(parts) or count + MAX_MEMBERS * MAX_READINGS > len(readings):
            parts = with_room(parts, part_count + MAX_MEMBERS)
            readings = with_room(readings, count + MAX_MEMBERS * MAX_READINGS)

        for member in range(listed or 1 + (long_size > 0)):
            is_long = member > 0 and not listed
            form = members[member] if listed else long if is_long else text
            end = sizes[member] if listed else long_size if is_long else size
            part_count += not is_long
            part = parts[part_count - 1]
            if not is_long:
                human = form[0] == _H and species_prefix(form, 0, end) == HUMAN_TAXON
                part.name, part.tax_id = index, HUMAN_TAXON if human else name.tax_id
                part.size, part.listed = end, listed > 0
            reading_count, prefix = read_name(known, form, end, spare, codes, edges, found)
            part.prefix = part.prefix or prefix
            for reading in range(reading_count):
                found[reading].part = part_count - 1
                found[reading].how |= LONG_FORM * is_long
                readings[count] = found[reading]
                count += 1
            if is_long or (reading_count and found[reading_count - 1].how & PARTIAL):
                part.word_count = min(loose_key(form, 0, end, codes)[1], MAX_WORDS)
                for word in range(part.word_count):
                    part.words[word] = codes[word]
    return parts[:part_count], readings[:count]


@kernel
def find_hits(
    keys: HashIndex, entries: Entries, gene_ids: Array, tax_ids: Array, clusters: Array, readings: Array
) -> Array:
    """A HIT for each entry of each reading in one lexicon."""
    positions, total = np.empty(len(readings), np.int64), 0
    for index in range(len(readings)):
        positions[index] = at = place_of(keys, readings[index].key)
        total += np.int64(entries.offsets[at + 1] - entries.offsets[at]) if at >= 0 else 0
    hits, count = np.zeros(total, HIT), 0
    for index in range(len(readings)):
        reading, at = readings[index], positions[index]
        for entry in range(entries.offsets[max(at, 0)], entries.offsets[at + 1]):
            hit, target = hits[count], entries.target[entry]
            hit.part, hit.key, hit.how, hit.target = reading.part, reading.key, reading.how, target
            hit.kind, hit.same_style = entries.kind[entry], entries.style[entry] & reading.style != 0
            hit.gene_id, hit.tax_id = gene_ids[target], tax_ids[target]
            hit.cluster = clusters[target] if target < len(clusters) else 0
            count += 1
    return hits
