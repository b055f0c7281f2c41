"""Finding the names of several words, with an Aho-Corasick automaton over pairs of words.

An automaton of every name would take each process a second to build, and gigabytes for millions of names. So each
batch gets its own, of just the names whose word pairs all occur in it, and is fed just the pairs of those names.
"""

from itertools import chain, pairwise

import ahocorasick
import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import combine, distinct, find_all, index_hashes
from bulktag.core.intrinsics import borrow
from bulktag.core.kernels import inline, kernel, signed, unsigned
from bulktag.lexicon.lexicon import Phrases
from bulktag.text.tokens import Tokens, touches

# Next to a space these part two words; other signs are ignored, so `IL-2 receptor` finds `IL 2-receptor`.
_PARTING = np.isin(np.arange(256), list(b",;:()[]{}"))
# A pair is five symbols of six bits, since wide nodes are slow. Each place has its own alphabet, so matches align.
_SYMBOLS, _BITS = 5, 6
_BREAK = _SYMBOLS << _BITS
_SEEN, _WANTED = 1, 2


@kernel
def word_pairs(facts: Array, tokens: Tokens, sentences: Array, usable: Array) -> tuple[Array, Array, Array]:
    """The hash and the two tokens of each pair of neighbouring words whose types are `usable`."""
    tokens = borrow(tokens)
    hashes = np.empty(len(tokens.type) + 1, np.uint64)
    lefts, rights = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32)
    count = unsigned(0)
    for sentence in range(len(sentences) - 1):
        left, left_key, left_usable, parting, spaced = 0, np.uint64(0), False, False, False
        for token in range(sentences[sentence], sentences[sentence + 1]):
            sign, word = tokens.sign[unsigned(token)], np.uint32(tokens.type[unsigned(token)])
            spaced |= left_usable and not touches(tokens, token)
            if sign:
                parting |= _PARTING[sign]
                continue
            hashes[count] = combine(left_key + (np.uint64(parting & spaced) << np.uint64(63)), facts[word].key)
            lefts[count], rights[count] = left, token
            count += unsigned(left_usable & (usable[word] != 0))
            left, left_key, left_usable, parting, spaced = token, facts[word].key, usable[word] != 0, False, False
    return hashes[:count], lefts[:count], rights[:count]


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
        hashes, lefts, rights = word_pairs(facts, tokens, sentences, usable)
        names, ends, haystack, sources = _spell(self._phrases, self._marks, hashes, lefts, rights)
        if not len(names):
            return lefts[:0], rights[:0]
        spelled = str(names.data, "utf-16-le")
        automaton = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
        for start, end in pairwise(ends.tolist()):
            automaton.add_word(spelled[start:end])
        automaton.make_automaton()
        found = np.fromiter(chain.from_iterable(automaton.iter(str(haystack.data, "utf-16-le"))), np.int64)
        lasts, lengths = found[::2], found[1::2]
        return lefts[sources[lasts - lengths + 1]], rights[sources[lasts]]


@inline
def _symbol(pair: int, place: int) -> int:
    return place << _BITS | pair >> place * _BITS & (1 << _BITS) - 1


@kernel
def _spell(
    phrases: Phrases, marks: Array, hashes: Array, lefts: Array, rights: Array
) -> tuple[Array, Array, Array, Array]:
    """As symbols: the candidate phrases and where each ends; the text's pairs and which pair each symbol is from."""
    filed, offsets, members = phrases.filed, phrases.offsets, phrases.members
    pairs = find_all(phrases.pairs, hashes)
    seen, seen_count = np.empty(len(pairs), np.int32), 0
    for pair in pairs:
        if pair >= 0 and not marks[pair]:
            marks[pair], seen[seen_count] = _SEEN, pair
            seen_count += 1

    candidates, size = [], 0
    for pair in seen[:seen_count]:
        for phrase in range(filed[pair], filed[pair + 1]):
            at, end = signed(offsets[phrase]), signed(offsets[phrase + 1])
            while at < end and marks[members[at]]:
                at += 1
            if at == end:
                candidates.append(phrase)
                size += end - offsets[phrase]
    names, ends, out = np.empty(size * _SYMBOLS, np.uint16), np.zeros(len(candidates) + 1, np.int64), 0
    for index, phrase in enumerate(candidates):
        for at in range(offsets[phrase], offsets[phrase + 1]):
            marks[members[at]] = _WANTED
            for place in range(_SYMBOLS):
                names[out + place] = _symbol(members[at], place)
            out += _SYMBOLS
        ends[index + 1] = out

    haystack = np.empty(len(pairs) * (_SYMBOLS + 1), np.uint16)
    sources, out, last_token = np.empty(len(haystack), np.int32), 0, -1
    for index, pair in enumerate(pairs):
        if pair >= 0 and marks[pair] == _WANTED:
            if lefts[index] != last_token:
                haystack[out] = _BREAK
                out += 1
            for place in range(_SYMBOLS):
                haystack[out + place], sources[out + place] = _symbol(pair, place), index
            out += _SYMBOLS
            last_token = rights[index]
    for pair in seen[:seen_count]:
        marks[pair] = 0
    return names, ends, haystack[:out], sources[:out]
