"""Listings and files from NLM's server, or from one laid out like it."""

import hashlib
import logging
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import httpx
import tenacity
from lxml import etree

from bulktag.core.errors import BulktagError, InputError, RefusedError
from bulktag.core.files import atomic_write
from bulktag.run.inputs import NlmName, nlm_name, published_md5

Result = TypeVar("Result")

CONNECTIONS = 2
ATTEMPTS = 5
FIRST_WAIT_SECONDS = 1.0
TIMEOUT_SECONDS = 60.0
_LONGEST_WAIT_SECONDS = 300
_PAGE_BYTES = 16 << 20
_TRAILER_BYTES = 8
_BUSY = {408, 425, 429, 500, 502, 503, 504}
_LISTED_SIZE = re.compile(r"\s(\d{1,12}(?:\.\d)?)([KMG]?)[ \r]*(?:\n|$)")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Listed:
    folder: str
    name: str
    nlm: NlmName
    size: int  # rounded, and 0 where the listing does not say
    has_md5: bool
    stamp: str  # what the listing says beside the name, which is its date and size


class NotFoundError(InputError):
    pass


class UnreachableError(InputError):
    """The server stayed busy or silent through every attempt."""


class _SetbackError(Exception):
    """A failure that may pass. If it does not, it is raised as `lasting`."""

    def __init__(self, cause: str, lasting: type[InputError] = UnreachableError, wait: int = 0) -> None:
        super().__init__(cause)
        self.lasting, self.wait = lasting, wait


class Server:
    def __init__(self, url: str) -> None:
        try:
            base = httpx.URL(url)
        except httpx.InvalidURL:
            base = httpx.URL()
        if base.scheme not in ("http", "https") or not base.host:
            raise RefusedError(
                "--from is not an https:// or http:// address. Give that of the folder which holds baseline/ and "
                "updatefiles/. For files on disk, use `bulktag tag`."
            )
        # For messages, so without any password.
        self.address = str(base.copy_with(userinfo=b"", query=None)).rstrip("/")
        self._closed = threading.Event()
        self._client = httpx.Client(
            base_url=base,
            headers={"User-Agent": f"bulktag/{version('bulktag')}", "Accept-Encoding": "identity"},
            limits=httpx.Limits(max_connections=CONNECTIONS),
            timeout=TIMEOUT_SECONDS,
            follow_redirects=True,
        )

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def listing(self, folder: str) -> list[Listed]:
        page = etree.HTML(self._retrying(f"{folder}/", lambda: self._page(f"{folder}/")) or b" ")
        # Only a link's last part is used, so that a listing can lead neither elsewhere nor out of a folder.
        links = {a.get("href", "").rpartition("/")[2]: a.tail or "" for a in ([] if page is None else page.iter("a"))}
        return [
            Listed(folder, name, nlm, _listed_size(tail), f"{name}.md5" in links, " ".join(tail.split())[:100])
            for name, tail in links.items()
            if (nlm := nlm_name(name))
        ]

    def download(self, file: Listed, target: Path, keep_md5: bool) -> None:
        """Make `target` a copy of `file` that has its published checksum, unless it already is one."""
        path = f"{file.folder}/{file.name}"

        def attempt() -> None:
            side_file = self._page(f"{path}.md5")
            if not (expected := published_md5(side_file)):
                raise _SetbackError("its .md5 file holds no checksum", InputError)
            if not _has_md5(target, expected):
                self._copy(path, target, expected)
            if keep_md5:
                with atomic_write(Path(f"{target}.md5")) as copy:
                    copy.write(side_file)

        self._retrying(path, attempt)

    def gzip_trailer(self, file: Listed) -> str | None:
        """The file's last bytes in hexadecimal, if it is packed and the server will send them alone."""
        path = f"{file.folder}/{file.name}"

        def attempt() -> str | None:
            with self._get(path, {"Range": f"bytes=-{_TRAILER_BYTES}"}) as response:
                if response.status_code != httpx.codes.PARTIAL_CONTENT:
                    return None
                return next(response.iter_raw(_TRAILER_BYTES), b"").hex()

        return self._retrying(path, attempt) if path.lower().endswith(".gz") else None

    def _copy(self, path: str, target: Path, expected: str) -> None:
        md5 = hashlib.md5(usedforsecurity=False)
        with self._get(path) as response, atomic_write(target) as copy:
            for block in response.iter_raw():  # raw, as some servers call a .gz file an encoding
                self._stop_if_closed()
                md5.update(block)
                copy.write(block)
            if md5.hexdigest() != expected:
                raise _SetbackError("does not match the checksum in its .md5 file", InputError)

    def _page(self, path: str) -> bytes:
        page = bytearray()
        with self._get(path) as response:
            for block in response.iter_bytes():
                page += block
                if len(page) > _PAGE_BYTES:
                    raise InputError(f"{self.address}/{path}: larger than {_PAGE_BYTES >> 20} MB. Check the address.")
        return bytes(page)

    @contextmanager
    def _get(self, path: str, headers: dict[str, str] | None = None) -> Iterator[httpx.Response]:
        self._stop_if_closed()
        try:
            with self._client.stream("GET", path, headers=headers) as response:
                answer = f"the server answered {response.status_code} {response.reason_phrase}"
                if response.status_code in _BUSY:
                    wait = response.headers.get("Retry-After", "")
                    raise _SetbackError(answer, wait=int(wait[:9]) if wait.isdecimal() else 0)
                if response.status_code not in (httpx.codes.OK, httpx.codes.PARTIAL_CONTENT):
                    error = NotFoundError if response.status_code == httpx.codes.NOT_FOUND else UnreachableError
                    raise error(f"{self.address}/{path}: {answer}. Check the address, or try again later.")
                yield response
        except httpx.RequestError as error:
            raise _SetbackError(f"the connection failed ({error or type(error).__name__})") from None

    def _retrying(self, path: str, attempt: Callable[[], Result]) -> Result:
        def pause(state: tenacity.RetryCallState) -> float:
            setback = state.outcome and state.outcome.exception()
            assert isinstance(setback, _SetbackError)
            seconds = max(FIRST_WAIT_SECONDS * 2.0 ** (state.attempt_number - 1), setback.wait)
            if state.attempt_number < ATTEMPTS and not self._closed.is_set():
                log.info("%s/%s: %s. Trying again.", self.address, path, setback)
            return min(seconds, _LONGEST_WAIT_SECONDS)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_SetbackError),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=pause,
            sleep=tenacity.sleep_using_event(self._closed),
            reraise=True,
        )
        try:
            return retrying(attempt)
        except _SetbackError as setback:
            message = f"{self.address}/{path}: {setback}, {ATTEMPTS} times over. Run the same command again later."
            raise setback.lasting(message) from None

    def _stop_if_closed(self) -> None:
        if self._closed.is_set():
            raise BulktagError(f"{self.address}: the run has ended.")


def _listed_size(line_end: str) -> int:
    found = _LISTED_SIZE.search(line_end)
    return int(float(found[1]) * 1024 ** " KMG".index(found[2] or " ")) if found else 0


def _has_md5(path: Path, expected: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest() == expected
