"""Noticing a file that the server has replaced under a known name, with no request while its listing is unchanged."""

import logging
from pathlib import Path

from bulktag.core.wording import some_of
from bulktag.dataset import layout, state
from bulktag.dataset.manifest import Manifest, read_manifest
from bulktag.run.server import Listed, Server

log = logging.getLogger(__name__)


def find_reissued(root: Path, held: Manifest, server: Server, files: list[Listed]) -> list[str]:
    """The names that now have other content. A file with only a new date is noted, and not asked about again."""
    entries = {entry.rank: entry for entry in held.inputs}
    relisted = {
        file: entry
        for file in files
        if (entry := entries.get(file.nlm.number)) and entry.listed not in (None, file.stamp)
    }
    trailers = {file: server.gzip_trailer(file) for file in relisted}
    if reissued := [file.name for file, entry in relisted.items() if trailers[file] not in (None, entry.content)]:
        return reissued
    if unsure := [file.name for file in relisted if trailers[file] is None]:
        log.warning(
            "%s: listed with a new date or size since it was tagged. If it was reissued, run with --rebuild.",
            some_of(unsure),
        )
    for file, entry in relisted.items():
        entry.listed = file.stamp
    if relisted:
        state.save(root / layout.MANIFEST, held)
    return []


def note_listing(root: Path, files: list[Listed]) -> None:
    """Remember how each input is listed, where that is not yet known."""
    manifest = read_manifest(root)
    if manifest and manifest.baseline == files[0].nlm.year:
        stamps = {file.nlm.number: file.stamp for file in files}
        unnoted = [entry for entry in manifest.inputs if entry.listed is None and entry.rank in stamps]
        for entry in unnoted:
            entry.listed = stamps[entry.rank]
        if unnoted:
            state.save(root / layout.MANIFEST, manifest)
