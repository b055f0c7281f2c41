"""What models know of a word type. Training and tagging both take it from here.

An attribute is spelled as one byte that says which it is, then its value as text: training shows that text to the
library that learns, and tagging looks its hash up in the model.
"""

import re
from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array, Strings
from bulktag.core.hashing import HashIndex, find_all, mix, values_of
from bulktag.core.intrinsics import borrow, prefetch
from bulktag.core.kernels import inline, kernel, step, unsigned
from bulktag.lexicon import lexicon
from bulktag.lexicon.lexicon import ENGLISH, PROPER_NOUN, STYLE_SHIFT, USES_SHIFT, LookUps
from bulktag.text.characters import IS_DIGIT, IS_LOWER, IS_UPPER
from bulktag.text.keys import fold, style_of
from bulktag.text.tokens import HYPHEN
from bulktag.text.vocabulary import Types, type_hashes

_AFFIXES = [f"{side}{size}" for side in ("prefix", "suffix") for size in (1, 2, 3, 4)]
GRAMS = ["gram2", "gram3", "gram4"]  # these have several values, and every other attribute has one
CLASSES = ["class0", "class1", "class2", "class3", "class4", "class5", "class6", "class7"]
ATTRIBUTES = [
    *["word", "lower", "folded", "shape", "brief", "length", "english", "uses", "name", "stem", "core", "head", "tail"],
    *_AFFIXES,
    *GRAMS,
    *CLASSES,
]
_WORD, _LOWER, _FOLDED, _SHAPE, _BRIEF, _LENGTH, _ENGLISH, _USES, _NAME, _STEM, _CORE, _HEAD, _TAIL = range(13)
_PREFIX, _SUFFIX, _GRAM, _CLASS = map(ATTRIBUTES.index, ("prefix1", "suffix1", "gram2", "class0"))

# The letter for a key is that of the first of these traits that it has.
_NAME_KINDS = [
    ("X", lexicon.STOPPED),
    ("S", lexicon.HUMAN_SYMBOL),
    ("F", lexicon.FAMILY),
    ("N", lexicon.HUMAN_FULL_NAME),
    ("A", lexicon.HUMAN | lexicon.ALIAS),
    ("D", lexicon.HUMAN),
    ("R", lexicon.RODENT),
    ("s", lexicon.SYMBOL),
    ("a", lexicon.ALIAS),
    ("d", lexicon.FULL_NAME),
    ("d", lexicon.DESIGNATION),
    ("a", lexicon.LISTED),
    ("-", 0),
]
NAME_KINDS = "-XSFNADRsad"
_KIND_OF_TRAITS = np.select(
    [np.arange(1 << 16, dtype=np.uint16) & traits == traits for _, traits in _NAME_KINDS],
    [np.uint8(NAME_KINDS.index(letter)) for letter, _ in _NAME_KINDS],
)
_KIND_LETTERS = np.frombuffer(NAME_KINDS.encode(), np.uint8)
_ZERO, _SAME_CASE, _PLURAL = b"0=s"
_STYLES = 0xF << STYLE_SHIFT
_LONGEST, _LONGEST_RUN = 12, 4
_BYTES = bytes(range(256))
_SHAPES = re.sub(rb"[\x80-\xff]", b"*", re.sub(b"[A-Z]", b"A", re.sub(b"[a-z]", b"a", _BYTES)))
# What each byte becomes in `lower`, `folded`, `shape` and `brief`
_OUTLINES = np.array(
    [list(_BYTES.lower()), *(list(re.sub(b"[0-9]", b"0", row)) for row in (_BYTES.lower(), _SHAPES, _SHAPES))], np.uint8
)


class WordClasses(NamedTuple):
    """What training found out about words, by the hash of their lower case: a column for each of CLASSES in use."""

    words: HashIndex
    classes: Array


def attribute_numbers(attributes: list[str]) -> Array:
    return np.array([ATTRIBUTES.index(attribute) for attribute in attributes], np.int64)


@inline
def name_kind(traits: int) -> int:
    """A position in NAME_KINDS."""
    return int(_KIND_OF_TRAITS[np.uint16(traits)])


@inline
def _put_number(number: int, out: Array, at: int) -> int:
    end = at + 1 + (number > 9) + (number > 99) + (number > 999) + (number > 9999)
    for place in range(end - 1, at - 1, -1):
        out[place] = _ZERO + number % 10
        number //= 10
    return end


@step
def _parts_as_names(facts: Array, word: Array, wanted: Array, names: LookUps) -> Array:
    """For each type, and each attribute that asks the lexicon about a part of it: the part's traits, of whose styles
    only its own is left.
    """
    keys, masks = np.empty(len(facts) * len(wanted), np.uint64), np.empty(len(facts) * len(wanted), np.int32)
    count = 0
    for fact in facts:
        for attribute in wanted:
            if _NAME <= attribute <= _HEAD:
                start, end = _name_part(attribute, word, int(fact.start), fact.start + fact.length)
                key, _, length, shape = fold(word, start, end)
                keys[count], masks[count] = mix(key), ~_STYLES | style_of(shape) << STYLE_SHIFT if length else 0
                count += 1
    traits = values_of(names.keys, names.traits, keys[:count])
    for part in range(count):
        traits[part] &= masks[part]
    return traits


