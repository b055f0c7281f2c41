"""The table of a lexicon's genes."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bulktag.core.arrays import Array
from bulktag.lexicon.facts import ORGANISMS, ORTHOLOGS, Facts
from bulktag.lexicon.lexicon import load_lexicon
from bulktag.lexicon.names import Kind
from bulktag.lexicon.orthologs import human_orthologs

GENE_SCHEMA = pa.schema(
    [
        pa.field("gene_id", pa.int64(), nullable=False),
        pa.field("symbol", pa.string(), nullable=False),
        pa.field("name", pa.string()),
        pa.field("tax_id", pa.int32(), nullable=False),
        pa.field("species", pa.string()),
        pa.field("aliases", pa.list_(pa.string()), nullable=False),
        pa.field("human_gene_id", pa.int64()),
    ]
)


def gather_genes(names: pa.Table, facts: Facts) -> pa.Table:
    """A row for each gene that has a symbol and a species among `names`; the first source to name it wins."""

    def first_of(kind: Kind) -> pa.Table:
        rows = names.filter(pc.equal(names["kind"], kind))
        return rows.take(np.unique(rows["gene_id"].to_numpy(), return_index=True)[1])

    genes, full_names = first_of(Kind.SYMBOL), first_of(Kind.FULL_NAME)
    genes = genes.filter(genes["tax_id"].is_valid())
    aliases = names.filter(pc.and_(pc.equal(names["kind"], Kind.ALIAS), pc.is_in(names["gene_id"], genes["gene_id"])))
    aliases = aliases.group_by(["gene_id", "name"], use_threads=False).aggregate([])
    aliases = aliases.sort_by([("gene_id", "ascending"), ("name", "ascending")])
    starts = np.append(np.searchsorted(aliases["gene_id"].to_numpy(), genes["gene_id"].to_numpy()), len(aliases))
    columns = {
        "gene_id": genes["gene_id"],
        "symbol": genes["name"],
        "name": full_names["name"].take(pc.index_in(genes["gene_id"], full_names["gene_id"])),
        "tax_id": genes["tax_id"],
        "species": _species_names(genes["tax_id"], facts),
        "aliases": pa.ListArray.from_arrays(starts.astype(np.int32), aliases["name"].combine_chunks()),
        "human_gene_id": human_orthologs(genes["gene_id"], genes["tax_id"], genes["name"], facts.table(ORTHOLOGS)),
    }
    return pa.table(columns, GENE_SCHEMA)


def _species_names(tax_ids: pa.Array, facts: Facts) -> pa.Array:
    organisms = facts.table(ORGANISMS)
    latin = organisms.filter(pc.equal(organisms["kind"], "scientific"))
    return latin["name"].take(pc.index_in(tax_ids, latin["tax_id"]))


def pack_genes(genes: pa.Table) -> Array:
    sink = pa.BufferOutputStream()
    pq.write_table(
        genes,
        sink,
        compression="zstd",
        compression_level=12,
        use_dictionary=["tax_id", "species"],
        column_encoding={"gene_id": "DELTA_BINARY_PACKED"},
    )
    return np.frombuffer(sink.getvalue(), np.uint8)


def unpack_genes(packed: Array) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(pa.py_buffer(packed))).read(use_threads=False).cast(GENE_SCHEMA)


def gene_table(base_lexicon: Path, lexicon: Path | None) -> pa.Table:
    """The genes of both lexicons by ID. Where both have a gene the row is the user's, with its gaps filled."""
    genes = unpack_genes(load_lexicon(base_lexicon).gene_table)
    if lexicon is None:
        return genes
    own = unpack_genes(load_lexicon(lexicon).gene_table)
    for column, key in (("name", "gene_id"), ("species", "tax_id"), ("human_gene_id", "gene_id")):
        filled = pc.coalesce(own[column], genes[column].take(pc.index_in(own[key], genes[key])))
        own = own.set_column(GENE_SCHEMA.get_field_index(column), GENE_SCHEMA.field(column), filled)
    others = genes.filter(pc.invert(pc.is_in(genes["gene_id"], own["gene_id"])))
    return pa.concat_tables([own, others]).sort_by("gene_id")
