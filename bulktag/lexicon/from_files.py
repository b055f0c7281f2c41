"""From a user's files to a lexicon file."""

import logging
from collections.abc import Collection, Sequence
from pathlib import Path

from bulktag.core.errors import InputError, RefusedError
from bulktag.core.wording import counted
from bulktag.lexicon.build import BuildReport, LexiconBuilder
from bulktag.lexicon.facts import read_facts
from bulktag.lexicon.lexicon import save_lexicon
from bulktag.lexicon.sources import TableOptions, read_names
from bulktag.readers.textfile import numbered_lines

log = logging.getLogger(__name__)


def build_lexicon(
    sources: Sequence[Path],
    output: Path,
    table: TableOptions,
    species: Collection[int],
    stop_list: Path | None,
    english: Path | None,
) -> BuildReport:
    """Each source holds names, or facts about genes. `table` says how to read those that are plain tables."""
    builder = LexiconBuilder(species, _lines(stop_list), _lines(english))
    report = builder.report
    # Every format is told first, so that a mistake in the last source does not wait for the first.
    facts = {source: found for source in sources if (found := read_facts(source))}
    sources = [source for source in sources if source not in facts]
    if not sources:
        raise RefusedError(f"{output}: not written, since no source holds gene names. Add a database or a list.")
    streams = [read_names(source, table, report.dropped, species) for source in sources]
    for source, (what, tables) in facts.items():
        log.info("%s: read as %s.", source, what)
        for rows in tables:
            builder.facts.add(rows)
    for source, stream in zip(sources, streams, strict=True):
        kept, dropped = report.kept, report.dropped.total()
        for names in stream:
            builder.add(names)
        if (report.kept, report.dropped.total()) == (kept, dropped):
            raise InputError(f"{source}: holds no names. Check the file, and the column of names.")
        log.info("%s: kept %s.", source, counted(report.kept - kept, "name"))
    if not report.kept:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in report.dropped.most_common())
        raise RefusedError(f"{output}: not written, since every name was dropped ({reasons}). Check the options.")
    save_lexicon(builder.finish(), output)
    return report


def _lines(path: Path | None) -> list[str]:
    return [line for _, line in numbered_lines(path) if not line.startswith("#")] if path else []
