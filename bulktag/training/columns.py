"""Numbering the values of a word's attributes, and laying features out over them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bulktag.core.arrays import Array
from bulktag.lexicon.lexicon import Names
from bulktag.taggers.attributes import CLASSES, WordClasses
from bulktag.taggers.columns import ColumnTables, TypeColumns
from bulktag.taggers.features import WIDTH, Features
from bulktag.text.vocabulary import EDGE, Vocabulary
from bulktag.training.examples import as_text, index_texts
from bulktag.training.features import Term

Values = dict[str, list[str]]  # for each column, in order, what its numbers stand for


def number_values(
    attributes: list[str], classes: WordClasses, names: Names, vocabulary: Vocabulary, types: Array, min_count: int
) -> tuple[ColumnTables, Values]:
    """A number for each value that at least `min_count` of the words of these `types` have."""
    tables = ColumnTables(attributes, *index_texts([]), [], classes)
    spelled = as_text(TypeColumns(tables, names, vocabulary).spell(0))
    uses = np.bincount(types[types != EDGE], minlength=len(vocabulary)).tolist()
    values, numbers = Values(), dict[str, int]()
    for column, attribute in enumerate(attributes):
        counts = Counter[str]()
        for text, count in zip(spelled[column :: len(attributes)], uses, strict=True):
            counts[text] += count
        common = sorted(text for text, count in counts.items() if count >= (0 if attribute in CLASSES else min_count))
        values[attribute] = ["<edge>", "<unseen>", *(text[1:] for text in common)]
        numbers |= {text: number for number, text in enumerate(common, 2)}
    index, order = index_texts(list(numbers))
    return replace(tables, values=index, value_numbers=np.array(list(numbers.values()), np.uint32)[order]), values


def lay_out(features: Sequence[Sequence[Term]], values: Values, bits: int) -> Features:
    """Rows of zeros: one for each combination of a feature's values, or `2 ** bits` to share if there are more."""
    bounds, terms, rows = [], list[tuple[int, int, int]](), 0
    hashing = np.random.RandomState(0)
    for feature in features:
        sizes = [len(values[term.column]) for term in feature]
        exact = math.prod(sizes) <= 1 << bits
        for index, term in enumerate(feature):
            factor = math.prod(sizes[index + 1 :]) if exact else int(hashing.randint(1 << 31)) * 2 + 1
            terms.append((list(values).index(term.column), term.offset, factor))
        bounds.append((rows, len(terms), 0 if exact else 32 - bits))
        rows += min(math.prod(sizes), 1 << bits)
    return Features(np.array(bounds, np.int64), np.array(terms, np.int64), np.zeros((rows, WIDTH), np.float32))
