"""Finding the names of several words, with an Aho-Corasick automaton over pairs of words.

An automaton of every name would take each process a second to build, and gigabytes for millions of names. So each
batch gets its own, of just the names whose word pairs all occur in it, and is fed just the pairs of those names.
"""

from itertools import chain, pairwise
from typing import Any

import ahocorasick
import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.blocks import true_places
from bulktag.core.hashing import combine, distinct, find_all, index_hashes
from bulktag.core.intrinsics import prefetch
from bulktag.core.kernels import inline, kernel, signed, unsigned
from bulktag.lexicon.lexicon import Phrases
from bulktag.text.tokens import Tokens, touches

# Next to a space these part two words; other signs are ignored, so `IL-2 receptor` finds `IL 2-receptor`.
_PARTING = np.isin(np.arange(256), list(b",;:()[]{}"))
# A pair is five symbols of six bits, since wide nodes are slow. Each place has its own alphabet, so matches align.
_SYMBOLS, _BITS = 5, 6
_BREAK = _SYMBOLS << _BITS
_SEEN, _WANTED = 1, 2
_AHEAD = 4  # pairs that take as long as one wait for memory


@kernel
def word_pairs(facts: Array, tokens: Tokens, sentences: Array, usable: Array) -> tuple[Array, Array, Array]:
    """The hash and the two tokens of each pair of neighbouring words whose types are `usable`."""
    lefts, rights = np.empty((2, len(tokens.type) + 1), np.int32)
    count = unsigned(0)
    for sentence in range(len(sentences) - 1):
        left = -1  # the last word, if that is usable
        for token in range(sentences[sentence], sentences[sentence + 1]):
            is_word = tokens.sign[unsigned(token)] == 0
            is_usable = is_word & (usable[np.uint32(tokens.type[unsigned(token)])] != 0)
            lefts[count], rights[count] = left, token
            count += unsigned(is_usable & (left >= 0))
            left = (token + 1) * is_usable + (left + 1) * (not is_word) - 1
    hashes = np.empty(count, np.uint64)
    for pair in range(len(hashes)):
        first, last, parted = np.uint32(lefts[pair]), np.uint32(rights[pair]), False
        if last - first > 1:
            parted = _is_parted(tokens, first, last)
        left_key, right_key = facts[np.uint32(tokens.type[first])].key, facts[np.uint32(tokens.type[last])].key
        hashes[pair] = combine(left_key + (np.uint64(parted) << np.uint64(63)), right_key)
    return hashes, lefts[:count], rights[:count]


@inline
def _is_parted(tokens: Tokens, left: Any, right: Any) -> bool:
    parting = spaced = False
    for token in range(left + 1, right + 1):
        parting, spaced = parting | _PARTING[tokens.sign[token]], spaced | (not touches(tokens, token))
    return parting & spaced


def index_phrases(pair_hashes: Array, lengths: Array) -> Phrases:
    """Index phrases given end to end as the hashes of their pairs, `lengths` pairs each."""
    pairs = index_hashes(distinct(pair_hashes))
    members = find_all(pairs, pair_hashes)
    return Phrases(pairs, *_file_phrases(members, lengths, len(pairs.hashes)))


@kernel
def _file_phrases(members: Array, lengths: Array, pair_count: int) -> tuple[Array, Array, Array]:
    uses = np.zeros(pair_count, np.int32)
    for pair in members:
        uses[pair] += 1
    starts = np.cumsum(lengths) - lengths
    rarest = np.empty(len(lengths), np.int32)
    filed = np.zeros(pair_count + 2, np.uint32)
    for phrase in range(len(lengths)):
        best = members[starts[phrase]]
        for at in range(starts[phrase], starts[phrase] + lengths[phrase]):
            best = members[at] if uses[members[at]] < uses[best] else best
        rarest[phrase] = best
        filed[best + 2] += 1
    for pair in range(pair_count):
        filed[pair + 2] += filed[pair + 1]
    order = np.empty(len(lengths), np.int32)
    for phrase in range(len(lengths)):
        order[filed[rarest[phrase] + 1]] = phrase
        filed[rarest[phrase] + 1] += 1
    offsets, ordered, out = np.zeros(len(lengths) + 1, np.uint32), np.empty_like(members), 0
    for place in range(len(order)):
        phrase = order[place]
        for at in range(starts[phrase], starts[phrase] + lengths[phrase]):
            ordered[out] = members[at]
            out += 1
        offsets[place + 1] = out
    return filed[:-1], offsets, ordered


