"""Building a lexicon from streams of names."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.arrays import Array
from bulktag.core.hashing import combine, distinct, find_all, index_hashes
from bulktag.core.kernels import kernel
from bulktag.lexicon import lexicon as traits
from bulktag.lexicon.facts import ORGANISMS, USUAL_SENSES, Facts
from bulktag.lexicon.genes import gather_genes, pack_genes
from bulktag.lexicon.lexicon import Lexicon, Names
from bulktag.lexicon.meanings import Meanings, redirects
from bulktag.lexicon.names import NAME_SCHEMA, Kind
from bulktag.lexicon.organisms import index_organisms
from bulktag.lexicon.phrases import index_phrases
from bulktag.lexicon.spelling import Spelled, spell_names
from bulktag.lexicon.taxa import HUMAN_TAXON, MOUSE_TAXON, RAT_TAXON
from bulktag.text.keys import LOWER, SMALL, UPPER
from bulktag.text.vocabulary import Vocabulary

MAX_NAME_WORDS = 40
MAX_NAME_BYTES = 400

_PLACEHOLDER = r"(?i)^(putative )?(uncharacteri[sz]ed|hypothetical|unnamed|unknown|predicted) (LOC|protein|gene)"
_SLICE = 100_000
_EXAMPLES = 5


@dataclass
class BuildReport:
    kept: int = 0
    dropped: Counter[str] = field(default_factory=Counter)  # by reason
    examples: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


class LexiconBuilder:
    """Takes batches of names, and keeps a few dozen bytes for each. What else is known of genes goes into `facts`."""

    def __init__(
        self, species: Collection[int] = (), stop_list: Iterable[str] = (), english: Iterable[str] = ()
    ) -> None:
        """Keep the names of these `species` (all, if empty). `english` lists the words of the language."""
        self.report = BuildReport()
        self._species = pa.array(species, pa.int32())
        self._vocabulary = Vocabulary(1 << 20)
        stopped = self._spell(pa.array(stop_list, pa.string()))
        self._stopped = index_hashes(distinct(stopped.key[stopped.key_length > 0]))
        self._english = self._spell(pa.array(english, pa.string()))
        self._parts: defaultdict[str, list[Array]] = defaultdict(list)
        self._meanings = Meanings()
        self.facts = Facts()
        self._gene_names: list[pa.RecordBatch] = []
        self._add_slice(pa.RecordBatch.from_pylist([], NAME_SCHEMA))

    def _spell(self, names: pa.Array) -> Spelled:
        return spell_names(names, self._vocabulary)

    def add(self, names: pa.RecordBatch) -> None:
        for start in range(0, len(names), _SLICE):
            self._add_slice(names.slice(start, _SLICE))

    def _add_slice(self, names: pa.RecordBatch) -> None:
        if len(self._species):
            other = pc.and_(names["tax_id"].is_valid(), pc.invert(pc.is_in(names["tax_id"], self._species)))
            self._note_dropped(names, _mask(other), "another species")
            names = names.filter(pc.invert(other))
        describes_gene = pc.and_(names["gene_id"].is_valid(), pc.less_equal(names["kind"], Kind.ALIAS))
        self._gene_names.append(names.filter(describes_gene).select(["name", "kind", "gene_id", "tax_id"]))

        spelled = self._spell(names["name"])
        kept = self._choose(names, spelled)
        names = names.filter(kept)
        self._meanings.add(names, spelled.style[kept], self._vocabulary)
        kinds, phrase = names["kind"].to_numpy(), kept & (spelled.word_count > 1)
        pair_counts = np.maximum(spelled.word_count - 1, 0)
        for name, part in {
            "key": spelled.key[kept],
            "traits": _traits(kinds, spelled.style[kept], names["tax_id"].fill_null(0).to_numpy()),
            "words": spelled.words[np.repeat(phrase, spelled.word_count)],
            "pairs": spelled.pairs[np.repeat(phrase, pair_counts)],
            "pair_count": pair_counts[phrase],
        }.items():
            self._parts[name].append(part)

    def _choose(self, names: pa.RecordBatch, spelled: Spelled) -> Array:
        from_database = names["kind"].to_numpy() != Kind.LISTED
        too_long = (spelled.word_count > MAX_NAME_WORDS) | (pc.binary_length(names["name"]).to_numpy() > MAX_NAME_BYTES)
        stopped = find_all(self._stopped, spelled.key) >= 0
        kept = np.ones(len(names), bool)
        for reason, applies in {
            "no letter or digit": spelled.key_length == 0,
            "too long": too_long,
            "on the stop list": stopped,
            "one character": from_database & (spelled.key_length == 1),
            "no letter": from_database & (spelled.shape & (UPPER | LOWER) == 0),
            "a placeholder": from_database & _mask(pc.match_substring_regex(names["name"], _PLACEHOLDER)),
        }.items():
            self._note_dropped(names, applies & kept, reason)
            kept &= ~applies
        self.report.kept += int(kept.sum())
        # A stopped symbol is never tagged for its own sake, but still links where a model finds it: CA2 beside Ca2+.
        return np.asarray(kept | stopped & (names["kind"].to_numpy() == Kind.SYMBOL))

    def _note_dropped(self, names: pa.RecordBatch, dropped: Array, reason: str) -> None:
        if len(rows := np.flatnonzero(dropped)):
            self.report.dropped[reason] += len(rows)
            examples = self.report.examples[reason]
            examples += [name[:80] for name in names["name"].take(rows[: _EXAMPLES - len(examples)]).to_pylist()]

    def _take(self, part: str) -> Array:
        return np.concatenate(self._parts.pop(part))

    def finish(self) -> Lexicon:
        phrases = index_phrases(*_distinct_phrases(self._take("pairs"), self._take("pair_count")))
        words, word_facts = self._words()

        name_keys = self._take("key")
        keys = index_hashes(distinct(np.concatenate([name_keys, self._stopped.hashes])))
        key_of_name = find_all(keys, name_keys)
        key_traits = np.zeros(len(keys.hashes), np.uint16)
        np.bitwise_or.at(key_traits, key_of_name, self._take("traits"))
        key_traits[find_all(keys, self._stopped.hashes)] = traits.STOPPED
        names = Names(keys, key_traits, index_hashes(words), word_facts, phrases)

        table = gather_genes(pa.Table.from_batches(self._gene_names), self.facts)
        entries, targets, genes, clusters, loose_names = self._meanings.finish(keys, key_of_name, table, self.facts)
        usual_names, usual_symbols = (
            self._spell(column.combine_chunks()).key for column in self.facts.table(USUAL_SENSES).columns
        )
        usual_symbols = np.where(usual_symbols == self._spell(pa.array(["-"])).key, usual_names, usual_symbols)
        return Lexicon(
            names=names,
            names_digest=names.digest(),
            has_listed=bool((key_traits & traits.LISTED).any()),
            has_stopped=len(self._stopped.hashes) > 0,
            entries=entries,
            targets=targets,
            genes=genes,
            clusters=clusters,
            loose_names=loose_names,
            usual_senses=redirects(usual_names, find_all(keys, usual_symbols)),
            organisms=index_organisms(self.facts.table(ORGANISMS), self._vocabulary),
            gene_table=pack_genes(table),
        )

    def _words(self) -> tuple[Array, Array]:
        used, uses = np.unique(self._take("words"), return_counts=True)
        single = self._english.word_count == 1
        english, styles = self._english.key[single], self._english.style[single]
        words = distinct(np.concatenate([used, english]))
        facts = np.zeros(len(words), np.uint8)
        facts[np.searchsorted(words, used)] = np.frexp(uses)[1] << traits.USES_SHIFT
        facts[np.searchsorted(words, english[styles == SMALL])] |= traits.ENGLISH
        facts[np.searchsorted(words, english[styles != SMALL])] |= traits.PROPER_NOUN
        return words, facts


def _mask(booleans: pa.Array) -> Array:
    return np.asarray(booleans.to_numpy(zero_copy_only=False))


def _traits(kinds: Array, styles: Array, tax_ids: Array) -> Array:
    human = tax_ids == HUMAN_TAXON
    found = 1 << kinds.astype(np.int64) | styles.astype(np.int64) << traits.STYLE_SHIFT
    found |= human * traits.HUMAN | np.isin(tax_ids, (MOUSE_TAXON, RAT_TAXON)) * traits.RODENT
    found |= (human & (kinds == Kind.SYMBOL)) * traits.HUMAN_SYMBOL
    found |= (human & (kinds == Kind.FULL_NAME)) * traits.HUMAN_FULL_NAME
    return np.asarray(found, np.uint16)


def _distinct_phrases(pairs: Array, lengths: Array) -> tuple[Array, Array]:
    kept = np.zeros(len(lengths), bool)
    kept[np.unique(_hash_phrases(pairs, lengths), return_index=True)[1]] = True
    return pairs[np.repeat(kept, lengths)], lengths[kept]


@kernel
def _hash_phrases(pairs: Array, lengths: Array) -> Array:
    hashes, start = np.zeros(len(lengths), np.uint64), 0
    for phrase, length in enumerate(lengths):
        for pair in pairs[start : start + length]:
            hashes[phrase] = combine(hashes[phrase], pair)
        start += length
    return hashes
