"""`bulktag lexicon build` and `bulktag lexicon coverage`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bulktag.cli.destination import check_output
from bulktag.cli.output import JsonOption, print_json, print_table
from bulktag.core.errors import RefusedError
from bulktag.taggers.catalog import BUNDLED_LEXICON

if TYPE_CHECKING:
    from bulktag.lexicon.sources import TableOptions

Separator = Annotated[str | None, typer.Option(metavar="TEXT", help='Between the cells of a table: ";", tab, "~|~".')]
NameColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="A heading, or a number from 1. Default: name.")]
IdColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="Likewise. Default: id, if there is one.")]
Where = Annotated[str | None, typer.Option(metavar="COLUMN=VALUE", help="Keep only these rows of a table.")]


def register(app: typer.Typer) -> None:
    lexicon = typer.Typer(
        no_args_is_help=True, help="Make a lexicon from gene databases or a list of names; measure it."
    )
    lexicon.command()(build)
    lexicon.command()(coverage)
    app.add_typer(lexicon, name="lexicon")


def build(
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE...", help="Gene databases, or lists of names.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="LEXICON", help="The file to write.")],
    species: Annotated[
        list[int] | None,
        typer.Option(metavar="TAXID", min=1, max=2**31 - 1, help="Keep only this species; repeatable."),
    ] = None,
    stop_list: Annotated[Path | None, typer.Option(metavar="FILE", help="Names never to tag, one a line.")] = None,
    english: Annotated[
        Path | None, typer.Option(metavar="FILE", help="English words, one a line, for a lexicon to train with.")
    ] = None,
    separator: Separator = None,
    name_column: NameColumn = None,
    id_column: IdColumn = None,
    where: Where = None,
    as_json: JsonOption = False,
) -> None:
    """Build a lexicon from gene_info, HGNC or UniProt files, and from lists or tables of names."""
    from bulktag.lexicon.from_files import build_lexicon

    check_output(output, *sources, stop_list, english)
    table = _table_options(separator, name_column, id_column, where)
    report = build_lexicon(sources, output, table, species or (), stop_list, english)

    drops = [(reason, count, report.examples[reason]) for reason, count in report.dropped.most_common()]
    if as_json:
        listed = [{"reason": reason, "count": count, "examples": examples} for reason, count, examples in drops]
        print_json({"kept": report.kept, "dropped": listed})
    else:
        rows = ((count, f"dropped: {reason}", "; ".join(examples)) for reason, count, examples in drops)
        print_table(["names", "fate", "examples"], [(report.kept, "kept", ""), *rows])


def coverage(
    corpus: Annotated[Path, typer.Argument(help="An annotated corpus, as for `evaluate`.")],
    lexicon: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="A lexicon; repeatable. Default: the bundled one.")
    ] = None,
    source: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A database or list, matched exactly; repeatable.")
    ] = None,
    separator: Separator = None,
    name_column: NameColumn = None,
    id_column: IdColumn = None,
    where: Where = None,
    as_json: JsonOption = False,
) -> None:
    """Measure the share of a corpus's gene mentions that each lexicon holds."""
    from bulktag.lexicon.lexicon import load_lexicon
    from bulktag.lexicon.sources import read_names
    from bulktag.training.corpora import read_corpus
    from bulktag.training.coverage import GoldMentions, together

    table = _table_options(separator, name_column, id_column, where)
    gold = GoldMentions(read_corpus(corpus))
    if not len(gold):
        raise RefusedError(f"{corpus}: marks no genes. Give a corpus that does.")
    found = {path: gold.in_lexicon(load_lexicon(path)) for path in lexicon or ([] if source else [BUNDLED_LEXICON])}
    found |= {path: gold.in_source(read_names(path, table)) for path in source or []}
    parts = [("bundled" if path == BUNDLED_LEXICON else str(path), path.stat().st_size, found[path]) for path in found]
    if len(parts) > 1:
        parts.append(("together", sum(size for _, size, _ in parts), together(list(found.values()))))
    header = ["lexicon", "names", "megabytes", "mentions", "covered", "coverage"]
    rows = [
        (name, names, size / 1e6, len(gold), int(covered.sum()), float(covered.mean()))
        for name, size, (names, covered) in parts
    ]
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        print_table(header, rows)


def _table_options(separator: str | None, names: str | None, ids: str | None, where: str | None) -> "TableOptions":
    from bulktag.lexicon.sources import TableOptions

    column, equals, value = (where or "").partition("=")
    if where and not (column and equals):
        raise RefusedError(f'--where is "{where}". Write it as COLUMN=VALUE.')
    if separator and {*separator} & {*'"\r\n'}:
        raise RefusedError("--separator cannot hold a quote or a line end.")
    separator = "\t" if separator and separator.lower() in ("tab", r"\t") else separator
    return TableOptions(separator, names, ids, (column, value) if where else None)
