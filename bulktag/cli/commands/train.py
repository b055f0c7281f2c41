"""`bulktag train`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from bulktag.cli.destination import check_output

log = logging.getLogger(__name__)


def register(app: typer.Typer) -> None:
    app.command()(train)


def train(
    recipe: Annotated[Path, typer.Argument(help="A TOML recipe, such as those in conf/.")],
    data: Annotated[
        Path, typer.Option(envvar="BULKTAG_DATA", help="The folder that the recipe's paths are relative to.")
    ] = Path(),
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The model file. Default: the recipe's name, with .model.")
    ] = None,
    embed_lexicon: Annotated[
        bool, typer.Option(help="Keep the lexicon's names in the model, so that it outlives this release.")
    ] = True,
) -> None:
    """Train a model from a recipe."""
    from bulktag.taggers.model import save_model
    from bulktag.training.train import train

    output = output or Path(f"{recipe.stem}.model")
    check_output(output, recipe)
    save_model(train(recipe, data, embed_lexicon), output)
    log.info("Wrote %s.", output)
