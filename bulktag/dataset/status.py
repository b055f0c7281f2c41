"""What a dataset holds, and what it lacks."""

import logging
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePath

from bulktag.core.errors import BulktagError, RefusedError
from bulktag.core.wording import some_of
from bulktag.dataset import layout
from bulktag.dataset.manifest import Manifest, read_manifest
from bulktag.dataset.state import FORMAT

log = logging.getLogger(__name__)


@dataclass
class Status:
    complete: bool
    problems: list[str]
    documents: int
    mentions: int
    genes: int
    keep_text: bool
    baseline: int | None
    files: int
    last_file: str | None
    gaps: list[tuple[int, int]]
    failed: dict[str, str]
    model: str
    lexicon: str | None
    species: int
    releases: list[str]
    updated: str | None
    bytes: int
    format: int = FORMAT


def open_dataset(folder: str | PathLike[str]) -> Manifest:
    """The manifest of a dataset that is about to be read. Logs a warning for anything that its rows lack."""
    manifest = _require_manifest(Path(folder))
    for problem in find_problems(Path(folder), manifest):
        log.warning("%s is incomplete: %s", folder, problem)
    return manifest


def read_status(folder: str | PathLike[str]) -> Status:
    root = Path(folder)
    manifest = _require_manifest(root)
    settings, problems = manifest.settings, find_problems(root, manifest)
    copies = [root / resource.copy for resource in settings.resources]
    return Status(
        complete=not problems,
        problems=problems,
        documents=manifest.rows(layout.DOCUMENTS),
        mentions=manifest.rows(layout.MENTIONS),
        genes=manifest.rows(layout.GENES),
        keep_text=manifest.keeps_text,
        baseline=manifest.baseline,
        files=len(manifest.inputs),
        last_file=PurePath(manifest.inputs[-1].path).name if manifest.inputs else None,
        gaps=manifest.gaps(),
        failed={entry.path: entry.error for entry in manifest.waiting if entry.error},
        model=settings.model.name,
        lexicon=settings.lexicon.name if settings.lexicon else None,
        species=settings.species,
        releases=manifest.releases,
        updated=manifest.updated,
        bytes=sum(part.size for part in manifest.parts.values()) + sum(c.stat().st_size for c in copies if c.exists()),
    )


def find_problems(root: Path, manifest: Manifest) -> list[str]:
    """Each reason why the rows may not be all that they should be, with what to do."""
    problems = []
    unfinished = [entry.path for entry in manifest.waiting if not entry.error]
    failed = [entry.path for entry in manifest.waiting if entry.error]
    if (root / layout.JOURNAL).exists():
        problems.append("a commit is unfinished. If no run is under way, run the same command again.")
    elif lost := [name for name in manifest.parts if not (root / name).exists()]:
        problems.append(f"it has lost {some_of(lost)}. Restore it from a backup, or tag it afresh with --rebuild.")
    if unfinished:
        problems.append(
            f"a run is unfinished, with {some_of(unfinished)} to go. If it is not under way, run the same command "
            "again, or go without them with --drop-missing."
        )
    if (root / layout.REBUILD_MANIFEST).exists():
        problems.append(
            "a rebuild is unfinished, and these are the old rows. If it is not under way, run it again with "
            f"--rebuild, or give it up by deleting {root / layout.REBUILD}."
        )
    if failed:
        problems.append(f"{some_of(failed)} failed. Run again with a good copy, or without one and --drop-missing.")
    if gaps := manifest.gaps():
        spans = [f"{first:04}" if first == last else f"{first:04}-{last:04}" for first, last in gaps]
        problems.append(f"NLM's file numbers have gaps: {some_of(spans, 10)} missing. Tag those files, or run sync.")
    return problems


def _require_manifest(root: Path) -> Manifest:
    if manifest := read_manifest(root):
        return manifest
    if (root / layout.PRIVATE).exists():
        raise BulktagError(f"{root}: its first run is unfinished, or {layout.MANIFEST} is lost. Run the command again.")
    cause = "not a dataset" if root.exists() else "no such folder"
    raise RefusedError(f"{root}: {cause}. Give the folder that `bulktag tag` or `bulktag sync` wrote.")
