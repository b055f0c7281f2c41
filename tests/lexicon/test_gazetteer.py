import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulktag.lexicon.build import LexiconBuilder
from bulktag.lexicon.gazetteer import Gazetteer
from bulktag.lexicon.names import NAME_SCHEMA, Kind
from tests.text.support import Cut


def matches(names, *texts):
    builder = LexiconBuilder()
    builder.add(pa.RecordBatch.from_pylist([{"name": name, "kind": Kind.LISTED} for name in names], NAME_SCHEMA))
    cut = Cut(*texts)
    found = Gazetteer(builder.finish().names, cut.vocabulary).match(cut.batch)
    return cut.runs(found.first, found.stop)


def brute_force(names, words):
    while words:
        longest = max((name for name in names if words[: len(name)] == name), key=len, default=None)
        if longest:
            yield " ".join(longest)
        words = words[len(longest or "x") :]


WORDS = st.sampled_from(["ka", "lo", "mi"])


@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=5), max_size=6), st.lists(st.lists(WORDS, max_size=20), max_size=3)
)
def test_matches_are_leftmost_then_longest(names, texts):
    expected = [match for words in texts for match in brute_force(names, words)]
    assert matches(map(" ".join, names), *map(" ".join, texts)) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("TNFA", "TNF-α, TNFalpha and Tnfa", ["TNF-α", "TNFalpha", "Tnfa"]),
        ("IL6", "İ IL‑6-induced, IL-60, pIL6", ["IL‑6"]),
        ("NF-kappa B", "NF-κB or NFkB", ["NF-κB", "NFkB"]),
        ("interleukin 2 receptor", "Interleukin-2 receptor; interleukin 2, receptor", ["Interleukin-2 receptor"]),
        ("collagen, type I", "collagen, type I", ["collagen, type I"]),
        ("growth factor", "It slows growth. Factor X does.", []),
    ],
)
def test_case_spaces_and_signs_are_ignored(name, text, expected):
    assert matches([name], text) == expected
