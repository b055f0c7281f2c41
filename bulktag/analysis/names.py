"""From the names that users type to the genes, families and species of a dataset."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bulktag.analysis.database import Connection, literals, store
from bulktag.core.errors import RefusedError
from bulktag.dataset.manifest import Settings
from bulktag.lexicon.taxa import MOUSE_TAXON

_COMMON_NAMES = {
    "human": "Homo sapiens",
    "mouse": "Mus musculus",
    "rat": "Rattus norvegicus",
    "zebrafish": "Danio rerio",
    "fly": "Drosophila melanogaster",
    "worm": "Caenorhabditis elegans",
    "yeast": "Saccharomyces cerevisiae",
}
# `TNF-α`, `TNFalpha` and `Tnfa` fold to the same.
_FOLD = r"""
CREATE OR REPLACE MACRO fold(name) AS regexp_replace(
    regexp_replace(
        translate(lower(name), 'αβßγδεζθκλ', 'abbgdezqkl').replace('theta', 'q'),
        '(a)lpha|(b)eta|(g)amma|(d)elta|(e)psilon|(z)eta|(k)appa|(l)ambda', '\1\2\3\4\5\6\7\8', 'g'),
    '[^\pL\pN]', '', 'g')
"""
_GENE_ID = r"^(?:(?:ncbi ?gene|gene ?id|entrez(?:gene)?): ?)?(\d{1,18})(?:\.0)?$"
# A mention counts for its gene; failing that, for its family; failing that, for its ID in the user's lexicon.
SOURCE = "CASE WHEN gene_id IS NULL AND family IS NULL THEN source_id END"


class Subject(NamedTuple):
    """What mentions are counted for. It has one of the first three fields."""

    gene_id: int | None
    family: str | None
    source_id: str | None
    symbol: str | None
    name: str | None
    tax_id: int | None
    species: str | None
    human_gene_id: int | None

    @property
    def label(self) -> str:
        return self.symbol or self.family or self.source_id or str(self.gene_id)

    @property
    def description(self) -> str:
        if not self.gene_id:
            return "family" if self.family else "from your lexicon"
        return ", ".join(filter(None, [self.name, self.species or f"species {self.tax_id}", f"gene {self.gene_id}"]))


def subjects_of(table: str) -> str:
    """SQL for the rows of `table`, led by the fields of `Subject`."""
    return (
        "SELECT gene_id, family, source_id, symbol, name, tax_id, species, human_gene_id, "
        f"{table}.* EXCLUDE (gene_id, family, source_id) FROM {table} LEFT JOIN genes USING (gene_id)"
    )


def find_species(connection: Connection, typed: Sequence[str]) -> list[int]:
    """Taxonomy IDs, from IDs, Latin names and a few English ones."""
    if not typed:
        return []
    known = connection.sql("SELECT tax_id, any_value(species) FROM genes GROUP BY 1 ORDER BY count(*) DESC").fetchall()
    found = []
    for entry in (entry.strip() for text in typed for entry in text.split(",")):
        latin = _COMMON_NAMES.get(entry.lower(), entry).lower().split()
        matches = [id_ for id_, name in known if entry == str(id_) or (name and latin == name.lower().split()[:2])]
        if not matches:
            listed = ", ".join(f"{id_} ({name})" if name else str(id_) for id_, name in known[:30])
            raise RefusedError(f"--species {entry}: the dataset has no genes of it. Give one of: {listed}.")
        found += matches
    return list(dict.fromkeys(found))


class Names:
    """Looks names up among the genes of `species`; with none, among all, and the dataset's own species first."""

    def __init__(self, connection: Connection, settings: Settings, species: Sequence[int], orthologs: bool) -> None:
        self._connection, self._settings, self._species, self._orthologs = connection, settings, species, orthologs
        self._preferred = f"tax_id IN ({literals(species or [settings.species])})"
        self._allowed = self._preferred if species and not orthologs else "true"
        connection.execute(_FOLD)

    def candidates(self, entries: Iterable[str]) -> dict[str, list[Subject]]:
        """The best readings of each entry: none for an unknown name, and several for an ambiguous one."""
        found: dict[str, list[Subject]] = {entry: [] for entry in entries}
        for search in self._searches():
            if not (left := [entry for entry, subjects in found.items() if not subjects]):
                break
            store(self._connection, "entries", "entry", "VARCHAR", left)
            best = f"""
                WITH found AS ({search}), best AS (
                    SELECT DISTINCT entry, gene_id, family, source_id FROM found
                    QUALIFY rank() OVER (PARTITION BY entry ORDER BY tier, lower(spelling) != lower(entry)) = 1)
                {subjects_of("best")} ORDER BY ALL"""
            for *fields, entry in self._connection.sql(best).fetchall():
                found[entry].append(Subject(*fields))
        return found

    def agree(self, subjects: Sequence[Subject]) -> bool:
        """Whether readings are one answer: a gene in each species asked for, or orthologs where those are joined."""
        humans, species = {subject.human_gene_id for subject in subjects}, [subject.tax_id for subject in subjects]
        joined = self._orthologs and len(humans) == 1 and None not in humans
        return len(subjects) == 1 or joined or len(subjects) == len({*species} & {*self._species}) > 0

    def nearest(self, entry: str, count: int = 5) -> list[str]:
        """The symbols, aliases and families that are fewest edits away."""
        store(self._connection, "entries", "entry", "VARCHAR", [entry[:100]])
        query = f"""
            WITH spellings AS (
                SELECT symbol AS spelling, symbol FROM genes WHERE {self._preferred}
                UNION ALL SELECT unnest(aliases), symbol FROM genes WHERE {self._preferred}
                UNION ALL SELECT DISTINCT family, family FROM mentions WHERE family IS NOT NULL)
            SELECT spelling, symbol FROM spellings, entries
            WHERE jaro_similarity(lower(spelling), lower(entry)) > 0.6
            ORDER BY damerau_levenshtein(lower(spelling), lower(entry)), spelling != symbol,
                jaro_winkler_similarity(lower(spelling), lower(entry)) DESC, spelling
            LIMIT {count * 4}"""
        names: dict[str, str] = {}
        for spelling, symbol in self._connection.sql(query).fetchall():
            names.setdefault(symbol, symbol if spelling == symbol else f"{spelling} ({symbol})")
        return list(names.values())[:count]

    def _searches(self) -> Iterator[str]:
        """Queries for the readings of `entries`, from the surest to the slowest."""
        no_gene = "NULL::BIGINT AS gene_id"
        gene = "gene_id, NULL::VARCHAR AS family, NULL::VARCHAR AS source_id"
        same = "JOIN entries ON fold(spelling) = fold(entry) AND fold(entry) != ''"
        yield f"""
            SELECT entry, {gene}, 0 AS tier, entry AS spelling
            FROM genes JOIN entries ON gene_id = try_cast(regexp_extract(lower(entry), '{_GENE_ID}', 1) AS BIGINT)
            UNION ALL SELECT entry, {gene}, 1, spelling
            FROM (SELECT gene_id, symbol AS spelling FROM genes WHERE {self._preferred}) {same}"""
        if not self._species:  # a family has none
            yield f"""
                SELECT entry, {no_gene}, family, NULL::VARCHAR AS source_id, 0 AS tier, family AS spelling
                FROM (SELECT family FROM mentions GROUP BY 1)
                JOIN entries ON fold(family) = fold(regexp_replace(entry, '(?i)^(family|fplx):', ''))"""
        linked = f"gene_id, family, {SOURCE} AS source_id"
        if self._settings.lexicon:
            yield f"""
                SELECT *, 0 AS tier FROM (SELECT DISTINCT {linked}, mentions.source_id AS spelling FROM mentions)
                JOIN entries ON lower(spelling) = lower(entry)"""
        # Mouse Trp53 is also listed as a human alias, TRP53: only that very spelling means the human gene.
        yield f"""
            SELECT entry, {gene}, spelling, CASE
                WHEN {self._preferred} THEN if(spelling = entry, 0, 2)
                WHEN is_symbol THEN if(tax_id = {MOUSE_TAXON}, 1, 3)
                ELSE 4 END AS tier
            FROM (
                SELECT gene_id, tax_id, symbol AS spelling, true AS is_symbol FROM genes WHERE {self._allowed}
                UNION ALL SELECT gene_id, tax_id, unnest(aliases), false FROM genes WHERE {self._allowed}
                UNION ALL SELECT gene_id, tax_id, name, false FROM genes WHERE {self._allowed}) {same}"""
        yield f"""
            SELECT *, 0 AS tier FROM (
                SELECT DISTINCT {linked}, text AS spelling, tax_id FROM mentions
                WHERE lower(text) IN (SELECT lower(entry) FROM entries) AND {self._allowed}
                    AND coalesce(gene_id::VARCHAR, family, mentions.source_id) IS NOT NULL)
            JOIN entries ON lower(spelling) = lower(entry)
            QUALIFY rank() OVER (PARTITION BY entry ORDER BY NOT coalesce({self._preferred}, true)) = 1"""
