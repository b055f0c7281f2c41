"""The half of a lexicon that linking reads: what each name may stand for."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.arrays import Array, Strings, from_arrow
from bulktag.core.hashing import HashIndex, find_all, hash_strings, index_hashes
from bulktag.core.kernels import kernel
from bulktag.lexicon.facts import DISCONTINUED, ORTHOLOGS, PAPERS, Facts
from bulktag.lexicon.lexicon import PAPER_STEPS, Clusters, Entries, Genes, Redirects, Targets
from bulktag.lexicon.linking.pieces import MAX_NAME, loose_key, spell_tokens
from bulktag.lexicon.orthologs import cluster_labels
from bulktag.text.tokens import Tokens, tokenize
from bulktag.text.vocabulary import Types, Vocabulary

_TARGET_COLUMNS = ["gene_id", "tax_id", "family", "source_id"]
_ASIDE = r" \([^()]*\)|, [a-z]{4}[a-z -]*$"  # "Kruppel-like factor 4 (gut)", "cytochrome c, somatic"


class Meanings:
    """Takes the names that a lexicon keeps, batch by batch."""

    def __init__(self) -> None:
        self._parts: defaultdict[str, list[Array]] = defaultdict(list)
        self._targets: list[pa.RecordBatch] = []
        self._count = 0

    def add(self, names: pa.RecordBatch, styles: Array, vocabulary: Vocabulary) -> None:
        targets = names.select(_TARGET_COLUMNS)
        fields = [column.cast(pa.string()).fill_null("") for column in targets.columns]
        signatures = hash_strings(from_arrow(pc.binary_join_element_wise(*fields, "\0")))
        firsts = np.unique(signatures, return_index=True)[1]
        self._targets.append(targets.take(firsts))

        links = pc.or_(names["gene_id"].is_valid(), names["family"].is_valid())
        long = np.flatnonzero(pc.and_(links, pc.match_substring_regex(names["name"], " |[a-z]{6}")))
        spellings = names["name"].take(long)
        bare = pc.replace_substring_regex(spellings, _ASIDE, "")
        changed = np.flatnonzero(pc.not_equal(bare, spellings))
        spellings = from_arrow(pa.concat_arrays([spellings, bare.take(changed)]))
        tokens = vocabulary.with_room(lambda: tokenize(spellings, vocabulary))
        loose_keys, words = _describe(vocabulary.types, tokens)
        for name, part in {
            "kind": names["kind"].to_numpy(),
            "style": styles,
            "signature": signatures,
            "target_signature": signatures[firsts],
            "long": np.concatenate([long, long[changed]]) + self._count,
            "loose_key": loose_keys,
            "words": words,
        }.items():
            self._parts[name].append(part)
        self._count += len(names)

    def _take(self, part: str) -> Array:
        return np.concatenate(self._parts.pop(part))

    def finish(
        self, keys: HashIndex, key_of_name: Array, gene_table: pa.Table, facts: Facts
    ) -> tuple[Entries, Targets, Genes, Clusters, Redirects]:
        signatures, firsts = np.unique(self._take("target_signature"), return_index=True)
        rows = pa.Table.from_batches(self._targets)
        self._targets.clear()
        order, labels = _order_targets(rows["gene_id"].take(firsts), firsts, gene_table, facts)
        places = np.empty(len(order), np.int32)
        places[order] = np.arange(len(order))
        target_of_name = places[find_all(index_hashes(signatures), self._take("signature"))]
        rows = rows.take(firsts[order])
        gene_ids, tax_ids = (rows[name].fill_null(0).to_numpy() for name in ("gene_id", "tax_id"))
        targets = Targets(gene_ids, tax_ids, _strings(rows["family"]), _strings(rows["source_id"]))

        gene_ids, tax_ids = gene_ids[: len(labels)], tax_ids[: len(labels)]
        _, starts, cluster = np.unique(labels, return_index=True, return_inverse=True)
        symbols = _strings(gene_table["symbol"].take(pc.index_in(gene_ids, gene_table["gene_id"])))
        by_id = np.argsort(gene_ids, kind="stable").astype(np.int32)
        genes = Genes(symbols, cluster.astype(np.int32), by_id, np.unique(tax_ids[tax_ids > 0]))

        long = self._take("long")
        words, of_gene = np.zeros((len(starts), 32), np.uint8), target_of_name[long] < len(labels)
        np.bitwise_or.at(words, cluster[target_of_name[long][of_gene]], self._take("words")[of_gene])
        live = np.isin(gene_ids, facts.table(DISCONTINUED)["gene_id"], invert=True)
        clusters = Clusters(
            np.append(starts, len(labels)).astype(np.int32),
            np.maximum.reduceat(_papers(gene_ids, facts), starts),
            ~np.logical_or.reduceat(live, starts),
            words,
        )
        entries = _entries(key_of_name, len(keys.hashes), target_of_name, self._take("kind"), self._take("style"))
        return entries, targets, genes, clusters, redirects(self._take("loose_key"), key_of_name[long])


def _order_targets(gene_ids: pa.Array, firsts: Array, gene_table: pa.Table, facts: Facts) -> tuple[Array, Array]:
    """Genes by cluster, then the rest in the order of their first names; and each gene's cluster."""
    order = np.argsort(firsts)
    is_gene = gene_ids.fill_null(0).to_numpy()[order] != 0
    genes = order[is_gene]
    gene_ids = gene_ids.take(genes)
    labels = pa.array(cluster_labels(gene_table, facts.table(ORTHOLOGS)))
    labels = np.asarray(pc.coalesce(labels.take(pc.index_in(gene_ids, gene_table["gene_id"])), gene_ids))
    clustered = np.lexsort((np.asarray(gene_ids), labels))
    return np.concatenate([genes[clustered], order[~is_gene]]), labels[clustered]


