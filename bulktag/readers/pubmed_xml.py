"""PubMed XML to fields: the byte filter follows the tags, and lxml checks the rest and words the faults."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

from lxml import etree

from bulktag.readers import xml_filter
from bulktag.readers.records import DOWNLOAD_AGAIN, MAX_DEPTH, MAX_ODD_TAG_BYTES, UnreadableError
from bulktag.readers.refusals import server_reply
from bulktag.readers.stream import declared_encoding
from bulktag.readers.window import MAX_MATCH_BYTES, Window
from bulktag.readers.xml_paths import ROOTS

# These only find where the parts around the records end; lxml checks them.
_BLANK = rb"(?:[ \t\r\n]++|\xef\xbb\xbf)*+"
_ASIDE = rb"(?:[ \t\r\n]++|<!--.*?-->|<\?(?!xml\s).*?\?>)"
_QUOTED = rb"""(?:"[^"]*+"|'[^']*+')"""
_SUBSET = rb"\[(?:%s|%s|(?!<!--|<\?)[^\]])*+\]" % (_ASIDE, _QUOTED)
_DOCTYPE = rb"<!DOCTYPE(?:%s|%s|[^\[>])*+>" % (_QUOTED, _SUBSET)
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
    window = Window(chunks)
    encodings: set[str] = set()
    while True:
        prolog, root = _read_prolog(window)
        encodings.add(declared_encoding(prolog))
        if len(encodings) > 1:
            raise UnreadableError(f"joins documents in different encodings at line {window.line}. Tag them apart.")
        if not prolog.endswith(b"/>"):
            yield from _read_children(window, root)
        if not _read_epilog(window):
            return


def _read_prolog(window: Window) -> tuple[bytes, bytes]:
    """Read to the end of the root's start tag. Returns all that, and the root's name."""
    found = window.match(_PROLOG)
    if not found and window.end - window.at >= MAX_MATCH_BYTES:
        raise _refusal(window, f"no root element in {MAX_MATCH_BYTES // 1000} kB of text that starts")
    if not found:
        raise _refusal(window, "text that is cut short or is not PubMed XML")
    prolog, root = bytes(found["xml"]), bytes(found["root"])
    window.at = found.start("xml")
    if root not in ROOTS:
        raise _refusal(window, f"the root element <{root[:60].decode(errors='replace')}>, not <PubmedArticleSet>,")
    if b"<!ENTITY" in prolog:
        raise _refusal(window, "entities of its own, which are never expanded, in the document")
    _check(window, prolog if prolog.endswith(b"/>") else b"%b</%b>" % (prolog, root))
    window.at = found.end()
    return prolog, root


def _read_children(window: Window, root: bytes) -> Iterator[bytes]:
    byte_filter = xml_filter.ByteFilter()
    while True:
        last_tag = window.data.rfind(b"<", window.at, window.end)
        if last_tag >= 0:
            outcome, stop, fields, doubtful = byte_filter.run(window.array, window.at, last_tag)
            if outcome == xml_filter.MALFORMED or (doubtful and _first_fault(b"<r>%b</r>" % doubtful)):
                raise _malformed(window, root)
            window.at = stop
            if outcome != xml_filter.FINE:
                raise _past_limit(window, outcome)
            yield fields
            if window.data.startswith(b"</", stop, window.end):
                return _read_end_tag(window, root)
        if not window.extend():
            raise _unfinished(window, root)


def _read_end_tag(window: Window, root: bytes) -> None:
    tag = window.match(_END_TAG)
    if not tag or tag[1] != root:
        raise _malformed(window, root)
    window.at = tag.end()


def _read_epilog(window: Window) -> bool:
    """Read what may follow a root, and tell whether the file goes on."""
    while (epilog := window.match(_EPILOG)) and epilog[0]:
        _check(window, b"<r/>" + epilog[0].replace(b"\xef\xbb\xbf", b""))
        window.at = epilog.end()
    return window.at < window.end


class _NoTree:
    def close(self) -> None:
        pass


def _first_fault(xml: bytes) -> Any:
    """lxml's first complaint, if any. Namespaces are left out of it, since NLM's DTD may be what declares them."""
    # It loads no DTD, fetches nothing and expands no entity. Sizes are limited before they reach it.
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, huge_tree=True, target=cast(Any, _NoTree()))
    with suppress(etree.XMLSyntaxError):
        etree.fromstring(xml, parser)
    errors = cast(Any, parser).error_log.filter_from_errors()
    return next((error for error in errors if error.domain_name != "NAMESPACE"), None)


def _check(window: Window, xml: bytes) -> None:
    """`xml` starts on the window's line."""
    if fault := _first_fault(xml):
        line, cause = window.line + fault.line - 1, " ".join(re.sub(r" line \d+", "", fault.message).split())
        raise UnreadableError(f"is not well-formed XML at line {line}: {cause[:200]}. {DOWNLOAD_AGAIN}")


def _malformed(window: Window, root: bytes) -> UnreadableError:
    """Parse the window as it stands in the file, for the true line and cause."""
    _check(window, b"<%b>%b" % (root, bytes(window.data[window.at : window.end])))
    return UnreadableError(f"is not well-formed XML after line {window.line}. {DOWNLOAD_AGAIN}")


def _unfinished(window: Window, root: bytes) -> UnreadableError:
    if window.data[window.at : window.end].rstrip().endswith(b"</%b>" % root):
        return _malformed(window, root)
    window.at = window.end
    return UnreadableError(f"is cut short: it ends at line {window.line}, before </{root.decode()}>. {DOWNLOAD_AGAIN}")


def _past_limit(window: Window, outcome: int) -> UnreadableError:
    if outcome == xml_filter.NOT_A_RECORD:
        tag = window.head()[:60].partition(b">")[0].decode(errors="replace")
        return _refusal(window, f"{tag}>, which is not a PubMed record,")
    excess = {
        xml_filter.TOO_DEEP: f"nests elements over {MAX_DEPTH} deep",
        xml_filter.TOO_ODD: f"holds over {MAX_ODD_TAG_BYTES // 10**6} MB of tags unlike PubMed's",
    }
    return UnreadableError(f"has a record at line {window.line} that {excess[outcome]}. Remove that record.")


def _refusal(window: Window, found: str) -> UnreadableError:
    """Something else stands where PubMed's XML should. A server's reply in its place is named as such."""
    cause = server_reply(window.head()) or found
    return UnreadableError(f"has {cause} at line {window.line}. Download the records again, as PubMed XML.")
