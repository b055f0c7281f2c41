"""Where the bundled models and lexicon are. Light to import."""

from os import PathLike
from pathlib import Path

from bulktag.core.errors import RefusedError

_DATA = Path(__file__).parents[1] / "data"

BUNDLED_LEXICON = _DATA / "genes.lexicon"
BUNDLED_MODELS = ("crf", "brill-nb", "dictionary")
DEFAULT_MODEL = "crf"


def model_path(model: str | PathLike[str] | None) -> Path:
    """The file of a model given by bundled name or by path; of the default model for None."""
    name = DEFAULT_MODEL if model is None else model
    if isinstance(name, str) and name.lower() in BUNDLED_MODELS:
        return _DATA / f"{name.lower()}.model"
    if not Path(name).exists():
        raise RefusedError(f"{name}: no such model. Give a model file, or one of: {', '.join(BUNDLED_MODELS)}.")
    return Path(name)
