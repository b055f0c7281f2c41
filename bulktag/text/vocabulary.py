"""Word types. Each distinct plain spelling gets an id, so that what depends on a word alone is worked out once."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from bulktag.core.arrays import Array, Strings
from bulktag.core.hashing import HASH_START, hash_byte, mix
from bulktag.core.kernels import helper, kernel, step
from bulktag.core.slots import look_up, new_slots
from bulktag.text.characters import LONGEST_CHARACTER, TO_LOWER
from bulktag.text.keys import fold

Result = TypeVar("Result")

MAX_SPELLING = 100  # bytes of a word that models see
EDGE = 0  # the type of the empty spelling, which stands for what lies beyond a sentence
_CAPACITY = 1 << 18
_BYTES_PER_TYPE = 16
_FILLED_AT_ONCE = 4096  # types; working out their rows takes far more memory than the rows

TYPE = np.dtype(
    [
        ("hash", np.uint64),
        ("lower_hash", np.uint64),
        ("key", np.uint64),
        ("key_factor", np.uint64),
        ("start", np.int32),
        ("length", np.uint8),
        ("key_length", np.uint8),
        ("shape", np.uint8),
    ],
    align=True,
)
_RECENT = np.dtype([("low", np.uint64), ("high", np.uint64), ("type", np.int32), ("sign", np.uint8)], align=True)
RECENT_BITS = 17


class Types(NamedTuple):
    """What kernels see of a vocabulary."""

    facts: Array  # a TYPE for each id
    spellings: Array
    slots: Array  # from a spelling's hash to its id
    used: Array  # the number of types, the number of bytes in `spellings`, and whether a word has found no room


class _FullError(Exception):
    pass


class Vocabulary:
    """A bounded table of word types, which starts afresh when it fills: PubMed has tens of millions of words."""

    def __init__(self, capacity: int = _CAPACITY) -> None:
        self._usual_capacity = capacity
        self._start_afresh(capacity)

    def __len__(self) -> int:
        return int(self.types.used[0])

    def _start_afresh(self, capacity: int) -> None:
        spellings = np.empty(capacity * _BYTES_PER_TYPE + 2 * MAX_SPELLING, np.uint8)
        types = Types(np.zeros(capacity, TYPE), spellings, new_slots(capacity), np.zeros(3, np.int64))
        _add_edge(types)
        # Both at once, so that Ctrl-C cannot part them. `recent` is the tokenizer's memo, from bytes to a type.
        self.types, self.recent = types, np.zeros(1 << RECENT_BITS, _RECENT)

    def with_room(self, work: Callable[[], Result]) -> Result:
        """Run `work`, which interns words; if they do not fit, run it again in an empty table, then in larger ones."""
        capacity = self._usual_capacity
        while True:
            try:
                return work()
            except _FullError:
                self._start_afresh(capacity)
                capacity *= 4

    def shrink(self) -> None:
        """Start afresh if some work needed a larger table, which would otherwise fill up in its turn."""
        if len(self.types.facts) > self._usual_capacity:
            self._start_afresh(self._usual_capacity)

    def checked(self, result: Result) -> Result:
        """What a kernel that interns words has returned. If they did not fit, `with_room` starts the work again."""
        if self.types.used.item(2):
            raise _FullError
        return result

    def spellings(self, first: int = 0, count: int | None = None) -> Strings:
        """The plain spellings of `count` types from `first` on, or of all."""
        facts = self.types.facts[first : len(self)][:count]
        offsets = np.cumsum(np.append(self.types.facts["start"][first], facts["length"]), dtype=np.int64)
        return Strings(self.types.spellings[offsets[0] : offsets[-1]], offsets - offsets[0])


class TypeTable:
    """One layer's row for each word type. `fill(first, rows)` gets rows of zeros for the types that are new to it."""

    def __init__(
        self, vocabulary: Vocabulary, fill: Callable[[int, Array], None], dtype: Any, shape: tuple[int, ...] = ()
    ) -> None:
        self._vocabulary, self._fill = vocabulary, fill
        self._rows = np.zeros((0, *shape), dtype)
        self._types: Types | None = None
        self._filled = 0

    def rows(self) -> Array:
        types = self._vocabulary.types
        count = types.used.item(0)
        if types is not self._types:
            self._rows = np.zeros((len(types.facts), *self._rows.shape[1:]), self._rows.dtype)
            self._types, self._filled = types, 0
        while self._filled < count:
            stop = min(count, self._filled + _FILLED_AT_ONCE)
            rows = self._rows[self._filled : stop]
            rows.fill(0)  # Ctrl-C may have stopped an earlier attempt
            self._fill(self._filled, rows)
            self._filled = stop
        return self._rows


@step
def type_hashes(facts: Array) -> tuple[Array, Array]:
    """For each of these types, its key as a HashIndex takes it, and the hash of its lower case."""
    keys, lower = np.empty(len(facts), np.uint64), np.empty(len(facts), np.uint64)
    for index in range(len(facts)):
        keys[index], lower[index] = mix(facts[index].key), facts[index].lower_hash
    return keys, lower


@helper
def intern(types: Types, end: int) -> int:
    """The id of the spelling just written from the end of the used spellings up to `end`; EDGE if there is no room."""
    facts, spellings, slots, used = types
    new, start = used[0], used[1]
    state = lower_state = HASH_START
    for at in range(start, end):
        state = hash_byte(state, spellings[at])
        lower_state = hash_byte(lower_state, TO_LOWER[spellings[at]])
    known, slot = look_up(slots, mix(state))
    if known >= 0:
        return known
    if new == len(facts) or end + MAX_SPELLING + LONGEST_CHARACTER > len(spellings):
        used[2] = True
        return EDGE
    fact = facts[new]
    fact.hash, fact.lower_hash, fact.start, fact.length = mix(state), mix(lower_state), start, end - start
    fact.key, fact.key_factor, fact.key_length, fact.shape = fold(spellings, start, end)
    slots[slot, 0], slots[slot, 1] = fact.hash, new + 1
    used[0], used[1] = new + 1, end
    return int(new)


@kernel
def _add_edge(types: Types) -> None:
    intern(types, types.used[1])
