"""The thesis's two stages: Brill's tags, then naive Bayes."""

from dataclasses import dataclass

import numpy as np

from bulktag.lexicon.gazetteer import Gazetteer
from bulktag.taggers.bayes import BayesTables, classify
from bulktag.taggers.brill import BrillTables, BrillTagger
from bulktag.taggers.cleanup import STOP_LIST, to_spans
from bulktag.taggers.columns import ColumnTables, TypeColumns, places_in_names
from bulktag.taggers.features import sum_features
from bulktag.taggers.respelling import Respeller
from bulktag.taggers.spans import without_stopped
from bulktag.text.batch import Batch, Spans
from bulktag.text.vocabulary import Vocabulary
from bulktag.text.words import join_words


@dataclass(frozen=True)
class BrillBayesTables:
    brill: BrillTables
    columns: ColumnTables
    bayes: BayesTables
    cleanup: int  # a bit for each rule


class BrillBayes:
    def __init__(self, tables: BrillBayesTables, gazetteer: Gazetteer, vocabulary: Vocabulary) -> None:
        self._tables, self._gazetteer, self._vocabulary = tables, gazetteer, vocabulary
        self._brill = BrillTagger(tables.brill, vocabulary)
        self._respeller = Respeller(gazetteer.names, vocabulary)
        self._columns = TypeColumns(tables.columns, gazetteer.names, vocabulary)

    def find(self, batch: Batch) -> Spans:
        batch = batch if batch.pretokenized else self._respeller.respell(batch)
        words = join_words(batch, self._vocabulary)
        facts, columns, cleanup = self._vocabulary.types.facts, self._columns.rows(), self._tables.cleanup
        context = np.vstack([self._brill.tag(words), places_in_names(words, self._gazetteer.match(batch))])
        odds = sum_features(self._tables.bayes.features, words.type, columns, context)
        labels, scores = classify(odds, words.type, self._tables.bayes.outside_above)
        spans = to_spans(cleanup, facts, columns, batch.tokens, words, labels, scores)
        if cleanup & STOP_LIST:
            spans = without_stopped(spans, self._gazetteer.names.look_ups, facts, batch.tokens)
        return spans
