"""What a text says of its species."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import find_all, place_of
from bulktag.core.kernels import helper, kernel, step
from bulktag.lexicon.lexicon import Cue, Organisms
from bulktag.lexicon.taxa import HUMAN_TAXON, MOUSE_TAXON
from bulktag.text.keys import CAPITALS, LOWER, SMALL, style_of
from bulktag.text.tokens import Tokens, span_key
from bulktag.text.vocabulary import type_hashes

MAX_SPECIES = 8  # that one text is weighed for
TALLY = np.dtype(
    [
        ("tax_id", np.int32),
        ("words", np.int32),
        ("cell_lines", np.int32),
        ("hints", np.int32),
        ("names", np.int32),  # in the first slot: the names of the text that some lexicon has
        ("symbols", np.int32),  # those that are its symbols
        ("styled", np.int32),  # and are written in its letter case
        ("only", np.int32),  # and are no symbol of the other species
        ("in_title", np.bool_),
        ("first", np.bool_),
        ("vertebrate", np.bool_),
    ],
    align=True,
)
CUE = np.dtype(
    [("first", np.int32), ("stop", np.int32), ("tax_id", np.int32), ("slot", np.int8), ("binds", np.bool_)], align=True
)

_LONGEST = 8  # tokens
_BYSTANDER, _VERTEBRATE, _CELL_LINE, _HINT = map(int, (Cue.BYSTANDER, Cue.VERTEBRATE, Cue.CELL_LINE, Cue.HINT))


class Species(NamedTuple):
    cues: Array  # a CUE for each organism named, in order; `slot` is its place in the text's tallies, or -1
    tallies: Array  # for each text a row of TALLY: the default species, human, mouse, then others; ends at `tax_id` 0


@kernel
def mark_openers(organisms: Organisms, facts: Array, rows: Array) -> None:
    """For each word type, whether an organism's name may open with it."""
    for row, found in enumerate(find_all(organisms.keys, type_hashes(facts[: len(rows)])[0])):
        rows[row] = found >= 0 and facts[row].key_length > (facts[row].shape == LOWER)


@helper
def _longest_name(organisms: Organisms, facts: Array, tokens: Tokens, first: int, limit: int) -> tuple[int, int]:
    best, best_stop = -1, first + 1
    for stop in range(first + 1, min(first + _LONGEST, limit) + 1):
        if not tokens.sign[stop - 1]:
            key, length, shape = span_key(facts, tokens, first, stop)
            found = place_of(organisms.keys, key)
            if found < 0:
                break
            # Case tells short words apart: the enzyme CAT from a cat, and RAW cells from raw data.
            style, usual = style_of(shape), organisms.style[found]
            differs = (style == CAPITALS and usual != CAPITALS) or (style == SMALL and usual == CAPITALS)
            if organisms.tax_id[found] and not (differs and length < 4):
                best, best_stop = found, stop
    return best, best_stop


@helper
def species_slot(tallies: Array, tax_id: int, add: bool) -> int:
    """The place of a species in a text's tallies, or -1."""
    for slot in range(MAX_SPECIES):
        if add and not tallies[slot].tax_id:
            tallies[slot].tax_id = tax_id
        if tallies[slot].tax_id == tax_id != 0:
            return slot
    return -1


@step
def find_species(
    organisms: Organisms,
    openers: Array,
    own_species: Array,
    default: int,
    facts: Array,
    tokens: Tokens,
    title_ends: Array,
    span_firsts: Array,
) -> Species:
    """Read the texts that have spans. A bystander is a subject of study for a user who brings its genes."""
    cues, count = np.empty(len(tokens.type) + 1, CUE), 0
    tallies, span = np.zeros((len(title_ends), MAX_SPECIES), TALLY), 0
    for text in range(len(title_ends)):
        limit, first_span, free, spoken = int(tokens.texts[text + 1]), span, 0, False
        while span < len(span_firsts) and span_firsts[span] < limit:
            span += 1
        if span == first_span:
            continue
        row = tallies[text]
        for usual in (default, HUMAN_TAXON, MOUSE_TAXON):
            species_slot(row, usual, True)
        for token in range(tokens.texts[text], limit):
            if not openers[np.uint32(tokens.type[np.uint64(token)])] or token < free:
                continue
            found, free = _longest_name(organisms, facts, tokens, token, limit)
            if found < 0:
                continue
            tax_id, kind = organisms.tax_id[found], organisms.cue[found]
            studied = kind != _BYSTANDER
            for other in own_species:
                studied |= other == tax_id
            slot, cue = species_slot(row, tax_id, studied), cues[count]
            cue.first, cue.stop, cue.tax_id, cue.slot, cue.binds = token, free, tax_id, slot, kind < _CELL_LINE
            count += 1
            if slot >= 0:
                tally = row[slot]
                tally.words += kind < _CELL_LINE
                tally.cell_lines += kind == _CELL_LINE
                tally.hints += kind == _HINT
                tally.in_title |= tokens.start[token] < title_ends[text]
                tally.first |= not spoken
                tally.vertebrate |= kind == _VERTEBRATE
                spoken = True
    cues[count].first = cues[count].stop = len(tokens.type) + 1  # so that readers need not check for the end
    return Species(cues[: count + 1], tallies)
