"""A batch of texts cut into tokens and sentences: what every model reads."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array, Strings
from bulktag.core.kernels import kernel
from bulktag.text.abbreviations import Definitions, find_definitions
from bulktag.text.sentences import split_sentences
from bulktag.text.tokens import Tokens, read_tokens
from bulktag.text.vocabulary import Types, Vocabulary


class Batch(NamedTuple):
    texts: Strings
    title_ends: Array  # the byte where each text's title ends; where the text starts, if it has none
    tokens: Tokens
    sentences: Array  # the first token of each sentence, then the number of tokens
    text_sentences: Array  # the first sentence of each text, then the number of sentences
    definitions: Definitions
    pretokenized: bool  # each text is one sentence, whose words are what its spaces separate


class Spans(NamedTuple):
    """Runs of tokens, in order and apart."""

    first: Array
    stop: Array
    score: Array


NO_SPANS = Spans(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))


def cut(texts: Strings, vocabulary: Vocabulary, title_sizes: Array | None = None, pretokenized: bool = False) -> Batch:
    """Cut `texts`, which open with titles of `title_sizes` bytes. Call it within `vocabulary.with_room`."""
    title_ends = texts.offsets[:-1] if title_sizes is None else np.add(texts.offsets[:-1], title_sizes)
    parts = vocabulary.checked(_cut(texts, title_ends, not pretokenized, vocabulary.types, vocabulary.recent))
    return Batch(texts, title_ends, *parts, pretokenized)


@kernel
def _cut(
    texts: Strings, title_ends: Array, split: bool, types: Types, recent: Array
) -> tuple[Tokens, Array, Array, Definitions]:
    tokens = read_tokens(texts, types, recent)
    sentences, text_sentences = split_sentences(texts.data, types.facts, tokens, title_ends, split)
    return tokens, sentences, text_sentences, find_definitions(types, tokens, sentences)
