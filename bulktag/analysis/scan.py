"""Running queries over the selected rows, a stretch of PMIDs at a time.

No paper lies in two stretches, so counts of distinct papers add up. That is quicker than one query, in flat memory.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from bulktag.analysis import database
from bulktag.analysis.database import Connection, literals
from bulktag.analysis.dataset import Dataset
from bulktag.analysis.names import SOURCE, Subject, find_species
from bulktag.analysis.selection import Selection
from bulktag.core.wording import counted, some_of
from bulktag.dataset import layout
from bulktag.dataset.manifest import Manifest

STRETCH = 1_000_000  # documents
RETRACTED = "list_contains(publication_types, 'Retracted Publication')"

_LISTED = "pmid IN (FROM listed)"
_MOST_LITERALS = 3  # few IDs in the query let DuckDB skip rows, but a list would be parsed for each stretch
_MEMORY = "2500MB"  # past this, DuckDB spills to disk

log = logging.getLogger(__name__)


@contextmanager
def scanning(dataset: Dataset, selection: Selection) -> Iterator["Scan"]:
    manifest = dataset.manifest()
    with database.explained(dataset.folder), database.connect(dataset.folder, manifest) as connection:
        connection.execute(f"SET memory_limit = '{_MEMORY}'")
        yield Scan(dataset, manifest, connection, selection)


class Scan:
    """A query of a stretch may read its `mentions`, `documents` and `texts`, and these:

    - `papers`: the selected documents, with `retracted`
    - `scored`: their mentions that have the score asked for
    - `counted`: those of the species asked for, each with just one of `gene_id` (the human one, if orthologs are
      joined), `family` and `source_id`, or with none
    - `chosen`: those of the genes asked for

    `self.chosen` is the condition that picks the same rows from `scored`.
    """

    def __init__(self, dataset: Dataset, manifest: Manifest, connection: Connection, selection: Selection) -> None:
        self.dataset, self.manifest, self.connection, self.selection = dataset, manifest, connection, selection
        self.species = find_species(connection, selection.species)
        self._of_species = f"tax_id IN ({literals(self.species)})" if self.species else "true"
        self._listed_ranges: set[int] | None = None
        self._of_papers = self._choose_papers()
        self._of_score = f"score >= {float(selection.min_score)}::FLOAT" if selection.min_score else "true"
        self._source = SOURCE if manifest.settings.lexicon else "NULL::VARCHAR"
        if selection.orthologs:
            connection.execute(
                "CREATE TABLE orthologs AS SELECT gene_id, human_gene_id FROM genes WHERE human_gene_id != gene_id"
            )
        self.subjects: list[Subject] = []  # empty while all are chosen
        self.chosen = self._of_species

    def choose(self, subjects: Sequence[Subject]) -> None:
        """Narrow `chosen` to these."""
        ids = {subject.gene_id for subject in subjects if subject.gene_id}
        if self.selection.orthologs:
            humans = literals({subject.human_gene_id for subject in subjects if subject.human_gene_id})
            ids.update(id_ for (id_,) in self.rows(f"SELECT gene_id FROM genes WHERE human_gene_id IN ({humans})"))
        genes = literals(ids)
        if len(ids) > _MOST_LITERALS:
            database.store(self.connection, "wanted", "gene_id", "BIGINT", ids)
            genes = "FROM wanted"
        wanted = {
            "gene_id": genes,
            "family": literals({subject.family for subject in subjects if subject.family}),
            self._source: literals({subject.source_id for subject in subjects if subject.source_id}),
        }
        conditions = " OR ".join(f"{column} IN ({values})" for column, values in wanted.items() if values != "NULL")
        self.subjects, self.chosen = list(dict.fromkeys(subjects)), f"{self._of_species} AND ({conditions})"

    def keep_their_papers(self) -> None:
        """Narrow `papers` to those with a chosen mention."""
        self.gather("theirs", "SELECT DISTINCT pmid FROM chosen")
        self.connection.execute("CREATE OR REPLACE TABLE listed AS FROM theirs ORDER BY pmid")
        self._of_papers, self._listed_ranges = _LISTED, set(self.ranges_of("listed"))

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self.connection.sql(query).fetchall()

    def ranges_of(self, table: str) -> list[int]:
        """The first PMID of each range that the rows of `table` fall in."""
        return sorted(
            start for (start,) in self.rows(f"SELECT DISTINCT pmid - pmid % {layout.RANGE_SIZE} FROM {table}")
        )

    def gather(self, table: str, query: str) -> None:
        """Make `table` of the rows that `query` gives for each stretch."""
        lead = f"CREATE OR REPLACE TABLE {table} AS"
        for stretch in self.stretches(STRETCH):
            self.connection.execute(f"{lead} {self.within(stretch, query)}")
            lead = f"INSERT INTO {table}"

    def add_up(self, table: str, keys: str, query: str) -> None:
        """As `gather`, then sum the other columns for each value of `keys`."""
        self.gather(table, query)
        sums = f"SELECT {keys}, sum(COLUMNS(* EXCLUDE ({keys})))::BIGINT FROM {table} GROUP BY ALL"
        self.connection.execute(f"CREATE OR REPLACE TABLE {table} AS {sums}")

    def stretches(self, size: int) -> Iterator[list[int]]:
        """Each as the first PMIDs of its ranges. It has at most `size` documents, unless it is one range."""
        stretch: list[int] = []
        documents = 0
        for name in database.table_parts(self.manifest, layout.DOCUMENTS):
            if self._listed_ranges is not None and layout.start_of(name) not in self._listed_ranges:
                continue
            rows = self.manifest.parts[name].rows
            if stretch and documents + rows > size:
                yield stretch
                stretch, documents = [], 0
            stretch.append(layout.start_of(name))
            documents += rows
        yield stretch

    def within(self, stretch: Sequence[int], query: str) -> str:
        """`query`, reading just these ranges."""
        gene, orthologs = "gene_id", ""
        if self.selection.orthologs:
            gene, orthologs = "coalesce(human_gene_id, gene_id)", "LEFT JOIN orthologs USING (gene_id)"
        keyed = f"SELECT * REPLACE ({gene} AS gene_id, {self._source} AS source_id) FROM (FROM scored WHERE"
        tables = {
            **{table: self._files(table, stretch) for table in (layout.MENTIONS, layout.DOCUMENTS, layout.TEXTS)},
            "papers": f"SELECT *, {RETRACTED} AS retracted FROM documents WHERE {self._of_papers}",
            "scored": f"FROM mentions WHERE {self._of_papers} AND {self._of_score}",
            "counted": f"{keyed} {self._of_species}) {orthologs}",
            "chosen": f"{keyed} {self.chosen}) {orthologs}",
        }
        if stretch and self._listed_ranges is not None:  # or each stretch would hash the whole list
            own = f"pmid >= {min(stretch)} AND pmid < {max(stretch) + layout.RANGE_SIZE}"
            tables = {"listed": f"FROM main.listed WHERE {own}", **tables}
        definitions = ", ".join(f"{name} AS NOT MATERIALIZED ({rows})" for name, rows in tables.items())
        return f"WITH {definitions} FROM ({query})"

    def _files(self, table: str, stretch: Sequence[int]) -> str:
        if parts := [name for start in stretch if (name := layout.part_name(table, start)) in self.manifest.parts]:
            return f"FROM {database.reader(self.dataset.folder, parts)}"
        return f"FROM main.{table} LIMIT 0"

    def _choose_papers(self) -> str:
        """A condition that serves for both `documents` and `mentions`."""
        first, last = self.selection.years
        conditions = [f"year {sign} {int(year)}" for sign, year in ((">=", first), ("<=", last)) if year]
        if self.selection.pmids is not None:
            database.store(self.connection, "listed", "pmid", "BIGINT", sorted(self.selection.pmids))
            self._listed_ranges = set(self.ranges_of("listed"))
            conditions.append(_LISTED)
            if absent := self.rows("FROM listed ANTI JOIN documents USING (pmid) ORDER BY pmid"):
                listed = some_of([str(pmid) for (pmid,) in absent], 20)
                log.warning("The dataset lacks %s of the list: %s.", counted(len(absent), "PMID"), listed)
        if not self.selection.retracted:
            among = " AND ".join([RETRACTED, *conditions])
            self.connection.execute(f"CREATE TABLE left_out AS SELECT pmid FROM documents WHERE {among}")
            conditions.append("NOT EXISTS (FROM left_out AS gone(gone) WHERE gone = pmid)")
        return " AND ".join(conditions) or "true"
