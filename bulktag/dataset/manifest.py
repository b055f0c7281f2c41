"""What a dataset knows of itself: how it is tagged, from which inputs, and which files it holds."""

from dataclasses import dataclass, field
from pathlib import Path

from bulktag.dataset import layout, state


@dataclass(frozen=True)
class Resource:
    """A model or lexicon, of which the dataset keeps a copy."""

    name: str  # a bundled one's name, or the path of the user's own
    bundled: bool
    checksum: str

    @property
    def copy(self) -> str:
        return f"{layout.TAGGER}/{self.checksum}"


@dataclass(frozen=True)
class Settings:
    """All that decides the rows, other than the inputs."""

    model: Resource
    base_lexicon: Resource
    lexicon: Resource | None
    species: int
    keep_text: bool | None  # None leaves it to the kind of input

    @property
    def resources(self) -> list[Resource]:
        return [resource for resource in (self.model, self.base_lexicon, self.lexicon) if resource]


@dataclass
class Input:
    """A file that was read to its end."""

    path: str
    size: int
    mtime_ns: int
    checksum: str
    content: str  # recognises the same XML, packed or unpacked: see `Checksum.gzip_trailer`
    records: int
    deletions: int
    rank: int = 0  # NLM's file number, or the order of adding
    documents: int = 0  # rows of `documents/` that come from it now
    listed: str | None = None  # its date and size in the listing that `sync` last read


@dataclass
class Waiting:
    """A file that was given and is not in the tables: it failed, or its run has not finished."""

    path: str
    rank: int
    error: str | None = None


@dataclass(frozen=True)
class Part:
    """One file of a table."""

    rows: int
    size: int
    checksum: str


@dataclass
class Manifest:
    settings: Settings
    baseline: int | None  # the year in the names of NLM's files; None for other files
    releases: list[str] = field(default_factory=list)
    updated: str | None = None
    inputs: list[Input] = field(default_factory=list)
    waiting: list[Waiting] = field(default_factory=list)
    parts: dict[str, Part] = field(default_factory=dict)

    def __post_init__(self) -> None:
        layout.require_inside([*self.parts, *(resource.copy for resource in self.settings.resources)])

    @property
    def keeps_text(self) -> bool:
        return self.baseline is None if self.settings.keep_text is None else self.settings.keep_text

    def rows(self, table: str) -> int:
        return sum(part.rows for name, part in self.parts.items() if layout.table_of(name) == table)

    def gaps(self) -> list[tuple[int, int]]:
        """The first and last of each run of NLM's file numbers that is absent below the highest one held."""
        if self.baseline is None:
            return []
        numbers = sorted(entry.rank for entry in self.inputs)
        return [(low + 1, high - 1) for low, high in zip([0, *numbers], numbers, strict=False) if high - low > 1]


def read_manifest(root: Path, name: str = layout.MANIFEST) -> Manifest | None:
    return state.load(root / name, Manifest)
