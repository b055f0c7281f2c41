"""The second pass: a small neural network weighs each candidate's evidence, and the document settles the rest."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import step, unsigned
from bulktag.taggers.document import Pool
from bulktag.taggers.evidence import EVIDENCE
from bulktag.text.batch import Spans

_LONG_LAST, _LONG_MEAN, _LONG_IS_NAME = map(EVIDENCE.index, ("long-last-in-name", "long-mean-in-name", "long-is-name"))
_SURELY_GENE, _SURELY_NOT = 0.8, 0.05  # of a long form
_BLOCK = 128
_CONFIDENT = 0.9  # a name that is this likely once is a name throughout its document


class Judge(NamedTuple):
    """One hidden layer of rectified units. The last row of each array is its bias."""

    hidden: Array
    output: Array
    threshold: float


@step
def weigh(judge: Judge, evidence: Array) -> Array:
    """Each candidate's probability. Not a matrix product, whose rounding would depend on the rest of the batch."""
    hidden, output = judge.hidden, judge.output
    odds = np.full(len(evidence), output[-1])
    columns, unit_values = np.empty((evidence.shape[1], _BLOCK), np.float32), np.empty(_BLOCK, np.float32)
    fours = len(columns) // 4 * 4
    for start in range(0, len(evidence), _BLOCK):
        size = min(_BLOCK, len(evidence) - start)
        for row in range(size):
            for column in range(len(columns)):
                columns[column, row] = evidence[start + row, column]
        for unit in range(hidden.shape[1]):
            for row in range(size):
                unit_values[row] = hidden[-1, unit]
            for at in range(0, fours, 4):  # four columns at a time spare most loads and stores of the sums
                a, b, c, d = hidden[at, unit], hidden[at + 1, unit], hidden[at + 2, unit], hidden[at + 3, unit]
                for row in range(size):
                    value = unit_values[row] + a * columns[at, row] + b * columns[at + 1, row]
                    unit_values[row] = value + c * columns[at + 2, row] + d * columns[at + 3, row]
            for column in range(fours, len(columns)):
                weight = hidden[column, unit]
                for row in range(size):
                    unit_values[row] += weight * columns[column, row]
            for row in range(size):
                odds[unsigned(start + row)] += max(unit_values[row], np.float32(0)) * output[unit]
    for row in range(len(odds)):
        odds[row] = 1 / (1 + np.exp(-odds[row]))
    return odds


@step
def decide(pool: Pool, evidence: Array, probabilities: Array, threshold: float, token_count: int) -> Spans:
    """Treat a name alike throughout its document, and where candidates overlap keep the likeliest."""
    rows, scores = _accept(pool, evidence, probabilities, threshold)
    return _without_overlaps(pool, rows[np.argsort(-scores[rows], kind="mergesort")], scores, token_count)


@step
def _accept(pool: Pool, evidence: Array, probabilities: Array, threshold: float) -> tuple[Array, Array]:
    sizes, totals, best = np.zeros((3, len(pool.definition)), np.float32)
    for row, group in enumerate(pool.group):
        sizes[group] += 1
        totals[group] += probabilities[row]
        best[group] = max(best[group], probabilities[row])

    rows, scores, count = np.empty_like(pool.group), np.empty_like(probabilities), 0
    for row, group in enumerate(pool.group):
        accepted = probabilities[row] >= threshold or best[group] >= _CONFIDENT
        if pool.definition[group] >= 0:
            unlike_gene = evidence[row, _LONG_MEAN] < _SURELY_NOT and not evidence[row, _LONG_IS_NAME]
            likely = totals[group] / sizes[group] >= threshold or best[group] >= _CONFIDENT
            accepted = evidence[row, _LONG_LAST] >= _SURELY_GENE or (likely and not unlike_gene)
        # Below the threshold, its own probability still ranks it among others that the document let in.
        rows[count], scores[row] = row, min(max(probabilities[row], threshold + probabilities[row] / 100), 1)
        count += accepted
    return rows[:count], scores


@step
def _without_overlaps(pool: Pool, best_first: Array, scores: Array, token_count: int) -> Spans:
    owners = np.zeros(token_count, np.int32)  # one more than the row that has each token
    for row in best_first:
        taken = False
        for token in range(pool.first[row], pool.stop[row]):
            taken |= owners[token] != 0
        for token in range(pool.first[row], pool.first[row] if taken else pool.stop[row]):
            owners[token] = row + 1

    spans = Spans(np.empty_like(pool.first), np.empty_like(pool.first), np.empty_like(scores))
    count = token = 0
    while token < token_count:
        row = owners[unsigned(token)] - 1
        token += 1
        if row >= 0:
            spans.first[count], spans.stop[count], spans.score[count] = pool.first[row], pool.stop[row], scores[row]
            count, token = count + 1, pool.stop[row]
    return Spans(spans.first[:count], spans.stop[:count], spans.score[:count])
