"""Files of settings, in TOML."""

import tomllib
from pathlib import Path
from typing import Any

from bulktag.core.errors import InputError, RefusedError
from bulktag.readers.textfile import abridged, blocks

MAX_CHARACTERS = 100_000
MAX_DOTS = 1000  # on a line, since tomllib's time and memory grow with the square of a dotted key's parts


def read_settings_text(path: Path) -> str:
    try:
        text = next(blocks(path), "")
    except InputError as error:
        raise RefusedError(str(error)) from None
    if len(text) > MAX_CHARACTERS:
        raise RefusedError(f"{path}: over {MAX_CHARACTERS:,} characters. Give a TOML file of settings.")
    return "\n".join(text.splitlines()) + "\n"


def parse_settings(text: str, name: str) -> dict[str, Any]:
    if any(line.count(".") > MAX_DOTS for line in text.split("\n")):
        raise RefusedError(f"{name}: a line has over {MAX_DOTS:,} dots. Break it up.")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise RefusedError(f"{name}: its lists or tables are nested too deeply. Mend that setting.") from None
    except ValueError as error:
        raise RefusedError(f"{name}: not valid TOML: {abridged(error)}. Mend that line.") from None
