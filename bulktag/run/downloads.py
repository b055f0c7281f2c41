"""Fetching a run's files in the background while others are tagged."""

import logging
import shutil
from concurrent.futures import Future
from multiprocessing.pool import ThreadPool
from pathlib import Path

from bulktag.core.errors import BulktagError
from bulktag.core.wording import counted, spell_bytes
from bulktag.dataset.manifest import Manifest
from bulktag.run.inputs import Source
from bulktag.run.server import CONNECTIONS, Listed, Server, UnreachableError

# Bytes of dataset for each byte of NLM's gzip.
_TABLES_SHARE, _TEXT_SHARE = 0.08, 0.35
_UNREACHABLE_IN_A_ROW = 3

log = logging.getLogger(__name__)


class Downloads:
    def __init__(self, server: Server, files: list[Listed], root: Path, mirror: Path | None) -> None:
        self._server, self._root, self._mirror = server, root, mirror
        self._files = {file.name: file for file in files}
        self._unreachable = 0
        # Its threads are daemons, so Ctrl-C need not wait for a silent server.
        self._threads = ThreadPool(CONNECTIONS)

    def close(self) -> None:
        self._threads.terminate()

    def announce(self, sources: list[Source], manifest: Manifest) -> None:
        size = sum(source.size for source in sources)
        log.info("To download: %s, about %s.", counted(len(sources), "file"), spell_bytes(size))
        if manifest.inputs:
            return
        copies = sum((self._root / resource.copy).stat().st_size for resource in manifest.settings.resources)
        tables = size * (_TABLES_SHARE + _TEXT_SHARE * manifest.keeps_text)
        peak = copies + 2 * tables + min(len(sources), 4) * max(source.size for source in sources)
        free = shutil.disk_usage(self._root).free
        log.log(
            logging.WARNING if peak > free else logging.INFO,
            "The dataset will take about %s of disk, and %s while it is built; %s is free.",
            *map(spell_bytes, (copies + tables, peak, free)),
        )
        log.info("Text is kept." if manifest.keeps_text else "Text is not kept (--keep-text keeps the abstracts).")
        log.info("The XML is %s.", f"kept in {self._mirror}" if self._mirror else "deleted once it is tagged")

    def fetch(self, source: Source, work: Path) -> Future[Path]:
        future: Future[Path] = Future()
        arguments = (self._files[source.name], work)
        self._threads.apply_async(self._download, arguments, {}, future.set_result, future.set_exception)
        return future

    def discard(self, path: Path) -> None:
        if not self._mirror:
            path.unlink(missing_ok=True)

    def _download(self, file: Listed, work: Path) -> Path:
        target = work / file.name
        if self._mirror:
            target = self._mirror / file.folder / file.name
            for leftover in target.parent.glob(f".{file.name}.*.tmp"):
                leftover.unlink()
        try:
            self._server.download(file, target, keep_md5=bool(self._mirror))
        except UnreachableError as error:
            self._unreachable += 1
            if self._unreachable >= _UNREACHABLE_IN_A_ROW:  # rather than wait on each of a thousand files
                raise BulktagError(str(error)) from None
            raise
        self._unreachable = 0
        return target
