"""Typed records (named tuples and dataclasses) to and from the plain dicts that files hold."""

from dataclasses import is_dataclass
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from bulktag.core.arrays import Array


def _is_record(kind: Any) -> bool:
    return is_dataclass(kind) or hasattr(kind, "_fields")


def to_plain(value: Any) -> Any:
    if _is_record(type(value)):
        return {name: to_plain(getattr(value, name)) for name in get_type_hints(type(value))}
    return value


def from_plain(kind: Any, plain: Any) -> Any:
    """Build a `kind`; of several possible records, the one that has these fields. Raises TypeError if none fits."""
    for option in get_args(kind) if get_origin(kind) in (Union, UnionType) else [kind]:
        if _is_record(option):
            fields = get_type_hints(option)
            if isinstance(plain, dict) and plain.keys() == fields.keys():
                return option(**{name: from_plain(field, plain[name]) for name, field in fields.items()})
        elif isinstance(plain, np.ndarray if option == Array else get_origin(option) or option):
            return plain
    raise TypeError(f"it holds a {type(plain).__name__} in place of {getattr(kind, '__name__', kind)}")
