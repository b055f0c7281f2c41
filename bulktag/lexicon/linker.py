"""Linking spans to what they stand for."""

import tomllib
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from bulktag.core.arrays import Array, Strings, numbers_to_arrow, to_arrow
from bulktag.core.hashing import index_hashes
from bulktag.core.kernels import kernel, step
from bulktag.lexicon.lexicon import Clusters, Lexicon, Organisms
from bulktag.lexicon.linking.candidates import SPECIES_EVIDENCE, find_candidates
from bulktag.lexicon.linking.choice import LINK, choose, spread
from bulktag.lexicon.linking.names import find_names
from bulktag.lexicon.linking.own import add_sources, merge_hits
from bulktag.lexicon.linking.readings import Memo, find_hits, new_memo, read_names
from bulktag.lexicon.linking.senses import SENSE_EVIDENCE, find_senses
from bulktag.lexicon.linking.species import find_species, mark_openers
from bulktag.lexicon.linking.variants import Known
from bulktag.text.batch import Batch, Spans
from bulktag.text.vocabulary import Types, TypeTable, Vocabulary

WEIGHTS_FILE = Path(__file__).parent / "linking" / "weights.toml"

_TARGET, _OWN_TARGET, _FAMILY, _OWN_FAMILY, _SOURCE = range(3, 8)  # their places in a LINK seen as 32-bit numbers


class Links(NamedTuple):
    span: Array  # for each row; a span that names several genes has several
    rows: Array  # a LINK each


class Evidence(NamedTuple):
    """All that is known before the choice."""

    name_of_span: Array
    parts: Array
    hits: Array
    own_hits: Array
    families: Array
    senses: Array
    candidates: Array


