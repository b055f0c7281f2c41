"""Another tool's mentions, in the annotation format of the corpus that they were made on."""

from pathlib import Path

from bulktag.core.errors import InputError
from bulktag.readers.textfile import first_lines
from bulktag.training.corpora import biocreative, conll, pubtator
from bulktag.training.corpora.documents import Annotation, Document


def read_predictions(path: Path, corpus: Path, documents: list[Document]) -> list[list[Annotation]]:
    """The predicted genes of each of the `documents` that were read from `corpus`."""
    lines = [line for line in first_lines(path) if line.strip()]
    if not lines:
        return [[] for _ in documents]
    if corpus.is_dir():
        predictions: list[list[Annotation]] = [[] for _ in documents]
        for index, span in biocreative.read_mentions(path, documents):
            predictions[index].append(Annotation(*span))
        return predictions
    if documents[0].title_end is None:
        _expect(any(map(conll.is_token_line, lines)), path, "CoNLL lines")
        return _align(path, conll.read_conll(path), documents)
    is_pubtator = any(pubtator.TEXT_LINE.fullmatch(line) or pubtator.MENTION_LINE.fullmatch(line) for line in lines)
    _expect(is_pubtator, path, "PubTator lines")
    predicted = pubtator.read_pubtator(path, documents)
    identifiers = {line.replace("|", "\t").partition("\t")[0] for line in lines}
    marked = any(document.genes for document in predicted[: len(documents)])
    _expect(marked or any(document.id in identifiers for document in documents), path, "documents of this corpus")
    return _align(path, predicted[: len(documents)], documents)


def _expect(holds: bool, path: Path, what: str) -> None:
    if not holds:
        raise InputError(f"{path}: holds no {what}. Give predictions on this corpus, in the corpus's own format.")


def _align(path: Path, predicted: list[Document], documents: list[Document]) -> list[list[Annotation]]:
    for ours, theirs in zip(documents, predicted, strict=False):
        # Text that was only respelled keeps its length and its offsets.
        if (ours.tokens, len(ours.text.rstrip())) != (theirs.tokens, len(theirs.text.rstrip())):
            raise InputError(
                f"{path}: the text of document {ours.id[:80]} is not the corpus's. Tag the corpus's own text."
            )
    if len(predicted) != len(documents):
        raise InputError(f"{path}: {len(predicted)} sentences, but the corpus has {len(documents)}. Tag them all.")
    return [document.genes for document in predicted]
