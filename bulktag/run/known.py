"""Recognising the files that a dataset has already taken in."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path, PurePath

from bulktag.core.errors import RefusedError
from bulktag.core.packed import BAD_GZIP, unpacked
from bulktag.dataset.checksums import file_checksum, stream_checksum
from bulktag.dataset.manifest import Input
from bulktag.run.inputs import Source

_HASHING_THREADS = 4


def has_stamp(source: Source, entry: Input) -> bool:
    return (source.size, source.mtime_ns) == (entry.size, entry.mtime_ns)


def refuse_changed(known: dict[Source, Input]) -> None:
    """NLM never changes a file, so other content under one of its names is a mistake or a new edition."""
    doubtful = [source for source, entry in known.items() if not source.is_remote and not has_stamp(source, entry)]
    for source, checksum in _checksums(doubtful).items():
        if checksum != known[source].checksum and _content(source) != known[source].content:
            raise RefusedError(
                f"{source.path}: differs from the file of that name that was tagged before. Download it again or, "
                "if this one is right, run with --rebuild."
            )


def refuse_unlike_copies(first: Source, second: Source) -> None:
    if _content(first) != _content(second):
        raise RefusedError(f"{first.path} and {second.path} have one number and differ. Give only the right one.")


def recognise(sources: list[Source], inputs: list[Input]) -> dict[Source, Input]:
    """Match files that lack NLM's names with former inputs, wherever they have moved."""
    latest = {entry.path: entry for entry in inputs}
    known = {source: latest[source.path] for source in sources if source.path in latest}
    known = {source: entry for source, entry in known.items() if has_stamp(source, entry)}
    taken = {entry.rank for entry in known.values()}
    free = [entry for entry in inputs if entry.rank not in taken]
    sizes = {entry.size for entry in free}
    by_checksum = defaultdict(list)
    for entry in free:
        by_checksum[entry.checksum].append(entry)

    checksums = _checksums([source for source in sources if source not in known and source.size in sizes])
    # Files that stayed choose before files that moved.
    for source in sorted(checksums, key=lambda source: source.path not in latest):
        for entry in by_checksum[checksums[source]]:
            if entry.rank not in taken and _is_same_file(source, entry, latest):
                known[source] = entry
                taken.add(entry.rank)
                break
    return known


def _is_same_file(source: Source, entry: Input, latest: dict[str, Input]) -> bool:
    """Equal content is not enough: a second download that happens to equal an old one is news."""
    if entry.path == source.path:
        return entry is latest[entry.path]
    if PurePath(entry.path).name == source.name:
        return True
    with suppress(OSError):
        status = Path(entry.path).stat()
        return not has_stamp(Source(entry.path, status.st_size, status.st_mtime_ns), entry)
    return True


def _checksums(sources: list[Source]) -> dict[Source, str]:
    try:
        with ThreadPoolExecutor(_HASHING_THREADS) as threads:
            return dict(zip(sources, threads.map(file_checksum, (Path(s.path) for s in sources)), strict=True))
    except OSError as error:
        raise RefusedError(f"{error.filename}: {error.strerror}. Make it readable, or leave it out.") from None


def _content(source: Source) -> str | None:
    with Path(source.path).open("rb") as file, suppress(*BAD_GZIP):
        return stream_checksum(unpacked(file)).gzip_trailer()
    return None
