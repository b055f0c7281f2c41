"""From a recipe to a model."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bulktag.core.errors import InputError, RefusedError
from bulktag.lexicon.lexicon import load_lexicon
from bulktag.readers.pubmed import is_pubmed_name, read_records
from bulktag.readers.settings import read_settings_text
from bulktag.taggers.brill_bayes import BrillBayesTables
from bulktag.taggers.catalog import BUNDLED_LEXICON
from bulktag.taggers.model import Model, pack_findings
from bulktag.taggers.two_pass import TwoPassTables
from bulktag.training.brill_bayes import train_brill_bayes
from bulktag.training.corpora import Document, read_corpus
from bulktag.training.overlap import fingerprints
from bulktag.training.recipe import BrillBayesRecipe, DictionaryRecipe, parse_recipe


def train(recipe_file: Path, data: Path, embed_lexicon: bool = True) -> Model:
    """Train as the recipe says; its paths are relative to `data`.

    Unless `embed_lexicon`, a model trained with the bundled lexicon works only beside that very lexicon.
    """
    text = read_settings_text(recipe_file)
    recipe = parse_recipe(text, str(recipe_file))
    lexicon = load_lexicon(data / recipe.lexicon if recipe.lexicon else BUNDLED_LEXICON)
    names = lexicon.names if embed_lexicon or recipe.lexicon else None
    if isinstance(recipe, DictionaryRecipe):
        return Model(None, names, None, text, [], fingerprints([]), pack_findings({}))

    corpora = {name: _read(data, name) for name in recipe.corpora}
    if not any(document.genes for corpus in corpora.values() for document in corpus):
        raise RefusedError(f"{recipe_file}: its corpora mark no gene. Check the names of their types.")
    tables: BrillBayesTables | TwoPassTables
    if isinstance(recipe, BrillBayesRecipe):
        tables, findings = train_brill_bayes(recipe, list(corpora.values()), lexicon.names)
        unlabelled = []
    else:
        train_two_pass = _crf_trainer(recipe_file)
        negatives = {name: _read(data, name) for name in recipe.negatives}
        texts = {name: _read_unlabelled(data, name) for name in recipe.unlabelled}
        unlabelled = [_describe(name, documents) for name, documents in texts.items()]
        plain = [document.text for documents in texts.values() for document in documents]
        tables, findings = train_two_pass(recipe, corpora, list(negatives.values()), plain, lexicon.names)
        corpora |= negatives
    seen = fingerprints(document for corpus in corpora.values() for document in corpus)
    described = [_describe(name, corpus) for name, corpus in corpora.items()] + unlabelled
    return Model(tables, names, lexicon.names_digest, text, described, seen, pack_findings(findings))


def _crf_trainer(recipe_file: Path) -> Any:
    try:
        from bulktag.training.two_pass import train_two_pass
    except ModuleNotFoundError as error:
        raise RefusedError(
            f"{recipe_file}: training a CRF needs {error.name}. Install bulktag with its extra `train`."
        ) from None
    return train_two_pass


@contextmanager
def _source(data: Path, name: str) -> Iterator[Path]:
    if not (data / name).exists():
        raise RefusedError(f"{data / name}: no such file or folder. Give as --data the folder that holds {name}.")
    try:
        yield data / name
    except InputError as error:
        raise RefusedError(str(error)) from None


def _read(data: Path, name: str) -> list[Document]:
    with _source(data, name) as path:
        return read_corpus(path)


def _read_unlabelled(data: Path, name: str) -> list[Document]:
    documents = []
    with _source(data, name) as source:
        for path in sorted(filter(is_pubmed_name, source.iterdir())) if source.is_dir() else [source]:
            with path.open("rb") as file:
                rows = (row for batch in read_records(file, str(path)) for row in batch.to_pylist())
                documents += [Document(str(row["pmid"]), f"{row['title']} {row['abstract']}") for row in rows]
    return documents


def _describe(name: str, documents: list[Document]) -> dict[str, Any]:
    content = ascii([(document.text, [gene.span for gene in document.genes]) for document in documents])
    return {
        "corpus": name,
        "documents": len(documents),
        "mentions": sum(len(document.genes) for document in documents),
        "sha256": hashlib.sha256(content.encode()).hexdigest(),
    }
