"""Time the commands that read a dataset.

python -m bench.queries ask DATASET      genes, find, sql and the Python calls; DATASET is from bench.inflated
python -m bench.queries whole DATASET    status, verify and report
python -m bench.queries export FOLDER    tag FOLDER with its text kept, then export it in each format
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from bench.measure import BULKTAG, Run, run_command

_FORMATS = ("pubtator", "bioc-xml", "bioc-json", "jsonl", "csv")
_COMMON_PAPERS = 50_000
_CALLS = (
    "data.mentions.to_table(filter=field('gene_id') == {gene})",
    "data.sql('FROM gene_years WHERE gene_id = ?', [{gene}])",
)


def ask(dataset: Path, scratch: Path) -> None:
    ranked = json.loads(_timed("genes", dataset, "--json").stdout)
    _timed("genes", dataset, "--by-year", "--orthologs")
    _timed("find", dataset, next(row["family"] for row in ranked if row["family"]))
    genes = [row for row in ranked if row["tax_id"] == 9606]
    common = min(genes, key=lambda row: abs(row["papers"] - _COMMON_PAPERS))
    for gene in (genes[len(genes) // 2], common, genes[0]):
        print(f"{gene['symbol']} has {gene['papers']:,} papers")
        _timed("find", dataset, gene["symbol"])
        _timed("find", dataset, gene["symbol"], output=scratch / "papers.json")
        _timed("sql", dataset, f"FROM gene_pairs WHERE gene_id = {gene['gene_id']}")
    for call in (call.format(gene=common["gene_id"]) for call in _CALLS):
        program = f"import bulktag, sys; from pyarrow.compute import field; data = bulktag.Dataset(sys.argv[1]); {call}"
        _print(call, run_command([sys.executable, "-c", program, dataset]))


def whole(dataset: Path, scratch: Path) -> None:
    _timed("status", dataset)
    _timed("verify", dataset)
    _timed("report", dataset, output=scratch / "report.html")
    commonest = json.loads(run_command([*BULKTAG, "genes", dataset, "--species=9606", "--limit=1", "--json"]).stdout)
    _timed("report", dataset, "--gene", commonest[0]["symbol"], output=scratch / "report.html")


def export(folder: Path, scratch: Path) -> None:
    dataset = scratch / "dataset"
    tagging = run_command([*BULKTAG, "tag", folder, "-o", dataset, "--keep-text", "--json"])
    print(f"tag: {json.loads(tagging.stdout)['documents']:,} documents in {tagging.seconds:.1f} s")
    for name in _FORMATS:
        _timed("export", dataset, "--format", name, output=scratch / "export")


def _timed(command: str, dataset: Path, *options: str, output: Path | None = None) -> Run:
    run = run_command([*BULKTAG, command, dataset, *options, *(["-o", str(output)] if output else [])])
    written = f", wrote {output.stat().st_size / 1e6:,.2f} MB" if output else ""
    _print(" ".join([command, *options]), run, written)
    if output:
        output.unlink()
    return run


def _print(name: str, run: Run, more: str = "") -> None:
    print(f"{name}: {run.seconds:.1f} s, {run.peak_mb:,.0f} MB{more}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["ask", "whole", "export"])
    parser.add_argument("path", type=Path)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"ask": ask, "whole": whole, "export": export}[asked.what](asked.path, Path(scratch))


if __name__ == "__main__":
    main()
