"""From groups of orthologs to each gene's one human ortholog, and to the clusters that share their names."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.arrays import Array
from bulktag.lexicon.taxa import HUMAN_TAXON, MOUSE_TAXON, RAT_TAXON


def human_orthologs(gene_ids: pa.Array, tax_ids: pa.Array, symbols: pa.Array, orthologs: pa.Table) -> pa.Array:
    """A human gene's own ID; else that of the only human gene in its groups, or of the one there with its symbol."""
    humans = orthologs.filter(pc.equal(orthologs["tax_id"], HUMAN_TAXON))
    humans = pa.table({"group": humans["group"], "human": humans["gene_id"]})
    pairs = orthologs.filter(pc.is_in(orthologs["gene_id"], gene_ids)).join(humans, "group", join_type="inner")
    ours, theirs = (pc.utf8_upper(symbols.take(pc.index_in(pairs[side], gene_ids))) for side in ("gene_id", "human"))
    namesakes = pairs.filter(pc.equal(ours, theirs))
    found = (_only(rows["gene_id"], rows["human"], gene_ids) for rows in (pairs, namesakes))
    return pc.if_else(pc.equal(tax_ids, HUMAN_TAXON), gene_ids, pc.coalesce(*found))


def cluster_labels(genes: pa.Table, orthologs: pa.Table) -> Array:
    """For each row of a gene table, the ID of a gene that stands for its cluster.

    Mouse and rat genes are named after their human orthologs, so there a shared symbol is enough: microRNAs and many
    newer genes are in no group.
    """
    gene_ids, symbols = genes["gene_id"], pc.utf8_upper(genes["symbol"])
    human = pc.equal(genes["tax_id"], HUMAN_TAXON)
    rodent = pc.is_in(genes["tax_id"], pa.array([MOUSE_TAXON, RAT_TAXON], pa.int32()))
    first_copies = pc.replace_substring_regex(symbols, r"^(MIR\d+)A$", r"\1")  # the mouse's MIR21 is Mir21a
    namesakes = (_only(symbols.filter(human), gene_ids.filter(human), wanted) for wanted in (symbols, first_copies))
    namesake = pc.if_else(rodent, pc.coalesce(*namesakes), None)
    # Gh is GH1, though HomoloGene groups it with a paralog.
    numbered = _only(symbols.filter(human), gene_ids.filter(human), pc.binary_join_element_wise(symbols, "1", ""))
    numbered = pc.if_else(pc.and_(rodent, namesake.is_null()), numbered, None)
    others = orthologs.filter(pc.not_equal(orthologs["tax_id"], HUMAN_TAXON))
    others = others.filter(pc.is_in(others["gene_id"], gene_ids.filter(genes["human_gene_id"].is_null())))
    groups = others["group"].take(pc.index_in(gene_ids, others["gene_id"]))
    first_in_group = others["gene_id"].take(pc.index_in(groups, others["group"]))
    return np.asarray(pc.coalesce(numbered, genes["human_gene_id"], namesake, first_in_group, gene_ids))


def _only(keys: pa.Array, values: pa.Array, wanted: pa.Array) -> pa.Array:
    """The value of each wanted key; null where it has none, or several."""
    ends = pa.table({"key": keys, "value": values}).group_by("key").aggregate([("value", "min"), ("value", "max")])
    ends = ends.filter(pc.equal(ends["value_min"], ends["value_max"]))
    return ends["value_min"].take(pc.index_in(wanted, ends["key"]))
