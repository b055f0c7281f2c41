"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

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
