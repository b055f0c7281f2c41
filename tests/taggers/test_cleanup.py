import numpy as np
import pytest

from bulktag.taggers.bayes import LABELS
from bulktag.taggers.cleanup import RULES, to_spans
from bulktag.taggers.columns import BOOLEANS
from bulktag.text.words import REACH, join_words
from tests.text.support import Cut


def spans(text, labels, rules):
    cut = Cut(text, pretokenized=True)
    words = join_words(cut.batch, cut.vocabulary)
    flags = [(word == "gene", word.endswith("ent")) for word in cut.spelled(range(len(cut.vocabulary)))]
    columns = (BOOLEANS.index("0") + np.array(flags)).astype(np.uint32)
    numbers = np.array([LABELS.index(label) for label in "O" * REACH + labels + "O" * REACH], np.uint8)
    bits = sum(1 << RULES.index(rule) for rule in rules.split())
    scores = np.ones(len(numbers), np.float32)
    found = to_spans(bits, cut.vocabulary.types.facts, columns, cut.batch.tokens, words, numbers, scores)
    return cut.runs(found.first, found.stop)


@pytest.mark.parametrize(
    ("text", "labels", "rules", "without", "expected"),
    [
        ("the Cln2 PEST domain", "OIBI", "join", ["Cln2", "PEST domain"], ["Cln2 PEST domain"]),
        ("lectin ( PHA )", "BIIO", "brackets", ["lectin ( PHA"], ["lectin", "PHA"]),
        ("( p53 ) Mdm2 ( a ) x", "OBIIIIIO", "brackets", ["p53 ) Mdm2 ( a )"], ["p53", "Mdm2 ( a )"]),
        ("( p53 ) x / su ( s ) ,", "BIIOBIIIII", "signs", ["( p53 )", "/ su ( s ) ,"], ["p53", "su ( s )"]),
        ("gene 2 and p53 gene", "BIOBI", "generic", ["gene 2", "p53 gene"], ["p53 gene"]),
        (
            "Raf-independent x Ca-dependent kinase",
            "BOBI",
            "adjectives",
            ["Raf-independent", "Ca-dependent kinase"],
            ["Ca-dependent kinase"],
        ),
    ],
)
def test_each_rule(text, labels, rules, without, expected):
    assert spans(text, labels, "") == without
    assert spans(text, labels, rules) == expected
