"""The notation of Brill templates and of features in recipes."""

import re
from collections.abc import Collection
from typing import NamedTuple

from bulktag.taggers.attributes import ATTRIBUTES, CLASSES, GRAMS
from bulktag.taggers.columns import CONTEXT_COLUMNS
from bulktag.taggers.crf_inputs import CONTEXT, SLOT_KINDS
from bulktag.text.words import REACH

GENERIC = "generic"
WORD_COLUMNS = [name for name in ATTRIBUTES if name not in GRAMS + CLASSES]

_CONDITION = re.compile(r"(tag|word)\[(-?\d+(?:, ?-?\d+)*)\]")
_TERM = re.compile(r"(\w+)(?:\[([-+]?\d+)\])?(?: ?(!?=) ?(\S+))?")


class Term(NamedTuple):
    """`column[offset]`, perhaps tested against some values."""

    column: str
    offset: int
    values: tuple[str, ...] | None
    negated: bool


Feature = list[list[Term]]  # its value has a part for each group: a term's value, or whether all its tests hold


def parse_template(template: str) -> list[tuple[str, list[int]]]:
    """`tag[-1] & word[1,2]`: the tag before, and one of the next two words."""
    conditions = [_CONDITION.fullmatch(part.strip()) for part in template.split("&")]
    parsed = [(found[1], [int(offset) for offset in found[2].split(",")]) for found in conditions if found]
    if len(parsed) < len(conditions):
        raise ValueError(f"{template!r} is not a template such as 'tag[-1] & word[1,2]'")
    for _, offsets in parsed:
        _check_reach(template, *offsets)
    return parsed


def parse_bayes_feature(feature: str, patterns: Collection[str]) -> Feature:
    """`lower[-1], tag=B|I & roman`: the word before, together with whether this is a Roman numeral tagged B or I."""
    return _parse_feature(feature, [*CONTEXT_COLUMNS, *WORD_COLUMNS], [GENERIC, *patterns])


def _parse_feature(feature: str, columns: list[str], booleans: list[str]) -> Feature:
    groups = []
    for group in feature.split(", "):
        terms = []
        for part in group.split("&"):
            if not (found := _TERM.fullmatch(part.strip())):
                raise ValueError(f"{feature!r} is not a feature such as 'lower[-1], shape' or 'tag=B|I & generic[1]'")
            column, offset, test, values = found[1], int(found[2] or 0), found[3], found[4]
            if column not in (known := columns + booleans):
                raise ValueError(f"{feature!r} asks for {column!r}; there are {', '.join(known)}")
            _check_reach(feature, offset)
            values = values or ("1" if column in booleans else None)
            if values is None and "&" in group:
                raise ValueError(f"{feature!r} joins {column!r} with &, so it needs a test such as {column}=...")
            terms.append(Term(column, offset, tuple(values.split("|")) if values else None, test == "!="))
        groups.append(terms)
    return groups


def _check_reach(text: str, *offsets: int) -> None:
    if max(map(abs, offsets)) > REACH:
        raise ValueError(f"{text!r} looks further than {REACH} words to one side")


def parse_slot(slot: str) -> tuple[int, int]:
    """`token[-1]`, `opens` or `continues`."""
    found = _TERM.fullmatch(slot)
    if not found or found[1] not in SLOT_KINDS or found[3]:
        raise ValueError(f"{slot!r} is not a slot such as 'token[-1]'; the kinds are {', '.join(SLOT_KINDS)}")
    _check_reach(slot, int(found[2] or 0))
    return SLOT_KINDS.index(found[1]), int(found[2] or 0)


def parse_combination(feature: str) -> list[Term]:
    """`lower[-1], gap`: a feature of the CRF, whose terms have no tests."""
    groups = _parse_feature(feature, [*CONTEXT, *WORD_COLUMNS, *CLASSES], [])
    if any(term.values for group in groups for term in group):
        raise ValueError(f"{feature!r} has a test, and the CRF's features combine plain values")
    return [term for (term,) in groups]
