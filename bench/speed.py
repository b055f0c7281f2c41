"""The speed and memory of the main job, beside `pubmed_parser` and plain NLTK: `python -m bench.speed FOLDER`."""

import json
import tempfile
from pathlib import Path
from typing import Annotated, Any

import typer

from bench.measure import BULKTAG, Rate, one_core, run_command, time_pubmed_parser
from bench.plain_nltk import time_nltk
from bench.stages import time_stages
from bulktag.cli.output import JsonOption, print_json, print_table
from bulktag.core.errors import BulktagError
from bulktag.run.inputs import find_sources
from bulktag.run.machine import default_workers

_EXAMPLE = Path(__file__).parents[1] / "examples" / "pubmed-sample.xml"
_YARDSTICK = "pubmed_parser (only parses)"


def main(
    folder: Annotated[Path, typer.Argument(help="A folder of PubMed XML files. All are read, four times.")],
    model: Annotated[str | None, typer.Option(help="A bundled model's name, or a model file.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Workers for the second run. Default: all cores.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Time `bulktag tag` with one worker on one core, then with several, then stage by stage."""
    try:
        figures = measure([Path(source.path) for source in find_sources([folder])], model, workers or default_workers())
    except BulktagError as error:
        raise SystemExit(str(error)) from None
    if as_json:
        print_json(figures)
    else:
        _print(figures)


def measure(files: list[Path], model: str | None, workers: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="bulktag-bench-") as scratch:
        # Small runs first, so that no timing includes compiling, nor the stages importing.
        _tag([_EXAMPLE], Path(scratch, "warm"), model, 1)
        time_stages([_EXAMPLE], Path(scratch, "warm-here"), model)
        with one_core():
            job, memory = _tag(files, Path(scratch, "one"), model, 1)
        runs = {"bulktag tag, 1 worker": (job, memory), _YARDSTICK: (time_pubmed_parser(files), None)}
        if workers > 1:
            runs[f"bulktag tag, {workers} workers"] = _tag(files, Path(scratch, "many"), model, workers)
        stages = time_stages(files, Path(scratch, "stages"), model)
    if nltk := time_nltk(max(files, key=lambda file: file.stat().st_size), model):
        runs["plain NLTK (only tags)"] = nltk, None
    yardstick = runs[_YARDSTICK][0]
    return {
        "runs": [
            {
                "name": name,
                "records": rate.records,
                "records_per_second": round(rate.per_second),
                "microseconds_per_record": round(rate.microseconds, 1),
                "times_pubmed_parser": round(rate.per_second / yardstick.per_second, 3),
                "peak_mb": peak,
            }
            for name, (rate, peak) in sorted(runs.items(), key=lambda run: -run[1][0].per_second)
        ],
        "stage_microseconds": {name: round(Rate(job.records, took).microseconds, 1) for name, took in stages.items()},
    }


def _tag(files: list[Path], output: Path, model: str | None, workers: int) -> tuple[Rate, int | None]:
    """The whole command's rate, start-up included, and the peak memory of its largest process."""
    options = ["--workers", str(workers), "--json", *(["--model", model] if model else [])]
    run = run_command([*BULKTAG, "tag", *files, "-o", output, *options])
    if not (records := json.loads(run.stdout)["records"]):
        raise BulktagError("These files hold no records. Give a folder of PubMed XML files.")
    return Rate(records, run.seconds), round(run.peak_mb)


def _print(figures: dict[str, Any]) -> None:
    header = ["", "records", "records/s", "µs/record", "× pubmed_parser", "peak MB"]
    print_table(header, (list(run.values()) for run in figures["runs"]))
    print()
    stages = figures["stage_microseconds"]
    print_table(["stage, on one core", "µs/record"], [*stages.items(), ("all, without start-up", sum(stages.values()))])


if __name__ == "__main__":
    typer.run(main)
