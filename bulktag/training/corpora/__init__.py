"""Reading annotated text: GENETAG, BioCreative II, PubTator and CoNLL."""

from pathlib import Path

from bulktag.core.errors import InputError
from bulktag.readers.textfile import first_lines
from bulktag.training.corpora.biocreative import read_folder
from bulktag.training.corpora.conll import is_token_line, read_conll
from bulktag.training.corpora.documents import Annotation, Document, Span
from bulktag.training.corpora.predictions import read_predictions
from bulktag.training.corpora.pubtator import TEXT_LINE, read_pubtator

__all__ = ["Annotation", "Document", "Span", "read_corpus", "read_predictions"]


def read_corpus(path: Path) -> list[Document]:
    """Read a corpus of any format. Bad lines are logged by file and line, and reading goes on."""
    documents = read_folder(path) if path.is_dir() else _read_file(path)
    if not documents:
        raise InputError(f"{path}: this corpus holds no text. Check that it was copied whole.")
    for document in documents:
        document.genes.sort()
    return documents


def _read_file(path: Path) -> list[Document]:
    lines = [line for line in first_lines(path) if line.strip()]
    if any(TEXT_LINE.fullmatch(line) for line in lines):
        return read_pubtator(path)
    if sum(map(is_token_line, lines)) > len(lines) / 2:
        return read_conll(path)
    raise InputError(
        f"{path}: not a PubTator or CoNLL file: it has neither ID|t|title lines nor a token and its label on each "
        "line, parted by white space. For GENETAG or BioCreative II, give the corpus's folder."
    )
