"""PubMed XML to fields: the byte filter follows the tags, and lxml decodes, checks and words the faults."""

import re
import secrets
from collections.abc import Iterator
from typing import Any

import numpy as np
from lxml import etree

from bulktag.readers import xml_filter
from bulktag.readers.blocks import BLOCK
from bulktag.readers.fields import SEPARATOR
from bulktag.readers.records import DOWNLOAD_AGAIN, MAX_DEPTH, MAX_ODD_TAG_BYTES, MAX_RECORD_BYTES, UnreadableError
from bulktag.readers.refusals import server_reply
from bulktag.readers.xml_paths import ROOTS

_PADDING = b"<" + bytes(2 * BLOCK)
_MAX_PROLOG_BYTES = 100_000
_BLANK = rb"(?:[ \t\r\n]++|\xef\xbb\xbf)*+"
_ASIDE = rb"(?:[ \t\r\n]++|<!--.*?-->|<\?(?!xml\s).*?\?>)"
_QUOTED = rb"""(?:"[^"]*+"|'[^']*+')"""
_DOCTYPE = rb"<!DOCTYPE(?:%s|\[(?:%s|%s|[^\]])*+\]|[^>])*+>" % (_QUOTED, _ASIDE, _QUOTED)
_ROOT_TAG = rb"<(?P<root>[^\s<>/!?]++)(?:%s|[^<>])*+>" % _QUOTED
_PROLOG = re.compile(
    rb"%s(?P<xml>(?:<\?xml\s.*?\?>)?+(?:%s|%s)*+%s)" % (_BLANK, _ASIDE, _DOCTYPE, _ROOT_TAG), re.DOTALL
)
_EPILOG = re.compile(rb"%s*+%s" % (_ASIDE, _BLANK), re.DOTALL)
_END_TAG = re.compile(rb"</([^\s>]*+)[ \t\r\n]*+>")


def is_xml(head: bytes) -> bool:
    return re.match(_BLANK + b"<", head) is not None


