"""A linear-chain CRF over fine tokens, run from tables. It gives CRFsuite's probabilities."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import HashIndex, find_all, hash_strings
from bulktag.core.intrinsics import add_row, borrow, multiply_add, prefetch
from bulktag.core.kernels import inline, kernel, unsigned
from bulktag.lexicon.lexicon import LookUps, Names
from bulktag.taggers.attributes import WordClasses, attribute_numbers, spell_attributes
from bulktag.taggers.columns import ColumnTables, TypeColumns
from bulktag.taggers.crf_inputs import OPENS, TOKEN, Inputs
from bulktag.taggers.features import BLOCK, WIDTH, Features, add_features
from bulktag.taggers.lattice import Candidates, find_candidates
from bulktag.text.vocabulary import EDGE, Types, TypeTable, Vocabulary
from bulktag.text.words import REACH

_STRONGEST = np.float32(60)  # log odds; keeps their exponentials within float32
_LN_2 = np.float32(math.log(2))
_SERIES = tuple(np.float32(1 / math.factorial(power)) for power in range(6, -1, -1))


class SlotWeights(NamedTuple):
    """The weights of each value of an attribute, in each slot where it has any."""

    values: HashIndex
    offsets: Array
    slots: Array
    weights: Array


@dataclass(frozen=True)
class CrfTables:
    attributes: list[str]
    slots: Array  # a kind and an offset each
    slot_weights: SlotWeights
    columns: ColumnTables
    features: Features
    transitions: Array  # as factors


class Crf:
    def __init__(self, tables: CrfTables, names: Names, vocabulary: Vocabulary) -> None:
        self._tables, self._names, self._vocabulary = tables, names.look_ups, vocabulary
        self._wanted = attribute_numbers(tables.attributes)
        self._columns = TypeColumns(tables.columns, names, vocabulary)
        # All that a word type adds to a token's odds from each slot, summed once.
        self._type_weights = TypeTable(vocabulary, self._fill, np.float32, (len(tables.slots), WIDTH))

    def _fill(self, first: int, rows: Array) -> None:
        types, classes = self._vocabulary.types, self._tables.columns.classes
        _sum_attributes(types, first, self._wanted, self._names, classes, self._tables.slot_weights, rows)
        if first == EDGE:
            rows[EDGE] = 0

    def candidates(self, inputs: Inputs, sentences: Array) -> tuple[Candidates, Array]:
        tables, columns, weights = self._tables, self._columns.rows(), self._type_weights.rows()
        return _candidates(tables.features, columns, tables.slots, weights, tables.transitions, inputs, sentences)


@kernel
def _sum_attributes(
    types: Types, first: int, wanted: Array, names: LookUps, classes: WordClasses, table: SlotWeights, rows: Array
) -> None:
    spelled, starts = spell_attributes(types, first, first + len(rows), wanted, names, classes)
    values = find_all(table.values, hash_strings(spelled))
    _, offsets, slots, weights = borrow(table)
    # Finding all the entries first lets the processor wait for many of them at once.
    entries = np.empty((len(values), 2), np.uint32)
    for index, value in enumerate(values):
        entries[index, 0], entries[index, 1] = offsets[max(value, 0)], offsets[value + 1]
        prefetch(weights, entries[index, 0] * WIDTH)
        prefetch(slots, entries[index, 0])
    for row in range(len(rows)):
        for index in range(starts[row], starts[row + 1]):
            for entry in range(entries[index, 0], entries[index, 1]):
                add_row(rows, row * rows.shape[1] + slots[entry], weights, entry)


@kernel
def _candidates(
    features: Features,
    columns: Array,
    slots: Array,
    type_weights: Array,
    transitions: Array,
    inputs: Inputs,
    sentences: Array,
) -> tuple[Candidates, Array]:
    (types, context), size = inputs, len(slots) * WIDTH
    odds = np.empty((types.shape[1], WIDTH), np.float32)  # of each label against O
    for start in range(REACH, len(odds) - REACH, BLOCK):
        stop = min(start + BLOCK, len(odds) - REACH)
        block = odds[start:stop].reshape(-1)
        block.fill(0)
        for token in range(unsigned(start), unsigned(stop)):
            word = types[TOKEN, token] * size
            prefetch(type_weights, word)
            prefetch(type_weights, word + size // 2)
            prefetch(type_weights, word + size - 1)
            prefetch(type_weights, (types[OPENS, token] + 1) * size - 1)
        add_features(features, types[TOKEN], columns, context, start, odds)
        for slot in range(len(slots)):
            in_slot = types[slots[slot, 0], start + slots[slot, 1] :]
            for index in range(stop - start):
                add_row(odds, start + index, type_weights, in_slot[index] * len(slots) + slot)
        for index in range(len(block)):
            block[index] = _exp(min(max(block[index], -_STRONGEST), _STRONGEST))
    return find_candidates(odds, transitions, sentences)


@inline
def _exp(power: Any) -> Any:
    """As exact as `np.exp` in float32, but in a form that the compiler applies to many values at once."""
    exponent = np.int32(power * (np.float32(1) / _LN_2) + np.float32(127.5))  # biased, as float32 stores it
    rest, value = multiply_add(np.float32(127) - np.float32(exponent), _LN_2, power), np.float32(0)
    for factor in _SERIES:
        value = multiply_add(value, rest, factor)
    return value * np.int32(exponent << 23).view(np.float32)
