import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulktag.text.sentences import MAX_SENTENCE
from tests.text.support import Cut


@pytest.mark.parametrize(
    "text",
    [
        "It grows in E. coli and S. aureus.|So does ours.",
        "Growth of E. Coli In Milk",
        "Lee et al. (2004) and Roe et al. Showed it.",
        "As shown by Lee et al.|We disagree.",
        "See Fig. 2 and no. 5, i.e. TP53 vs. MDM2.",
        "It was 0.05.|p53 rose.|mRNA fell.|c-Myc stayed.|β-catenin moved.|12 mice died.",
        "They had hepatitis B.|Patients in the U.S. Army had not.",
        'Is it "true?"|Yes!|(It is.)|Then stop.',
        "Roots of Panax (C. Meyer) help.",
        "It makes NO.|Cells die.",
        "A heading|\n\nand its text,\nwrapped",
    ],
)
def test_sentences(text):
    assert Cut(text.replace("|", " ")).sentences == [sentence.strip() for sentence in text.split("|")]


def test_a_title_ends_a_sentence_without_a_period():
    assert Cut("On α cells they grow", title_sizes=np.array([11])).sentences == ["On α cells", "they grow"]


def test_an_endless_sentence_is_cut():
    assert np.diff(Cut("word " * (2 * MAX_SENTENCE + 1)).batch.sentences).tolist() == [MAX_SENTENCE, MAX_SENTENCE, 1]


@given(st.lists(st.text('aA1 .?)"-\n', max_size=30), max_size=4))
def test_each_text_is_cut_as_if_alone(texts):
    assert Cut(*texts).sentences == [sentence for text in texts for sentence in Cut(text).sentences]
