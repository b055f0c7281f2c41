"""Training the `crf` model: CRFs with CRFsuite, then the judge on what they propose for text they have not seen."""

import logging
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from bulktag.core.arrays import Array, from_list
from bulktag.core.errors import RefusedError
from bulktag.core.hashing import HashIndex, distinct, index_hashes
from bulktag.lexicon.lexicon import Names
from bulktag.taggers.document import Pool
from bulktag.taggers.evidence import EVIDENCE
from bulktag.taggers.judge import Judge
from bulktag.taggers.spans import spelling_hashes
from bulktag.taggers.two_pass import FirstPass, TwoPassTables, case_for_each
from bulktag.text.tokens import tokenize
from bulktag.text.vocabulary import Vocabulary
from bulktag.training.corpora import Document
from bulktag.training.crf_design import Design, Part, prepare
from bulktag.training.crfsuite import Weights, fit
from bulktag.training.recipe import CrfRecipe, CrfSettings, JudgeSettings
from bulktag.training.word_classes import learn_classes

_UNKNOWN = -1

log = logging.getLogger(__name__)


def train_two_pass(
    recipe: CrfRecipe,
    corpora: Mapping[str, Sequence[Document]],
    negatives: Sequence[Sequence[Document]],
    unlabelled: Sequence[str],
    names: Names,
) -> tuple[TwoPassTables, dict[str, Any]]:
    """`negatives` are corpora that mark what is no gene, and leave their genes unmarked."""
    every = [*corpora.values(), *negatives]
    folds = _folds(every, recipe.judge.folds)
    log.info("Clustering words.")
    texts = [*unlabelled, *(document.text for corpus in every for document in corpus)]
    classes = learn_classes(texts, [document for corpus in negatives for document in corpus], recipe.crf.clusters)
    vocabulary = Vocabulary()
    parts = prepare(every, names, vocabulary)
    design = Design(recipe.crf, parts[: len(corpora)], classes, names, vocabulary)

    log.info(
        "Training a CRF on %s tokens, and %d on parts of them.", f"{len(design.sequences.labels):,}", recipe.judge.folds
    )
    sizes = [np.diff(part.corpus.batch.text_sentences) for part in parts[: len(corpora)]]
    sentence_folds = np.concatenate(list(map(np.repeat, folds, sizes)))
    chosen = [np.flatnonzero(sentence_folds != fold) for fold in range(-1, recipe.judge.folds)]
    if not all(map(len, chosen)):
        raise RefusedError(f"The corpora are too small for {recipe.judge.folds} folds. Add documents.")
    whole, *blind = _fit_all(design, chosen, recipe.crf)

    log.info("Training the judge.")
    evidence, verdicts = [np.empty((0, len(EVIDENCE)), np.float32)], [np.empty(0, int)]
    ignored = [name in recipe.judge.ignore for name in corpora] + [False] * len(negatives)
    for fold, weights in enumerate(blind):
        first_pass = FirstPass(design.compile(weights), names, vocabulary)
        for index in np.flatnonzero(np.logical_not(ignored)).tolist():
            batch = parts[index].corpus.batch
            if not (proposal := first_pass.propose(batch, parts[index].inputs)):
                continue
            pool, rows = case_for_each(batch, proposal)
            verdict = _verdicts(parts[index], pool, genes_marked=index < len(corpora))
            usable = (folds[index][pool.text] == fold) & (verdict != _UNKNOWN)
            evidence.append(rows[usable])
            verdicts.append(verdict[usable])
    judge = _train_judge(np.concatenate(evidence), np.concatenate(verdicts), recipe.judge)
    tables = TwoPassTables(design.compile(whole), judge, _index_spellings(recipe.judge.never))
    return tables, {"features": design.telling_features(whole)}


def _index_spellings(names: list[str]) -> HashIndex:
    vocabulary = Vocabulary()
    tokens = vocabulary.with_room(lambda: tokenize(from_list(names), vocabulary))
    return index_hashes(distinct(spelling_hashes(vocabulary.types.facts, tokens, tokens.texts[:-1], tokens.texts[1:])))


def _folds(corpora: Sequence[Sequence[Document]], count: int) -> list[Array]:
    """The fold of each document. An abstract that stands in several corpora has the same fold in all."""
    numbers: dict[str, int] = {}
    return [
        np.array([numbers.setdefault(document.id, len(numbers)) % count for document in corpus]) for corpus in corpora
    ]


def _fit_all(design: Design, chosen: list[Array], settings: CrfSettings) -> list[Weights]:
    with tempfile.TemporaryDirectory() as folder:
        jobs = (
            delayed(fit)(design.sequences, sentences, settings, Path(folder, str(index)))
            for index, sentences in enumerate(chosen)
        )
        return list(Parallel(n_jobs=min(len(chosen), cpu_count()))(jobs))


def _verdicts(part: Part, pool: Pool, genes_marked: bool) -> Array:
    """1 for each candidate that the annotators accept, 0 for each that they do not."""
    corpus = part.corpus
    spans = zip(corpus.token_starts[pool.first].tolist(), corpus.token_ends[pool.stop - 1].tolist(), strict=True)
    if genes_marked:
        marked = [{gene.span for gene in document.genes}.union(document.alternatives) for document in corpus.documents]
    else:
        marked = [set(document.others) for document in corpus.documents]
    found = np.array([span in marked[text] for span, text in zip(spans, pool.text, strict=True)], bool)
    return found.astype(int) if genes_marked else np.where(found, 0, _UNKNOWN)


def _train_judge(evidence: Array, verdicts: Array, settings: JudgeSettings) -> Judge:
    if len(set(verdicts.tolist())) < 2:
        raise RefusedError(
            "The corpora are too small: the CRF proposes no mix of right and wrong spans. Add documents."
        )
    scaler = StandardScaler().fit(evidence)
    network = MLPClassifier(
        (settings.units,),
        alpha=settings.penalty,
        batch_size=min(256, len(verdicts)),
        max_iter=settings.epochs,
        random_state=0,
    )
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(scaler.transform(evidence), verdicts)
    hidden = network.coefs_[0] / scaler.scale_[:, None]
    hidden = np.vstack([hidden, network.intercepts_[0] - scaler.mean_ @ hidden])
    output = np.append(network.coefs_[1], network.intercepts_[1])
    return Judge(hidden.astype(np.float32), output.astype(np.float32), settings.threshold)
