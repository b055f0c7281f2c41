"""Paths as users type them."""

from os import PathLike
from pathlib import Path

from bulktag.core.errors import RefusedError


def user_path(typed: str | PathLike[str]) -> Path:
    """With a leading `~` expanded, since Python and a config file have no shell to do it."""
    try:
        return Path(typed).expanduser()
    except RuntimeError:
        raise RefusedError(f"{typed}: no such home folder. Give the whole path, or start it with ./") from None
