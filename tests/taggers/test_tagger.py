import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulktag import BulktagError, Mention, Tagger
from bulktag.lexicon.build import LexiconBuilder
from bulktag.lexicon.lexicon import save_lexicon
from bulktag.lexicon.names import NAME_SCHEMA, Kind
from bulktag.taggers import crf
from bulktag.taggers import tagger as tagger_module
from bulktag.taggers.catalog import BUNDLED_MODELS
from bulktag.text.vocabulary import Vocabulary

every_model = pytest.mark.parametrize("model", BUNDLED_MODELS)

PIECES = [
    "p53",
    "TNF-α",
    "androgen receptor",
    "(AR)",
    "AR",
    "BRCA1/2",
    "in mice",
    "binds",
    "İ𝛂😀",
    "\u200b",
    ". The",
    "(",
]
TEXTS = st.lists(
    st.lists(st.sampled_from([*PIECES, "KRASG12D", "OF THE"]) | st.text(max_size=3)).map(" ".join), max_size=5
)


def names(tagger, text):
    return [mention.text for mention in tagger.tag(text)]


def records(*rows):
    titles, abstracts, labels = zip(*rows, strict=True)
    columns = [pa.array(titles), pa.array(abstracts), pa.array(labels, pa.list_(pa.int32()))]
    return pa.record_batch(columns, names=["title", "abstract", "labels"])


@every_model
def test_a_mention(bundled, model):
    _, p53 = bundled(model).tag("漢😀: Mdm2 is rare too. It binds p53.")
    assert p53._replace(score=1) == Mention(1, 31, 34, "p53", 1, 7157, "TP53", 9606, None, None)
    assert 0.5 < p53.score <= 1


@every_model
@given(texts=TEXTS)
def test_a_batch_gives_each_text_what_it_gets_alone(bundled, model, texts):
    rows = bundled(model).tag_batch(texts).to_pylist()
    alone = [
        {"index": index, **found._asdict()} for index, text in enumerate(texts) for found in bundled(model).tag(text)
    ]
    assert rows == alone
    assert all(texts[row["index"]][row["start_char"] : row["end_char"]] == row["text"] for row in rows)


@every_model
def test_a_full_vocabulary_and_small_batches_change_nothing(bundled, model, monkeypatch):
    texts = [f"Word{number} and ABC{number % 9}-like TNF-α bind BRCA{number % 3} in RAT LIVER." for number in range(60)]
    expected = bundled(model).tag_batch(texts)
    monkeypatch.setattr(tagger_module, "Vocabulary", lambda: Vocabulary(8))
    monkeypatch.setattr(tagger_module, "_BATCH_BYTES", 200)
    assert len(expected) >= 60 and Tagger(model).tag_batch(texts).equals(expected)


@every_model
@pytest.mark.parametrize(
    "text",
    [
        "",
        "Serum Zn, Fe and Cu were low in April.",
        "Gene expression after LPS treatment in HCC.",
        "DNA damage ran high, and 1 cat was set in a large cage.",
    ],
)
def test_ordinary_words_and_abbreviations_are_left_alone(bundled, model, text):
    assert names(bundled(model), text) == []


@every_model
def test_a_mention_never_crosses_the_title_and_a_label_is_none(bundled, model):
    abstract = "factor is α. BRCA1: TP53 was mutated."
    rows = bundled(model).tag_records(records(("x", "", []), ("On IL-6 and α tumor necrosis", abstract, [13, 19]))[1:])
    found = [(row["section"], row["sentence"], row["start_char"], row["text"]) for row in rows.to_pylist()]
    assert ("title", 0, 3, "IL-6") in found and ("abstract", 2, 49, "TP53") in found
    assert not any("BRCA1" in text or "necrosis factor" in text for *_, text in found)


def test_missing_texts_and_arrow_arrays(bundled):
    tagger, texts = bundled("crf"), [None, "Mdm2 binds p53.", ""]
    expected = tagger.tag_batch(texts)
    assert expected["index"].to_pylist() == [1, 1] and expected.column_names == ["index", *Mention._fields]
    for same in (
        pa.array(texts),
        pa.chunked_array([texts[:1], texts[1:]], pa.string()),
        iter([float("nan"), texts[1]]),
    ):
        assert tagger.tag_batch(same).equals(expected)
    assert tagger.tag_batch([]).schema == expected.schema
    for wrong in ("one text", [5]):
        with pytest.raises(TypeError):
            tagger.tag_batch(wrong)


def test_a_lone_surrogate_keeps_the_offsets(bundled):
    assert names(bundled("crf"), "\ud800 Mdm2 binds p53.") == ["Mdm2", "p53"]


def test_an_arrow_string_that_is_not_utf8_is_refused(bundled):
    with pytest.raises(BulktagError, match="not valid UTF-8"):
        bundled("crf").tag_batch(pa.array([b"BRCA1\xe9"]).view(pa.string()))


def test_a_tagger_that_was_interrupted_gives_the_same_mentions(bundled, monkeypatch):
    text, tagger, sum_attributes = "Zork7 kinase binds p53.", Tagger(), crf._sum_attributes

    def interrupted(*arguments):
        sum_attributes(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(crf, "_sum_attributes", interrupted)
        tagger.tag(text)
    assert tagger.tag(text) == bundled("crf").tag(text) != []


def test_a_text_past_the_limit_is_refused(bundled, monkeypatch):
    monkeypatch.setattr(tagger_module, "MAX_TEXT_BYTES", 10)
    with pytest.raises(BulktagError, match="the limit is 10"):
        bundled("crf").tag("x" * 11)


def test_threads_may_share_a_tagger_and_processes_may_be_sent_one(bundled):
    tagger, texts = bundled("crf"), [f"Novel{number} kinase binds p53." for number in range(200)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(tagger.tag, texts)) == list(map(pickle.loads(pickle.dumps(tagger)).tag, texts))


@pytest.fixture(scope="module")
def own_lexicon(tmp_path_factory):
    builder = LexiconBuilder(stop_list=["mdm-2"])
    listed = [{"name": name, "kind": Kind.LISTED, "source_id": "007"} for name in ("WAS", "blue moon (BM)", "p53 zone")]
    builder.add(pa.RecordBatch.from_pylist([*listed, {"name": "rainy day", "kind": Kind.ALIAS}], NAME_SCHEMA))
    save_lexicon(builder.finish(), path := tmp_path_factory.mktemp("own") / "own.lexicon")
    return path


@every_model
def test_own_names_are_always_tagged_and_stopped_ones_never(model, own_lexicon):
    found = Tagger(model, own_lexicon).tag("It was a Blue Moon (BM) on a rainy day, and Mdm2 WAS in the p53 zone.")
    assert [(each.text, each.source_id) for each in found] == [
        ("Blue Moon (BM)", "007"),
        ("WAS", "007"),
        ("p53 zone", "007"),
    ]


def test_what_is_no_model_is_refused(own_lexicon):
    with pytest.raises(BulktagError, match=r"no such model.*crf, brill-nb, dictionary"):
        Tagger("brill")
    with pytest.raises(BulktagError, match=r"own\.lexicon: not a bulktag model"):
        Tagger(own_lexicon)
    with pytest.raises(BulktagError, match="another release's bundled lexicon"):
        Tagger(base_lexicon=own_lexicon)


def test_tagging_imports_neither_training_nor_nltk():
    program = "import sys, bulktag; bulktag.Tagger('brill-nb').tag('p53'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "bulktag.taggers.brill" in loaded and not {"nltk", "bulktag.training", "sklearn"} & set(loaded)
