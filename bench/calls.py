"""Time start-up, the Python calls and inputs of odd shapes, beside `pubmed_parser`: `python -m bench.calls FILE`.

The commands that read a dataset are in `bench.queries`, and those that keep one current in `bench.updates`.
"""

import argparse
import random
import string
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from bench.measure import BULKTAG, Rate, one_core, run_command, time_pubmed_parser
from bulktag import Tagger
from bulktag.cli.output import print_table
from bulktag.readers.pubmed import read_records

_REPEATS = 5
_LARGE = 5_000_000
_EXAMPLE = Path(__file__).parents[1] / "examples" / "pubmed-sample.xml"


def _rate(records: int, call: Callable[[Tagger], object], model: str | None) -> Rate:
    """With a new tagger, which has met no word yet."""
    tagger = Tagger(model)
    start = time.perf_counter()
    call(tagger)
    return Rate(records, time.perf_counter() - start)


def _calls(file: Path, model: str | None) -> Iterator[tuple[str, Rate]]:
    with file.open("rb") as stream:
        rows = [row for batch in read_records(stream, str(file)) for row in batch.to_pylist() if not row["deleted"]]
    titles, texts = [row["title"] for row in rows], [f"{row['title']} {row['abstract']}" for row in rows]
    counts = Tagger(model).tag_batch(texts).group_by("index").aggregate([([], "count_all")])
    densest = counts.sort_by([("count_all", "descending")])["index"][: len(texts) // 10 + 1].to_pylist()
    dense = [texts[index] for index in densest]
    yield "tag_batch", _rate(len(texts), lambda tagger: tagger.tag_batch(texts), model)
    yield "tag_batch, titles alone", _rate(len(titles), lambda tagger: tagger.tag_batch(titles), model)
    yield "tag_batch, the tenth with most genes", _rate(len(dense), lambda tagger: tagger.tag_batch(dense), model)
    yield "tag, an abstract at a time", _rate(len(texts), lambda tagger: list(map(tagger.tag, texts)), model)
    yield "tag, a title at a time", _rate(len(titles), lambda tagger: list(map(tagger.tag, titles)), model)


def _large_abstracts() -> dict[str, str]:
    prose = "Mdm2 binds the androgen receptor (AR) in mice, and AR then represses BRCA1/2 and TNF-α. "
    chance = random.Random(0)
    return {
        "gene-dense prose": prose * (_LARGE // len(prose)),
        "one token": "A" * _LARGE,
        "no word twice": "".join(chance.choices(string.ascii_letters + " " * 10, k=_LARGE)),
        "open brackets": "p53 (" * (_LARGE // 5),
    }


def _commands(scratch: Path, model: str | None) -> Iterator[list[object]]:
    options = ["--model", model] if model else []
    quick = {"bulktag --help": ["--help"], "bulktag text, one sentence": ["text", "Mdm2 binds p53.", *options]}
    for name, arguments in quick.items():
        runs = sorted((run_command([*BULKTAG, *arguments]) for _ in range(_REPEATS)), key=lambda run: run.seconds)
        yield [name, runs[_REPEATS // 2].seconds, round(runs[_REPEATS // 2].peak_mb) or None]  # too quick to sample
    files = {"the example": _EXAMPLE}
    for number, (name, abstract) in enumerate(_large_abstracts().items()):
        files[f"a 5 MB record: {name}"] = path = scratch / f"{number}.xml"
        path.write_text(
            "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article><Abstract><AbstractText>"
            f"{escape(abstract)}</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle></PubmedArticleSet>",
            encoding="utf-8",
        )
    for name, path in files.items():
        run = run_command([*BULKTAG, "tag", path, "-o", scratch / path.stem, *options])
        yield [f"bulktag tag, {name}", run.seconds, round(run.peak_mb)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.calls", description=__doc__)
    parser.add_argument("file", type=Path, help="a PubMed XML file")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    with one_core(), tempfile.TemporaryDirectory(prefix="bulktag-bench-") as scratch:
        run_command([*BULKTAG, "tag", _EXAMPLE, "-o", Path(scratch, "warm")])
        calls, yardstick = list(_calls(arguments.file, arguments.model)), time_pubmed_parser([arguments.file])
        rows = [*calls, ("pubmed_parser", yardstick)]
        figures = [[name, round(rate.microseconds), rate.per_second / yardstick.per_second] for name, rate in rows]
        print_table(["call", "µs/text", "× pubmed_parser"], figures)
        print()
        print_table(["command", "seconds", "peak MB"], _commands(Path(scratch), arguments.model))


if __name__ == "__main__":
    main()
