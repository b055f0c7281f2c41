"""How many of a corpus's gene mentions a lexicon, or a source of names, holds."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.arrays import Array
from bulktag.core.hashing import find_all
from bulktag.lexicon.lexicon import STOPPED, Lexicon
from bulktag.lexicon.spelling import spell_names
from bulktag.text.vocabulary import Vocabulary
from bulktag.training.corpora import Document
from bulktag.training.scoring import accepted_spans


class Coverage(NamedTuple):
    names: int
    covered: Array  # a boolean for each mention


def together(parts: Sequence[Coverage]) -> Coverage:
    """A name that several parts hold counts in each."""
    return Coverage(sum(part.names for part in parts), np.logical_or.reduce([part.covered for part in parts]))


class GoldMentions:
    """A mention is covered if its own text is a name, or that of an alternative to it."""

    def __init__(self, documents: Sequence[Document]) -> None:
        spellings = [
            [document.text[start:end] for start, end in accepted_spans(document, gene.span)]
            for document in documents
            for gene in document.genes
        ]
        self._spellings = pa.array(spellings, pa.list_(pa.string()))

    def __len__(self) -> int:
        return len(self._spellings)

    def in_lexicon(self, lexicon: Lexicon) -> Coverage:
        """Names match as they do in tagging: letter case, spaces and signs aside."""
        is_name = lexicon.names.traits & STOPPED == 0
        found = find_all(lexicon.names.keys, spell_names(self._spellings.flatten(), Vocabulary()).key)
        return Coverage(int(is_name.sum()), self._any_spelling(np.append(is_name, False)[found]))

    def in_source(self, batches: Iterable[pa.RecordBatch]) -> Coverage:
        """Names match exactly."""
        spellings = self._spellings.flatten()
        count, found = 0, set()
        for batch in batches:
            count += len(batch)
            found.update(batch["name"].filter(pc.is_in(batch["name"], spellings)).to_pylist())
        return Coverage(count, self._any_spelling(np.array([name in found for name in spellings.to_pylist()], bool)))

    def _any_spelling(self, found: Array) -> Array:
        covered = np.zeros(len(self), bool)
        covered[pc.list_parent_indices(self._spellings).to_numpy()[found]] = True
        return covered
