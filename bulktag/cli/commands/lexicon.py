"""`bulktag lexicon build`."""

from pathlib import Path
from typing import Annotated

import typer

from bulktag.cli.output import print_table


def register(app: typer.Typer) -> None:
    lexicon = typer.Typer(no_args_is_help=True, help="Make a lexicon from gene databases or a list of names.")
    lexicon.command()(build)
    app.add_typer(lexicon, name="lexicon")


def build(
    sources: Annotated[list[Path], typer.Argument(help="Gene databases, or lists of names.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The lexicon file.")],
    species: Annotated[list[int] | None, typer.Option(help="Keep only this NCBI Taxonomy ID; repeatable.")] = None,
    stop_list: Annotated[Path | None, typer.Option(help="Names never to tag, one a line.")] = None,
    english: Annotated[
        Path | None, typer.Option(help="English words, one a line, for a lexicon to train with.")
    ] = None,
) -> None:
    """Build a lexicon."""
    from bulktag.lexicon.build import LexiconBuilder
    from bulktag.lexicon.lexicon import save_lexicon
    from bulktag.lexicon.sources import read_names
    from bulktag.readers.textfile import numbered_lines

    def lines(path: Path | None) -> list[str]:
        return [line for _, line in numbered_lines(path) if not line.startswith("#")] if path else []

    builder = LexiconBuilder(species or (), lines(stop_list), lines(english))
    for source in sources:
        for names in read_names(source, left_out=builder.report.dropped):
            builder.add(names)
    save_lexicon(builder.finish(), output)
    report = builder.report
    dropped = [(count, f"dropped: {why}", "; ".join(report.examples[why])) for why, count in report.dropped.items()]
    print_table(["names", "fate", "examples"], [(report.kept, "kept", ""), *dropped])
