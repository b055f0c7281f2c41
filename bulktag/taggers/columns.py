"""What naive Bayes can ask about a word, as columns of small numbers. Zero is what lies beyond the sentence."""

from dataclasses import dataclass

import numpy as np

from bulktag.core.arrays import Array, Strings, to_arrow
from bulktag.core.hashing import HashIndex, find_all, hash_strings
from bulktag.core.kernels import kernel, unsigned
from bulktag.lexicon.gazetteer import Matches
from bulktag.lexicon.lexicon import LookUps, Names
from bulktag.taggers.attributes import WordClasses, attribute_numbers, spell_attributes
from bulktag.taggers.patterns import matching
from bulktag.text.vocabulary import EDGE, Types, TypeTable, Vocabulary
from bulktag.text.words import Words

UNSEEN = 1  # the number of a value that training never met
BOOLEANS = ["<edge>", "<unseen>", "0", "1"]
PLACES = ["<edge>", "none", "part", "whole", "first", "later"]  # of a word in a name of the lexicon
_NONE, _PART, _WHOLE, _FIRST, _LATER = range(1, 6)
CONTEXT_COLUMNS = ["tag", "match"]


@dataclass(frozen=True)
class ColumnTables:
    """After CONTEXT_COLUMNS comes a column for each attribute, then one for each pattern."""

    attributes: list[str]
    values: HashIndex
    value_numbers: Array
    patterns: list[str]
    classes: WordClasses


class TypeColumns:
    """The columns that depend on a word's type alone."""

    def __init__(self, tables: ColumnTables, names: Names, vocabulary: Vocabulary) -> None:
        self._tables, self._names, self._vocabulary = tables, names.look_ups, vocabulary
        self._wanted = attribute_numbers(tables.attributes)
        self.rows = TypeTable(vocabulary, self._fill, np.uint32, (len(tables.attributes) + len(tables.patterns),)).rows

    def spell(self, first: int) -> Strings:
        types, stop = self._vocabulary.types, len(self._vocabulary)
        return spell_attributes(types, first, stop, self._wanted, self._names, self._tables.classes)[0]

    def _fill(self, first: int, rows: Array) -> None:
        tables, types = self._tables, self._vocabulary.types
        _number_values(
            types, first, self._wanted, self._names, tables.classes, tables.values, tables.value_numbers, rows
        )
        for column, pattern in enumerate(tables.patterns, len(self._wanted)):
            spellings = to_arrow(self._vocabulary.spellings(first, len(rows)))
            rows[:, column] = BOOLEANS.index("0") + matching(spellings, pattern)
        if first == EDGE:
            rows[EDGE] = 0


@kernel
def _number_values(
    types: Types,
    first: int,
    wanted: Array,
    names: LookUps,
    classes: WordClasses,
    values: HashIndex,
    numbers: Array,
    rows: Array,
) -> None:
    spelled = spell_attributes(types, first, first + len(rows), wanted, names, classes)[0]
    for index, found in enumerate(find_all(values, hash_strings(spelled))):
        rows[index // len(wanted), index % len(wanted)] = numbers[found] if found >= 0 else UNSEEN


@kernel
def places_in_names(words: Words, matches: Matches) -> Array:
    """For each word, a position in PLACES."""
    places = np.empty(len(words.type), np.uint8)
    for word in range(len(places)):
        places[word] = _NONE * (words.type[word] != EDGE)
    word = 0
    for match in range(len(matches.first)):
        first, stop = matches.first[match], matches.stop[match]
        while words.first[unsigned(word + 1)] <= first:
            word += 1
        last = word
        while words.first[last + 1] < stop:
            last += 1
        for covered in range(word, last + 1):
            if words.first[covered] < first or words.first[covered + 1] > stop:
                places[covered] = _PART
            else:
                places[covered] = _WHOLE if word == last else _FIRST if covered == word else _LATER
    return places
