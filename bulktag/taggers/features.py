"""Summing the weights of features, for naive Bayes and the CRF alike.

A feature combines some columns at some offsets into the number of a row of weights: exactly where the combinations
are few, and by a multiplicative hash where they are many.
"""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.intrinsics import ROW, add_row, borrow, prefetch
from bulktag.core.kernels import kernel, step
from bulktag.text.words import REACH

WIDTH = ROW  # weights in a row: the log odds of each label against O
BLOCK = 512  # words whose sums stay in the processor's first cache


class Features(NamedTuple):
    bounds: Array  # for each feature: its first row, the end of its terms, and the low bits to drop from their sum
    terms: Array  # a column, an offset, and what to multiply the value there by
    weights: Array


@kernel
def feature_rows(
    features: Features, types: Array, type_columns: Array, context: Array, start: int, rows: Array
) -> None:
    """Fill `rows[feature, index]` for the words from `start` on. Columns are those of `context`, then of the type."""
    features, types, context, rows = borrow((features, types, context, rows))
    size = min(rows.shape[1], len(types) - REACH - start)
    columns = np.empty((len(context) + type_columns.shape[1], size + 2 * REACH), np.uint32)
    for column in range(len(columns)):
        values = columns[column]
        if column < len(context):
            source = context[column, start - REACH :]
            for index in range(len(values)):
                values[index] = source[index]
        else:
            block, own = types[start - REACH :], np.uint64(column - len(context))
            for index in range(len(values)):
                values[index] = type_columns[np.uint32(block[index]), own]
    end = 0
    for feature in range(len(features.bounds)):
        first, end, sums = end, features.bounds[feature, 1], rows[feature]
        for index in range(size):
            sums[index] = 0
        for term in range(first, end):
            values = columns[features.terms[term, 0], REACH + features.terms[term, 1] :]
            factor = np.uint32(features.terms[term, 2])
            for index in range(size):
                sums[index] += values[index] * factor
        base, shift = np.uint32(features.bounds[feature, 0]), np.uint32(features.bounds[feature, 2] & 31)
        for index in range(size):
            sums[index] = base + (sums[index] >> shift)


@step
def add_features(
    features: Features, types: Array, type_columns: Array, context: Array, start: int, sums: Array
) -> None:
    """Add the weights of the BLOCK words from `start` on to their `sums`."""
    rows = np.empty((len(features.bounds), BLOCK), np.uint32)
    feature_rows(features, types, type_columns, context, start, rows)
    for feature in range(len(rows)):
        own, coming = rows[feature], rows[min(feature + 1, len(rows) - 1)]
        for index in range(min(BLOCK, len(types) - REACH - start)):
            add_row(sums, start + index, features.weights, own[index])
            prefetch(features.weights, coming[index] * WIDTH)


@kernel
def sum_features(features: Features, types: Array, type_columns: Array, context: Array) -> Array:
    sums = np.zeros((len(types), WIDTH), np.float32)
    for start in range(REACH, len(types) - REACH, BLOCK):
        add_features(features, types, type_columns, context, start, sums)
    return sums