def xml_fields(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The fields of whole records, from one XML document or from several that were appended."""
    window = _Window(chunks)
    while True:
        root, empty = _read_prolog(window)
        if not empty:
            yield from _read_children(window, root)
        if not _read_epilog(window):
            return


class _Window:
    """The part of the file in hand: `data[at:end]` is yet to be read."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._lines_before = 0
        self.data = bytearray(_PADDING)
        self.at = self.end = 0

    @property
    def array(self) -> Any:
        return np.frombuffer(self.data, np.uint8)

    @property
    def line(self) -> int:
        return self._lines_before + xml_filter.count_lines(self.array, self.at) + 1

    def extend(self) -> bool:
        """Let go of what was read and take the next chunk, if there is one."""
        if self.end - self.at > MAX_RECORD_BYTES:
            raise UnreadableError.oversized(self.line)
        if chunk := next(self._chunks, b""):
            self._lines_before = self.line - 1
            self.data = bytearray().join((memoryview(self.data)[self.at : self.end], chunk, _PADDING))
            self.at, self.end = 0, len(self.data) - len(_PADDING)
        return bool(chunk)

    def match(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        """Match something that stands outside the records."""
        while self.end - self.at < _MAX_PROLOG_BYTES and self.extend():
            pass
        return pattern.match(self.data, self.at, min(self.end, self.at + _MAX_PROLOG_BYTES))


def _read_prolog(window: _Window) -> tuple[bytes, bool]:
    """Read to the end of the root's start tag. Returns its name and whether it closes itself."""
    prolog = window.match(_PROLOG)
    if not prolog:
        raise _refusal(window, "text that is not PubMed XML")
    root, empty = bytes(prolog["root"]), prolog[0].endswith(b"/>")
    if root.decode(errors="replace") not in ROOTS:
        raise _refusal(window, f"the root element <{root[:60].decode(errors='replace')}>, not <{ROOTS[0]}>,")
    window.at = prolog.start("xml")
    _check(window, bytes(prolog["xml"]) + (b"" if empty else b"</%s>" % root))
    window.at = prolog.end()
    return root, empty


def _read_children(window: _Window, root: bytes) -> Iterator[bytes]:
    # As in MIME, a random boundary is one that no text holds. Decoded fields are then parted by a byte that XML forbids.
    boundary = b"\x7f" + secrets.token_urlsafe(xml_filter.BOUNDARY_BYTES).encode()[: xml_filter.BOUNDARY_BYTES - 1]
    padded_boundary = np.frombuffer(bytearray(boundary.ljust(BLOCK)), np.uint8)
    parser = _parser()
    while True:
        last_tag = window.data.rfind(b"<", window.at, window.end)
        if last_tag >= 0:
            kept, doubtful = np.empty((2, (last_tag - window.at) * xml_filter.GROWTH + 2 * BLOCK), np.uint8)
            outcome, stop, kept_size, doubtful_size = xml_filter.filter_records(
                window.array, window.at, last_tag, padded_boundary, kept, doubtful
            )
            if outcome == xml_filter.MALFORMED:
                raise _malformed(window, root)
            try:
                tree = etree.fromstring(b"<r><k>%b</k>%b</r>" % (kept[:kept_size], doubtful[:doubtful_size]), parser)
            except etree.XMLSyntaxError:
                raise _malformed(window, root) from None
            window.at = stop
            if outcome != xml_filter.FINE:
                raise _past_limit(window, outcome)
            yield etree.tostring(tree[0], method="text", encoding="utf-8", with_tail=False).replace(boundary, SEPARATOR)
            if window.data.startswith(b"</", stop):
                return _read_end_tag(window, root)
        if not window.extend():
            raise UnreadableError(f"is cut short: what starts at line {window.line} never ends. {DOWNLOAD_AGAIN}")


def _read_end_tag(window: _Window, root: bytes) -> None:
    tag = window.match(_END_TAG)
    if not tag or tag[1] != root:
        raise _malformed(window, root)
    window.at = tag.end()


def _read_epilog(window: _Window) -> bool:
    """Read what may follow a root, and tell whether the file goes on."""
    while (epilog := window.match(_EPILOG)) and epilog[0]:
        _check(window, b"<r/>" + epilog[0].replace(b"\xef\xbb\xbf", b""))
        window.at = epilog.end()
    return window.at < window.end


def _parser(target: Any = None) -> Any:
    """It loads no DTD, fetches nothing and expands no entity. Sizes are limited before they reach it."""
    return etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
        target=target,
    )


class _NoTree:
    def close(self) -> None:
        pass


def _check(window: _Window, xml: bytes) -> None:
    """Raise lxml's first complaint about `xml`, which starts on the window's line."""
    parser = _parser(_NoTree())
    try:
        etree.fromstring(xml, parser)
    except etree.XMLSyntaxError:
        for error in parser.error_log.filter_from_fatals():
            line, cause = window.line + error.line - 1, " ".join(re.sub(r" line \d+", "", error.message).split())
            raise UnreadableError(f"is not well-formed XML at line {line}: {cause[:200]}. {DOWNLOAD_AGAIN}") from None


def _malformed(window: _Window, root: bytes) -> UnreadableError:
    """Parse the window as it stands in the file, for the true line and cause."""
    _check(window, b"<%b>%b" % (root, window.data[window.at : window.end]))
    return UnreadableError(f"is not well-formed XML after line {window.line}. {DOWNLOAD_AGAIN}")


def _past_limit(window: _Window, outcome: int) -> UnreadableError:
    if outcome == xml_filter.NOT_A_RECORD:
        tag = window.data[window.at : window.at + 60].partition(b">")[0].decode(errors="replace")
        return _refusal(window, f"{tag}>, which is not a PubMed record,")
    excess = {
        xml_filter.TOO_DEEP: f"nests elements over {MAX_DEPTH} deep",
        xml_filter.TOO_ODD: f"holds over {MAX_ODD_TAG_BYTES // 10**6} MB of tags unlike PubMed's",
    }
    return UnreadableError(f"has a record at line {window.line} that {excess[outcome]}. Remove that record.")


def _refusal(window: _Window, found: str) -> UnreadableError:
    """Something else stands where PubMed's XML should. A server's reply in its place is named as such."""
    head = bytes(window.data[window.at : min(window.end, window.at + 2000)])
    cause = server_reply(head) or found
    return UnreadableError(f"has {cause} at line {window.line}. Download the records again, as PubMed XML.")
