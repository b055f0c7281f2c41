"""Time every command once: `python -m bench.commands [FILE...]`. The first run compiles, so make it a small one.

Each FILE is PubMed XML. The texts, the list of names and the corpus are made from them, so the model is its own gold.
"""

import argparse
import hashlib
import os
import shlex
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from bench.measure import BULKTAG, Run, run_command
from bulktag.cli.output import print_table

_EXAMPLE = Path(__file__).parents[1] / "examples" / "pubmed-sample.xml"
_RECIPES = {
    "brill-nb": 'brill = {chain = ["unigram"], templates = ["tag[-1]", "word[1]"]}\nbayes.features = ["tag", "lower"]',
    "crf": 'crf = {slots.token = ["lower", "shape", "name"], features = ["match, kind"], iterations = 30}',
}
# In order, since each may read what an earlier one wrote.
_STEPS = {
    "tag --keep-text": "tag baseline -o out --keep-text",
    "tag_files()": "import bulktag; bulktag.tag_files('baseline', 'again')",
    "sync, from nothing": "sync synced --from {url}",
    "sync, nothing new": "sync synced --from {url}",
    "status": "status out",
    "verify": "verify out",
    "genes": "genes out",
    "find, with sentences": "find out TP53 --json",
    "report": "report out -o report.html",
    "Dataset.mentions, whole": "import bulktag; bulktag.Dataset('out').mentions.to_table()",
    "Dataset.sql, all of gene_pairs": "import bulktag; bulktag.Dataset('out').sql('FROM gene_pairs')",
    "sql, all abstracts as CSV": "sql out 'SELECT pmid AS id, abstract AS text FROM texts' -o texts.csv",
    "sql, 20,000 mentions as .xlsx": "sql out 'FROM mentions LIMIT 20000' -o mentions.xlsx",
    "text --file, those abstracts": "text --file texts.csv -o mentions.parquet",
    "text --file --workers 2": "text --file texts.csv -o mentions.parquet --workers 2",
    "export": "export out -o all.pubtator",
    "evaluate, that export": "evaluate all.pubtator",
    "evaluate --predictions": "evaluate all.pubtator --predictions all.pubtator",
    "lexicon coverage": "lexicon coverage all.pubtator",
    "sql, every spelling": "sql out 'SELECT DISTINCT text AS name FROM mentions' -o names.csv",
    "lexicon build, those": "lexicon build names.csv -o names.lexicon",
    "sql, 300 PMIDs": "sql out 'SELECT pmid FROM documents WHERE mention_count > 0 LIMIT 300' -o some.csv",
    "export --pmids": "export out --pmids some.csv -o some.pubtator",
    **{f"train, a small {model} on those": f"train {model}.toml --data ." for model in _RECIPES},
    "model": "model",
}


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *arguments: object) -> None:
        pass


@contextmanager
def _served() -> Iterator[str]:
    """The current folder's address, on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Quiet) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def time_commands(files: Sequence[Path]) -> list[Run]:
    with tempfile.TemporaryDirectory(prefix="bulktag-bench-") as scratch, chdir(scratch), _served() as url:
        Path("baseline").mkdir()
        for number, file in enumerate(files, 1):
            copy = shutil.copy(file, f"baseline/pubmed26n{number:04}.xml{'.gz' * (file.suffix == '.gz')}")
            Path(f"{copy}.md5").write_text(hashlib.md5(file.read_bytes()).hexdigest())
        for model, tables in _RECIPES.items():
            Path(f"{model}.toml").write_text(f'model = "{model}"\ncorpora = ["some.pubtator"]\n{tables}\n')
        return [run_command(_command(step.format(url=url))) for step in _STEPS.values()]


def _command(step: str) -> list[str]:
    return [sys.executable, "-c", step] if step.startswith("import ") else [*BULKTAG, *shlex.split(step)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.commands", description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", metavar="FILE", help="default: the example's five records")
    files = [file.absolute() for file in parser.parse_args().files]
    os.environ["no_proxy"] = "127.0.0.1"
    runs = time_commands(files or [_EXAMPLE])
    rows = ([name, run.seconds, round(run.peak_mb)] for name, run in zip(_STEPS, runs, strict=True))
    print_table(["command", "seconds", "peak MB"], rows)


if __name__ == "__main__":
    main()
