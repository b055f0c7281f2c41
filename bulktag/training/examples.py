"""Annotated documents, cut by the tokenizer that tagging uses."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array, Strings, from_list
from bulktag.core.hashing import HashIndex, hash_strings, index_hashes
from bulktag.text.batch import Batch, cut
from bulktag.text.vocabulary import Vocabulary
from bulktag.training.corpora import Document, Span


class CutCorpus(NamedTuple):
    documents: Sequence[Document]
    batch: Batch
    token_starts: Array  # in code points from the start of each token's document
    token_ends: Array

    def tokens_of(self, document: int, span: Span) -> range:
        """The tokens that a span of a document touches."""
        first, stop = self.batch.tokens.texts[document : document + 2]
        return range(
            first + np.searchsorted(self.token_ends[first:stop], span[0], "right"),
            first + np.searchsorted(self.token_starts[first:stop], span[1]),
        )


def cut_corpus(documents: Sequence[Document], vocabulary: Vocabulary) -> CutCorpus:
    """A corpus of single sentences keeps them, and one with tokens keeps those. Call within `vocabulary.with_room`."""
    texts = from_list(document.text for document in documents)
    titles = np.array([len(document.text[: document.title_end or 0].encode()) for document in documents], np.int64)
    batch = cut(texts, vocabulary, titles, pretokenized=documents[0].title_end is None)
    batch = batch._replace(pretokenized=documents[0].tokens is not None)
    characters = np.append(0, np.cumsum(texts.data & 0xC0 != 0x80))
    document_starts = np.repeat(characters[texts.offsets[:-1]], np.diff(batch.tokens.texts))
    starts, ends = (characters[offsets] - document_starts for offsets in (batch.tokens.start, batch.tokens.end))
    return CutCorpus(documents, batch, starts, ends)


def as_text(strings: Strings) -> list[str]:
    """Affixes may end inside a character; such bytes are kept as escapes, which `as_strings` undoes."""
    data, offsets = strings.data.tobytes(), strings.offsets.tolist()
    return [data[start:end].decode(errors="surrogateescape") for start, end in pairwise(offsets)]


def as_strings(texts: Iterable[str]) -> Strings:
    return from_list(texts, errors="surrogateescape")


def index_texts(texts: Sequence[str]) -> tuple[HashIndex, Array]:
    """An index of distinct texts, and for each of its positions the text's position in `texts`."""
    hashes = hash_strings(as_strings(texts))
    order = np.argsort(hashes)
    return index_hashes(hashes[order]), order