@inline
def _name_part(attribute: int, word: Array, start: int, end: int) -> tuple[int, int]:
    """The part of a word that `attribute` asks the lexicon about; empty if the word has no such part."""
    first, stop = start, end
    if attribute == _STEM:  # Hox of Hox11, CDK of CDKs
        while first < end and not IS_DIGIT[word[first]]:
            first += 1
        first, stop = start, first - (first == end and end > start and word[end - 1] == _PLURAL)
    elif attribute == _CORE:  # TERT of hTERT
        while first < min(end, start + 3) and IS_LOWER[word[first]]:
            first += 1
        stop = end if first < end and IS_UPPER[word[first]] else first
    elif attribute == _HEAD:  # p53 of p53-mediated
        stop = max(_tail_start(word, start, end) - 1, start)
    whole = first == start and stop == end
    return first, first if whole and attribute != _NAME else stop


@inline
def _tail_start(word: Array, start: int, end: int) -> int:
    while end > start and word[end - 1] != HYPHEN:
        end -= 1
    return end


@inline
def _put_letters(word: Array, start: int, end: int, lower: bool, out: Array, at: int) -> int:
    for index in range(unsigned(start), unsigned(end)):
        out[unsigned(at)] = _OUTLINES[0, word[index]] if lower else word[index]
        at += 1
    return at


@inline
def _put_outline(attribute: int, word: Array, start: int, end: int, out: Array, at: int) -> int:
    """`Hox11a` is `hox0a` folded, `Aaa00a` in shape and `Aa0a` in brief."""
    before = run = 0
    for index in range(unsigned(start), unsigned(end)):
        byte = _OUTLINES[attribute - _LOWER, word[index]]
        run, before = run + 1 if byte == before else 1, byte
        out[unsigned(at)] = byte
        at += run <= (_LONGEST_RUN if attribute == _SHAPE else 1) or (attribute == _FOLDED and byte != _ZERO)
    return at


@kernel
def spell_attributes(
    types: Types, first: int, stop: int, wanted: Array, names: LookUps, classes: WordClasses
) -> tuple[Strings, Array]:
    """The `wanted` attributes of the types from `first` up to `stop`, and where those of each type start."""
    types, names, classes = borrow((types, names, classes))
    facts, word = types.facts, types.spellings
    letters = 0
    for index in range(first, stop):
        letters += facts[index].length
    room = (stop - first) * len(wanted) + (_CLASS - _GRAM) * letters
    out = np.empty(7 * room + letters * len(wanted), np.uint8)
    offsets, starts = np.empty(room + 1, np.int64), np.empty(stop - first + 1, np.int64)
    keys, lower_hashes = type_hashes(facts[first:stop])
    all_word_facts, all_classed = values_of(names.words, names.word_facts, keys), find_all(classes.words, lower_hashes)
    for classed in all_classed:
        prefetch(classes.classes, classed * classes.classes.shape[1])
    part_traits = _parts_as_names(facts[first:stop], word, wanted, names)
    count = at = part = 0
    for index in range(first, stop):
        fact = facts[index]
        start, end = int(fact.start), fact.start + fact.length
        word_facts, classed = all_word_facts[index - first], all_classed[index - first]
        starts[index - first] = count
        for attribute in wanted:
            gram = attribute - _GRAM + 2 if _GRAM <= attribute < _CLASS else 0
            for shift in range(end - start - gram + 1 if gram else 1):
                offsets[count], out[at] = at, attribute
                count += 1
                at += 1
                if attribute >= _CLASS:
                    at = _put_number(classes.classes[classed, attribute - _CLASS] if classed >= 0 else 0, out, at)
                elif attribute == _LENGTH:
                    at = _put_number(min(end - start, _LONGEST), out, at)
                elif attribute == _ENGLISH:
                    at = _put_number(1 if word_facts & ENGLISH else 2 if word_facts & PROPER_NOUN else 0, out, at)
                elif attribute == _USES:
                    at = _put_number(word_facts >> USES_SHIFT, out, at)
                elif _NAME <= attribute <= _HEAD:
                    out[at], out[at + 1] = _KIND_LETTERS[name_kind(part_traits[part])], _SAME_CASE
                    at, part = at + 1 + (part_traits[part] & _STYLES != 0), part + 1
                else:
                    part_start, part_end = start, end
                    if gram:
                        part_start, part_end = start + shift, start + shift + gram
                    elif attribute >= _SUFFIX:
                        part_start = max(start, end - 1 - attribute + _SUFFIX)
                    elif attribute >= _PREFIX:
                        part_end = min(end, start + 1 + attribute - _PREFIX)
                    elif attribute == _TAIL:
                        part_start = _tail_start(word, start, end)
                        part_start = end if part_start == start else part_start
                    if _FOLDED <= attribute <= _BRIEF:
                        at = _put_outline(attribute, word, start, end, out, at)
                    else:
                        at = _put_letters(word, part_start, part_end, attribute != _WORD, out, at)
    offsets[count], starts[-1] = at, count
    return Strings(out[:at], offsets[: count + 1]), starts
