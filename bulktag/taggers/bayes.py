"""Naive Bayes over B, I and O, run from tables. It gives NLTK's probabilities."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import kernel
from bulktag.text.words import REACH

OUTSIDE, BEGIN, INSIDE = 0, 1, 2
LABELS = "OBI"

_BLOCK = 1024


class BayesTables(NamedTuple):
    """A feature is a row of `odds` for each combination of the values of its terms."""

    prior: Array  # log odds of B and of I against O, as the two parts of a complex number: one load fetches both
    odds: Array
    features: Array  # for each: its first row in `odds`, and the end of its terms
    terms: Array  # a column, an offset from the word, and the rows between two of its values
    outside_above: float  # a word is O if P(O) exceeds this; if negative, where O is the likeliest label


@kernel
def classify(tables: BayesTables, types: Array, type_columns: Array, tags: Array, places: Array) -> tuple[Array, Array]:
    """For each word its label and, unless that is O, the probability that it is part of a name."""
    labels, scores = np.zeros(len(types), np.uint8), np.zeros(len(types), np.float32)
    columns = np.empty((2 + type_columns.shape[1], _BLOCK + 2 * REACH), np.uint32)
    rows, sums = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK, np.complex64)
    odds, terms = tables.odds.view(np.complex64), tables.terms
    # Below this, neither label can outweigh O, and most words are spared the exponentials.
    hopeless = np.log((1 / tables.outside_above - 1) / 2) if tables.outside_above >= 0 else 0.0
    for start in range(REACH, len(types) - REACH, _BLOCK):
        size = min(_BLOCK, len(types) - REACH - start)
        for word in range(size + 2 * REACH):
            at = np.uint64(start - REACH + word)
            columns[0, word], columns[1, word] = tags[at], places[at]
            for column in range(type_columns.shape[1]):
                columns[2 + column, word] = type_columns[np.uint32(types[at]), column]
        sums[:] = tables.prior.view(np.complex64)[0]
        end = 0
        for feature in range(len(tables.features)):
            rows[:] = tables.features[feature, 0]
            first, end = end, tables.features[feature, 1]
            for term in range(first, end):
                values, stride = columns[terms[term, 0], REACH + terms[term, 1] :], np.uint32(terms[term, 2])
                for word in range(size):
                    rows[word] += values[word] * stride
            for word in range(size):
                sums[word] += odds[rows[word]]
        for word in range(size):
            begin, inside = sums[word].real, sums[word].imag
            if max(begin, inside) >= hopeless and columns[0, word + REACH]:
                outside = 1 / (1 + np.exp(np.float64(begin)) + np.exp(np.float64(inside)))
                if tables.outside_above < 0 or outside <= tables.outside_above:
                    labels[start + word], scores[start + word] = BEGIN if begin >= inside else INSIDE, 1 - outside
    return labels, scores
