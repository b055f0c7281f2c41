"""Naive Bayes over B, I and O, run from tables. It gives NLTK's probabilities."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import kernel
from bulktag.taggers.features import Features
from bulktag.text.vocabulary import EDGE

OUTSIDE, BEGIN, INSIDE = 0, 1, 2
LABELS = "OBI"


class BayesTables(NamedTuple):
    features: Features  # the first one's weights include the prior
    outside_above: float  # a word is O if P(O) exceeds this; if negative, where O is the likeliest label


@kernel
def classify(odds: Array, types: Array, outside_above: float) -> tuple[Array, Array]:
    """For each word its label and, unless that is O, the probability that it is part of a name."""
    labels, scores = np.zeros(len(types), np.uint8), np.zeros(len(types), np.float32)
    # Below this, B and I together cannot outweigh O, and most words are spared the exponentials.
    hopeless = np.log((1 / outside_above - 1) / 2) if outside_above >= 0 else 0.0
    for word in range(len(types)):
        begin, inside = np.float64(odds[word, 0]), np.float64(odds[word, 1])
        if (max(begin, inside) >= hopeless) & (types[word] != EDGE):
            outside = 1 / (1 + np.exp(begin) + np.exp(inside))
            if outside_above < 0 or outside <= outside_above:
                labels[word], scores[word] = BEGIN if begin >= inside else INSIDE, 1 - outside
    return labels, scores
