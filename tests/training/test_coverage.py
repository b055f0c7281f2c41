import pyarrow as pa

from bulktag.lexicon.build import LexiconBuilder
from bulktag.lexicon.names import NAME_SCHEMA, Kind
from bulktag.training.corpora import Annotation, Document
from bulktag.training.coverage import GoldMentions

GENES = [Annotation(0, 10), Annotation(12, 17), Annotation(19, 21), Annotation(23, 26)]
GOLD = GoldMentions([Document("1", "Zap kinase, TNF-α, p9, Zip", GENES, alternatives=[(0, 3)])])
NAMES = pa.RecordBatch.from_pylist(
    [{"name": name, "kind": Kind.LISTED} for name in ("Zap", "tnf alpha", "Zip")], NAME_SCHEMA
)


def test_a_source_matches_exactly_and_alternatives_count():
    coverage = GOLD.in_source([NAMES])
    assert (coverage.names, coverage.covered.tolist()) == (3, [True, False, False, True])


def test_a_lexicon_matches_any_spelling_but_no_stopped_name():
    builder = LexiconBuilder(stop_list=["zip"])
    builder.add(NAMES)
    coverage = GOLD.in_lexicon(builder.finish())
    assert (coverage.names, coverage.covered.tolist()) == (2, [True, True, False, False])
