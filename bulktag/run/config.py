"""Options from a TOML file, such as `conf/run.toml`."""

from pathlib import Path
from typing import Any

from bulktag.core.errors import RefusedError
from bulktag.dataset.paths import user_path
from bulktag.taggers.catalog import BUNDLED_MODELS

_KINDS: dict[str, Any] = {
    "inputs": list[Path] | Path,
    "output": Path,
    "workers": int,
    "model": str,
    "lexicon": Path,
    "species": int,
    "keep_text": bool,
    "scheduler": str,
    "from": str,
    "mirror": Path,
    "follow_baseline": bool,
}


def with_config(file: Path | None, **given: Any) -> dict[str, Any]:
    """The options named in `given` that have a value, there or else in `file`."""
    configured = _read(file) if file else {}
    chosen = {name: configured.get(name) if value is None else value for name, value in given.items()}
    return {name: value for name, value in chosen.items() if value is not None}


def _read(file: Path) -> dict[str, Any]:
    from pydantic import TypeAdapter, ValidationError

    from bulktag.readers.settings import parse_settings, read_settings_text
    from bulktag.readers.textfile import abridged

    options = {}
    for key, value in parse_settings(read_settings_text(file), str(file)).items():
        name = key.lower().replace("-", "_")
        if name not in _KINDS:
            raise RefusedError(f"{file}: unknown option {abridged(key)!r}. The options are: {', '.join(_KINDS)}.")
        try:
            valid = TypeAdapter(_KINDS[name]).validate_python(value)
            is_model_file = name == "model" and valid.lower() not in BUNDLED_MODELS
            options[name] = _beside(file, Path(valid) if is_model_file else valid)
        except ValidationError as error:
            raise RefusedError(f"{file}: {key} = {abridged(repr(value))}. {error.errors()[0]['msg']}.") from None
        except RefusedError as error:
            raise RefusedError(f"{file}: {abridged(error)}") from None
    return options


def _beside(file: Path, value: Any) -> Any:
    """Paths start from the file's folder, since cron starts anywhere."""
    if isinstance(value, list):
        return [_beside(file, item) for item in value]
    return file.parent / user_path(value) if isinstance(value, Path) else value
