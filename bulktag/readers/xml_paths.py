"""Where PubMed's XML keeps each field, and the same as a state machine for the byte filter."""

from typing import Any, NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.blocks import BLOCK, as_blocks
from bulktag.readers.fields import Field

ROOTS = (b"PubmedArticleSet", b"MedlineCitationSet", b"PubmedBookArticleSet", b"BookDocumentSet")


class Element(NamedTuple):
    """On opening, an element gives the field `opens`, holding its `attribute`; then the field `text`."""

    text: int = 0
    opens: int = 0
    attribute: str = ""
    children: dict[str, Any] = {}  # noqa: RUF012


def _holding(opens: int = 0, attribute: str = "", **children: Element) -> Element:
    return Element(0, opens, attribute, children)


_PMID = Element(Field.PMID, Field.VERSION, "Version")
_DATE = _holding(Year=Element(Field.DATE), MedlineDate=Element(Field.DATE))
_TYPE = Element(Field.PUBLICATION_TYPE)
_PROSE = {
    "ArticleTitle": Element(Field.TITLE),
    "VernacularTitle": Element(Field.VERNACULAR_TITLE),
    "Abstract": _holding(AbstractText=Element(Field.ABSTRACT_PART, Field.LABEL, "Label")),
}
_CITATION = _holding(
    PMID=_PMID,
    Article=Element(
        children={
            "Journal": _holding(JournalIssue=_holding(PubDate=_DATE), ISOAbbreviation=Element(Field.ISO_JOURNAL)),
            "PublicationTypeList": _holding(PublicationType=_TYPE),
            **_PROSE,
        }
    ),
    MedlineJournalInfo=_holding(MedlineTA=Element(Field.JOURNAL)),
    OtherAbstract=_holding(
        Field.OTHER_LANGUAGE, "Language", AbstractText=Element(Field.OTHER_PART, Field.LABEL, "Label")
    ),
)
_BOOK = Element(
    children={
        "PMID": _PMID,
        "Book": _holding(BookTitle=Element(Field.BOOK_TITLE), PubDate=_DATE),
        "PublicationType": _TYPE,
        **_PROSE,
    }
)
_DELETIONS = _holding(PMID=_PMID._replace(text=Field.DELETED_PMID))
_ROOT = _holding(
    PubmedArticle=_holding(Field.RECORD, MedlineCitation=_CITATION),
    PubmedBookArticle=_holding(Field.RECORD, BookDocument=_BOOK),
    MedlineCitation=_CITATION._replace(opens=Field.RECORD),
    BookDocument=_BOOK._replace(opens=Field.RECORD),
    DeleteCitation=_DELETIONS,
    DeleteDocument=_DELETIONS,
)

DROPPED, ROOT = 0, 1
# The columns of STATES. A state's children are a run of rows.
FIRST_CHILD, CHILDREN_END, NAME_LENGTH, ATTRIBUTE_LENGTH, OPENS, TEXT = range(6)
# NAMES holds two blocks for each state: its name, and that of its attribute.
NAME_STRIDE = 2 * BLOCK


def _tabulate() -> tuple[Array, Array]:
    elements = [("", Element()), ("", _ROOT)]
    rows, names = [], []
    for name, element in elements:
        first_child = len(elements)
        elements.extend(element.children.items())
        rows.append((first_child, len(elements), len(name), len(element.attribute), element.opens, element.text))
        names += [name.encode(), element.attribute.encode()]
    return np.array(rows, np.int64), as_blocks(*names)


STATES, NAMES = _tabulate()