class Linker:
    """`own` is the user's lexicon, and `species` the one to assume where a text names none."""

    def __init__(self, base: Lexicon, own: Lexicon | None, species: int, vocabulary: Vocabulary) -> None:
        self._base, self._own, self._species, self._vocabulary = base, own, int(species), vocabulary
        own_keys = own.names.keys if own else index_hashes(np.zeros(0, np.uint64))
        self._known = Known(*base.names.look_ups, base.loose_names, base.usual_senses, own_keys)
        self._memo = new_memo()
        self._openers = TypeTable(vocabulary, self._mark_openers, np.bool_)
        weights = tomllib.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
        self._weights = [
            np.array([weights[table][name] for name in names], np.float32)
            for table, names in (("sense", SENSE_EVIDENCE), ("species", SPECIES_EVIDENCE))
        ]

    def _mark_openers(self, first: int, rows: Array) -> None:
        mark_openers(self._base.organisms, self._vocabulary.types.facts[first:], rows)

    def link(self, batch: Batch, spans: Spans) -> Links:
        if not len(spans.first):
            return Links(np.empty(0, np.int32), np.empty(0, LINK))
        found = self.evidence(batch, spans)
        links = choose(found.senses, found.families, found.hits, found.candidates, *self._weights)
        if own := self._own:
            add_sources(links, found.own_hits, own.targets.gene_id, own.genes.by_id, own.targets.source_id.offsets)
        return Links(*spread(links, found.parts, found.name_of_span))

    def evidence(self, batch: Batch, spans: Spans) -> Evidence:
        base, own, types = self._base, self._own, self._vocabulary.types
        own_species, openers = own.genes.species if own else base.genes.species[:0], self._openers.rows()
        tallies, names, name_of_span, parts, readings = _read(
            self._known, self._memo, base.organisms, openers, own_species, self._species, types, batch, spans
        )
        hits = own_hits = _hits(base, readings)
        if own:
            own_hits = _hits(own, readings)
            hits = merge_hits(hits, own_hits, base.targets.gene_id, base.genes.by_id, base.genes.cluster)
        meanings = _meanings(base.clusters, *base.targets[:2], tallies, names, parts, hits)
        return Evidence(name_of_span, parts, hits, own_hits, *meanings)

    def columns(self, links: Links) -> list[pa.Array]:
        """`gene_id`, `symbol`, `tax_id`, `family` and `source_id`."""
        gene_ids, tax_ids = links.rows["gene_id"].copy(), links.rows["tax_id"].copy()
        symbols, families, sources = (to_arrow(text, np.diff(text.offsets) > 0) for text in self._strings(links))
        linked = gene_ids != 0
        taxa = numbers_to_arrow(tax_ids, linked & (tax_ids != 0))
        return [numbers_to_arrow(gene_ids, linked), symbols, taxa, families, sources]

    def values(self, links: Links) -> list[tuple[Any, ...]]:
        """The same, row by row."""
        if not len(links.span):
            return []
        texts = zip(*map(_decode, self._strings(links)), strict=True)
        return [
            (gene_id or None, symbol, (gene_id and tax_id) or None, family, source)
            for (gene_id, tax_id, *_), (symbol, family, source) in zip(links.rows.tolist(), texts, strict=True)
        ]

    def _strings(self, links: Links) -> tuple[Strings, Strings, Strings]:
        base, own = self._base, self._own or self._base
        targets = links.rows.view(np.int32).reshape(-1, LINK.itemsize // 4)
        return _take_all(
            base.genes.symbol, own.genes.symbol, base.targets.family, own.targets.family, own.targets.source_id, targets
        )


@kernel
def _read(
    known: Known,
    memo: Memo,
    organisms: Organisms,
    openers: Array,
    own_species: Array,
    species: int,
    types: Types,
    batch: Batch,
    spans: Spans,
) -> tuple[Array, Array, Array, Array, Array]:
    facts, tokens, firsts = types.facts, batch.tokens, spans.first
    cues, tallies = find_species(organisms, openers, own_species, species, facts, tokens, batch.title_ends, firsts)
    names, name_of_span = find_names(known, facts, tokens, batch.sentences, batch.definitions, cues, firsts, spans.stop)
    parts, readings = read_names(known, memo, types, tokens, names)
    return tallies, names, name_of_span, parts, readings


@kernel
def _meanings(
    clusters: Clusters, gene_ids: Array, tax_ids: Array, tallies: Array, names: Array, parts: Array, hits: Array
) -> tuple[Array, Array, Array]:
    found = find_senses(clusters, tallies, names, parts, hits)
    candidates = find_candidates(clusters.offsets, gene_ids, tax_ids, tallies, names, parts, hits, found)
    return found.family, found.senses, candidates


def _hits(lexicon: Lexicon, readings: Array) -> Array:
    return find_hits(lexicon.names.keys, lexicon.entries, *lexicon.targets[:2], lexicon.genes.cluster, readings)


def _decode(strings: Strings) -> list[str | None]:
    data, offsets = strings.data.tobytes(), strings.offsets.tolist()
    return [data[start:end].decode() or None for start, end in pairwise(offsets)]


@kernel
def _take_all(
    symbols: Strings, own_symbols: Strings, families: Strings, own_families: Strings, sources: Strings, targets: Array
) -> tuple[Strings, Strings, Strings]:
    return (
        _take(own_symbols, targets[:, _OWN_TARGET], symbols, targets[:, _TARGET]),
        _take(own_families, targets[:, _OWN_FAMILY], families, targets[:, _FAMILY]),
        _take(sources, targets[:, _SOURCE], sources, targets[:, _SOURCE]),
    )


@step
def _take(first: Strings, in_first: Array, second: Strings, in_second: Array) -> Strings:
    """For each row, the string that it points to in `first`; if that is empty, the one in `second`."""
    starts, offsets = np.zeros(len(in_first), np.int64), np.zeros(len(in_first) + 1, np.int64)
    for row in range(len(in_first)):
        at, size = in_first[row], 0
        if at >= 0:
            starts[row], size = first.offsets[at], first.offsets[at + 1] - first.offsets[at]
        at = in_second[row]
        if not size and at >= 0:
            starts[row], size = ~second.offsets[at], second.offsets[at + 1] - second.offsets[at]
        offsets[row + 1] = offsets[row] + size
    data = np.empty(offsets[-1], np.uint8)
    for row, start in enumerate(starts):
        for byte in range(offsets[row + 1] - offsets[row]):
            data[offsets[row] + byte] = first.data[start + byte] if start >= 0 else second.data[~start + byte]
    return Strings(data, offsets)
