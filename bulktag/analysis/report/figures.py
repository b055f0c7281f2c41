"""The figures of a report. With a chosen gene, they are those of the papers that mention it."""

from dataclasses import dataclass
from typing import NamedTuple

from bulktag.analysis.database import literals
from bulktag.analysis.names import Subject, subjects_of
from bulktag.analysis.ranking import KEY, LINKED, Totals, count_papers, count_years, totals
from bulktag.analysis.report.samples import Sample, pick_samples
from bulktag.analysis.scan import Scan

ROWS = 12
SPAN = 5  # years in each of the two periods that rising genes compare
PAIRED_GENES = 300  # pairs are sought among the most mentioned genes
COMMON_PAIRS = 100  # and ranked among the most frequent pairs, since rare ones score high by chance

_THIN_YEAR = 0.05  # of the fullest year's papers: below that, a share says little
_CLEAR_RISE = 2  # standard errors


class Gene(NamedTuple):
    subject: Subject
    papers: int
    by_year: dict[int, int]


class Rise(NamedTuple):
    gene: Gene
    before: float  # shares of the period's papers
    after: float


class Pair(NamedTuple):
    one: Subject
    other: Subject
    papers: int
    npmi: float


@dataclass
class Figures:
    all_by_year: dict[int | None, int]  # every selected paper, whatever the gene
    by_year: dict[int | None, int]  # the papers that the report is about
    tagged_by_year: dict[int | None, int]  # those with a mention
    totals: Totals
    own_mentions: int  # of the chosen gene
    subjects: int
    top: list[Gene]
    periods: tuple[range, range]
    rising: list[Rise]
    species: list[tuple[str, int]]
    journals: list[tuple[str, int]]
    pairs: list[Pair]
    samples: list[Sample]


def solid_years(by_year: dict[int | None, int]) -> list[int]:
    """The years with enough papers to show a share of."""
    dated = {year: papers for year, papers in by_year.items() if year is not None}
    return sorted(year for year, papers in dated.items() if papers >= _THIN_YEAR * max(dated.values()))


def gather_figures(scan: Scan) -> Figures:
    count_years(scan, "years")
    all_by_year = dict(scan.rows("FROM years"))
    # The papers that chance is reckoned among. A chosen family counts as a gene here.
    has_gene = f"gene_id IS NOT NULL OR {scan.chosen if scan.subjects else 'false'}"
    scan.gather("linked", f"SELECT count(DISTINCT pmid) AS papers FROM scored WHERE {has_gene}")
    if scan.subjects:
        count_papers(scan, "everywhere", by_year=False, rows="counted")
        scan.keep_their_papers()
        count_years(scan, "years")
    by_year = dict(scan.rows("FROM years"))
    count_papers(scan, "counts", by_year=True, rows="counted")
    found = totals(scan, all_counted=not scan.species)
    own_mentions = _rank(scan)
    scan.add_up("tagged", "year", "SELECT year, count(DISTINCT pmid) AS papers FROM counted GROUP BY ALL")
    last = max(solid_years(by_year), default=0)
    periods = range(last - 2 * SPAN + 1, last - SPAN + 1), range(last - SPAN + 1, last + 1)
    return Figures(
        all_by_year=all_by_year,
        by_year=by_year,
        tagged_by_year=dict(scan.rows("FROM tagged")),
        totals=found,
        own_mentions=own_mentions,
        subjects=scan.rows("SELECT count(*) FROM ranked")[0][0],
        top=_genes(scan, f"SELECT place, place FROM ranked WHERE place <= {ROWS}"),
        periods=periods,
        rising=_rising(scan, by_year, periods),
        species=_species(scan),
        journals=_journals(scan),
        pairs=_partners(scan, sum(by_year.values())) if scan.subjects else _pairs(scan),
        samples=pick_samples(scan),
    )


def _rank(scan: Scan) -> int:
    """Make the table `ranked`, of all subjects but the chosen; return the mentions of those."""
    scan.connection.execute("CREATE TABLE own AS FROM counts LIMIT 0")
    if scan.subjects:
        count_papers(scan, "own", by_year=True)
    same = " AND ".join(f"own.{column} IS NOT DISTINCT FROM counts.{column}" for column in KEY.split(", "))
    scan.connection.execute(f"""
        CREATE TABLE ranked AS
        SELECT *, row_number() OVER (ORDER BY papers DESC, {KEY}) AS place FROM (
            SELECT {KEY}, sum(papers)::BIGINT AS papers, map(list(coalesce(year, 0)), list(papers)) AS by_year
            FROM counts ANTI JOIN own ON {same} WHERE {LINKED} GROUP BY ALL)""")
    return scan.rows("SELECT sum(mentions) FROM own")[0][0] or 0


