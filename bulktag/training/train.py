"""From a recipe to a model."""

import hashlib
from pathlib import Path
from typing import Any

from bulktag.core.errors import InputError, RefusedError
from bulktag.lexicon.lexicon import load_lexicon
from bulktag.taggers.catalog import BUNDLED_LEXICON
from bulktag.taggers.model import Model, pack_findings
from bulktag.training.brill_bayes import train_brill_bayes
from bulktag.training.corpora import Document, read_corpus
from bulktag.training.overlap import fingerprints
from bulktag.training.recipe import DictionaryRecipe, parse_recipe, read_recipe_text


def train(recipe_file: Path, data: Path, embed_lexicon: bool = True) -> Model:
    """Train as the recipe says; its paths are relative to `data`.

    Unless `embed_lexicon`, a model trained with the bundled lexicon works only beside that very lexicon.
    """
    text = read_recipe_text(recipe_file)
    recipe = parse_recipe(text, str(recipe_file))
    lexicon = load_lexicon(data / recipe.lexicon if recipe.lexicon else BUNDLED_LEXICON)
    names = lexicon.names if embed_lexicon or recipe.lexicon else None
    if isinstance(recipe, DictionaryRecipe):
        return Model(None, names, None, text, [], fingerprints([]), pack_findings({}))

    corpora = {name: _read(data, name) for name in recipe.corpora}
    documents = [document for corpus in corpora.values() for document in corpus]
    if not any(document.genes for document in documents):
        raise RefusedError(f"{recipe_file}: its corpora mark no gene. Check the names of their types.")
    tables, findings = train_brill_bayes(recipe, list(corpora.values()), lexicon.names)
    described = [_describe(name, corpus) for name, corpus in corpora.items()]
    return Model(tables, names, lexicon.names_digest, text, described, fingerprints(documents), pack_findings(findings))


def _read(data: Path, name: str) -> list[Document]:
    if not (data / name).exists():
        raise RefusedError(f"{data / name}: no such corpus. Give as --data the folder that holds {name}.")
    try:
        return read_corpus(data / name)
    except InputError as error:
        raise RefusedError(str(error)) from None


def _describe(name: str, documents: list[Document]) -> dict[str, Any]:
    content = ascii([(document.text, [gene.span for gene in document.genes]) for document in documents])
    return {
        "corpus": name,
        "documents": len(documents),
        "mentions": sum(len(document.genes) for document in documents),
        "sha256": hashlib.sha256(content.encode()).hexdigest(),
    }
