"""The table of a lexicon's genes."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bulktag.core.arrays import Array
from bulktag.lexicon.lexicon import load_lexicon
from bulktag.lexicon.names import Kind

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


def gather_genes(names: pa.Table) -> pa.Table:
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
        "species": pa.nulls(len(genes), pa.string()),
        "aliases": pa.ListArray.from_arrays(starts.astype(np.int32), aliases["name"].combine_chunks()),
        "human_gene_id": pa.nulls(len(genes), pa.int64()),
    }
    return pa.table(columns, GENE_SCHEMA)


def pack_genes(genes: pa.Table) -> Array:
    sink = pa.BufferOutputStream()
    pq.write_table(genes, sink, compression="zstd", use_dictionary=["tax_id", "species"])
    return np.frombuffer(sink.getvalue(), np.uint8)


def unpack_genes(packed: Array) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(pa.py_buffer(packed))).read(use_threads=False).cast(GENE_SCHEMA)


def gene_table(base_lexicon: Path, lexicon: Path | None) -> pa.Table:
    """The genes of both lexicons by ID; where both have a gene, the row is the user's."""
    genes = unpack_genes(load_lexicon(base_lexicon).genes)
    if lexicon is None:
        return genes
    own = unpack_genes(load_lexicon(lexicon).genes)
    return pa.concat_tables([own, genes.filter(pc.invert(pc.is_in(genes["gene_id"], own["gene_id"])))]).sort_by(
        "gene_id"
    )
