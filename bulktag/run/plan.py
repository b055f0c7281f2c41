"""Deciding which files to tag and how they rank, or refusing, before anything changes."""

import logging
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from bulktag.core.errors import RefusedError
from bulktag.core.wording import some_of
from bulktag.dataset.manifest import Input, Manifest, Waiting
from bulktag.run.inputs import NlmName, Source, nlm_name
from bulktag.run.known import recognise, refuse_changed, refuse_unlike_copies
from bulktag.run.options import Options

log = logging.getLogger(__name__)


@dataclass
class Plan:
    baseline: int | None
    todo: dict[Source, int]  # with the rank of each
    skipped: dict[Source, Input]
    absent: list[Waiting] = field(default_factory=list)  # owed from earlier runs, and not given now
    essential: set[Source] = field(default_factory=set)  # without these, a rebuild must not replace the old rows


def make_plan(root: Path, manifest: Manifest | None, sources: list[Source], options: Options) -> Plan:
    names = {source: name for source in sources if (name := nlm_name(source.name))}
    baseline = _one_baseline(sources, names)
    inputs, waiting = (manifest.inputs, manifest.waiting) if manifest else ([], [])
    replaces_baseline = False
    if manifest and manifest.baseline != baseline:
        if inputs:
            replaces_baseline = _check_change_of_baseline(root, manifest, sources[0], baseline, options)
        inputs, waiting = [], []

    if baseline is None:
        known = recognise(sources, inputs)
        ranks = _ranks_by_adding(sources, known, inputs, waiting)
    else:
        ranks = _ranks_by_number(names)
        by_rank = {entry.rank: entry for entry in inputs}
        known = {source: by_rank[rank] for source, rank in ranks.items() if rank in by_rank}
        if not options.rebuild:
            refuse_changed(known)

    given = set(ranks.values())
    paths = {source.path for source in sources}
    absent = [entry for entry in waiting if entry.rank not in given and entry.path not in paths]
    absent = [entry for entry in absent if not options.drop_missing and (baseline or not _was_thrown_away(entry))]
    if not options.rebuild:
        return Plan(baseline, {source: rank for source, rank in ranks.items() if source not in known}, known, absent)
    if options.drop_missing:
        return Plan(baseline, ranks, {})
    if lost := [entry.path for entry in inputs if entry.rank not in given]:
        raise RefusedError(
            f"{root}: a rebuild would lose the records of {some_of(lost)}, not given or since overwritten. "
            "Give every former input, or add --drop-missing."
        )
    return Plan(baseline, ranks, {}, absent, set(ranks if replaces_baseline else known))


def _one_baseline(sources: list[Source], names: dict[Source, NlmName]) -> int | None:
    kinds = {names[source].year if source in names else None: source.path for source in sources}
    if len(kinds) > 1:
        (first_year, first), (second_year, second), *_ = kinds.items()
        if first_year and second_year:
            raise RefusedError(
                f"{first} and {second} belong to the baselines of {first_year} and {second_year}. "
                "Give the files of one year only."
            )
        raise RefusedError(
            f"{first if first_year else second} has one of NLM's numbered names and {second if first_year else first} "
            "has not, so they cannot be put in order. Tag each kind into its own dataset."
        )
    return next(iter(kinds))


def _check_change_of_baseline(root: Path, held: Manifest, source: Source, year: int | None, options: Options) -> bool:
    """Whether a newer baseline replaces the one held. Refuses any change that was not asked for in full."""
    newer = bool(year and held.baseline and year > held.baseline)
    if options.rebuild and (newer or options.drop_missing):
        return newer
    is_, holds = (f"the {kind} baseline" if kind else "files without NLM's names" for kind in (year, held.baseline))
    way_out = "add --rebuild" if newer else "add --rebuild --drop-missing"
    raise RefusedError(
        f"{source.path}: belongs with {is_}, and {root} holds {holds}. The two cannot share a dataset. "
        f"Tag into a new folder, or {way_out} to replace all that it holds."
    )


def _ranks_by_number(names: dict[Source, NlmName]) -> dict[Source, int]:
    first_copy: dict[int, Source] = {}
    for source, name in names.items():
        if first_copy.setdefault(name.number, source) is not source:
            refuse_unlike_copies(first_copy[name.number], source)
    return {source: number for number, source in sorted(first_copy.items())}


def _ranks_by_adding(
    sources: list[Source], known: dict[Source, Input], inputs: list[Input], waiting: list[Waiting]
) -> dict[Source, int]:
    """New files go last. One that failed keeps its place if the command is repeated, as if it had not failed."""
    given = {entry.rank for entry in known.values()}
    floor = max((entry.rank for entry in inputs if entry.rank not in given), default=0)
    places = {entry.path: entry.rank for entry in waiting if entry.rank > floor}
    moved = {Path(path).name: rank for path, rank in places.items() if not Path(path).exists()}
    fresh = count(max([0, *(entry.rank for entry in inputs), *(entry.rank for entry in waiting)]) + 1)
    return {
        source: known[source].rank
        if source in known
        else places.get(source.path) or moved.pop(source.name, 0) or next(fresh)
        for source in sources
    }


def _was_thrown_away(entry: Waiting) -> bool:
    path = Path(entry.path)
    gone = bool(entry.error) and path.parent.exists() and not path.exists()
    if gone:
        log.info("%s failed earlier and has been removed, so it is no longer waited for.", path)
    return gone
