"""The papers that mention the chosen genes, newest first."""

from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa

from bulktag.analysis.scan import Scan
from bulktag.dataset import layout

_BATCH_ROWS = 2048
_NEWEST = "ORDER BY year DESC NULLS LAST, pmid DESC"


class Papers(NamedTuple):
    total: int  # before any limit
    first_year: int | None
    schema: pa.Schema
    batches: Iterator[pa.RecordBatch]


def find_papers(scan: Scan, limit: int | None) -> Papers:
    """With a `sentence` where text is kept: that of the first mention in the abstract, or else the title."""
    scan.gather("hits", "SELECT pmid, year FROM chosen GROUP BY ALL")
    [(total, first_year)] = scan.rows("SELECT count(*), min(year) FROM hits")
    if limit:
        scan.connection.execute(f"CREATE OR REPLACE TABLE hits AS FROM hits {_NEWEST} LIMIT {int(limit)}")
    text = scan.manifest.keeps_text
    # Only the ranges that hold these papers are opened.
    starts = {start for (start,) in scan.rows(f"SELECT DISTINCT pmid - pmid % {layout.RANGE_SIZE} FROM hits")}
    scan.gather(
        "described",
        f"""
        SELECT pmid, year, journal, documents.title, retracted, mentions, score
            {", abstract, start_char" if text else ""}
        FROM (FROM papers SEMI JOIN hits USING (pmid)) AS documents
        JOIN (
            SELECT pmid, count(DISTINCT start_char) AS mentions, max(score) AS score,
                coalesce(min(start_char) FILTER (section = 'abstract'), min(start_char)) AS start_char
            FROM chosen SEMI JOIN hits USING (pmid) GROUP BY ALL) USING (pmid)
        {"JOIN texts USING (pmid)" if text else ""}""",
        starts,
    )
    rows = scan.connection.sql(f"FROM described {_NEWEST}").to_arrow_reader(_BATCH_ROWS)
    if not text:
        return Papers(total, first_year, rows.schema, iter(rows))

    from bulktag.analysis.sentences import sentences_at  # brings numba

    kept = rows.schema.names[:-2]
    schema = pa.schema([*map(rows.schema.field, kept), pa.field("sentence", pa.string())])
    batches = (batch.select(kept).append_column("sentence", sentences_at(batch)) for batch in rows)
    return Papers(total, first_year, schema, batches)
