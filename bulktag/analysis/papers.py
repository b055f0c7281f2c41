"""The papers that mention the chosen genes, newest first."""

from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa

from bulktag.analysis.scan import RETRACTED, Scan

_ABSTRACTS_A_BATCH, _TITLES_A_BATCH = 2048, 16_384
_NEWEST = "ORDER BY year DESC NULLS LAST, pmid DESC"
_DESCRIBED = """
    SELECT pmid, year, count(*) AS mentions, max(score) AS score,
        coalesce(min(start_char) FILTER (in_abstract), min(start_char)) AS start_char
    FROM (SELECT pmid, year, start_char, section = 'abstract' AS in_abstract, max(score) AS score FROM {} GROUP BY ALL)
    GROUP BY ALL"""


class Papers(NamedTuple):
    total: int  # before any limit
    first_year: int | None
    schema: pa.Schema
    batches: Iterator[pa.RecordBatch]


def find_papers(scan: Scan, limit: int | None) -> Papers:
    """With a `sentence` where text is kept: that of the first mention in the abstract, or else the title."""
    # Under a limit, only the newest papers are worth describing.
    scan.gather("hits", "SELECT pmid, year FROM chosen GROUP BY ALL" if limit else _DESCRIBED.format("chosen"))
    [(total, first_year)] = scan.rows("SELECT count(*), min(year) FROM hits")
    if limit:
        newest = _DESCRIBED.format("chosen SEMI JOIN newest USING (pmid)")
        scan.connection.execute(f"CREATE OR REPLACE TABLE newest AS FROM hits {_NEWEST} LIMIT {int(limit)}")
        scan.connection.execute(f"CREATE OR REPLACE TABLE hits AS {scan.within(scan.ranges_of('newest'), newest)}")

    text = scan.manifest.keeps_text
    titled = f"""
        SELECT pmid, hits.year, journal, documents.title, {RETRACTED} AS retracted, mentions, score
            {", abstract, start_char" if text else ""}
        FROM documents JOIN hits USING (pmid) {"JOIN texts USING (pmid)" if text else ""}"""
    query = f"{scan.within(scan.ranges_of('hits'), titled)} {_NEWEST}"
    rows = scan.connection.sql(query).to_arrow_reader(_ABSTRACTS_A_BATCH if text else _TITLES_A_BATCH)
    if not text:
        return Papers(total, first_year, rows.schema, iter(rows))

    from bulktag.analysis.sentences import sentences_at  # brings numba

    kept = rows.schema.names[:-2]
    schema = pa.schema([*map(rows.schema.field, kept), pa.field("sentence", pa.string())])
    batches = (batch.select(kept).append_column("sentence", sentences_at(batch)) for batch in rows)
    return Papers(total, first_year, schema, batches)
