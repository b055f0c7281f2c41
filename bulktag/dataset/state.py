"""The small JSON files under `_bulktag/`, as dataclasses."""

import json
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from bulktag.core.errors import RefusedError
from bulktag.core.files import atomic_write

FORMAT = 1

State = TypeVar("State")


def save(path: Path, state: object) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps({"format": FORMAT, **vars(state)}, default=vars).encode())


def load(path: Path, kind: type[State]) -> State | None:
    """The state kept at `path`, or None if there is no such file."""
    try:
        fields = json.loads(path.read_bytes())
        if (found := int(fields["format"])) != FORMAT:
            raise RefusedError(
                f"{path}: the dataset has format {found:.6g}, and this release knows format {FORMAT}. "
                "Use the release that made it, or tag into a new folder."
            )
        return cast(State, _validator(cast(type, kind)).validate_python(fields))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise RefusedError(f"{path}: damaged. Restore it from a backup, or tag into a new folder.") from None


@cache
def _validator(kind: type) -> Any:
    from pydantic import TypeAdapter  # slow to import, and a first run has nothing to load

    return TypeAdapter(kind)
