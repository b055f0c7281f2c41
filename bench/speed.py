"""The speed and memory of the main job, beside `pubmed_parser` and plain NLTK: `python -m bench.speed FOLDER`."""

import json
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from unittest import mock

import typer

from bench.measure import BULKTAG, Rate, one_core, run_command, time_pubmed_parser
from bench.plain_nltk import time_nltk
from bench.stages import time_stages
from bulktag.cli.output import JsonOption, print_json, print_table
from bulktag.core.errors import BulktagError
from bulktag.dataset.checksums import file_checksum
from bulktag.run.inputs import find_sources
from bulktag.run.machine import default_workers

_EXAMPLE = Path(__file__).parents[1] / "examples" / "pubmed-sample.xml"
_YARDSTICK = "pubmed_parser (only parses)"


class Job(NamedTuple):
    model: str
    workers: int
    on_dask: bool = False

    def __str__(self) -> str:
        return f"{self.model}, {self.workers} {'Dask ' * self.on_dask}worker{'s' * (self.workers > 1)}"


class Outcome(NamedTuple):
    rate: Rate
    peak_mb: int | None = None  # of the largest process
    tables: tuple[str, ...] = ()  # the checksums of their files


def main(
    folder: Annotated[Path, typer.Argument(help="A folder of PubMed XML files.")],
    model: Annotated[
        list[str] | None, typer.Option(help="A name or a file; may repeat. Default: crf, brill-nb.")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Workers for the first model. Default: all cores.")] = None,
    dask: Annotated[bool, typer.Option(help="Also time as many Dask workers, on loopback.")] = False,
    rounds: Annotated[int, typer.Option(min=1, help="How often to run each job. The median counts.")] = 3,
    as_json: JsonOption = False,
) -> None:
    """Time `bulktag tag` with one worker on one core, then with several, then stage by stage."""
    models, workers = model or ["crf", "brill-nb"], workers or default_workers()
    jobs = [Job(name, 1) for name in models] + [Job(models[0], workers)] * (workers > 1)
    jobs += [Job(models[0], workers, on_dask=True)] * dask
    try:
        figures = measure([Path(source.path) for source in find_sources([folder])], jobs, rounds)
    except BulktagError as error:
        raise SystemExit(str(error)) from None
    if as_json:
        print_json(figures)
    else:
        _print(figures)


def measure(files: list[Path], jobs: list[Job], rounds: int) -> dict[str, Any]:
    """`pubmed_parser` reads a share of the files in each round, so that a machine's slow spells fall on both sides."""
    outcomes: dict[Job, list[Outcome]] = defaultdict(list)
    shares, models = [], list(dict.fromkeys(job.model for job in jobs))
    with tempfile.TemporaryDirectory(prefix="bulktag-bench-") as scratch:
        # Small runs first, so that no timing includes compiling, nor the stages importing.
        for number, model in enumerate(models):
            time_stages([_EXAMPLE], Path(scratch, f"warm-{number}"), model)
        for share in range(rounds):
            for job in jobs:
                outcomes[job].append(_tag(files, Path(scratch, "out"), job))
            shares.append(time_pubmed_parser(files[share::rounds]))
        stages = time_stages(files, Path(scratch, "stages"), models[0])
    for model in models:
        if len({each.tables for job in jobs if job.model == model for each in outcomes[job]}) > 1:
            raise BulktagError(f"The runs of {model} wrote different tables.")

    runs = {
        str(job): sorted(all_of, key=lambda each: each.rate.seconds)[rounds // 2] for job, all_of in outcomes.items()
    }
    runs[_YARDSTICK] = Outcome(Rate(sum(rate.records for rate in shares), sum(rate.seconds for rate in shares)))
    for model in models:
        if nltk := time_nltk(max(files, key=lambda file: file.stat().st_size), model):
            runs[f"{model} in plain NLTK (only tags)"] = Outcome(nltk)
    records = runs[str(jobs[0])].rate.records
    return {
        "runs": [
            {
                "name": name,
                "records": rate.records,
                "records_per_second": round(rate.per_second),
                "microseconds_per_record": round(rate.microseconds, 1),
                "times_pubmed_parser": round(rate.per_second / runs[_YARDSTICK].rate.per_second, 3),
                "peak_mb": peak,
            }
            for name, (rate, peak, _) in runs.items()
        ],
        "seconds": {str(job): [round(each.rate.seconds, 1) for each in all_of] for job, all_of in outcomes.items()},
        "stage_microseconds": {name: round(Rate(records, took).microseconds, 1) for name, took in stages.items()},
    }


def _tag(files: list[Path], output: Path, job: Job) -> Outcome:
    """The whole command, start-up included."""
    with _executor(job) as options, one_core() if job.workers == 1 and not job.on_dask else nullcontext():
        run = run_command([*BULKTAG, "tag", *files, "-o", output, "--json", "--model", job.model, *options])
    if not (records := json.loads(run.stdout)["records"]):
        raise BulktagError("These files hold no records. Give a folder of PubMed XML files.")
    tables = tuple(map(file_checksum, sorted(output.glob("*/*.parquet"))))
    shutil.rmtree(output)
    return Outcome(Rate(records, run.seconds), None if job.on_dask else round(run.peak_mb), tables)


@contextmanager
def _executor(job: Job) -> Iterator[list[str]]:
    """The options that choose it. A cluster is new each time, so its workers still have to load the model."""
    if not job.on_dask:
        yield ["--workers", str(job.workers)]
        return
    from distributed import LocalCluster

    with (
        mock.patch.dict(os.environ),  # Dask leaves settings for malloc there, which would slow every later run
        LocalCluster(n_workers=job.workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
    ):
        yield ["--scheduler", cluster.scheduler_address]


def _print(figures: dict[str, Any]) -> None:
    header = ["", "records", "records/s", "µs/record", "× pubmed_parser", "peak MB", "seconds in each round"]
    seconds = {name: ", ".join(map(str, rounds)) for name, rounds in figures["seconds"].items()}
    print_table(header, ([*run.values(), seconds.get(run["name"])] for run in figures["runs"]))
    print()
    stages = figures["stage_microseconds"]
    print_table(["stage, on one core", "µs/record"], [*stages.items(), ("all, without start-up", sum(stages.values()))])


if __name__ == "__main__":
    typer.run(main)
