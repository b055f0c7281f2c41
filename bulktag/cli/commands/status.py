"""`bulktag status`."""

from dataclasses import asdict

import typer

from bulktag.cli.options import DatasetArgument
from bulktag.cli.output import JsonOption, print_json, printable


def register(app: typer.Typer) -> None:
    app.command()(status)


def status(dataset: DatasetArgument, as_json: JsonOption = False) -> None:
    """Show what a dataset holds and what is missing. Exits with 1 if anything is."""
    from bulktag.core.wording import spell_bytes
    from bulktag.dataset.status import read_status

    found = read_status(dataset)
    if as_json:
        print_json(asdict(found))
    else:
        facts = [
            ("state", "complete" if found.complete else "incomplete"),
            ("documents", f"{found.documents:,}"),
            ("mentions", f"{found.mentions:,}"),
            ("text", "kept" if found.keep_text else "not kept"),
            ("baseline", found.baseline),
            ("input files", f"{found.files:,}"),
            ("last file", found.last_file),
            ("updated", found.updated),
            ("model", found.model),
            ("lexicon", f"bundled, with {found.lexicon}" if found.lexicon else "bundled"),
            ("species", found.species),
            ("tagged by", ", ".join(f"bulktag {release}" for release in found.releases)),
            ("size", spell_bytes(found.bytes)),
            *(("failed", error) for error in found.failed.values()),
            *(("problem", problem) for problem in found.problems),
        ]
        for label, value in facts:
            if value:
                print(printable(f"{label:<13}{value}"))
    raise typer.Exit(0 if found.complete else 1)
