"""The sentence around a mention, cut as it was for tagging."""

from functools import cache

import numpy as np
import pyarrow as pa

from bulktag.core.arrays import Array, from_list, to_arrow
from bulktag.text.sentences import split_sentences
from bulktag.text.tokens import tokenize
from bulktag.text.vocabulary import Vocabulary

_vocabulary = cache(Vocabulary)


def sentences_at(rows: pa.RecordBatch) -> pa.Array:
    """For each row, the sentence of its `title` and `abstract` that holds `start_char`."""
    titles, abstracts, places = (rows[column].to_pylist() for column in ("title", "abstract", "start_char"))
    documents = [f"{title} {abstract}" for title, abstract in zip(titles, abstracts, strict=True)]
    texts, vocabulary = from_list(documents), _vocabulary()

    def byte_after(prefixes: list[str]) -> Array:
        return texts.offsets[:-1] + np.diff(from_list(prefixes).offsets)

    tokens = vocabulary.with_room(lambda: tokenize(texts, vocabulary))
    firsts, _ = split_sentences(texts.data, vocabulary.types.facts, tokens, byte_after(titles), True)
    starts, ends = tokens.start[firsts[:-1]], tokens.end[firsts[1:] - 1]
    mentions = byte_after([document[:place] for document, place in zip(documents, places, strict=True)])
    holding = np.searchsorted(starts, mentions, "right") - 1
    return to_arrow(from_list(texts.data[starts[index] : ends[index]].tobytes().decode() for index in holding))
