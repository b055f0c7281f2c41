"""Naming the files that users bring in place of PubMed's records."""

import codecs
import re

from bulktag.readers.records import DOWNLOAD_AGAIN, UnreadableError

_SAVE_AS_PUBMED = 'In PubMed, choose Save and then the format "PubMed".'
_ERROR_REPLY = re.compile(rb'(?:<ERROR>|\A\s*\{\s*"error"\s*:\s*"|\A\s*Error:)([^<"]{0,300})', re.IGNORECASE)
_LOOKALIKES = {
    rb"\Z": f"is empty. {DOWNLOAD_AGAIN}",
    rb"PK\x03\x04|BZh[1-9]|\xfd7zXZ|\x28\xb5\x2f\xfd|\x1f\x8b|.{257}ustar": (
        "is an archive or is compressed in another way than once with gzip. Unpack it first."
    ),
    rb'(?:[^\n]*\n){0,5}"?PMID"?[,;\t]"?Title': f"is PubMed's CSV format, which holds no abstracts. {_SAVE_AS_PUBMED}",
    rb"(?:PMID\s+)?\d[\d\s,]*\Z": f"is a list of PMIDs, which holds no abstracts. {_SAVE_AS_PUBMED}",
    rb"1: ": f"is PubMed's Summary format, which holds no abstracts. {_SAVE_AS_PUBMED}",
    rb"1\. |.*\nPMID: \d": f"is PubMed's Abstract format, which does not mark titles and abstracts. {_SAVE_AS_PUBMED}",
    rb"TY  - ": f"is in RIS format, as reference managers write it. {_SAVE_AS_PUBMED}",
}


def server_reply(head: bytes) -> str | None:
    """What a server sent instead of records, if `head` is the start of that."""
    if error := _ERROR_REPLY.search(head):
        return f'an error reply from E-utilities ("{" ".join(error[1].decode(errors="replace").split())}")'
    if re.search(rb"<(!doctype\s+)?html[\s>]", head, re.IGNORECASE):
        return "an HTML page, probably a server's error page,"
    if b"<eSearchResult" in head or b"<eSummaryResult" in head:
        return "a reply from ESearch or ESummary, which unlike EFetch give no abstracts,"
    return None


def unknown_format(head: bytes) -> UnreadableError:
    if reply := server_reply(head):
        return UnreadableError(f"has {reply} in place of records. {DOWNLOAD_AGAIN}")
    head = head.removeprefix(codecs.BOM_UTF8).lstrip()
    causes = (cause for pattern, cause in _LOOKALIKES.items() if re.match(pattern, head, re.DOTALL))
    other = 'is neither PubMed XML nor in the format "PubMed" (.nbib). To tag other text, use `bulktag text --file`.'
    return UnreadableError(next(causes, other))
