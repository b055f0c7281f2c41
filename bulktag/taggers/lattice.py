"""The CRF's forward-backward pass: from each token's odds to the spans that may be names, with their probabilities."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.intrinsics import multiply_add
from bulktag.core.kernels import inline, kernel, unsigned
from bulktag.text.sentences import MAX_SENTENCE
from bulktag.text.words import REACH

LABELS = "OBIES"
OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(len(LABELS))
LEAST_PROBABILITY = 0.02
_MOST_TOKENS = 30
_HUGE = 2.0**300  # weights are scaled down by this before they can overflow


class Candidates(NamedTuple):
    """Spans by first token and then by length; they may overlap."""

    first: Array
    stop: Array
    probability: Array


@inline
def _dot(a: float, b: float, c: float, d: float, e: float, matrix: Array, row: int) -> float:
    first = multiply_add(c, matrix[row, 2], multiply_add(b, matrix[row, 1], a * matrix[row, 0]))
    return float(first + multiply_add(e, matrix[row, 4], d * matrix[row, 3]))


@inline
def _step(matrix: Array, o: float, b: float, i: float, e: float, s: float) -> tuple[float, float, float, float, float]:
    return (
        _dot(o, b, i, e, s, matrix, OUTSIDE),
        _dot(o, b, i, e, s, matrix, BEGIN),
        _dot(o, b, i, e, s, matrix, INSIDE),
        _dot(o, b, i, e, s, matrix, END),
        _dot(o, b, i, e, s, matrix, SINGLE),
    )


@kernel
def find_candidates(odds: Array, transitions: Array, sentences: Array) -> tuple[Candidates, Array]:
    """`odds` (against O, laid out like the inputs) and `transitions` (from, to) are factors, not logarithms.

    Also gives each token's probability of being in a name; zero throughout a sentence that surely has none.
    """
    firsts, stops, probabilities = [np.int32(0)][:0], [np.int32(0)][:0], [np.float32(0)][:0]
    in_name = np.zeros(sentences[-1], np.float32)
    transitions = transitions / transitions[OUTSIDE, OUTSIDE]  # so that the path of all O weighs 1
    into = transitions.T.copy()
    forward, backward, scales = np.empty((MAX_SENTENCE, 5)), np.empty((MAX_SENTENCE, 5)), np.empty(MAX_SENTENCE)
    for sentence in range(len(sentences) - 1):
        first, size = sentences[sentence], sentences[sentence + 1] - sentences[sentence]
        own = odds[first + REACH * (sentence + 1) :]
        o = b = i = e = s = 1.0
        scaled = False
        for at in range(unsigned(size)):
            b, i, e, s, scales[at] = b * own[at, 0], i * own[at, 1], e * own[at, 2], s * own[at, 3], 1
            if o > _HUGE:  # every label leads to O, so the others are not far above it
                o, b, i, e, s = o / _HUGE, b / _HUGE, i / _HUGE, e / _HUGE, s / _HUGE
                scales[at], scaled = 1 / _HUGE, True
            forward[at, 0], forward[at, 1], forward[at, 2], forward[at, 3], forward[at, 4] = o, b, i, e, s
            o, b, i, e, s = _step(into, o, b, i, e, s)
        last = size - 1
        total = forward[last, 0] + forward[last, 1] + forward[last, 2] + forward[last, 3] + forward[last, 4]
        if not scaled and 1 / total > 1 - LEAST_PROBABILITY:
            continue
        o = b = i = e = s = 1 / total
        for step in range(size):
            at = unsigned(last - step)
            backward[at, 1], backward[at, 2], backward[at, 3], backward[at, 4] = b, i, e, s
            in_name[unsigned(first) + at] = 1 - o * forward[at, 0]
            b, i, e, s = b * own[at, 0], i * own[at, 1], e * own[at, 2], s * own[at, 3]
            if scales[at] != 1:
                o, b, i, e, s = o / _HUGE, b / _HUGE, i / _HUGE, e / _HUGE, s / _HUGE
            o, b, i, e, s = _step(transitions, o, b, i, e, s)
        for start in range(size):
            if in_name[first + start] < LEAST_PROBABILITY:
                continue
            path, label = forward[start, BEGIN], BEGIN  # the weight of the paths that have a name open from `start`
            for last in range(start, min(size, start + _MOST_TOKENS)):
                if last == start:
                    probability = forward[start, SINGLE] * backward[start, SINGLE]
                else:
                    probability = (
                        path * transitions[label, END] * own[last, END - 1] * scales[last] * backward[last, END]
                    )
                    path, label = path * transitions[label, INSIDE] * own[last, INSIDE - 1] * scales[last], INSIDE
                if probability >= LEAST_PROBABILITY:
                    firsts.append(np.int32(first + start))
                    stops.append(np.int32(first + last + 1))
                    probabilities.append(np.float32(probability))
                if path * backward[last, label] < LEAST_PROBABILITY:
                    break
    return Candidates(np.array(firsts), np.array(stops), np.array(probabilities)), in_name