class PhraseFinder:
    def __init__(self, phrases: Phrases) -> None:
        self._phrases = phrases
        self._marks = np.zeros(len(phrases.pairs.hashes), np.uint8)

    def find(self, facts: Array, tokens: Tokens, sentences: Array, usable: Array) -> tuple[Array, Array]:
        """The first and last token of every occurrence of a phrase, nested and overlapping ones included."""
        names, ends, haystack, sources = _spell(self._phrases, self._marks, facts, tokens, sentences, usable)
        if not len(names):
            return sources, sources
        spelled = str(names.data, "utf-16-le")
        automaton = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
        for start, end in pairwise(ends.tolist()):
            automaton.add_word(spelled[start:end])
        automaton.make_automaton()
        found = np.fromiter(chain.from_iterable(automaton.iter(str(haystack.data, "utf-16-le"))), np.int64)
        lasts, lengths = found[::2], found[1::2]
        return sources[lasts - lengths + 1], sources[lasts]


@inline
def _symbol(pair: int, place: int) -> int:
    return place << _BITS | pair >> place * _BITS & (1 << _BITS) - 1


@kernel
def _spell(
    phrases: Phrases, marks: Array, facts: Array, tokens: Tokens, sentences: Array, usable: Array
) -> tuple[Array, Array, Array, Array]:
    """As symbols: the candidate phrases and where each ends; the text's pairs, with a token at either end."""
    hashes, lefts, rights = word_pairs(facts, tokens, sentences, usable)
    filed, offsets, members = phrases.filed, phrases.offsets, phrases.members
    pairs = find_all(phrases.pairs, hashes)
    listed = true_places(pairs >= 0)
    seen, seen_count = np.empty(len(listed), np.int32), 0
    for index in listed:
        prefetch(marks, pairs[index])
    for index in listed:
        seen[seen_count] = pair = pairs[index]
        seen_count += not marks[pair]
        marks[pair] = _SEEN

    candidates, size = [], 0
    for index, pair in enumerate(seen[:seen_count]):
        prefetch(filed, seen[min(index + 3 * _AHEAD, seen_count - 1)])
        prefetch(offsets, filed[seen[min(index + 2 * _AHEAD, seen_count - 1)]])
        prefetch(members, offsets[filed[seen[min(index + _AHEAD, seen_count - 1)]]])
        for phrase in range(filed[pair], filed[pair + 1]):
            at, end = signed(offsets[phrase]), signed(offsets[phrase + 1])
            while at < end and marks[members[at]]:
                at += 1
            if at == end:
                candidates.append(phrase)
                size += end - offsets[phrase]
    names, ends, out = np.empty(size * _SYMBOLS, np.uint16), np.zeros(len(candidates) + 1, np.int64), 0
    for number, phrase in enumerate(candidates):
        for at in range(offsets[phrase], offsets[phrase + 1]):
            marks[members[at]] = _WANTED
            for place in range(_SYMBOLS):
                names[out + place] = _symbol(members[at], place)
            out += _SYMBOLS
        ends[number + 1] = out

    haystack = np.empty(len(listed) * (_SYMBOLS + 1), np.uint16)
    sources, out, last_token = np.empty(len(haystack), np.int32), 0, -1
    for index in listed:
        pair = pairs[index]
        if marks[pair] == _WANTED:
            if lefts[index] != last_token:
                haystack[out] = _BREAK
                out += 1
            for place in range(_SYMBOLS):
                haystack[out + place] = _symbol(pair, place)
            sources[out], sources[out + _SYMBOLS - 1] = lefts[index], rights[index]
            out += _SYMBOLS
            last_token = rights[index]
    for pair in seen[:seen_count]:
        marks[pair] = 0
    return names, ends, haystack[:out], sources[:out]
