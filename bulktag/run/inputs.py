"""Finding the input files, and reading what NLM's names say."""

import logging
import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple

from bulktag.core.errors import RefusedError
from bulktag.core.wording import some_of
from bulktag.dataset import layout
from bulktag.dataset.paths import user_path

_NLM_NAME = re.compile(r"(?:pubmed|medline)(\d\d)n(\d{4,6})\.xml(?:\.gz)?", re.IGNORECASE | re.ASCII)
_MD5 = re.compile(rb"\b[0-9a-f]{32}\b")
_NLM_SIDE_FILE = re.compile(r".*(\.md5|_stats\.html)|readme(\.txt)?", re.IGNORECASE)
_OPENING_BYTES = 24 << 10

log = logging.getLogger(__name__)


class NlmName(NamedTuple):
    year: int
    number: int


@dataclass(frozen=True)
class Source:
    """A file to tag. One that is still on a server has a bare name, a rough size and no time."""

    path: str
    size: int
    mtime_ns: int | None = None

    @property
    def name(self) -> str:
        return PurePath(self.path).name

    @property
    def weight(self) -> int:
        """The work of tagging it, in bytes."""
        return self.size + _OPENING_BYTES

    @property
    def is_remote(self) -> bool:
        return self.mtime_ns is None


def nlm_name(name: str) -> NlmName | None:
    found = _NLM_NAME.fullmatch(name)
    return NlmName(2000 + int(found[1]), int(found[2])) if found else None


def published_md5(side_file: bytes) -> str | None:
    """The digest in a `.md5` file, as NLM or `md5sum` writes it."""
    found = _MD5.search(side_file.lower())
    return found[0].decode() if found else None


def find_sources(inputs: Iterable[str | os.PathLike[str]]) -> list[Source]:
    """The files given and those in the folders given, each once and in order."""
    paths = []
    try:
        for given in map(user_path, inputs):
            if given.is_dir():
                found = _without_notes(list(_walk(given, set())))
                if not found:
                    raise RefusedError(
                        f"{given}: no PubMed files in this folder. Their names end in .xml, .nbib, .medline or .txt, "
                        "with or without .gz."
                    )
                paths += found
            elif not (given.exists() and _NLM_SIDE_FILE.fullmatch(given.name)):  # as `baseline/*` brings
                paths.append(given.parent.resolve() / given.name)
        sources = [_source(path) for path in dict.fromkeys(paths)]
    except OSError as error:
        raise RefusedError(f"{error.filename}: {error.strerror}. Give PubMed files, or folders of them.") from None
    if not sources:
        raise RefusedError("No PubMed file was given. Give files, or folders of them.")
    return sources


def _source(path: Path) -> Source:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise RefusedError(f"{path}: is a pipe or a device. Save its content to a file, and give that.")
    return Source(str(path), status.st_size, status.st_mtime_ns)


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    folder = folder.resolve()
    if folder in seen or (folder / layout.PRIVATE).exists():
        return
    seen.add(folder)
    for entry in sorted(os.scandir(folder), key=lambda entry: _natural_order(entry.name)):
        if not entry.is_dir():
            if _is_input(entry.name):
                yield folder / entry.name
        elif not entry.name.startswith(".") and entry.name != "lost+found":
            yield from _walk(folder / entry.name, seen)


def _without_notes(paths: list[Path]) -> list[Path]:
    """PubMed's website saves records as `.txt`, but among NLM's files that is a list of links or a log."""
    if not any(nlm_name(path.name) for path in paths):
        return paths
    if notes := [str(path) for path in paths if path.suffix.lower() == ".txt"]:
        log.info("Left out, as not among NLM's numbered files: %s.", some_of(notes))
    return [path for path in paths if str(path) not in notes]


def _is_input(name: str) -> bool:
    if nlm_name(name) or _NLM_SIDE_FILE.fullmatch(name):
        return bool(nlm_name(name))
    from bulktag.readers.pubmed import is_pubmed_name  # slow to import, and NLM's folders do without

    return is_pubmed_name(Path(name))


def _natural_order(name: str) -> tuple[str, str]:
    """So that `page2.xml` comes before `page10.xml`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name
