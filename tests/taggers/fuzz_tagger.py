"""Fuzz the path from text to mentions: `python tests/taggers/fuzz_tagger.py -max_total_time=60`. It needs `atheris`.

Kernels run with bounds checks. Each mention must equal its slice, and a text must get in a batch what it gets alone.
Make each find a test.
"""

import os
import random
import sys
import tempfile
from pathlib import Path

# numba's cache does not tell checked kernels from unchecked ones.
SCRATCH = tempfile.TemporaryDirectory()
os.environ.update(NUMBA_BOUNDSCHECK="1")
os.environ.setdefault("BULKTAG_CACHE", SCRATCH.name)

import atheris  # noqa: E402

from bulktag import Tagger  # noqa: E402
from bulktag.taggers.catalog import BUNDLED_MODELS  # noqa: E402

# The fuzzer cannot see into kernels, so some bytes stand for the pieces that they look for.
PIECES = (  # noqa: SIM905
    "p53|IL-2|BRCA1/2|TNF-α|anti-|CD20|androgen receptor| (AR)|AR| and -4|KRASG12D|fl/fl|h|miR-21|E. coli|et al.|"
    "mice|human|ACTION OF|Smad| gene|tumor necrosis factor|. |, | (|)|'s|\n\n|\u0301|\u200b|𝛂|HeLa"
).split("|")
TAGGERS = [Tagger(model) for model in BUNDLED_MODELS]


def check(data):
    texts = data.decode(errors="ignore").translate(dict(enumerate(PIECES))).split("~")
    for tagger in TAGGERS:
        alone = [{"index": index, **found._asdict()} for index, text in enumerate(texts) for found in tagger.tag(text)]
        assert tagger.tag_batch(texts).to_pylist() == alone, texts
        assert all(0 <= row["score"] <= 1 and row["start_char"] < row["end_char"] for row in alone), texts


def main():
    # With no coverage to tell inputs apart, the fuzzer would keep none, and only ever mutate a single byte.
    chance, corpus = random.Random(0), Path(SCRATCH.name, "corpus")
    words = [*(bytes([piece]) for piece in range(len(PIECES))), b"~", b"-", b"/", b"2", b" binds", *[b" "] * 20]
    corpus.mkdir()
    for number in range(2000):
        (corpus / str(number)).write_bytes(b"".join(chance.choices(words, k=chance.randrange(1, 150))))
    check(bytes(range(len(PIECES))))
    options = ["-keep_seed=1", "-len_control=0", "-max_len=400", str(corpus)]
    atheris.Setup([*sys.argv, *options], atheris.instrument_func(check))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
