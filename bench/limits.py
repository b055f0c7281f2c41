"""Try the limits in docs/limits.md under a cap on memory and time: `python -m bench.limits [WORD...]`. Linux only.

Each case runs the real command on a quarter of its limit, just under it, and just over it. It fails if the command
breaks a cap, ends otherwise than the docs say, or grows faster than its input. Words choose cases by name.
"""

import argparse
import gzip
import random
import shlex
import string
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from bench.measure import BULKTAG, Run, one_core, run_command
from bulktag.cli.output import print_table

_MB, _LINE = 1_000_000, 1 << 24
_REFUSAL_SECONDS, _REFUSAL_MB = 15, 1000
_GROWTH = 6  # for four times the input; quadratic work would make it 16
_EXAMPLE = Path(__file__).parents[1] / "examples" / "pubmed-sample.xml"
_PROSE = "Mdm2 binds the androgen receptor (AR) in mice, and AR then represses BRCA1/2 and TNF-alpha. "
_TAG, _TEXTS = "tag input -o out", "text --file input --workers 1 -o out.parquet"
_TABLE, _BUILD = f"{_TEXTS} --column text", "lexicon build input -o out"
_STANDARD_INPUT = "text -o out.parquet < input"


class Case(NamedTuple):
    name: str
    arguments: str
    make: Callable[[int], str | bytes]
    under: int
    over: int | None = None
    refusal: str = ""
    seconds: int = 30
    megabytes: int = 1000


