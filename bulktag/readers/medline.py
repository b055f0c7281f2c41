"""The text that PubMed saves as "PubMed" format (`.nbib`, `.txt`), also known as MEDLINE format, to fields."""

import codecs
import re
from collections.abc import Iterator

from bulktag.readers.fields import SEPARATOR, Field
from bulktag.readers.records import DOWNLOAD_AGAIN, MAX_RECORD_BYTES, UnreadableError
from bulktag.readers.refusals import server_reply

_RECORD_START = b"\nPMID-"
_SAVED_STARTS = [end + mark + b"PMID-" for mark in (b"", codecs.BOM_UTF8) for end in (b"\n", b"\r")]
_SOURCE = b"\nSO  -"
_LEADS = {field: SEPARATOR + bytes([field]) for field in Field}
_SIMPLE_TAGS = {
    b"PMID": _LEADS[Field.RECORD] + _LEADS[Field.VERSION] + _LEADS[Field.PMID],
    b"DP  ": _LEADS[Field.DATE],
    b"TA  ": _LEADS[Field.JOURNAL],
    b"TI  ": _LEADS[Field.TITLE],
    b"TT  ": _LEADS[Field.VERNACULAR_TITLE],
    b"BTI ": _LEADS[Field.BOOK_TITLE],
    b"PT  ": _LEADS[Field.PUBLICATION_TYPE],
}
_VALUE = rb"[^\n]*+(?:\n++[ \t][^\n]*+)*+"
_WANTED = re.compile(rb"\n(%s|AB  |OAB )-(%s)(?:\n++OABL-([^\n]*+))?" % (b"|".join(_SIMPLE_TAGS), _VALUE))
_STRAY_LINE = re.compile(rb"\n(?![A-Z][A-Z0-9 ]{3}-|[ \t\n]|\Z)")
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_ONCE_A_RECORD = (b"TI  ", b"DP  ")

# This format runs the labels into the abstract. One is capitals and a colon at the start of a sentence; it must have a
# word that is too long for a gene symbol, or one of the short words that labels use.
_LABEL = re.compile(rb"""[.?!)\]"]\s++([A-Z][A-Z\s,&/()'-]{1,80}[A-Z)]):\s""")
_LABEL_WORD = re.compile(rb"[A-Z]{6}|\b(?:AIMS?|GOALS?|CASES?|DATA|STUDY|WHAT|MAIN)\b")


def is_medline(head: bytes) -> bool:
    return re.match(rb"(\s*[\r\n])?PMID-", head.removeprefix(codecs.BOM_UTF8)) is not None


def medline_fields(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The fields of whole records."""
    # Each line starts with its line feed, so that patterns begin with a literal, which they find quickly.
    rest, line, has_sources = b"\n", 0, False
    for chunk in chunks:
        rest += chunk
        cut = _last_record(rest)
        text, rest = _tidy(rest[:cut]), rest[cut:]
        yield _read(text, line)
        line += text.count(b"\n")
        has_sources = has_sources or _SOURCE in text
        if len(rest) > MAX_RECORD_BYTES:
            raise UnreadableError.oversized(line + 1)
    text = _tidy(rest)
    yield _read(text, line)
    # Nothing marks the end of the file, but PubMed ends each article with its source.
    last = text[text.rfind(_RECORD_START) :]
    if (has_sources or _SOURCE in text) and _SOURCE not in last and b"\nBTI -" not in last:
        line += text.rstrip().count(b"\n")
        raise UnreadableError(f"is cut short: it ends at line {line}, before the record's SO field. {DOWNLOAD_AGAIN}")


def _last_record(text: bytes) -> int:
    """Where the line end before the last record starts, or else 0."""
    at = 0
    for start in _SAVED_STARTS:
        at = max(at, text.rfind(start, at))
    return at - 1 if text[at - 1 : at + 1] == b"\r\n" else at


def _tidy(text: bytes) -> bytes:
    """Make line ends alike, and drop the byte order marks of files that were appended."""
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace(b"\n" + codecs.BOM_UTF8, b"\n")


def _read(text: bytes, lines_before: int) -> bytes:
    def fault(at: int, cause: str, remedy: str) -> UnreadableError:
        line = lines_before + text.count(b"\n", 0, at + 1)
        return UnreadableError(f"has {cause} at line {line}. {remedy}")

    try:
        text.decode()
    except UnicodeDecodeError as error:
        raise fault(error.start, "text that is not UTF-8", "Save it as UTF-8, or download it again.") from None
    if controls := [at for at in map(text.find, _CONTROLS) if at >= 0]:
        raise fault(min(controls), "a control character", DOWNLOAD_AGAIN)
    if stray := _STRAY_LINE.search(text):
        reply = server_reply(text[stray.end() : stray.end() + 2000])
        raise fault(stray.start(), reply or "text that is neither a field nor the rest of one", DOWNLOAD_AGAIN)

    fields, seen = bytearray(), set[bytes]()
    for found in _WANTED.finditer(text):
        tag, value, language = found.groups(b"")
        if tag == b"PMID":
            seen.clear()
        elif tag in seen:
            cause = f"a second {tag.decode().strip()} field in one record, so a record without its PMID line,"
            raise fault(found.start(), cause, DOWNLOAD_AGAIN)
        elif tag in _ONCE_A_RECORD:
            seen.add(tag)
        if tag == b"AB  ":
            fields += _parts(value, Field.ABSTRACT_PART)
        elif tag == b"OAB ":
            fields += _LEADS[Field.OTHER_LANGUAGE] + language + _parts(value, Field.OTHER_PART)
        else:
            fields += _SIMPLE_TAGS[tag] + value
    return bytes(fields)


def _parts(abstract: bytes, kind: Field) -> bytearray:
    # The start of the abstract counts as the end of a sentence.
    text, start = b". " + abstract, len(". ")
    fields, label = bytearray(), b""
    for found in _LABEL.finditer(text):
        if _LABEL_WORD.search(found[1]):
            fields += _LEADS[Field.LABEL] + label + _LEADS[kind] + text[start : found.start(1)]
            label, start = found[1], found.end()
    return fields + _LEADS[Field.LABEL] + label + _LEADS[kind] + text[start:]
