from bulktag.training.corpora import Document, read_corpus
from bulktag.training.overlap import count_seen, fingerprints

TOKENIZED = "The zap kinase ( ZK1 ) binds p9 in the cells of the liver , at 0.5 mM ."
RAW = "The zap kinase (ZK1) binds p9 in the cells of the liver, at 0.5 mM."


def test_a_sentence_is_seen_in_any_tokenization_and_inside_an_abstract():
    known = fingerprints([Document("1", TOKENIZED), Document("2", "A short one .")])
    texts = [RAW, f"A title. RESULTS: {RAW} More.", "A short one.", RAW.replace("p9", "p8"), "Another. A short one."]
    assert [count_seen([Document("3", text)], known) for text in texts] == [1, 1, 1, 0, 0]


def test_biocreative_ii_holds_genetag(real_data):
    known = fingerprints(doc for part in ("train", "devel") for doc in read_corpus(real_data / "corpora/bc2gm" / part))
    assert count_seen(read_corpus(real_data / "corpora/genetag/round1"), known) > 4950