def _fill(piece: str, size: int) -> str:
    return (piece * (size // len(piece) + 1))[:size]


def _new_words(size: int) -> str:
    letters = _fill(string.ascii_letters + " " * 10, 256).encode()
    return random.Random(0).randbytes(size).translate(letters).decode()


def _xml(title: str = "p53", pmid: int = 1, version: int = 1, before: str = "", after: str = "") -> str:
    return (
        f'{before}<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID><Article>'
        f"<ArticleTitle>{title}</ArticleTitle></Article></MedlineCitation></PubmedArticle></PubmedArticleSet>{after}"
    )


def _deletions(size: int) -> str:
    pmids = "".join(f"<PMID>{10_000_000 + number}</PMID>" for number in range(size // len("<PMID>10000000</PMID>")))
    return f"<PubmedArticleSet><DeleteCitation>{pmids}</DeleteCitation></PubmedArticleSet>"


def _medline(size: int) -> str:
    return "PMID- 1\nAB  - " + _fill(f"{_PROSE}\n      ", size) + "\nSO  - J.\n"


def _inflating(start: str, size: int) -> bytes:
    """Lines of spaces, which gzip packs a thousandfold."""
    return gzip.compress(start.encode()) + gzip.compress(b" " * (_MB - 1) + b"\n") * (size // _MB)


def _uniprot(size: int) -> str:
    lines = _fill("GN   Name=a {ECO:1 \n", size // 2) + "\nDE   " + _fill("Full=  ", size // 2)
    return f"ID   A Reviewed; 1 AA.\nDE   RecName: Full=Zap kinase;\n{lines}\n//\n"


def _pubtator(size: int) -> str:
    mentions = (f"1\t{at}\t{at + 3}\tp53\tGene\n1\t{at + 4}\t{at + 8}\tgout\tDisease\n" for at in range(0, size, 10))
    return f"1|t|{_fill('p53 gout. ', size)}\n{''.join(mentions)}"


def _numbers(count: int) -> str:
    return "\n".join(map(str, range(1, count + 1)))


_RECORD = (32 * _MB - 1000, 34 * _MB, "limit of 32 MB")
_TEXT = (40 * _MB, 40 * _MB + 1, "at most 40,000,000 bytes")
_INFLATION = (63 * _MB, 10_000 * _MB, "over 250 times")
_LONG_LINE = (_LINE, _LINE + 1, "longer than 16,777,216")

CASES = [
    Case("record: one token", _TAG, lambda size: _xml("A" * size), *_RECORD),
    Case("record: gene-dense prose", _TAG, lambda size: _xml(_fill(_PROSE, size)), *_RECORD, 60, 2500),
    Case("record: no word twice", _TAG, lambda size: _xml(_new_words(size)), *_RECORD, 90, 5000),
    Case("record: open brackets", _TAG, lambda size: _xml(_fill("p53 (", size)), *_RECORD, 90, 5000),
    Case("record: MEDLINE", _TAG, _medline, *_RECORD, 60, 2500),
    Case("record: deletions", _TAG, _deletions, *_RECORD),
    Case("XML: nesting", _TAG, lambda depth: _xml("<i>" * (depth - 4) + "</i>" * (depth - 4)), 256, 257, "256 deep"),
    Case(
        "XML: odd tags",
        _TAG,
        lambda size: _xml(f"<{'h1':97}/>" * (size // 100)),
        1_900_000,
        2_100_000,
        "unlike PubMed's",
    ),
    Case("XML: before the root", _TAG, lambda size: _xml(before=f"<!--{' ' * size}-->"), 99_900, 100_000, "100 kB"),
    Case("XML: after the root", _TAG, lambda size: _xml(after=f"<!--{' ' * size}-->"), 99_900, 100_000, "100 kB"),
    Case("XML: PMID", _TAG, lambda pmid: _xml(pmid=pmid), 10**12 - 1, 10**12, "impossible PMID"),
    Case("XML: version", _TAG, lambda version: _xml(version=version), 32_767, 32_768, "version"),
    Case("gzip: XML", _TAG, lambda size: _inflating(_xml(), size), *_INFLATION),
    Case("gzip: texts", _TEXTS, lambda size: _inflating("p53\n", size), *_INFLATION),
    Case("gzip: names", _BUILD, lambda size: _inflating("p53\n", size), *_INFLATION),
    Case("text: one token", _STANDARD_INPUT, lambda size: "A" * size, *_TEXT, 30, 1500),
    Case("text: gene-dense prose", _STANDARD_INPUT, lambda size: _fill(_PROSE, size), *_TEXT, 60, 2500),
    Case("file: a line with no end", _TEXTS, lambda size: _fill(_PROSE, size), *_LONG_LINE, 30, 1500),
    Case("file: empty lines", _TEXTS, lambda size: "\n" * size, 16 * _MB),
    Case("file: long JSON lines", _TABLE, lambda size: f'{{"text": "{"A" * _MB}"}}\n' * (size // _MB), 400 * _MB),
    Case("file: a wide header", _TABLE, lambda size: f"{'text':,<{size}}\np53", *_LONG_LINE),
    Case("file: a quoted cell", _TABLE, lambda size: 'id,text\n1,"' + "\n" * size + '"', _LINE - 9, _LINE + 1, "quote"),
    Case("file: stray quotes", _TABLE, lambda size: "id\ttext\n" + _fill('5"\t"end\n', size), 8 * _MB),
    Case("names: a UniProt entry", _BUILD, _uniprot, 16 * _MB),
    Case("corpus: one document", "evaluate input --errors", _pubtator, _MB),
    Case("recipe", "train input -o out", lambda size: 'model = "dictionary"'.ljust(size), 10**5, 10**5 + 1, "100,000"),
    Case("list: genes", "genes ../example --genes input", _numbers, _MB, _MB + 1, "more than 1,000,000", 60),
    Case("list: PMIDs", "genes ../example --pmids input", _numbers, 10 * _MB, None, "", 90, 4000),
]


def _capped(case: Case, size: int, scratch: Path, seconds: int, megabytes: int) -> tuple[Run, int, str]:
    """The run, its exit status and its messages."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        content = case.make(size)
        Path(folder, "input").write_bytes(content.encode() if isinstance(content, str) else content)
        # Linux cannot cap resident memory, which is checked afterwards. This cap also counts pages never touched.
        cap = f"ulimit -d {(2 * megabytes + 2000) * 1000} && timeout -s KILL {seconds}"
        command = f"cd {shlex.quote(folder)} && {cap} {shlex.join(BULKTAG)} {case.arguments} > printed 2> messages"
        run = run_command(["sh", "-c", f"{command}; echo $?"])
        return run, int(run.stdout), Path(folder, "messages").read_text(encoding="utf-8")


def _trials(case: Case, scratch: Path) -> Iterator[list[object]]:
    quarter = None
    for size in filter(None, [case.under // 4 if _MB <= case.under < 10**10 else None, case.under, case.over]):
        is_over = size == case.over
        seconds, megabytes = (_REFUSAL_SECONDS, _REFUSAL_MB) if is_over else (case.seconds, case.megabytes)
        run, status, messages = _capped(case, size, scratch, seconds, megabytes)
        refused = status in (1, 2) and case.refusal in messages and "Traceback" not in messages
        faults = {
            f"over {seconds} s": run.seconds >= seconds,
            f"over {megabytes} MB": run.peak_mb > megabytes,
            f"status {status}, {messages[-200:]}": not refused if is_over else status != 0,
            "slower than linear": quarter and not is_over and run.seconds > _GROWTH * quarter.seconds,
            "larger than linear": quarter and not is_over and run.peak_mb > _GROWTH * quarter.peak_mb,
        }
        quarter = quarter or run
        fault = next((f"FAILED: {fault}" for fault, holds in faults.items() if holds), None)
        yield [case.name, size, run.seconds, round(run.peak_mb), fault or ("refused" if is_over else "done")]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.limits", description=__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD", default=[""])
    words = parser.parse_args().words
    if not (cases := [case for case in CASES if any(word in case.name for word in words)]):
        parser.error(f"no such case. There are: {'; '.join(case.name for case in CASES)}")
    with one_core(), tempfile.TemporaryDirectory(prefix="bulktag-bench-") as scratch:
        run_command([*BULKTAG, "tag", _EXAMPLE, "-o", Path(scratch, "example")])
        rows = [row for case in cases for row in _trials(case, Path(scratch))]
    print_table(["case", "size", "seconds", "peak MB", "outcome"], rows)
    sys.exit(any(row[-1] not in ("done", "refused") for row in rows))


if __name__ == "__main__":
    main()
