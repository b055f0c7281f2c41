"""Names as the lexicon stores them: cut by the same tokenizer as text, and reduced to hashes."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bulktag.core.arrays import Array, from_arrow
from bulktag.core.hashing import mix
from bulktag.core.kernels import kernel
from bulktag.lexicon.phrases import word_pairs
from bulktag.text.keys import style_of
from bulktag.text.tokens import Tokens, span_key, tokenize
from bulktag.text.vocabulary import Vocabulary


class Spelled(NamedTuple):
    """A value for each name, then the words and the word pairs of all of them end to end."""

    key: Array
    key_length: Array
    shape: Array
    style: Array
    word_count: Array
    words: Array
    pairs: Array


def spell_names(names: pa.Array, vocabulary: Vocabulary) -> Spelled:
    tokens = vocabulary.with_room(lambda: tokenize(from_arrow(names), vocabulary))
    facts = vocabulary.types.facts
    pairs = word_pairs(facts, tokens, tokens.texts, np.ones(len(facts), np.uint8))[0]
    return Spelled(*_describe(facts, tokens), pairs)


@kernel
def _describe(facts: Array, tokens: Tokens) -> tuple[Array, Array, Array, Array, Array, Array]:
    count = len(tokens.texts) - 1
    keys, lengths, word_counts = np.empty(count, np.uint64), np.empty(count, np.int32), np.zeros(count, np.int32)
    shapes, styles = np.empty(count, np.uint8), np.empty(count, np.uint8)
    words, out = np.empty(len(tokens.type), np.uint64), 0
    for name in range(count):
        keys[name], lengths[name], shapes[name] = span_key(facts, tokens, tokens.texts[name], tokens.texts[name + 1])
        styles[name] = style_of(shapes[name])
        for token in range(tokens.texts[name], tokens.texts[name + 1]):
            if not tokens.sign[token]:
                words[out] = mix(facts[tokens.type[token]].key)
                word_counts[name] += 1
                out += 1
    return keys, lengths, shapes, styles, word_counts, words[:out]
