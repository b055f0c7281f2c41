"""Telling whether a model was trained on the text that it is about to be scored on."""

import re
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from bulktag.core.arrays import Array
from bulktag.training.corpora import Document

_SHORTEST = 40  # letters and digits; shorter clauses recur in unrelated papers


def fingerprints(documents: Iterable[Document]) -> Array:
    """Sorted hashes of the documents' clauses: the same however the text was tokenized or cut into sentences."""
    return np.unique(np.array([value for document in documents for value in _hashes(document)], np.uint64))


def count_seen(documents: Iterable[Document], known: Array) -> int:
    """How many of the documents share a clause with the text that has the `known` fingerprints."""
    seen = set(known.tolist())
    return sum(not seen.isdisjoint(_hashes(document)) for document in documents)


def _hashes(document: Document) -> list[int]:
    clauses = re.split("[.:?!]", re.sub(r"[^\w.:?!]+", "", document.text.lower()))
    telling = [clause for clause in clauses if len(clause) >= _SHORTEST] or ["".join(clauses)]
    return [int.from_bytes(blake2b(clause.encode(), digest_size=8).digest()) for clause in telling]
