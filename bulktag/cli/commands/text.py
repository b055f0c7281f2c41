"""`bulktag text`: tag an argument, standard input or a file of texts."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bulktag.cli import options
from bulktag.cli.destination import Destination, OutputOption, check_output
from bulktag.cli.output import JsonOption, print_table, printable
from bulktag.core.errors import InputError, RefusedError
from bulktag.lexicon.taxa import HUMAN_TAXON

if TYPE_CHECKING:
    from bulktag.taggers.mentions import Mention

_SHOWN = ("start_char", "end_char", "text", "score", "gene_id", "symbol", "tax_id", "family", "source_id")


def register(app: typer.Typer) -> None:
    app.command("text")(tag_text)


def tag_text(
    text: Annotated[str | None, typer.Argument(help="The text. Without it or --file, standard input.")] = None,
    file: Annotated[
        Path | None, typer.Option(metavar="F", help="A text on each line, or CSV, TSV, JSON Lines or Parquet.")
    ] = None,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of texts. Default: text.")] = None,
    id_column: Annotated[
        str | None, typer.Option("--id", metavar="NAME", help="The column of IDs. Default: id, if there is one.")
    ] = None,
    output: OutputOption = None,
    model: options.Model = None,
    lexicon: options.Lexicon = None,
    species: options.Species = None,
    workers: options.Workers = None,
    as_json: JsonOption = False,
) -> None:
    """Tag any text: an argument, standard input or a file."""
    from bulktag.readers.texts import read_texts
    from bulktag.run.texts import tag_texts
    from bulktag.taggers.tagger import Tagger

    _check_input(text, file)
    if not file and (column or id_column):
        raise RefusedError("--column and --id choose from a table. Give it with --file.")
    check_output(output, file)
    destination = Destination(output, None, as_json, default="tsv")
    if file:
        texts = read_texts(file, column, id_column)
        destination.write(*tag_texts(texts, (model, lexicon, species or HUMAN_TAXON), workers))
        return
    text = _standard_input() if text is None or text == "-" else text
    tagger = Tagger(model, lexicon, species or HUMAN_TAXON)
    if output or as_json:
        table = tagger.tag_batch([text]).drop_columns("index")
        destination.write(table.schema, table.to_batches())
    else:
        _show(text, tagger.tag(text))


def _check_input(text: str | None, file: Path | None) -> None:
    """Refuse what would be tagged without a fault, but not as meant."""
    if file and text is not None:
        raise RefusedError("Give a text or --file, not both.")
    if text and Path(text).suffix and os.path.isfile(text):  # noqa: PTH113 - a text may be too long for a name
        raise RefusedError(f"{text}: this is a file's name. To tag what it holds, give it with --file.")
    if file and file.name.lower().removesuffix(".gz").endswith((".xml", ".nbib", ".medline")):
        raise RefusedError(f"{file}: its markup would be tagged as text. Give PubMed's files to `bulktag tag`.")


def _standard_input() -> str:
    from bulktag.readers.textfile import as_text
    from bulktag.taggers.tagger import MAX_TEXT_BYTES

    if sys.stdin is None or sys.stdin.isatty():
        raise RefusedError('Give a text, as in: bulktag text "Mdm2 binds p53." Or pipe one in, or use --file.')
    try:
        text = as_text(sys.stdin.buffer).read(MAX_TEXT_BYTES + 1)
    except UnicodeError:
        raise InputError("Standard input is not UTF-8 or UTF-16 text. Unpack or convert it first.") from None
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"Standard input is one text, of at most {MAX_TEXT_BYTES:,} bytes. For many, use --file.")
    return text


def _show(text: str, mentions: "list[Mention]") -> None:
    if sys.stdout.isatty():
        print(_highlighted(text, mentions).rstrip(), end="\n\n")
    print_table(_SHOWN, ([getattr(mention, field) for field in _SHOWN] for mention in mentions))


def _highlighted(text: str, mentions: "list[Mention]") -> str:
    # NO_COLOR forbids colour only, so bold and underlining stay.
    colour = None if os.environ.get("NO_COLOR") else "green"
    pieces, done = [], 0
    for start, end in sorted({(mention.start_char, mention.end_char) for mention in mentions}):
        name = typer.style(printable(text[max(start, done) : end]), colour, bold=True, underline=True)
        pieces += [printable(text[done:start].replace("\r\n", "\n")), name]
        done = max(done, end)
    return "".join([*pieces, printable(text[done:].replace("\r\n", "\n"))])
