"""The `crf` model: a CRF proposes spans sentence by sentence, and a judge that sees the whole document chooses."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import HashIndex
from bulktag.core.kernels import kernel
from bulktag.lexicon.gazetteer import Gazetteer, Matches
from bulktag.lexicon.lexicon import LookUps, Names
from bulktag.taggers.crf import Crf, CrfTables
from bulktag.taggers.crf_inputs import Inputs, inputs_of
from bulktag.taggers.document import Pool, gather_pool
from bulktag.taggers.evidence import WORD_FACTS, describe_words, gather_evidence
from bulktag.taggers.judge import Judge, decide, weigh
from bulktag.taggers.lattice import Candidates
from bulktag.taggers.respelling import Respeller
from bulktag.taggers.spans import inside_antibodies, without_counts, without_look_alikes
from bulktag.text.batch import NO_SPANS, Batch, Spans
from bulktag.text.vocabulary import TypeTable, Vocabulary


@dataclass(frozen=True)
class TwoPassTables:
    crf: CrfTables
    judge: Judge
    never: HashIndex  # spellings that pass for names and are none


class Proposal(NamedTuple):
    """What the first pass hands to the second."""

    candidates: Candidates
    in_name: Array
    facts: Array
    words: Array  # from `describe_words`
    names: LookUps


class FirstPass:
    def __init__(self, tables: CrfTables, names: Names, vocabulary: Vocabulary) -> None:
        self._names, self._classes, self._vocabulary = names.look_ups, tables.columns.classes, vocabulary
        self._crf = Crf(tables, names, vocabulary)
        self._words = TypeTable(vocabulary, self._fill, np.uint8, (WORD_FACTS,))

    def _fill(self, first: int, rows: Array) -> None:
        describe_words(self._vocabulary.types.facts[first:], self._names, self._classes, rows)

    def propose(self, batch: Batch, inputs: Inputs) -> Proposal | None:
        candidates, in_name = self._crf.candidates(inputs, batch.sentences)
        if not len(candidates.first):
            return None
        return Proposal(candidates, in_name, self._vocabulary.types.facts, self._words.rows(), self._names)


class TwoPass:
    def __init__(self, tables: TwoPassTables, gazetteer: Gazetteer, vocabulary: Vocabulary) -> None:
        self._judge, self._gazetteer, self._vocabulary = tables.judge, gazetteer, vocabulary
        self._never = tables.never
        self._respeller = Respeller(gazetteer.names, vocabulary)
        self._first_pass = FirstPass(tables.crf, gazetteer.names, vocabulary)

    def find(self, batch: Batch) -> Spans:
        batch = self._respeller.respell(batch)
        matches = self._gazetteer.match(batch)
        proposal = self._first_pass.propose(batch, inputs_of(batch, matches, self._vocabulary))
        return _second_pass(self._judge, self._never, batch, matches, proposal) if proposal else NO_SPANS


@kernel
def case_for_each(batch: Batch, proposal: Proposal) -> tuple[Pool, Array]:
    """The spans that the judge is asked about, and the evidence on each. Training takes them from here too."""
    candidates, in_name, facts, words, names = proposal
    pool = gather_pool(facts, batch, candidates, in_name)
    return pool, gather_evidence(facts, words, names, batch, pool, in_name)


@kernel
def _second_pass(judge: Judge, never: HashIndex, batch: Batch, matches: Matches, proposal: Proposal) -> Spans:
    pool, evidence = case_for_each(batch, proposal)
    facts, tokens = proposal.facts, batch.tokens
    spans = decide(pool, evidence, weigh(judge, evidence), judge.threshold, len(tokens.type))
    inside_antibodies(spans, matches, facts, tokens)
    without_counts(spans, facts, tokens)
    return without_look_alikes(spans, never, facts, tokens)
