"""The `crf` model: a CRF proposes spans sentence by sentence, and a judge that sees the whole document chooses."""

from dataclasses import dataclass

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import HashIndex, find_all
from bulktag.core.kernels import kernel
from bulktag.lexicon.gazetteer import Gazetteer, Matches
from bulktag.lexicon.lexicon import Names
from bulktag.taggers.crf import Crf, CrfTables, inputs_of
from bulktag.taggers.crf_inputs import Inputs
from bulktag.taggers.document import Pool, gather_pool
from bulktag.taggers.evidence import WORD_FACTS, describe_words, gather_evidence
from bulktag.taggers.judge import Judge, decide, weigh
from bulktag.taggers.respelling import Respeller
from bulktag.taggers.spans import inside_antibodies, keep, spelling_hashes, without_counts
from bulktag.text.batch import NO_SPANS, Batch, Spans
from bulktag.text.tokens import Tokens, span_key
from bulktag.text.vocabulary import TypeTable, Vocabulary


@dataclass(frozen=True)
class TwoPassTables:
    crf: CrfTables
    judge: Judge
    never: HashIndex  # spellings that pass for names and are none


class FirstPass:
    def __init__(self, tables: CrfTables, names: Names, vocabulary: Vocabulary) -> None:
        self._names, self._classes, self._vocabulary = names, tables.columns.classes, vocabulary
        self._crf = Crf(tables, names, vocabulary)
        self._words = TypeTable(vocabulary, self._fill, np.uint8, (WORD_FACTS,))

    def _fill(self, first: int, rows: Array) -> None:
        describe_words(self._vocabulary.types.facts[first:], self._names, self._classes, rows)

    def propose(self, batch: Batch, inputs: Inputs) -> tuple[Pool, Array] | None:
        """The candidates and the evidence on each, unless there are none."""
        facts = self._vocabulary.types.facts
        candidates, in_name = self._crf.candidates(inputs, batch.sentences)
        if not len(candidates.first):
            return None
        pool = gather_pool(facts, batch, candidates, in_name)
        return pool, gather_evidence(facts, self._words.rows(), self._names, batch, pool, in_name)


class TwoPass:
    def __init__(self, tables: TwoPassTables, gazetteer: Gazetteer, vocabulary: Vocabulary) -> None:
        self._judge, self._gazetteer, self._vocabulary = tables.judge, gazetteer, vocabulary
        self._never = tables.never
        self._respeller = Respeller(gazetteer.names, vocabulary)
        self._first_pass = FirstPass(tables.crf, gazetteer.names, vocabulary)

    def find(self, batch: Batch) -> Spans:
        batch = self._respeller.respell(batch._replace(pretokenized=False))
        facts, matches = self._vocabulary.types.facts, self._gazetteer.match(batch)
        if not (proposed := self._first_pass.propose(batch, inputs_of(batch, matches, self._vocabulary))):
            return NO_SPANS
        pool, evidence = proposed
        spans = decide(pool, evidence, weigh(self._judge, evidence), self._judge.threshold, len(batch.tokens.type))
        return _tidy(spans, matches, self._never, facts, batch.tokens)


@kernel
def _tidy(spans: Spans, matches: Matches, never: HashIndex, facts: Array, tokens: Tokens) -> Spans:
    inside_antibodies(spans, matches, facts, tokens)
    without_counts(spans, facts, tokens)
    kept = find_all(never, spelling_hashes(facts, tokens, spans.first, spans.stop)) < 0
    for span in range(len(kept)):  # a word of another script is unknown to the model, like a new symbol, but is none
        kept[span] &= span_key(facts, tokens, spans.first[span], spans.stop[span])[2] != 0
    return keep(spans, kept)