def _strings(column: pa.ChunkedArray) -> Strings:
    return from_arrow(column.cast(pa.large_string()).fill_null("").combine_chunks())


def _papers(gene_ids: Array, facts: Facts) -> Array:
    counts = facts.table(PAPERS)
    counts = counts.filter(pc.is_in(counts["gene_id"], pa.array(gene_ids)))
    counts = counts.group_by("gene_id").aggregate([("papers", "sum")])
    papers = counts["papers_sum"].take(pc.index_in(gene_ids, counts["gene_id"])).fill_null(0).to_numpy()
    return np.asarray(np.minimum(PAPER_STEPS * np.log2(1 + np.maximum(papers, 0)), 255), np.uint8)


@kernel
def _describe(types: Types, tokens: Tokens) -> tuple[Array, Array]:
    count = len(tokens.texts) - 1
    keys, words = np.empty(count, np.uint64), np.zeros((count, 32), np.uint8)
    text, codes = np.empty(MAX_NAME, np.uint8), np.empty(MAX_NAME, np.uint8)
    for name in range(count):
        size = spell_tokens(types, tokens, tokens.texts[name], tokens.texts[name + 1], text)
        keys[name], word_count = loose_key(text, 0, size, codes)
        for word in range(word_count):
            words[name, codes[word] >> 3] |= 1 << (codes[word] & 7)
    return keys, words


def redirects(keys: Array, names: Array) -> Redirects:
    """Those to a name of -1 are left out."""
    order = np.lexsort((names, keys))
    keys, names = keys[order], names[order]
    new = names >= 0
    new[1:] &= (keys[1:] != keys[:-1]) | (names[1:] != names[:-1])
    return Redirects(index_hashes(keys[new]), names[new])


def _entries(keys: Array, key_count: int, targets: Array, kinds: Array, styles: Array) -> Entries:
    """One entry for each key, target and kind, with all its styles."""
    packed = keys.astype(np.int64) << 34 | targets.astype(np.int64) << 3 | kinds
    order = np.argsort(packed)
    packed = packed[order]
    starts = np.flatnonzero(np.diff(packed, prepend=-1))
    rows = order[starts]
    offsets = np.zeros(key_count + 1, np.uint32)
    np.cumsum(np.bincount(keys[rows], minlength=key_count), out=offsets[1:])
    return Entries(offsets, targets[rows], kinds[rows], np.bitwise_or.reduceat(styles[order], starts))
