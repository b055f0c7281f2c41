"""The lexicon's names that a written name may be: itself, or what is left as more and more is taken off it."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import HashIndex, mix, place_of
from bulktag.core.kernels import helper
from bulktag.lexicon.lexicon import FAMILY, HUMAN, RODENT, STOPPED, Redirects
from bulktag.lexicon.linking.pieces import (
    LETTER,
    NOTHING,
    NUMBER,
    ROMAN,
    SPACE,
    WORD,
    copy,
    loose_key,
    next_piece,
)
from bulktag.lexicon.taxa import HUMAN_TAXON, MOUSE_TAXON, RAT_TAXON
from bulktag.text.characters import IS_DIGIT, IS_LETTER, IS_LOWER, IS_SIGN, IS_UPPER
from bulktag.text.keys import DIGIT, UPPER, fold, style_of
from bulktag.text.word_lists import position, word_list

# How a name had to be changed, as bits.
TRIMMED, PLURAL, LOOSE, RESPELLED, PARTIAL, INITIALS, LONG_FORM, USUAL = (1 << bit for bit in range(8))
READING = np.dtype([("key", np.uint64), ("part", np.int32), ("how", np.uint8), ("style", np.uint8)], align=True)
MAX_READINGS = 24  # of one name

_WELL_KNOWN = HUMAN | RODENT | FAMILY | STOPPED  # any other name may be chance, so the search goes on past it
_LEADING = word_list(
    "the anti phospho phosphorylated total soluble recombinant wild type wt mutant mutated cleaved active activated "
    "endogenous mammalian serum plasma pro pre si sh gene protein human mouse murine rat"
)
_TRAILING = word_list(
    "gene protein mrna rna dna cdna transcript promoter locus allele mutant variant isoform subunit family complex "
    "oncogene antigen enzyme high hi low lo bright dim pos neg null ko wt tg fl flox cre mut gfp egfp sirna shrna"
)
_RESIDUES = word_list("ala arg asn asp cys gln glu gly his ile leu lys met phe pro ser thr trp tyr val")
_UNSPOKEN = word_list("of the and for in with type")
_TYPE, _RECEPTOR, _MICRO, _MI, _RNA, _DNA, _MICRORNA, _MIRNA = word_list(
    "type receptor micro mi rna dna microrna mirna"
)
_SPECIES_PREFIXES = {"h": HUMAN_TAXON, "hu": HUMAN_TAXON, "rh": HUMAN_TAXON, "hs": HUMAN_TAXON, "m": MOUSE_TAXON}
_SPECIES_PREFIXES |= {"rm": MOUSE_TAXON, "mm": MOUSE_TAXON, "r": RAT_TAXON, "d": 7227, "dm": 7227, "z": 7955}
_SPECIES_PREFIXES |= {"zf": 7955, "y": 4932, "sc": 4932, "sp": 4896, "ce": 6239, "at": 3702, "os": 4530}
_PREFIX_TAXA = np.zeros((128, 128), np.int32)  # by two letters, the second 0 if there is only one
for _prefix, _tax_id in _SPECIES_PREFIXES.items():
    _PREFIX_TAXA[tuple(_prefix.encode().ljust(2, b"\0"))] = _tax_id
_MIR = np.frombuffer(b"miR", np.uint8).copy()
_P, _S, _R, _ZERO, _ONE, _TWO, _PLUS = b"psR012+"


class Known(NamedTuple):
    keys: HashIndex
    traits: Array
    words: HashIndex
    word_facts: Array
    loose: Redirects
    usual: Redirects
    own_keys: HashIndex


@helper
def is_known(known: Known, text: Array, start: int, end: int) -> bool:
    key = mix(fold(text, start, end)[0])
    found = place_of(known.keys, key)
    return (found >= 0 and known.traits[found] & _WELL_KNOWN != 0) or place_of(known.own_keys, key) >= 0


@helper
def _try_exact(known: Known, text: Array, start: int, end: int, how: int, out: Array, count: int) -> tuple[int, bool]:
    """Add a reading if a lexicon has this name. Return the number of readings, and whether to look no further."""
    folded, _, length, shape = fold(text, start, end)
    key = mix(folded)
    found, own = place_of(known.keys, key), place_of(known.own_keys, key) >= 0
    if count + 2 > len(out) or (how != 0 and length < 2):
        return count, False
    usual = place_of(known.usual.keys, key)
    if usual >= 0:
        out[count].key, out[count].how, out[count].style = known.keys.hashes[known.usual.name[usual]], how | USUAL, 0
        count += 1
        if known.usual.name[usual] == found and not own:  # it counts only where it is the symbol
            return count, True
    if not (own or found >= 0):
        return count, usual >= 0
    if found >= 0 and known.traits[found] & STOPPED and not own and (how or text[end - 1] == _PLUS):  # Ca2+
        return count, False
    out[count].key, out[count].how, out[count].style = key, how, style_of(shape)
    return count + 1, usual >= 0 or (found >= 0 and known.traits[found] & _WELL_KNOWN != 0)


@helper
def _try(
    known: Known, text: Array, start: int, end: int, how: int, codes: Array, out: Array, count: int
) -> tuple[int, bool]:
    """Likewise for the name, its singular, and the names with the same words."""
    count, settled = _try_exact(known, text, start, end, how, out, count)
    if not settled and end - start > 3 and text[end - 1] == _S:
        count, settled = _try_exact(known, text, start, end - 1, how | PLURAL, out, count)
    if not settled and end - start > 6:
        key, loose = loose_key(text, start, end, codes)[0], known.loose
        at = place_of(loose.keys, key)
        while at >= 0 and loose.keys.hashes[at] == key and count < len(out):
            out[count].key, out[count].how, out[count].style = known.keys.hashes[loose.name[at]], how | LOOSE, 0
            settled |= known.traits[loose.name[at]] & _WELL_KNOWN != 0
            count += 1
            at -= 1
    return count, settled


@helper
def _prefix_taxon(text: Array, start: int, stop: int) -> int:
    second = text[start + 1] if stop - start == 2 else 0
    return int(_PREFIX_TAXA[(text[start] | 32) & 127, second & 127]) if stop - start <= 2 else 0


@helper
def species_prefix(text: Array, start: int, end: int) -> int:
    """The species that a name such as `hTERT` or `AtPIN1` seems to open with, or 0."""
    _, stop, _, _ = next_piece(text, start, end)
    return _prefix_taxon(text, start, stop) if start < stop < end - 1 and IS_UPPER[text[stop]] else 0


@helper
def _trim_front(text: Array, start: int, end: int) -> int:
    """Where the name starts without a word such as `phospho`, or a prefix as in `hTERT`, `p-Akt` and `sCD14`."""
    first, stop, kind, value = next_piece(text, start, end)
    rest = next_piece(text, stop, end)[0]
    if rest == end or kind not in (WORD, LETTER):
        return start
    if (kind == WORD and position(_LEADING, value) >= 0) or species_prefix(text, first, end):
        return rest
    return rest if kind == LETTER and IS_LOWER[text[first]] and not IS_DIGIT[text[rest]] else start


@helper
def _trim_back(text: Array, start: int, end: int) -> int:
    """Where it ends without a word such as `gene`, a mutation (`KRASG12D`), or a `p` (`miR-21-5p`, `Cdc42p`)."""
    last = before = third = (start, start, NOTHING, np.uint64(0))
    piece = next_piece(text, start, end)
    while piece[2] != NOTHING:
        third, before, last, piece = before, last, piece, next_piece(text, piece[1], end)
    cut = end
    if last[2] == WORD and position(_TRAILING, last[3]) >= 0:
        joined = last[3] in (_RNA, _DNA) and before[1] == last[0] and IS_LOWER[text[before[0]]]  # mRNA is two pieces
        cut = before[0] if joined else last[0]
    elif last[2] == LETTER and text[last[0]] == _P and before[2] == NUMBER:
        cut = before[0] if third[2] != WORD and IS_SIGN[text[max(before[0] - 1, 0)]] else last[0]
    elif before[2] == NUMBER and before[3] > 9 and third[1] == before[0] and before[1] == last[0]:
        if position(_RESIDUES, third[3]) >= 0:
            cut = third[0]
        elif last[1] - last[0] == 1 and IS_UPPER[text[last[0]]] and IS_UPPER[text[max(third[1] - 1, 0)]]:
            cut = third[1] - 1
    elif last[2] == NUMBER and before[2] == WORD and position(_RESIDUES, before[3]) >= 0:
        cut = before[0]
    while cut > start and IS_SIGN[text[cut - 1]]:
        cut -= 1
    return cut if cut > start + 1 else end


@helper
def _respell(text: Array, start: int, end: int, out: Array) -> int:
    """Write it as symbols are written: `R` for receptor, `miR` for microRNA, and Arabic numerals."""
    size, at = 0, start
    while at < end:
        first, stop, kind, value = next_piece(text, at, end)
        size = copy(text, at, first, out, size)
        if size + 2 > len(out):
            break
        if kind == ROMAN and first > start:
            out[size], out[size + (value > 9)] = _ONE, _ZERO + np.int64(value) % 10
            size += 1 + (value > 9)
        elif kind == WORD and value == _RECEPTOR:
            out[size] = _R
            size += 1
        elif kind == WORD and value in (_MICRORNA, _MIRNA):
            size = copy(_MIR, 0, len(_MIR), out, size)
        elif kind == WORD and value in (_MICRO, _MI) and next_piece(text, stop, end)[3] == _RNA:
            size, stop = copy(_MIR, 0, len(_MIR), out, size), next_piece(text, stop, end)[1]
        elif not (kind == WORD and value == _TYPE and first > start):
            size = copy(text, first, stop, out, size)
        at = stop
    return size


@helper
def _initials(text: Array, at: int, end: int, out: Array) -> int:
    """Write `KLF4` for `Kruppel-like factor 4`; nothing unless the name has two plain words."""
    size = words = 0
    while at < end:
        first, at, kind, value = next_piece(text, at, end)
        plain = kind == WORD and IS_LOWER[text[at - 1]]
        words += plain
        if not (plain and position(_UNSPOKEN, value) >= 0):
            size = copy(text, first, first + 1 if plain else at, out, size)
    return size if words > 1 else 0


@helper
def _try_parts(
    known: Known, text: Array, start: int, end: int, codes: Array, edges: Array, out: Array, count: int
) -> int:
    """Add the longest runs of words that are names, as `Lyn` in `Lyn kinase`, unless a number or letter follows."""
    words = 0
    for at in range(start, end):
        if words < len(edges) - 1 and (at == start or text[at - 1] == SPACE):
            edges[words] = at
            words += 1
    edges[words], taken = end + 1, 0
    for size in range(words - 1, 0, -1):
        for word in range(words - size + 1):
            first, stop, run = edges[word], edges[word + size] - 1, (1 << size) - 1 << word
            _, after, kind, _ = next_piece(text, stop, end)
            numbered = kind >= NUMBER and not (kind == LETTER and after < end and IS_DIGIT[text[after]])
            _, _, length, shape = fold(text, first, stop)
            if not (taken & run or numbered) and length >= (3 if shape & (UPPER | DIGIT) else 7):
                count, settled = _try(known, text, first, stop, PARTIAL, codes, out, count)
                taken |= run * settled
    return count


@helper
def read_name(
    known: Known, text: Array, end: int, spare: Array, codes: Array, edges: Array, out: Array
) -> tuple[int, int]:
    """Write the readings of `text[:end]` into `out`. Return their number, and the species of a prefix taken off."""
    start = how = count = tax_id = 0
    found = False
    while True:
        count, settled = _try(known, text, start, end, how, codes, out, count)
        found |= settled
        settled = settled and not out[count - 1].how & LOOSE  # `p53 protein` must also be read as `p53`
        if not settled:
            size = _respell(text, start, end, spare)
            if fold(spare, 0, size)[0] != fold(text, start, end)[0]:
                count, settled = _try_exact(known, spare, 0, size, how | RESPELLED, out, count)
        if settled:
            return count, tax_id
        size = 0 if how else _initials(text, start, end, spare)
        if size > 2 + found:
            count = _try_exact(known, spare, 0, size, INITIALS, out, count)[0]
        how = TRIMMED
        front, back = _trim_front(text, start, end), _trim_back(text, start, end)
        if back < end:
            end = back
        elif front > start:
            start, tax_id = front, species_prefix(text, start, end) or tax_id
        else:
            break
    if found:
        return count, tax_id
    # A gene with no sibling is often named without its number: fibronectin is `fibronectin 1`.
    text[end] = _TWO
    if (
        end > start + 2
        and IS_LETTER[text[end - 1]]
        and IS_LETTER[text[end - 2]]
        and not is_known(known, text, start, end + 1)
    ):
        text[end] = _ONE
        count, settled = _try_exact(known, text, start, end + 1, RESPELLED, out, count)
    return count if settled else _try_parts(known, text, start, end, codes, edges, out, count), tax_id
