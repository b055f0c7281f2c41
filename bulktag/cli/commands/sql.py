"""`bulktag sql`."""

import sys
from typing import Annotated

import typer

from bulktag.cli.destination import Destination, FormatOption, OutputOption, check_output
from bulktag.cli.options import DatasetArgument
from bulktag.cli.output import JsonOption
from bulktag.core.errors import RefusedError

_BATCH_ROWS = 8192


def register(app: typer.Typer) -> None:
    app.command()(sql)


def sql(
    dataset: DatasetArgument,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="DuckDB's SQL, or - to read it from standard input.")],
    output: OutputOption = None,
    format_: FormatOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run any query on a dataset. Its views are mentions, documents, texts, genes, gene_years and gene_pairs."""
    from bulktag.analysis.database import explained
    from bulktag.analysis.dataset import Dataset

    check_output(output)
    destination, data = Destination(output, format_, as_json), Dataset(dataset)
    query = _text_of(query)
    with explained(data.folder), data.connect() as connection:
        if (rows := connection.sql(query)) is not None:
            # A projection numbers the columns that share a name, which JSON and Parquet cannot hold.
            reader = rows.project("*").to_arrow_reader(_BATCH_ROWS)
            destination.write(reader.schema, reader)
        elif output or not query.strip():
            raise RefusedError("The query gives no rows. End it with a SELECT, as in: SELECT * FROM mentions LIMIT 5")


def _text_of(query: str) -> str:
    from bulktag.readers.textfile import as_text

    try:
        return as_text(sys.stdin.buffer).read() if query == "-" else query.encode().decode()
    except UnicodeError:
        raise RefusedError("The query is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
