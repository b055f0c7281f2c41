"""`bulktag tag`."""

from pathlib import Path
from typing import Annotated

import typer

from bulktag.cli import options
from bulktag.cli.output import JsonOption
from bulktag.cli.progress import run_and_report
from bulktag.core.errors import RefusedError


def register(app: typer.Typer) -> None:
    app.command()(tag)


def tag(
    inputs: Annotated[
        list[Path] | None, typer.Argument(metavar="INPUT...", help="PubMed files, or folders of them.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="DATASET", help="The folder to write.")
    ] = None,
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
    """Tag PubMed files into a dataset. Run again, it does only what is new."""
    from bulktag.run.config import with_config
    from bulktag.run.tagging import tag_files

    chosen = with_config(
        config,
        inputs=inputs or None,
        output=output,
        workers=workers,
        model=model,
        lexicon=lexicon,
        species=species,
        keep_text=keep_text,
        scheduler=scheduler,
    )
    if not {"inputs", "output"} <= chosen.keys():
        raise RefusedError("Give the files to tag and a folder for the dataset: bulktag tag INPUT... -o DATASET")
    run_and_report(
        lambda report: tag_files(**chosen, rebuild=rebuild, drop_missing=drop_missing, progress=report), as_json
    )
