import itertools
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulktag.core.arrays import to_arrow
from bulktag.text.vocabulary import MAX_SPELLING, TypeTable, Vocabulary
from bulktag.text.words import join_words
from tests.text.support import Cut

TEXTS = st.lists(
    st.text("aZ09 _-.'(\t\n\u00a0αΔé±‑漢𝛂😀", max_size=60) | st.text("ab", min_size=15, max_size=140), max_size=4
)


@given(TEXTS)
def test_tokens_are_runs_of_letters_and_digits_or_single_signs(texts):
    cut = Cut(*texts, *texts)
    expected = [re.findall(r"[^\W_]+|\S", text) for text in texts * 2]
    bounds = cut.batch.tokens.texts
    assert [cut.tokens[first:stop] for first, stop in itertools.pairwise(bounds)] == expected
    assert [bool(sign) for sign in cut.batch.tokens.sign] == [not token.isalnum() for token in cut.tokens]


@given(st.text(max_size=80))
def test_no_letter_or_digit_of_any_script_is_lost(text):
    kept = "".join(Cut(text).tokens)
    assert [letter for letter in kept if letter.isalnum()] == [letter for letter in text if letter.isalnum()]


@given(TEXTS)
def test_types_are_the_same_in_a_vocabulary_that_keeps_filling_up(texts):
    small = Vocabulary(4)
    for text in texts:
        crowded, roomy = Cut(text, vocabulary=small), Cut(text)
        assert crowded.spelled(crowded.batch.tokens.type) == roomy.spelled(roomy.batch.tokens.type)


def test_a_vocabulary_that_had_to_grow_shrinks_again():
    small = Vocabulary(4)
    Cut("one two three four five six", vocabulary=small)
    small.shrink()
    assert len(small.types.facts) == 4


def test_a_table_is_filled_for_each_of_many_types():
    cut = Cut(" ".join(f"w{number}" for number in range(10_000)))

    def fill(first, rows):
        rows[:] = [int(word[1:] or -1) for word in to_arrow(cut.vocabulary.spellings(first, len(rows))).to_pylist()]

    assert TypeTable(cut.vocabulary, fill, int).rows()[cut.batch.tokens.type].tolist() == list(range(10_000))


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("TNF‑α", "TNF - alpha"),
        ("NF–κB IL−6", "NF - kappaB IL - 6"),
        ("Aß42 ΔF508", "Abeta42 DeltaF508"),
        ("Krüppel Kru\u0308ppel", "Kruppel Kruppel"),
        ("Ca²⁺ 5′", "Ca2 + 5 '"),
        ("p53\u200bMDM2\ufe0f\x00", "p53 MDM2"),
        ("x" * 500, "x" * MAX_SPELLING),
    ],
)
def test_models_see_the_plain_spelling(text, plain):
    cut = Cut(text)
    assert cut.spelled(cut.batch.tokens.type) == plain.split()


def words(text, **options):
    cut = Cut(text, **options)
    return " ".join(filter(None, cut.spelled(join_words(cut.batch, cut.vocabulary).type)))


def test_the_thesis_keeps_hyphens_and_the_genitive():
    assert words("The cell's 5-HT2C‑R, (IL-2/IL-4) at 0.5.") == "The cell 's 5-HT2C-R , ( IL-2 / IL-4 ) at 0 . 5 ."
    assert words("5'-end 'said'") == "5 ' -end ' said '"


def test_a_corpus_keeps_its_own_words():
    assert words("CD4+ cells , 50% . More", pretokenized=True) == "CD4+ cells , 50% . More"