def _genes(scan: Scan, places: str) -> list[Gene]:
    """Rows of `ranked`, from a query for their places and a value to sort them by."""
    rows = scan.rows(f"""
        WITH picked AS (SELECT {KEY}, papers, by_year, sort FROM ranked JOIN ({places}) AS _(place, sort) USING (place))
        {subjects_of("picked")} ORDER BY sort, {KEY}""")
    return [Gene(Subject(*fields), papers, by_year) for *fields, papers, by_year, _ in rows]


def _rising(scan: Scan, by_year: dict[int | None, int], periods: tuple[range, range]) -> list[Rise]:
    """By the z score of the gain in share, which needs both a steep rise and enough papers."""
    old, new = (sum(by_year.get(year, 0) for year in period) for period in periods)
    if not old or not new:
        return []
    before, after = (" + ".join(f"coalesce(by_year[{year}], 0)" for year in period) for period in periods)
    steepest = f"""
        SELECT place, (before / {old} - after / {new}) / sqrt(share * (1 - share) * (1 / {old} + 1 / {new})) AS fall
        FROM (SELECT place, {before} AS before, {after} AS after, (before + after) / {old + new} AS share FROM ranked)
        WHERE fall <= -{_CLEAR_RISE} ORDER BY fall, place LIMIT {ROWS}"""

    def papers(gene: Gene, period: range) -> int:
        return sum(gene.by_year.get(year, 0) for year in period)

    return [
        Rise(gene, papers(gene, periods[0]) / old, papers(gene, periods[1]) / new) for gene in _genes(scan, steepest)
    ]


def _species(scan: Scan) -> list[tuple[str, int]]:
    counting = "SELECT tax_id, count(DISTINCT pmid) AS papers FROM counted WHERE tax_id IS NOT NULL GROUP BY ALL"
    scan.add_up("taxa", "tax_id", counting)
    return scan.rows(f"""
        SELECT coalesce(species, 'Species ' || tax_id), papers
        FROM taxa LEFT JOIN (SELECT tax_id, max(species) AS species FROM genes GROUP BY ALL) USING (tax_id)
        ORDER BY papers DESC, tax_id LIMIT {ROWS}""")


def _journals(scan: Scan) -> list[tuple[str, int]]:
    counting = "SELECT journal, count(*) AS papers FROM papers SEMI JOIN chosen USING (pmid) GROUP BY ALL"
    scan.add_up("journals", "journal", counting)
    return scan.rows(f"FROM journals WHERE journal IS NOT NULL ORDER BY papers DESC, journal LIMIT {ROWS}")


def _pairs(scan: Scan) -> list[Pair]:
    scan.connection.execute(f"""
        CREATE TABLE common AS
        SELECT gene_id, place, papers FROM ranked WHERE gene_id IS NOT NULL ORDER BY place LIMIT {PAIRED_GENES}""")
    counting = """
        WITH in_paper AS (SELECT DISTINCT pmid, place FROM counted JOIN common USING (gene_id))
        SELECT a.place AS one, b.place AS other, count(*) AS shared
        FROM in_paper AS a JOIN in_paper AS b USING (pmid) WHERE a.place < b.place GROUP BY ALL"""
    scan.add_up("pairs", "one, other", counting)
    return _strongest(
        scan,
        """SELECT one, other, shared, a.papers, b.papers
        FROM pairs JOIN common AS a ON a.place = one JOIN common AS b ON b.place = other""",
    )


def _partners(scan: Scan, own_papers: int) -> list[Pair]:
    return _strongest(
        scan,
        f"""SELECT 0, place, ranked.papers, {own_papers}, everywhere.papers
        FROM ranked JOIN everywhere USING (gene_id)""",
    )


def _strongest(scan: Scan, pairs: str) -> list[Pair]:
    """From a query for two places (0 for the chosen gene), their shared papers, and the papers of each."""
    rows = scan.rows(f"""
        SELECT one, other, shared, npmi(shared, a, b, (SELECT sum(papers) FROM linked)) AS npmi
        FROM (FROM ({pairs}) AS _(one, other, shared, a, b) ORDER BY shared DESC, one, other LIMIT {COMMON_PAIRS})
        ORDER BY npmi DESC, shared DESC, one, other LIMIT {ROWS}""")
    places = sorted({place for row in rows for place in row[:2] if place})
    genes = _genes(scan, f"SELECT place, place FROM ranked WHERE place IN ({literals(places)})")
    subjects = dict(zip(places, (gene.subject for gene in genes), strict=True))
    return [Pair(subjects.get(one) or scan.subjects[0], subjects[other], *rest) for one, other, *rest in rows]
