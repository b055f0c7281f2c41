"""Abstracts to show, cut at their mentions."""

from typing import NamedTuple

from bulktag.analysis.scan import Scan
from bulktag.dataset import layout

SAMPLES = 4
_LONGEST = 6000  # characters of a document that are shown
_MEANING = "coalesce(concat(symbol, ', gene ') || gene_id, family || ', family', source_id, 'not linked')"


class Piece(NamedTuple):
    text: str
    meaning: str | None = None  # None between mentions
    chosen: bool = False


class Sample(NamedTuple):
    pmid: int
    year: int | None
    journal: str | None
    title: list[Piece]
    abstract: list[Piece]


def pick_samples(scan: Scan) -> list[Sample]:
    """The newest papers with a chosen mention, and first those that have one in both title and abstract."""
    if not scan.manifest.keeps_text:
        return []
    best = f"ORDER BY sections DESC, year DESC NULLS LAST, pmid DESC LIMIT {SAMPLES}"
    sections = "(min(section) = 'abstract')::INT * 2 + (max(section) = 'title')::INT"
    scan.gather("samples", f"SELECT pmid, year, {sections} AS sections FROM chosen GROUP BY ALL {best}")
    return [_sample(scan, pmid) for pmid, *_ in scan.rows(f"FROM samples {best}")]


def _sample(scan: Scan, pmid: int) -> Sample:
    stretch, this = [layout.range_start(pmid)], f"pmid = {pmid}"
    paper = f"SELECT year, journal, texts.title, abstract FROM documents JOIN texts USING (pmid) WHERE {this}"
    [(year, journal, title, abstract)] = scan.rows(scan.within(stretch, paper))
    spans = f"""
        SELECT start_char, end_char, bool_or({scan.chosen if scan.subjects else "false"}),
            string_agg({_MEANING}, '; ' ORDER BY gene_id)
        FROM scored WHERE {this} GROUP BY ALL"""
    marks = sorted(scan.rows(scan.within(stretch, spans)), key=lambda mark: mark[:2])
    text = f"{title} {abstract}"

    def pieces(done: int, stop: int) -> list[Piece]:
        end_shown = min(stop, max(done, _LONGEST))
        found = []
        for start, end, chosen, meaning in marks:
            if done <= start and end <= end_shown:
                found += [Piece(text[done:start]), Piece(text[start:end], meaning, bool(chosen))]
                done = end
        return [*found, Piece(text[done:end_shown] + " …" * (end_shown < stop))]

    return Sample(pmid, year, journal, pieces(0, len(title)), pieces(len(title) + 1, len(text)))
