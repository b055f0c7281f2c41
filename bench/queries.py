"""Time the commands that read a dataset.

python -m bench.queries ask DATASET      find, genes and report; DATASET is from bench.inflated
python -m bench.queries export FOLDER    tag FOLDER with its text kept, then export it in each format
"""

import argparse
import json
import tempfile
from pathlib import Path

from bench.measure import BULKTAG, Run, run_command

_FORMATS = ("pubtator", "bioc-xml", "bioc-json", "jsonl", "csv")


def ask(dataset: Path, scratch: Path) -> None:
    ranked = json.loads(_timed("genes", dataset, "--json").stdout)
    genes = [row for row in ranked if row["tax_id"] == 9606]
    commonest, middling = genes[0]["symbol"], genes[len(genes) // 2]["symbol"]
    print(f"  {commonest} has {genes[0]['papers']:,} papers, and {middling} {genes[len(genes) // 2]['papers']:,}")
    _timed("genes", dataset, "--by-year", "--orthologs")
    for gene in (commonest, middling, next(row["family"] for row in ranked if row["family"])):
        _timed("find", dataset, gene)
    _timed("find", dataset, middling, "--limit", "0")
    page = scratch / "report.html"
    for options in ([], ["--gene", commonest]):
        _timed("report", dataset, *options, output=page)


def export(folder: Path, scratch: Path) -> None:
    dataset = scratch / "dataset"
    tagging = run_command([*BULKTAG, "tag", folder, "-o", dataset, "--keep-text", "--json"])
    print(f"tag: {json.loads(tagging.stdout)['documents']:,} documents in {tagging.seconds:.1f} s")
    for name in _FORMATS:
        _timed("export", dataset, "--format", name, output=scratch / "export")


def _timed(command: str, dataset: Path, *options: str, output: Path | None = None) -> Run:
    run = run_command([*BULKTAG, command, dataset, *options, *(["-o", str(output)] if output else [])])
    written = f", wrote {output.stat().st_size / 1e6:,.2f} MB" if output else ""
    print(f"{' '.join([command, *options])}: {run.seconds:.1f} s, {run.peak_mb:,.0f} MB{written}", flush=True)
    if output:
        output.unlink()
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["ask", "export"])
    parser.add_argument("path", type=Path)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"ask": ask, "export": export}[asked.what](asked.path, Path(scratch))


if __name__ == "__main__":
    main()
