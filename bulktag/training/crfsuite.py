"""Training one CRF with CRFsuite."""

from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pycrfsuite

from bulktag.core.arrays import Array
from bulktag.taggers.lattice import LABELS
from bulktag.training.recipe import CrfSettings


class Sequences(NamedTuple):
    """Sentences of tokens whose features are numbers below `size`."""

    size: int
    rows: Array  # for each token, the features of its surroundings
    slot_types: Array  # for each token, the word type in each slot
    slot_features: list[tuple[Array, Array]]  # for each slot, the features of all types, and where each type's start
    labels: Array
    sentences: Array  # the first token of each, then the number of tokens

    def items(self, chosen: Array) -> Iterator[tuple[list[list[bytes]], list[str]]]:
        """The features and labels of the chosen sentences, as CRFsuite takes them."""
        by_type = [
            [[b"%x" % feature for feature in features[start:end].tolist()] for start, end in pairwise(starts.tolist())]
            for features, starts in self.slot_features
        ]
        for sentence in chosen:
            tokens = slice(*self.sentences[sentence : sentence + 2])
            items = [
                [*(b"%x" % row for row in rows), *chain.from_iterable(map(list.__getitem__, by_type, types))]
                for rows, types in zip(self.rows[tokens].tolist(), self.slot_types[tokens].tolist(), strict=True)
            ]
            yield items, [LABELS[label] for label in self.labels[tokens]]


class Weights(NamedTuple):
    features: Array  # a row for each feature, a column for each label
    transitions: Array


def fit(sequences: Sequences, chosen: Array, settings: CrfSettings, model_file: Path) -> Weights:
    """Train on the chosen sentences, leaving CRFsuite's own model in `model_file`."""
    parameters = {"c1": settings.c1, "c2": settings.c2, "max_iterations": settings.iterations}
    every_weight = {"feature.possible_states": True, "feature.possible_transitions": True}
    trainer = pycrfsuite.Trainer("lbfgs", parameters | every_weight, verbose=False)
    for items, labels in sequences.items(chosen):
        trainer.append(items, labels)
    trainer.train(str(model_file))

    tagger = pycrfsuite.Tagger()
    with tagger.open(str(model_file)):
        learned = tagger.info()
    weights = Weights(np.zeros((sequences.size, len(LABELS)), np.float32), np.zeros((len(LABELS), len(LABELS))))
    for (feature, label), weight in learned.state_features.items():
        weights.features[int(feature, 16), LABELS.index(label)] = weight
    for (before, after), weight in learned.transitions.items():
        weights.transitions[LABELS.index(before), LABELS.index(after)] = weight
    for index, label in enumerate(LABELS):
        if label not in learned.labels:  # CRFsuite never gives a label that it has not seen
            weights.transitions[index, :] = weights.transitions[:, index] = -np.inf
    return weights
