"""`bulktag verify`."""

from dataclasses import asdict

import typer

from bulktag.cli.options import DatasetArgument
from bulktag.cli.output import JsonOption, print_json, printable


def register(app: typer.Typer) -> None:
    app.command()(verify)


def verify(dataset: DatasetArgument, as_json: JsonOption = False) -> None:
    """Check that all files are whole and agree with each other. Exits with 1 if not."""
    from bulktag.dataset import verify as checks

    found = checks.verify(dataset)
    if as_json:
        print_json(asdict(found))
    else:
        for line in found.problems or [f"All {found.files:,} files are whole, in order and in agreement."]:
            print(printable(line))
    raise typer.Exit(0 if found.ok else 1)
