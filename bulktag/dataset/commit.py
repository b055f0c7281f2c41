"""Commit: one journal entry decides, and renames do the rest. Whoever finds the entry later finishes them."""

import os
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from bulktag.dataset import layout, state
from bulktag.dataset.manifest import Manifest, Part


@dataclass(frozen=True)
class Draft:
    """A file in the work folder that is to become the part `name`."""

    name: str
    file: str
    part: Part


@dataclass
class _Journal:
    moves: list[tuple[str, str]]
    removals: list[str]

    def __post_init__(self) -> None:
        layout.require_inside(chain(self.removals, *self.moves))


def commit(root: Path, work: str, manifest: Manifest, drafts: Iterable[Draft], obsolete: Iterable[str] = ()) -> None:
    """Put `drafts` in place, enter them in `manifest` and make that the dataset's; then remove `obsolete` files."""
    sources = {}
    for draft in drafts:
        sources[draft.name], manifest.parts[draft.name] = f"{work}/{draft.file}", draft.part
    doomed = {*obsolete, *manifest.parts}
    manifest.parts = {
        name: part for name, part in sorted(manifest.parts.items()) if part.rows or _is_needed(name, manifest)
    }
    manifest_draft = f"{work}/{uuid.uuid4().hex}.draft"
    state.save(root / manifest_draft, manifest)

    moves = [(source, name) for name, source in sources.items() if name in manifest.parts]
    journal = _Journal([*moves, (manifest_draft, layout.MANIFEST)], sorted(doomed - manifest.parts.keys()))
    sync_folder(root / work)
    state.save(root / layout.JOURNAL, journal)
    _carry_out(root, journal)


def recover(root: Path) -> bool:
    """Finish a commit that was cut short, and tell whether it was a rebuild's."""
    if journal := state.load(root / layout.JOURNAL, _Journal):
        _carry_out(root, journal)
    return journal is not None and layout.REBUILD_MANIFEST in journal.removals


def sync_folder(folder: Path) -> None:
    """Make the names in `folder` survive a power cut."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _is_needed(name: str, manifest: Manifest) -> bool:
    """A table with no rows keeps one file, for its schema."""
    table = layout.table_of(name)
    return table in layout.TABLES and name == layout.part_name(table) and not manifest.rows(table)


def _carry_out(root: Path, journal: _Journal) -> None:
    sync_folder(root / layout.PRIVATE)
    folders = {(root / name).parent for _, name in journal.moves}
    for folder in folders:
        folder.mkdir(exist_ok=True)
    for source, name in journal.moves:
        if (root / source).exists():
            (root / source).replace(root / name)
    for name in journal.removals:
        (root / name).unlink(missing_ok=True)
    for folder in {root, *folders, *((root / name).parent for name in journal.removals)}:
        if folder.exists():
            sync_folder(folder)
    (root / layout.JOURNAL).unlink()
    sync_folder(root / layout.PRIVATE)
