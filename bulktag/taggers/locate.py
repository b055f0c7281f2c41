"""From spans of tokens to what users see: the text, its sentence and its offsets in code points."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array, Strings
from bulktag.core.kernels import kernel, step
from bulktag.text.batch import Batch, Spans
from bulktag.text.characters import count_characters


class Located(NamedTuple):
    text_index: Array
    in_abstract: Array
    sentence: Array
    start_char: Array
    end_char: Array
    text: Strings
    score: Array


@step
def _room_for(offsets: Array) -> Located:
    """Rows for texts with these offsets."""
    count = len(offsets) - 1
    return Located(
        np.empty(count, np.int64),
        np.empty(count, np.int8),
        np.empty(count, np.int32),
        np.empty(count, np.int32),
        np.empty(count, np.int32),
        Strings(np.empty(offsets[-1], np.uint8), offsets),
        np.empty(count, np.float32),
    )


NOTHING: Located = _room_for.py_func(np.zeros(1, np.int64))  # type: ignore[attr-defined]


@kernel
def locate(batch: Batch, spans: Spans, span_of_row: Array) -> Located:
    """A row for each of `span_of_row`, which ascends, and repeats a span that names several genes."""
    data, tokens, count = batch.texts.data, batch.tokens, len(span_of_row)
    offsets = np.zeros(count + 1, np.int64)
    for row, span in enumerate(span_of_row):
        offsets[row + 1] = offsets[row] + tokens.end[spans.stop[span] - 1] - tokens.start[spans.first[span]]
    found = _room_for(offsets)
    text, sentence, at, char = -1, 0, 0, 0
    for row, span in enumerate(span_of_row):
        first = spans.first[span]
        start, end = tokens.start[first], tokens.end[spans.stop[span] - 1]
        while tokens.texts[text + 1] <= first:
            text += 1
            at, char = batch.texts.offsets[text], 0
        while batch.sentences[sentence + 1] <= first:
            sentence += 1
        char += count_characters(data, at, start)
        at = start
        found.text_index[row], found.in_abstract[row] = text, start >= batch.title_ends[text]
        found.sentence[row], found.score[row] = sentence - batch.text_sentences[text], spans.score[span]
        found.start_char[row], found.end_char[row] = char, char + count_characters(data, start, end)
        for byte in range(end - start):
            found.text.data[offsets[row] + byte] = data[start + byte]
    return found
