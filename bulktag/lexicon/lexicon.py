"""The lexicon and its file: arrays that say which names exist, and what each may stand for."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bulktag.core import plain_pickle
from bulktag.core.arrays import Array, Strings
from bulktag.core.hashing import HashIndex
from bulktag.lexicon.names import Kind

FORMAT_VERSION = 1

# A key's traits: what any of the names with that key is.
SYMBOL, FULL_NAME, ALIAS, DESIGNATION, FAMILY, LISTED = (1 << kind for kind in Kind)
HUMAN, RODENT = 1 << 6, 1 << 7
STYLE_SHIFT = 8  # four bits: the styles of letter case in which it is written
STOPPED, HUMAN_SYMBOL, HUMAN_FULL_NAME = 1 << 12, 1 << 13, 1 << 14

# What is known of a word: two flags, then the bit length of the number of times that it stands in longer names.
ENGLISH, PROPER_NOUN, USES_SHIFT = 1, 2, 2


class Phrases(NamedTuple):
    """The names of several words, each spelled as the pairs of neighbouring words in it."""

    pairs: HashIndex
    filed: Array  # for each pair, the first of the phrases whose rarest pair it is
    offsets: Array  # for each phrase, its start in `members`
    members: Array  # positions in `pairs`


class Names(NamedTuple):
    """All that the gazetteer, and so a model, knows of a lexicon."""

    keys: HashIndex
    traits: Array
    words: HashIndex
    word_facts: Array
    phrases: Phrases

    def digest(self) -> str:
        digest = hashlib.sha256()
        for array in (self.keys.hashes, self.traits, self.words.hashes, self.word_facts, self.phrases.members):
            digest.update(array.data)
        return digest.hexdigest()


class Entries(NamedTuple):
    """For each key, the targets that have such a name."""

    offsets: Array
    target: Array
    kind: Array
    style: Array


class Targets(NamedTuple):
    """What a name can stand for. Zero and the empty string mean unknown."""

    gene_id: Array
    tax_id: Array
    symbol: Strings
    family: Strings
    source_id: Strings


@dataclass(frozen=True)
class Lexicon:
    names: Names
    names_digest: str  # lets a model tell that these are the names it was trained with
    has_listed: bool
    has_stopped: bool
    entries: Entries
    targets: Targets
    genes: Array  # the bytes of a Parquet file


def save_lexicon(lexicon: Lexicon, path: Path) -> None:
    plain_pickle.save(path, "lexicon", FORMAT_VERSION, lexicon)


def load_lexicon(path: Path) -> Lexicon:
    return plain_pickle.load(path, "lexicon", FORMAT_VERSION, Lexicon)
