"""CoNLL: a line for each token, with its label last, and an empty line between sentences."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from bulktag.readers.textfile import numbered_lines
from bulktag.training.corpora.documents import Document, Problems, from_tokens, token_spans

_LABEL = re.compile(r"O|[BIESLU](?:[-_].+)?", re.IGNORECASE)


def is_token_line(line: str) -> bool:
    cells = line.split()
    return len(cells) > 1 and _LABEL.fullmatch(cells[-1]) is not None


def read_conll(path: Path) -> list[Document]:
    """A document for each sentence; its ID is its number from 1."""
    return [_sentence(str(number), rows) for number, rows in enumerate(_sentences(path), 1)]


def _sentences(path: Path) -> Iterator[list[list[str]]]:
    with Problems(path) as problems:
        for _, lines in groupby(numbered_lines(path), lambda numbered: bool(numbered[1].strip())):
            rows = []
            for number, line in lines:
                if is_token_line(line):
                    rows.append(line.split())
                elif line.strip() and not line.startswith(("#", "-DOCSTART-")):
                    problems.report(number, "not a token followed by a label such as O, B-GENE or I-GENE; line skipped")
            if rows := [row for row in rows if row[0] != "-DOCSTART-"]:
                yield rows


def _sentence(identifier: str, rows: list[list[str]]) -> Document:
    words = [row[0] for row in rows]
    # Between the token and its label, other tools put offsets or placeholders.
    tagged = all(len(row) > 2 and not row[1].isdigit() for row in rows) and any(row[1] not in "_-" for row in rows)
    document = from_tokens(identifier, words, [row[1] for row in rows] if tagged else None)
    start, previous = None, "O"
    spans = token_spans(words)
    for index, label in enumerate([*(row[-1].upper() for row in rows), "O"]):
        if start is not None and (label[0] in "OBSU" or previous[0] in "ESLU" or label[2:] != previous[2:]):
            document.mark((start, spans[index - 1][1]), previous[2:] or "gene")
            start = None
        if start is None and label != "O":
            start = spans[index][0]
        previous = label
    return document
