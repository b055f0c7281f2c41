"""What a user can ask of a run, and the dataset's settings that follow from it."""

import shutil
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from bulktag.core.errors import RefusedError
from bulktag.core.files import atomic_write
from bulktag.dataset import layout
from bulktag.dataset.checksums import file_checksum, is_intact
from bulktag.dataset.commit import sync_folder
from bulktag.dataset.manifest import Manifest, Resource, Settings
from bulktag.lexicon.taxa import HUMAN_TAXON
from bulktag.taggers.catalog import BUNDLED_LEXICON, BUNDLED_MODELS, DEFAULT_MODEL, model_path


@dataclass(frozen=True)
class Options:
    """None means as the dataset has it or, for a new dataset, the default."""

    workers: int | None = None
    model: str | PathLike[str] | None = None
    lexicon: str | PathLike[str] | None = None
    species: int | None = None
    keep_text: bool | None = None
    rebuild: bool = False
    drop_missing: bool = False
    scheduler: str | None = None

    def __post_init__(self) -> None:
        for name, value in (("workers", self.workers), ("species", self.species)):
            if value is not None and not 0 < value < 2**31:
                raise RefusedError(f"--{name} is {value}. Give a number from 1 to {2**31 - 1:,}.")


def refuse_other_settings(root: Path, manifest: Manifest, options: Options) -> None:
    """Rows tagged in two ways must not meet in one dataset."""
    held = manifest.settings
    for option, asked, own in (
        ("--model", options.model and _model(options.model), held.model),
        ("--lexicon", options.lexicon and _users_file(Path(options.lexicon)), held.lexicon),
    ):
        # A bundled model is the same option under its name, also when a new release has improved it.
        if asked and not (own and (asked.checksum == own.checksum or (asked.bundled and asked.name == own.name))):
            was = "none" if not own else "an earlier content of that file" if own.name == asked.name else own.name
            raise _other_settings(root, f"{option} {asked.name}", was)
    if options.species not in (None, held.species):
        raise _other_settings(root, f"--species {options.species}", str(held.species))
    if options.keep_text not in (None, manifest.keeps_text):
        flags = ("--no-keep-text", "--keep-text")
        raise _other_settings(root, flags[not manifest.keeps_text], flags[manifest.keeps_text])


def new_settings(root: Path, former: Settings | None, options: Options) -> tuple[Settings, dict[Resource, Path]]:
    """The settings for tagging afresh, and where each of their files is now."""
    if options.model or not former or former.model.bundled:
        model = _model(options.model or (former.model.name if former else DEFAULT_MODEL))
        files = {model: model_path(model.name)}
    else:
        model = former.model
        files = {model: _own_copy(root, model)}
    base_lexicon = Resource(BUNDLED_LEXICON.name, True, file_checksum(BUNDLED_LEXICON))
    files[base_lexicon] = BUNDLED_LEXICON
    lexicon = _users_file(Path(options.lexicon)) if options.lexicon else former.lexicon if former else None
    if lexicon:
        files[lexicon] = Path(lexicon.name) if options.lexicon else _own_copy(root, lexicon)
    species = options.species or (former.species if former else HUMAN_TAXON)
    keep_text = former.keep_text if former and options.keep_text is None else options.keep_text
    return Settings(model, base_lexicon, lexicon, species, keep_text), files


def own_copies(root: Path, settings: Settings) -> dict[Resource, Path]:
    return {resource: _own_copy(root, resource) for resource in settings.resources}


def keep_copies(root: Path, files: dict[Resource, Path]) -> None:
    (root / layout.TAGGER).mkdir(exist_ok=True)
    for resource, path in files.items():
        if path != root / resource.copy and not is_intact(root / resource.copy, resource.checksum):
            with path.open("rb") as original, atomic_write(root / resource.copy) as copy:
                shutil.copyfileobj(original, copy)
            sync_folder(root / layout.TAGGER)


def _model(model: str | PathLike[str]) -> Resource:
    path = model_path(model)
    if isinstance(model, str) and model.lower() in BUNDLED_MODELS:
        return Resource(model.lower(), True, file_checksum(path))
    return _users_file(path)


def _users_file(path: Path) -> Resource:
    try:
        if path.exists() and not path.is_file():
            raise RefusedError(f"{path}: is not a file. Give the model or lexicon file itself.")
        return Resource(str(path.absolute()), False, file_checksum(path))
    except OSError as error:
        raise RefusedError(f"{path}: {error.strerror}. Give a model or lexicon file that can be read.") from None


def _own_copy(root: Path, resource: Resource) -> Path:
    if not is_intact(root / resource.copy, resource.checksum):
        again = "" if resource.bundled else ", and give that file again"
        raise RefusedError(
            f"{root / resource.copy}: the dataset's copy of {resource.name} is damaged. "
            f"Restore it from a backup, or run with --rebuild{again}."
        )
    return root / resource.copy


def _other_settings(root: Path, asked: str, held: str) -> RefusedError:
    return RefusedError(
        f"{root}: {asked} differs from what this dataset was tagged with ({held}). "
        "Leave the option out, or add --rebuild to tag everything afresh."
    )
