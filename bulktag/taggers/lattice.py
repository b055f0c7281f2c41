"""The CRF's forward-backward pass: from each token's odds to the spans that may be names, with their probabilities."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import inline, kernel
from bulktag.text.sentences import MAX_SENTENCE
from bulktag.text.words import REACH

LABELS = "OBIES"
OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(len(LABELS))
LEAST_PROBABILITY = 0.01
_MOST_TOKENS = 30


class Candidates(NamedTuple):
    """Spans by first token and then by length; they may overlap."""

    first: Array
    stop: Array
    probability: Array


@inline
def _dot(a: float, b: float, c: float, d: float, e: float, matrix: Array, row: int) -> float:
    return float(
        (a * matrix[row, 0] + b * matrix[row, 1]) + (c * matrix[row, 2] + d * matrix[row, 3]) + e * matrix[row, 4]
    )


@kernel
def find_candidates(odds: Array, transitions: Array, sentences: Array) -> tuple[Candidates, Array]:
    """`odds` (against O, laid out like the inputs) and `transitions` (from, to) are factors, not logarithms.

    Also gives each token's probability of being in a name; zero throughout a sentence that surely has none.
    """
    firsts, stops, probabilities = [np.int32(0)][:0], [np.int32(0)][:0], [np.float32(0)][:0]
    in_name = np.zeros(sentences[-1], np.float32)
    into = transitions.T.copy()
    # Both passes are scaled so that O's forward value is 1.
    forward, backward = np.ones((MAX_SENTENCE, 5)), np.ones((MAX_SENTENCE, 5))
    scales = np.ones(MAX_SENTENCE)
    for sentence in range(len(sentences) - 1):
        first, size = sentences[sentence], sentences[sentence + 1] - sentences[sentence]
        own = odds[first + REACH * (sentence + 1) :]
        b, i, e, s = np.float64(own[0, 0]), np.float64(own[0, 1]), np.float64(own[0, 2]), np.float64(own[0, 3])
        forward[0, 1], forward[0, 2], forward[0, 3], forward[0, 4] = b, i, e, s
        all_outside = 1.0
        for at in range(np.uint64(1), np.uint64(size)):
            scale = 1 / _dot(1.0, b, i, e, s, into, OUTSIDE)
            b, i, e, s = (
                _dot(1.0, b, i, e, s, into, BEGIN) * own[at, 0] * scale,
                _dot(1.0, b, i, e, s, into, INSIDE) * own[at, 1] * scale,
                _dot(1.0, b, i, e, s, into, END) * own[at, 2] * scale,
                _dot(1.0, b, i, e, s, into, SINGLE) * own[at, 3] * scale,
            )
            forward[at, 1], forward[at, 2], forward[at, 3], forward[at, 4], scales[at] = b, i, e, s, scale
            all_outside *= transitions[OUTSIDE, OUTSIDE] * scale
        o = b = i = e = s = 1 / (1 + b + i + e + s)
        if all_outside * o > 1 - LEAST_PROBABILITY:
            continue
        for step in range(size):
            at = np.uint64(size - 1 - step)
            backward[at, 1], backward[at, 2], backward[at, 3], backward[at, 4] = b, i, e, s
            in_name[first + size - 1 - step] = 1 - o
            scale = scales[at]
            o, b, i, e, s = (
                o * scale,
                b * own[at, 0] * scale,
                i * own[at, 1] * scale,
                e * own[at, 2] * scale,
                s * own[at, 3] * scale,
            )
            o, b, i, e, s = (
                _dot(o, b, i, e, s, transitions, OUTSIDE),
                _dot(o, b, i, e, s, transitions, BEGIN),
                _dot(o, b, i, e, s, transitions, INSIDE),
                _dot(o, b, i, e, s, transitions, END),
                _dot(o, b, i, e, s, transitions, SINGLE),
            )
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
