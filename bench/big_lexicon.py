"""Build a lexicon of millions of generated names, and tag with it: `python -m bench.big_lexicon PUBMED_FOLDER`."""

import tempfile
from pathlib import Path
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import typer

from bench.measure import BULKTAG, Run, one_core, run_command
from bulktag.cli.destination import Destination
from bulktag.cli.output import print_table
from bulktag.lexicon.genes import gene_table
from bulktag.taggers.catalog import BUNDLED_LEXICON

_BATCH = 500_000


class NameMaker:
    """Names like those of UniProt and NCBI Gene. They are made of real names' words, so text often nearly matches."""

    def __init__(self) -> None:
        self._random = np.random.default_rng(0)
        genes = gene_table(BUNDLED_LEXICON, None)
        long_names = [
            words for name in pc.unique(genes["name"].drop_null()).to_pylist() if len(words := name.split()) > 2
        ]
        self._heads = pa.array([" ".join(words[: (len(words) + 1) // 2]) for words in long_names])
        self._tails = pa.array([" ".join(words[(len(words) + 1) // 2 :]) for words in long_names])
        self._stems = pc.unique(pc.utf8_upper(pc.replace_substring_regex(genes["symbol"], "[^A-Za-z].*", "")))
        self._stems = self._stems.filter(pc.greater(pc.utf8_length(self._stems), 2))

    def make(self, count: int) -> pa.Array:
        """A quarter are symbols, a quarter locus tags, and half have several words."""
        part = count // 4 + 1
        kinds = [
            self._join("", self._pick(self._stems, part), self._numbers(10_000, part)),
            self._join("_", self._pick(self._stems, part), pc.utf8_lpad(self._numbers(100_000, part), 5, "0")),
            self._join(" ", self._pick(self._heads, part), self._pick(self._tails, part)),
            self._join(" ", self._pick(self._heads, part), self._pick(self._tails, part), self._numbers(100, part)),
        ]
        return pa.concat_arrays(kinds).take(self._random.permutation(4 * part)[:count])

    def _pick(self, choices: pa.Array, count: int) -> pa.Array:
        return choices.take(self._random.integers(len(choices), size=count))

    def _numbers(self, limit: int, count: int) -> pa.Array:
        return pa.array(self._random.integers(1, limit, count)).cast(pa.string())

    @staticmethod
    def _join(separator: str, *parts: pa.Array) -> pa.Array:
        return pc.binary_join_element_wise(*parts, separator)


def write_names(path: Path, count: int) -> None:
    """A table of `count` different names, each with an ID of its own."""
    maker, names = NameMaker(), pa.array([], pa.string())
    while len(names) < count:
        batches = [maker.make(min(count, _BATCH)) for _ in range((count - len(names)) * 5 // 4 // _BATCH + 1)]
        names = pc.unique(pa.chunked_array([names, *batches]))
    table = pa.table({"name": names[:count], "id": np.arange(count)})
    Destination(path, None, False).write(table.schema, table.to_batches(_BATCH))


def _tag(pubmed: Path, dataset: Path, *options: str | Path) -> Run:
    with one_core():
        return run_command([*BULKTAG, "tag", pubmed, "-o", dataset, "--workers", "1", *options])


def main(
    pubmed: Annotated[Path, typer.Argument(help="A folder of PubMed files to tag.")],
    names: Annotated[int, typer.Option(help="How many names to generate.")] = 20_000_000,
) -> None:
    with tempfile.TemporaryDirectory(prefix="bulktag-bench-") as scratch:
        folder = Path(scratch)
        source, lexicon = folder / "names.tsv", folder / "big.lexicon"
        # A small run first, so that no timing includes compiling.
        write_names(source, 1000)
        run_command([*BULKTAG, "lexicon", "build", source, "-o", lexicon])
        _tag(min(pubmed.glob("*.xml*")), folder / "warm", "--lexicon", lexicon)

        write_names(source, names)
        build = run_command([*BULKTAG, "lexicon", "build", source, "-o", lexicon])
        usual, big = _tag(pubmed, folder / "usual"), _tag(pubmed, folder / "big", "--lexicon", lexicon)
        runs = {f"build {names:,} names": build, "tag, bundled lexicon": usual, "tag, with those names": big}
        print_table(["", "seconds", "peak MB"], ([name, run.seconds, round(run.peak_mb)] for name, run in runs.items()))
        print(f"\nThe lexicon takes {lexicon.stat().st_size / 1e6:,.0f} MB.")
        print(f"Tagging with it runs at {usual.seconds / big.seconds:.2f} of the usual speed.")


if __name__ == "__main__":
    typer.run(main)
