"""Keeping a dataset in step with NLM's server."""

import logging
import shlex
import tempfile
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path

from bulktag.core.errors import BulktagError, RefusedError
from bulktag.core.wording import some_of
from bulktag.dataset.manifest import Manifest, read_manifest
from bulktag.dataset.paths import user_path
from bulktag.dataset.writing import sole_writer
from bulktag.run.downloads import Downloads
from bulktag.run.inputs import Source
from bulktag.run.options import Options
from bulktag.run.reissues import find_reissued, note_listing
from bulktag.run.server import Listed, NotFoundError, Server
from bulktag.run.summary import Reporter, Summary
from bulktag.run.tagging import update

NLM = "https://ftp.ncbi.nlm.nih.gov/pubmed/"
_BASELINE, _UPDATES = _FOLDERS = ("baseline", "updatefiles")

log = logging.getLogger(__name__)


def sync(
    dataset: str | PathLike[str],
    url: str,
    options: Options,
    *,
    mirror: Path | None = None,
    follow_baseline: bool = False,
    progress: Reporter | None = None,
) -> Summary:
    """Download what the server at `url` has and the dataset lacks, and tag it."""
    root = user_path(dataset).absolute()
    with closing(Server(url)) as server, sole_writer(root) as just_rebuilt:
        held = read_manifest(root)
        files = _current_files(server)
        year = files[0].nlm.year
        if held and held.inputs and held.baseline and year > held.baseline:
            if not (follow_baseline or options.rebuild):
                raise RefusedError(
                    f"{root}: holds the {held.baseline} baseline, which the {year} baseline has replaced. Nothing was "
                    "changed. Add --follow-baseline to have this done unasked, or download and tag it now with: "
                    f"{_rebuild_command(root, server, mirror)}"
                )
            _require_whole_baseline(server, files)
            options = replace(options, rebuild=True)
        current = held if held and held.baseline == year else None
        sources = _ready_sources(server, files, current)
        if current and not options.rebuild and (reissued := find_reissued(root, current, server, files)):
            raise RefusedError(
                f"{some_of(reissued)}: the server's file differs from the one of that name that was tagged. Nothing "
                f"was changed. Tag everything afresh with: {_rebuild_command(root, server, mirror)}"
            )
        with closing(Downloads(server, files, root, mirror and _prepared(mirror.absolute()))) as downloads:
            summary = update(root, held, sources, options, progress, just_rebuilt, downloads)
        note_listing(root, files)
        return summary


def _current_files(server: Server) -> list[Listed]:
    """The files of the newest baseline and its updates, in order. The year comes from the names, not the clock."""
    files = server.listing(_BASELINE)
    if not files:
        raise BulktagError(f"{server.address}/{_BASELINE}/: lists no PubMed files. Check the address, or try later.")
    year = max(file.nlm.year for file in files)
    try:
        files += server.listing(_UPDATES)
    except NotFoundError:
        log.warning("%s has no %s/ folder.", server.address, _UPDATES)
    # Of two files with one number, packed and unpacked, the later name is the packed one.
    by_number = {file.nlm.number: file for file in sorted(files, key=lambda file: file.name) if file.nlm.year == year}
    return [file for _, file in sorted(by_number.items())]


def _ready_sources(server: Server, files: list[Listed], held: Manifest | None) -> list[Source]:
    numbers = {entry.rank for entry in held.inputs} if held else set()
    if files[-1].folder == _BASELINE and max(numbers, default=0) > files[-1].nlm.number:
        raise BulktagError(
            f"{server.address}/{_UPDATES}/: lists no updates, though the dataset holds some. Try again later."
        )
    early = [file.name for file in files if not file.has_md5 and file.nlm.number not in numbers]
    if len(early) == len(files):
        raise BulktagError(f"{server.address}: lists no .md5 files to check downloads against. Try again later.")
    if early:
        log.warning("%s: no .md5 is listed yet, so left for the next run.", some_of(early))
    return [Source(file.name, file.size) for file in files if file.has_md5 or file.nlm.number in numbers]


def _require_whole_baseline(server: Server, files: list[Listed]) -> None:
    baseline = [file for file in files if file.folder == _BASELINE]
    if sum(file.has_md5 for file in baseline) < baseline[-1].nlm.number:
        raise BulktagError(
            f"{server.address}/{_BASELINE}/: the {baseline[0].nlm.year} baseline lacks files or checksums, so it is "
            "still being published. The dataset is as it was. Try again later."
        )


def _prepared(mirror: Path) -> Path:
    try:
        for folder in _FOLDERS:
            (mirror / folder).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=mirror / folder).close()
    except OSError as error:
        raise RefusedError(f"{mirror}: cannot be written ({error.strerror}). Choose another --mirror.") from None
    return mirror


def _rebuild_command(root: Path, server: Server, mirror: Path | None) -> str:
    command = ["bulktag", "sync", str(root), "--rebuild"]
    command += [] if f"{server.address}/" == NLM else ["--from", f"{server.address}/"]
    command += ["--mirror", str(mirror)] if mirror else []
    return shlex.join(command)
