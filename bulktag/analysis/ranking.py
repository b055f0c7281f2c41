"""Genes and families ranked by the distinct papers that mention them."""

from typing import NamedTuple

import pyarrow as pa

from bulktag.analysis.database import literals
from bulktag.analysis.names import subjects_of
from bulktag.analysis.scan import Scan

KEY = "gene_id, family, source_id"
LINKED = "(gene_id IS NOT NULL OR family IS NOT NULL OR source_id IS NOT NULL)"

_COLUMNS = "gene_id, symbol, family, source_id, name, tax_id, species, papers, mentions"
_ORDER = f"papers DESC, mentions DESC, {KEY}"


class Totals(NamedTuple):
    """Of the selected papers and scores, whatever the species or gene."""

    mentions: int
    unlinked: int
    retracted: int  # papers left out

    @property
    def unlinked_share(self) -> float:
        return self.unlinked / max(self.mentions, 1)


def count_papers(scan: Scan, table: str, by_year: bool, rows: str = "chosen") -> None:
    """Make `table`: papers and mentions for each subject, for the unlinked, and perhaps for each year."""
    key = f"{KEY}, year" if by_year else KEY
    in_paper = f"SELECT pmid, {key}, count(*) AS mentions FROM {rows} GROUP BY ALL"
    scan.add_up(table, key, f"SELECT {key}, count(*) AS papers, sum(mentions) mentions FROM ({in_paper}) GROUP BY ALL")


def count_years(scan: Scan, table: str) -> None:
    """Make `table`: the selected papers of each year, with or without mentions."""
    scan.add_up(table, "year", "SELECT year, count(*) AS year_papers FROM papers GROUP BY ALL")


def totals(scan: Scan, all_counted: bool) -> Totals:
    """`all_counted` says that `counts` holds every mention, which saves reading them again."""
    table = "counts"
    if not all_counted:
        table = "links"
        scan.gather(table, f"SELECT {KEY}, count(*) AS mentions FROM scored GROUP BY ALL")
    [(mentions, unlinked)] = scan.rows(f"SELECT sum(mentions), sum(mentions) FILTER (NOT {LINKED}) FROM {table}")
    retracted = 0 if scan.selection.retracted else scan.rows("SELECT count(*) FROM left_out")[0][0]
    return Totals(mentions or 0, unlinked or 0, retracted)


def rank_genes(scan: Scan, by_year: bool, limit: int | None) -> tuple[pa.Table, Totals]:
    """The first `limit` overall, or of each year."""
    count_papers(scan, "counts", by_year)
    found = totals(scan, all_counted=not scan.species and not scan.subjects)
    if by_year:
        count_years(scan, "years")
    else:
        _add_unmentioned(scan)
    window = f"OVER ({'PARTITION BY year' if by_year else ''} ORDER BY"
    ranked = f"""
        WITH ranked AS (
            SELECT *, rank() {window} papers DESC) AS rank FROM counts WHERE {LINKED}
            QUALIFY {f"row_number() {window} {_ORDER}) <= {int(limit)}" if limit else "true"}),
        named AS ({subjects_of("ranked")})"""
    query = f"{ranked} SELECT rank, {_COLUMNS} FROM named ORDER BY {_ORDER}"
    if by_year:
        query = f"""{ranked}
            SELECT years.year, rank, {_COLUMNS}, year_papers, round(1e4 * papers / year_papers, 3) AS per_10000
            FROM named JOIN years ON named.year IS NOT DISTINCT FROM years.year
            ORDER BY years.year NULLS LAST, {_ORDER}"""
    return scan.connection.sql(query).to_arrow_table(), found


def _add_unmentioned(scan: Scan) -> None:
    """A listed gene that no paper mentions has a row too."""
    joined = scan.selection.orthologs
    ids = {id_ for subject in scan.subjects if (id_ := (joined and subject.human_gene_id) or subject.gene_id)}
    scan.connection.execute(
        "INSERT INTO counts BY NAME SELECT gene_id, 0 AS papers, 0 AS mentions "
        f"FROM (SELECT unnest([{literals(ids)}]::BIGINT[]) AS gene_id) ANTI JOIN counts USING (gene_id)"
    )
