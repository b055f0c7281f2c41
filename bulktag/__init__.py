"""Find gene and protein names in PubMed, or in any other text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bulktag.analysis.dataset import Dataset
    from bulktag.core.errors import BulktagError
    from bulktag.run.tagging import tag_files
    from bulktag.taggers.mentions import Mention
    from bulktag.taggers.tagger import Tagger

__all__ = ["BulktagError", "Dataset", "Mention", "Tagger", "tag_files"]

# Imported on first use: numba and Arrow take most of a second.
_HOMES = {
    "BulktagError": "bulktag.core.errors",
    "Dataset": "bulktag.analysis.dataset",
    "Mention": "bulktag.taggers.mentions",
    "Tagger": "bulktag.taggers.tagger",
    "tag_files": "bulktag.run.tagging",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bulktag' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
