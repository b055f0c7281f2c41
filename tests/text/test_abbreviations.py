import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.support import Cut


def definitions(*texts):
    cut = Cut(*texts)
    found = cut.batch.definitions
    return list(
        zip(cut.runs(found.short_first, found.short_stop), cut.runs(found.long_first, found.long_stop), strict=True)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We studied the androgen receptor (AR).", [("AR", "androgen receptor")]),
        ("Levels of tumor necrosis factor-α (TNF-α; Sigma) rose.", [("TNF-α", "tumor necrosis factor-α")]),
        ("Loss of PTEN (phosphatase and tensin homolog) is common.", [("PTEN", "phosphatase and tensin homolog")]),
        ("The odds ratio [OR] and heart rate (HR)", [("OR", "odds ratio"), ("HR", "heart rate")]),
        ("Few mice (n = 3) had tumours (XYZ) (2004).", []),
        ("It was a receptor. Androgens (AR", []),
    ],
)
def test_definitions(text, expected):
    assert definitions(text) == expected


@given(st.lists(st.lists(st.sampled_from(["ab ", "b ", "AB", "(", ")", ". ", ";", "-"])).map("".join), max_size=4))
def test_each_text_defines_as_if_alone(texts):
    assert definitions(*texts) == [pair for text in texts for pair in definitions(text)]
