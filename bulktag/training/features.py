"""The notation of Brill templates and of features in recipes."""

import re
from collections.abc import Collection
from typing import NamedTuple

from bulktag.taggers.attributes import ATTRIBUTES, CLASSES, GRAMS
from bulktag.taggers.columns import CONTEXT_COLUMNS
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


def parse_feature(feature: str, patterns: Collection[str]) -> Feature:
    """`lower[-1], tag=B|I & roman`: the word before, together with whether this is a Roman numeral tagged B or I."""
    booleans = [GENERIC, *patterns]
    groups = []
    for group in feature.split(", "):
        terms = []
        for part in group.split("&"):
            if not (found := _TERM.fullmatch(part.strip())):
                raise ValueError(f"{feature!r} is not a feature such as 'lower[-1], shape' or 'tag=B|I & generic[1]'")
            column, offset, test, values = found[1], int(found[2] or 0), found[3], found[4]
            if column not in (known := [*CONTEXT_COLUMNS, *WORD_COLUMNS, *booleans]):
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
