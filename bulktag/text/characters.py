"""What each character is, and its plain spelling: the ASCII that annotated corpora write for it."""

import unicodedata
from itertools import chain

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import inline, unsigned

SPACE, WORD, SIGN = 0, 1, 2

_TABLE_SIZE = 0x20000
_IDEOGRAPHS_END = 0x40000
_COMBINING = [*range(0x300, 0x370), *range(0x1DC0, 0x1E00), *range(0x20D0, 0x2100)]
_INVISIBLE = [*range(0x21), *range(0x7F, 0xA0), 0xAD, *range(0x200B, 0x2010), *range(0x202A, 0x202F)]
_INVISIBLE += [*range(0x2060, 0x2070), *range(0xFE00, 0xFE10), 0xFEFF]
# Latin, Greek, punctuation, scripts and Roman numerals, minus, ligatures, full width, mathematical letters
_RESPELLED = [(0xA1, 0x400), (0x1E00, 0x2190), (0x2206, 0x2216), (0xFB00, 0xFB07), (0xFE58, 0xFF5F), (0x1D400, 0x1D800)]

GREEK_NAMES = (  # noqa: SIM905
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon phi chi "
    "psi omega"
).split()
_GREEK = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", GREEK_NAMES, strict=True))
_PLAIN = str.maketrans(
    _GREEK
    | {letter.upper(): name.title() for letter, name in _GREEK.items()}
    # Look-alikes that authors type for Greek letters; in English abstracts ß is nearly always a beta.
    | {"ß": "beta", "ς": "sigma", "ɑ": "alpha", "ɣ": "gamma", "ɛ": "epsilon", "ĸ": "kappa", "∆": "Delta"}
    | dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("‘’′", "'")
    | dict.fromkeys("“”", '"')
    | dict.fromkeys(map(chr, _COMBINING))
)


def _classes() -> Array:
    characters = np.arange(_TABLE_SIZE, dtype=np.uint32).view("U1")
    classes = np.where(np.strings.isalnum(characters), WORD, SIGN).astype(np.uint8)
    classes[[*_COMBINING, ord("∆")]] = WORD
    classes[np.strings.isspace(characters)] = SPACE
    classes[_INVISIBLE] = SPACE
    return classes


def _spellings() -> tuple[Array, Array]:
    """For each code point a row of the second array: a length, then that many bytes. Row 0 stands for no change."""
    rows = np.zeros(_TABLE_SIZE, np.uint16)
    spellings = [bytes(8)]
    for code in chain.from_iterable(range(*block) for block in _RESPELLED):
        plain = unicodedata.normalize("NFKD", chr(code)).translate(_PLAIN)
        fits = plain.isalnum() or not plain if CLASSES[code] == WORD else len(plain) == 1 and not plain.isalnum()
        if plain.isascii() and fits:
            rows[code] = len(spellings)
            spellings.append(bytes([len(plain)]) + plain.encode().ljust(7))
    return rows, np.frombuffer(b"".join(spellings), np.uint8).reshape(-1, 8)


_BYTES = np.arange(256).astype(np.uint8).view("S1")
# For the bytes of plain spellings, in which all that is not ASCII counts as letters
IS_UPPER, IS_LOWER, IS_DIGIT = np.strings.isupper(_BYTES), np.strings.islower(_BYTES), np.strings.isdigit(_BYTES)
IS_LETTER = IS_UPPER | IS_LOWER | (np.arange(256) >= 128)
IS_SIGN = ~(IS_LETTER | IS_DIGIT)
TO_LOWER = np.arange(256) + 32 * IS_UPPER

CLASSES = _classes()
_SPELLING_ROWS, _SPELLINGS = _spellings()
LONGEST_CHARACTER = 7


@inline
def decode(data: Array, at: int) -> tuple[int, int]:
    """The code point at `at` in valid UTF-8, and its size in bytes."""
    code = int(data[at])
    size = 1
    if code >= 0x80:
        size = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
        code &= 0xFF >> (size + 1)
        for following in range(1, size):
            code = code << 6 | data[at + following] & 0x3F
    return code, size


@inline
def count_characters(data: Array, start: int, end: int) -> int:
    """The code points in `data[start:end]`, which is valid UTF-8."""
    count = 0
    for at in range(unsigned(start), unsigned(end)):
        count += data[at] & 0xC0 != 0x80
    return count


@inline
def class_of(code: int) -> int:
    if code < _TABLE_SIZE:
        return int(CLASSES[code])
    return WORD if code < _IDEOGRAPHS_END else SPACE


@inline
def spell(data: Array, at: int, code: int, size: int, out: Array, out_at: int) -> int:
    """Write the plain spelling of the character at `at`, or else the character itself; return where it ends."""
    row = _SPELLING_ROWS[code] if code < _TABLE_SIZE else 0
    length = int(_SPELLINGS[row, 0]) if row else size
    for index in range(length):
        out[out_at + index] = _SPELLINGS[row, 1 + index] if row else data[at + index]
    return out_at + length
