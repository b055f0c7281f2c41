"""What a run reports, as it goes and at its end."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Progress:
    stage: str
    unit: str
    done: int
    total: int
    fraction: float
    records: int = 0


Reporter = Callable[[Progress], object]


@dataclass
class Summary:
    files: int = 0  # taken in by this run
    resumed: int = 0  # of those, tagged by a run that was stopped
    skipped: int = 0  # already in the dataset
    failed: dict[str, str] = field(default_factory=dict)  # the message for each file
    records: int = 0
    deletions: int = 0
    unknown_deletions: int = 0  # of records that the dataset never had
    added: int = 0
    revised: int = 0
    removed: int = 0
    # The dataset as it is now.
    documents: int = 0
    mentions: int = 0
    from_other_inputs: int = 0  # documents from files that were not given this time
    problems: list[str] = field(default_factory=list)
    seconds: float = 0
