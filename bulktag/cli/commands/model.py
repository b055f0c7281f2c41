"""`bulktag model`."""

from typing import Annotated, Any

import typer

from bulktag.cli.output import JsonOption, print_json, print_table, printable

_RULE_COLUMNS = ["score", "fixed", "broken", "other", "rule"]


def register(app: typer.Typer) -> None:
    app.command()(model)


def model(
    name: Annotated[str | None, typer.Argument(metavar="[NAME_OR_PATH]", help="Default: the default model.")] = None,
    top: Annotated[int, typer.Option(min=0, help="How many rules and features to show.")] = 20,
    as_json: JsonOption = False,
) -> None:
    """Show a model's recipe, training data, Brill rules and most telling features."""
    from bulktag.taggers.catalog import model_path
    from bulktag.taggers.model import load_model

    loaded = load_model(model_path(name))
    findings = loaded.findings()
    rules = findings.get("brill", {}).get("rules", [])
    tables: dict[str, list[dict[str, Any]]] = {
        "corpora": loaded.corpora,
        "rules": [{column: rule[column] for column in _RULE_COLUMNS} for rule in rules[:top]],
        "features": findings.get("features", [])[:top],
    }
    if as_json:
        print_json({"recipe": loaded.recipe, "rule_count": len(rules), **tables})
        return
    print(f"Recipe\n\n{printable(loaded.recipe)}", end="")
    titles = ["Training data", f"Brill rules, the first of {len(rules):,}", "Most telling features"]
    for title, rows in zip(titles, tables.values(), strict=True):
        if rows:
            print(f"\n{title}\n")
            print_table(list(rows[0]), [list(row.values()) for row in rows])
