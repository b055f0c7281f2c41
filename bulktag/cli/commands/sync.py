"""`bulktag sync`."""

from pathlib import Path
from typing import Annotated

import typer

from bulktag.cli import options
from bulktag.cli.output import JsonOption
from bulktag.cli.progress import run_and_report


def register(app: typer.Typer) -> None:
    app.command()(sync)


def sync(
    dataset: options.DatasetArgument,
    url: Annotated[
        str | None,
        typer.Option("--from", metavar="URL", help="The folder that holds baseline/ and updatefiles/. Default: NLM's."),
    ] = None,
    mirror: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the downloaded XML here.")] = None,
    follow_baseline: Annotated[
        bool, typer.Option("--follow-baseline", help="Rebuild when a new year's baseline appears.")
    ] = False,
    workers: options.Workers = None,
    model: options.Model = None,
    lexicon: options.Lexicon = None,
    species: options.Species = None,
    keep_text: options.KeepText = None,
    rebuild: options.Rebuild = False,
    drop_missing: options.DropMissing = False,
    scheduler: options.Scheduler = None,
    config: options.ConfigFile = None,
    as_json: JsonOption = False,
) -> None:
    """Download what NLM has that the dataset lacks, and tag it."""
    from bulktag.run import sync as syncing
    from bulktag.run.config import with_config
    from bulktag.run.options import Options

    chosen = with_config(
        config,
        **{"from": url},
        mirror=mirror,
        follow_baseline=follow_baseline or None,
        workers=workers,
        model=model,
        lexicon=lexicon,
        species=species,
        keep_text=keep_text,
        scheduler=scheduler,
    )
    address = chosen.pop("from", syncing.NLM)
    own = {name: chosen.pop(name) for name in ("mirror", "follow_baseline") if name in chosen}
    shared = Options(**chosen, rebuild=rebuild, drop_missing=drop_missing)
    run_and_report(lambda report: syncing.sync(dataset, address, shared, **own, progress=report), as_json)
