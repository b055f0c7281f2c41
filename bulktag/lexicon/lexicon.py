"""The lexicon and its file: arrays that say which names exist, and what each may stand for."""

import hashlib
from dataclasses import dataclass
from enum import IntEnum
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

PAPER_STEPS = 8


class Cue(IntEnum):
    """What an organism's name says of the genes in a text."""

    BYSTANDER = 0  # a food or a germ, say: it speaks only for the name that follows it
    ORGANISM = 1
    VERTEBRATE = 2  # an organism that has most human genes, whether or not the lexicon knows their IDs
    CELL_LINE = 3
    HINT = 4  # "patients", "littermates"


class Phrases(NamedTuple):
    """The names of several words, each spelled as the pairs of neighbouring words in it."""

    pairs: HashIndex
    filed: Array  # for each pair, the first of the phrases whose rarest pair it is
    offsets: Array  # for each phrase, its start in `members`
    members: Array  # positions in `pairs`


class LookUps(NamedTuple):
    """The part of `Names` that most kernels need. Each further array would make every call slower."""

    keys: HashIndex
    traits: Array
    words: HashIndex
    word_facts: Array


class Names(NamedTuple):
    """All that the gazetteer, and so a model, knows of a lexicon."""

    keys: HashIndex
    traits: Array
    words: HashIndex
    word_facts: Array
    phrases: Phrases

    @property
    def look_ups(self) -> LookUps:
        return LookUps(self.keys, self.traits, self.words, self.word_facts)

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
    """What a name can stand for. Zero and the empty string mean unknown.

    Genes come first, in clusters: a human gene and its orthologs stand side by side.
    """

    gene_id: Array
    tax_id: Array
    family: Strings
    source_id: Strings


class Genes(NamedTuple):
    """More about the targets that are genes."""

    symbol: Strings
    cluster: Array
    by_id: Array  # their positions, in the order of their IDs
    species: Array  # the distinct taxa, sorted


class Clusters(NamedTuple):
    offsets: Array  # the first target of each, then the number of genes
    papers: Array  # on its most studied gene, as `PAPER_STEPS * log2(1 + count)`
    discontinued: Array
    words: Array  # a row of 256 bits: the codes of the words in its genes' long names


class Redirects(NamedTuple):
    """Further keys that lead to names. A key may repeat."""

    keys: HashIndex
    name: Array  # a position in `Names.keys`


class Organisms(NamedTuple):
    """The words that tell a text's species, and with `tax_id` 0, the beginnings of those."""

    keys: HashIndex
    tax_id: Array
    cue: Array  # a `Cue`
    style: Array


@dataclass(frozen=True)
class Lexicon:
    names: Names
    names_digest: str  # lets a model tell that these are the names it was trained with
    has_listed: bool
    has_stopped: bool
    entries: Entries
    targets: Targets
    genes: Genes
    clusters: Clusters
    loose_names: Redirects  # the long names, by a key that is also blind to word order, plurals and fillers
    usual_senses: Redirects  # from a well-known name to the symbol of the gene that it usually means
    organisms: Organisms
    gene_table: Array  # the bytes of a Parquet file


def save_lexicon(lexicon: Lexicon, path: Path) -> None:
    plain_pickle.save(path, "lexicon", FORMAT_VERSION, lexicon)


def load_lexicon(path: Path) -> Lexicon:
    return plain_pickle.load(path, "lexicon", FORMAT_VERSION, Lexicon)
