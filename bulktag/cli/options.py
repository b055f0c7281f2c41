"""The options that `tag` and `sync` share, and how both end."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bulktag.cli.output import print_json
from bulktag.dataset.wording import counted

if TYPE_CHECKING:
    from bulktag.run.summary import Reporter, Summary

DatasetArgument = Annotated[Path, typer.Argument(metavar="DATASET", help="The dataset's folder.")]
Workers = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="Processes. By default, what the cores and memory at hand allow.")
]
Model = Annotated[str | None, typer.Option(metavar="NAME_OR_PATH", help="A bundled model's name, or a model file.")]
Lexicon = Annotated[Path | None, typer.Option(metavar="PATH", help="A lexicon to add to the bundled one.")]
Species = Annotated[
    int | None,
    typer.Option(metavar="TAXID", min=1, help="The species to assume where a record names none. Default: 9606."),
]
KeepText = Annotated[
    bool | None,
    typer.Option("--keep-text/--no-keep-text", help="Fill texts/. By default not for NLM's files, but for all others."),
]
Rebuild = Annotated[bool, typer.Option("--rebuild", help="Tag everything afresh, then replace the old rows.")]
DropMissing = Annotated[
    bool,
    typer.Option("--drop-missing", help="Stop waiting for files not given now; let a rebuild lose former inputs."),
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
ConfigFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Options in TOML. The command line wins.")]

log = logging.getLogger(__name__)


def run_and_report(run: Callable[["Reporter"], "Summary"], as_json: bool) -> None:
    from bulktag.cli.progress import reporter

    try:
        with reporter() as report:
            summary = run(report)
    except KeyboardInterrupt:
        log.error("Stopped. The same command carries on from here.")
        raise typer.Exit(130) from None
    for problem in summary.problems:
        log.warning("The dataset is incomplete: %s", problem)
    if as_json:
        print_json(asdict(summary))
    else:
        print(*_summary_lines(summary), sep="\n")
    raise typer.Exit(1 if summary.failed else 0)


def _summary_lines(summary: "Summary") -> list[str]:
    lines = []
    if summary.files:
        records = counted(summary.records, "record")
        rate = "" if summary.resumed else f" ({summary.records / max(summary.seconds, 0.01):,.0f} a second)"
        lines.append(f"Tagged {records} from {counted(summary.files, 'file')} in {summary.seconds:,.1f} s{rate}.")
        lines.append(f"Documents: {summary.added:,} added, {summary.revised:,} revised, {summary.removed:,} removed.")
    elif not summary.failed:
        lines.append("Nothing new.")
    if summary.unknown_deletions:
        lines.append(f"{counted(summary.unknown_deletions, 'deletion')} named a record that the dataset never had.")
    if summary.skipped:
        lines.append(f"Skipped {counted(summary.skipped, 'file')} already in the dataset.")
    if summary.failed:
        lines.append(f"{counted(len(summary.failed), 'file')} failed.")
    lines.append(
        f"The dataset holds {counted(summary.documents, 'document')} and {counted(summary.mentions, 'mention')}."
    )
    if summary.from_other_inputs:
        lines.append(f"Documents from inputs not given this time: {summary.from_other_inputs:,}.")
    return lines
