"""Receipts: each says that a file of staged events is whole, so that a later run need not tag its inputs again."""

import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bulktag.core.errors import RefusedError
from bulktag.dataset import state
from bulktag.dataset.checksums import is_intact
from bulktag.dataset.manifest import Input


class Piece(NamedTuple):
    """A batch of staged events, sorted by PMID and within one range."""

    first: int
    last: int
    nbytes: int  # in memory
    offset: int
    sizes: list[int]  # of its blobs in the file


@dataclass
class Receipt:
    recipe: str  # stands for the release and the settings that tagged the events
    slots: int  # one for each file that was tried
    inputs: dict[int, Input] = field(default_factory=dict)  # by slot; the other slots' files failed
    pieces: list[Piece] = field(default_factory=list)
    checksum: str = ""
    name: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def events_file(self) -> str:
        return f"{self.name}.events"

    @property
    def own_file(self) -> str:
        return f"{self.name}.receipt"


def read_receipts(work: Path) -> list[Receipt]:
    """The receipts in a work folder whose events are as they were written."""
    receipts = []
    for path in sorted(work.glob("*.receipt")):
        try:
            receipt = state.load(path, Receipt)
        except RefusedError:
            continue  # its inputs are tagged again
        if receipt and is_intact(work / receipt.events_file, receipt.checksum):
            receipts.append(receipt)
    return receipts
