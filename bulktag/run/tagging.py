"""Tagging files into a dataset."""

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from bulktag.core.errors import BulktagError
from bulktag.dataset import layout, state
from bulktag.dataset.manifest import Manifest, read_manifest
from bulktag.dataset.paths import user_path
from bulktag.dataset.status import find_problems
from bulktag.dataset.writing import sole_writer, tidy
from bulktag.run.inputs import Source, find_sources
from bulktag.run.known import has_stamp
from bulktag.run.options import Options, new_settings, refuse_other_settings
from bulktag.run.plan import Plan, make_plan
from bulktag.run.summary import Reporter, Summary

if TYPE_CHECKING:
    from bulktag.run.downloads import Downloads

PathArgument = str | PathLike[str]

log = logging.getLogger(__name__)


def tag_files(
    inputs: PathArgument | Iterable[PathArgument],
    output: PathArgument,
    *,
    workers: int | None = None,
    model: PathArgument | None = None,
    lexicon: PathArgument | None = None,
    species: int | None = None,
    keep_text: bool | None = None,
    rebuild: bool = False,
    drop_missing: bool = False,
    scheduler: str | None = None,
    progress: Reporter | None = None,
) -> Summary:
    """Tag PubMed files, or folders of them, into the dataset `output`, doing only what is new.

    An option left at None is as the dataset has it or, for a new dataset, the default. A file that fails is logged and
    listed in the summary's `failed`, and the others go on. Any other expected failure raises `BulktagError`.
    """
    options = Options(workers, model, lexicon, species, keep_text, rebuild, drop_missing, scheduler)
    sources = find_sources([inputs] if isinstance(inputs, str | PathLike) else inputs)
    root = user_path(output).absolute()
    with sole_writer(root) as just_rebuilt:
        return update(root, read_manifest(root), sources, options, progress, just_rebuilt)


def update(
    root: Path,
    held: Manifest | None,
    sources: list[Source],
    options: Options,
    report: Reporter | None,
    just_rebuilt: bool,
    downloads: "Downloads | None" = None,
) -> Summary:
    """Bring the dataset, whose lock the caller holds, up to date with `sources`."""
    started = time.perf_counter()
    plan = make_plan(root, held, sources, options)
    if held and just_rebuilt and options.rebuild and _would_repeat(root, held, plan, options):
        log.info("Finished the rebuild that was stopped in its commit.")
        options = replace(options, rebuild=False)
        plan = make_plan(root, held, sources, options)
    if held and not options.rebuild and (held.inputs or any((root / layout.UPDATE).glob("*.receipt"))):
        refuse_other_settings(root, held, options)
    summary = Summary(skipped=len(plan.skipped))
    changed = held is not None and not options.rebuild and _note_changes(held, plan)
    manifest = None
    try:
        if held and not plan.todo:
            if changed:
                state.save(root / layout.MANIFEST, held)
            manifest = held
        else:
            from bulktag.run.build import Build  # a run with nothing to do imports neither Arrow nor numba

            manifest = Build(root, held, plan, options, summary).run(report or (lambda _: None), downloads)
    finally:
        with suppress(OSError, BulktagError):
            tidy(root, manifest)

    given = {*plan.todo.values(), *(entry.rank for entry in plan.skipped.values())}
    summary.documents, summary.mentions = manifest.rows(layout.DOCUMENTS), manifest.rows(layout.MENTIONS)
    summary.from_other_inputs = sum(entry.documents for entry in manifest.inputs if entry.rank not in given)
    summary.problems = find_problems(root, manifest)
    summary.seconds = round(time.perf_counter() - started, 2)
    return summary


def _would_repeat(root: Path, held: Manifest, plan: Plan, options: Options) -> bool:
    """Whether a rebuild would tag every file that the dataset holds in the way that it already is."""
    by_rank = {rank: source for source, rank in plan.todo.items()} if plan.baseline == held.baseline else {}
    return new_settings(root, held.settings, options)[0] == held.settings and all(
        (source := by_rank.get(entry.rank)) and (source.is_remote or has_stamp(source, entry)) for entry in held.inputs
    )


def _note_changes(manifest: Manifest, plan: Plan) -> bool:
    """Follow known files that have moved or been touched, so that next time they are skipped unread."""
    changed = manifest.waiting != plan.absent
    manifest.waiting = list(plan.absent)
    for source, entry in plan.skipped.items():
        if source.mtime_ns is not None and not (has_stamp(source, entry) and source.path == entry.path):
            entry.path, entry.size, entry.mtime_ns = source.path, source.size, source.mtime_ns
            changed = True
    return changed
