"""A linear-chain CRF over fine tokens, run from tables. It gives CRFsuite's probabilities."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array, Strings
from bulktag.core.hashing import HashIndex, find_all, hash_strings
from bulktag.core.intrinsics import add_row, borrow
from bulktag.core.kernels import kernel, unsigned
from bulktag.lexicon.gazetteer import Matches
from bulktag.lexicon.lexicon import Names
from bulktag.taggers.attributes import attribute_numbers, spell_attributes
from bulktag.taggers.columns import ColumnTables, TypeColumns
from bulktag.taggers.crf_inputs import TOKEN, Inputs, gather_inputs
from bulktag.taggers.features import WIDTH, Features, sum_features
from bulktag.taggers.lattice import Candidates, find_candidates
from bulktag.text.batch import Batch
from bulktag.text.vocabulary import EDGE, TypeTable, Vocabulary
from bulktag.text.words import REACH, join_words

_BLOCK = 512
_STRONGEST = 60.0  # log odds; keeps their exponentials within float32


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


def inputs_of(batch: Batch, matches: Matches, vocabulary: Vocabulary) -> Inputs:
    words = join_words(batch, vocabulary)
    return gather_inputs(vocabulary.types.facts, batch.tokens, batch.sentences, words, matches)


class Crf:
    def __init__(self, tables: CrfTables, names: Names, vocabulary: Vocabulary) -> None:
        self._tables, self._names, self._vocabulary = tables, names, vocabulary
        self._wanted = attribute_numbers(tables.attributes)
        self._columns = TypeColumns(tables.columns, names, vocabulary)
        # All that a word type adds to a token's odds from each slot, summed once.
        self._type_weights = TypeTable(vocabulary, self._fill, np.float32, (len(tables.slots), WIDTH))

    def _fill(self, first: int, rows: Array) -> None:
        types, classes = self._vocabulary.types, self._tables.columns.classes
        spelled, starts = spell_attributes(types, first, first + len(rows), self._wanted, self._names, classes)
        _sum_attributes(self._tables.slot_weights, spelled, starts, rows)
        if first == EDGE:
            rows[EDGE] = 0

    def candidates(self, inputs: Inputs, sentences: Array) -> tuple[Candidates, Array]:
        odds = sum_features(self._tables.features, inputs.types[TOKEN], self._columns.rows(), inputs.context)
        _add_slots(inputs.types, self._tables.slots, self._type_weights.rows(), odds)
        return find_candidates(np.exp(odds, out=odds), self._tables.transitions, sentences)


@kernel
def _sum_attributes(table: SlotWeights, spelled: Strings, starts: Array, rows: Array) -> None:
    values = find_all(table.values, hash_strings(spelled))
    _, offsets, slots, weights = borrow(table)
    # Finding all the entries first lets the processor wait for many of them at once.
    entries = np.empty((len(values), 2), np.uint32)
    for index, value in enumerate(values):
        entries[index, 0], entries[index, 1] = offsets[max(value, 0)], offsets[value + 1]
    for row in range(len(rows)):
        for index in range(starts[row], starts[row + 1]):
            for entry in range(entries[index, 0], entries[index, 1]):
                add_row(rows, row * rows.shape[1] + slots[entry], weights, entry)


@kernel
def _add_slots(types: Array, slots: Array, type_weights: Array, odds: Array) -> None:
    for start in range(REACH, len(odds) - REACH, _BLOCK):
        for slot in range(len(slots)):
            kind, offset = slots[slot, 0], slots[slot, 1]
            for at in range(start, min(start + _BLOCK, len(odds) - REACH)):
                add_row(odds, at, type_weights, types[kind, unsigned(at + offset)] * len(slots) + slot)
    flat = odds.reshape(-1)
    for index in range(len(flat)):
        flat[index] = min(max(flat[index], np.float32(-_STRONGEST)), np.float32(_STRONGEST))
