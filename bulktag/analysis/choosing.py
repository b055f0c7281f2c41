"""Narrowing a scan to the genes that the user names, and saying what could not be matched."""

import logging
import re
from collections.abc import Sequence

from bulktag.analysis.names import Names, Subject
from bulktag.analysis.scan import Scan
from bulktag.core.errors import RefusedError
from bulktag.core.wording import some_of

_DATE = re.compile(r"\d\d?[-. ]+[^\W\d]{3}(-\d+)?|\d{4}-\d\d-\d\d.*|\d\d?[/.]\d\d?[/.]\d{2,4}")
_CANDIDATES_SHOWN = 20

log = logging.getLogger(__name__)


def choose_one(scan: Scan, entry: str) -> None:
    """Choose what `entry` names, or refuse with its candidates or the nearest names."""
    names, entry = _names(scan), entry.strip().encode(errors="replace").decode()
    subjects = names.candidates([entry])[entry]
    if not subjects:
        nearest = names.nearest(entry)
        advice = f"The nearest are: {', '.join(nearest)}." if nearest else "Give a symbol, alias, family or gene ID."
        raise RefusedError(f'No gene or family is called "{entry}"{" in that species" * bool(scan.species)}. {advice}')
    scan.choose(subjects)
    if not names.agree(subjects):
        raise RefusedError(f'"{entry}" is ambiguous. Give one of these by its symbol or ID:\n{_candidates(scan)}')
    for subject in subjects:
        log.info("%s: %s%s.", subject.label, subject.description, ", with its orthologs" * _is_joined(scan, subject))


def choose_listed(scan: Scan, entries: Sequence[str]) -> None:
    """Choose what the entries name, and log each one that is left out or is not an official symbol."""
    names = _names(scan)
    chosen: list[Subject] = []
    renamed, unknown = [], []
    for entry, subjects in names.candidates(entries).items():
        if not subjects:
            unknown.append(f"{entry} (a spreadsheet made it a date)" if _DATE.fullmatch(entry) else entry)
        elif names.agree(subjects):
            chosen += subjects
            if subjects[0].label.lower() != entry.lower() and not entry.isdigit():
                renamed.append(f"{entry} as {subjects[0].label}")
        else:
            candidates = [f"{subject.label} ({subject.gene_id or 'family'})" for subject in subjects]
            log.warning("Not matched, because it is ambiguous: %s may be %s.", entry, some_of(candidates, 10))
    if unknown:
        log.warning("Not matched: %s.", ", ".join(unknown))
    if renamed:
        log.info("Read %s.", some_of(renamed, 20))
    if not chosen:
        raise RefusedError("No entry of the list is a gene or family. Give symbols, aliases or NCBI Gene IDs.")
    scan.choose(chosen)


def _names(scan: Scan) -> Names:
    return Names(scan.connection, scan.manifest.settings, scan.species, scan.selection.orthologs)


def _is_joined(scan: Scan, subject: Subject) -> bool:
    return scan.selection.orthologs and subject.human_gene_id is not None


def _candidates(scan: Scan) -> str:
    """A line for each, the most written about first."""
    counting = f"SELECT gene_id, family, count(DISTINCT pmid) AS papers FROM scored WHERE {scan.chosen} GROUP BY ALL"
    scan.add_up("readings", "gene_id, family", counting)
    papers = {row[:2]: row[2] for row in scan.rows("FROM readings")}
    ranked = sorted(scan.subjects, key=lambda subject: -papers.get(subject[:2], 0))
    lines = [f"  {one.label}: {one.description}; papers: {papers.get(one[:2], 0):,}" for one in ranked]
    more = len(lines) - _CANDIDATES_SHOWN
    return "\n".join(lines[:_CANDIDATES_SHOWN] + [f"  and {more} more; --species narrows them"] * (more > 0))
