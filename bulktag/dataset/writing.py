"""Becoming a dataset's one writer, and clearing away what earlier writers left."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from bulktag.core.errors import BulktagError, RefusedError
from bulktag.dataset import layout
from bulktag.dataset.commit import recover
from bulktag.dataset.manifest import Manifest, read_manifest

# File systems and desktops put these into folders that their owners think empty.
_NOT_CONTENT = {layout.PRIVATE, "lost+found", ".DS_Store"}
_RESUMABLE = {".json", ".receipt", ".events"}


@contextmanager
def sole_writer(root: Path) -> Iterator[bool]:
    """Lock the dataset at `root`, which need not exist yet, and finish any commit that was cut short.

    Gives whether that commit ended a rebuild.
    """
    private = root / layout.PRIVATE
    lock = FileLock(root / layout.LOCK, blocking=False)
    try:
        _refuse_other_content(root)
        made = [folder for folder in (private, *private.parents) if not folder.exists()]
        private.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise RefusedError(f"{root}: another run is writing to this dataset. Try again when it has ended.") from None
    except OSError as error:
        raise RefusedError(f"{root}: cannot be written ({error.strerror}). Choose another folder.") from None
    try:
        yield recover(root)
    except OSError as error:
        raise BulktagError(
            f"{error.filename or root}: {error.strerror or error}. "
            "Put that right and run the same command again: finished work is kept."
        ) from error
    finally:
        with suppress(OSError):
            if made and not _is_begun(root):
                shutil.rmtree(private)
                for folder in made[1:]:
                    folder.rmdir()
        lock.release()


def sweep(folder: Path, keep: Collection[str] = ()) -> None:
    """Remove the files in `folder` that are not named in `keep`."""
    for path in list(folder.glob("*")):
        if path.name not in keep:
            path.unlink(missing_ok=True)


def tidy(root: Path, manifest: Manifest | None) -> None:
    """Remove all that no later run can use. Staged events stay while a file is waited for."""
    manifest, rebuild = manifest or read_manifest(root), read_manifest(root, layout.REBUILD_MANIFEST)
    if not manifest or (root / layout.JOURNAL).exists():
        return
    for work, owner in ((root / layout.UPDATE, manifest), (root / layout.REBUILD, rebuild)):
        owed = owner and any(not entry.error for entry in owner.waiting)
        sweep(work, [path.name for path in work.glob("*") if owed and path.suffix in _RESUMABLE])
        with suppress(OSError):
            work.rmdir()
    in_use = [*manifest.settings.resources, *(rebuild.settings.resources if rebuild else [])]
    sweep(root / layout.TAGGER, [Path(resource.copy).name for resource in in_use])
    for draft in (root / layout.PRIVATE).glob(".*.tmp"):
        draft.unlink()


def _is_begun(root: Path) -> bool:
    return (root / layout.JOURNAL).exists() or (root / layout.MANIFEST).exists()


def _refuse_other_content(root: Path) -> None:
    if root.exists() and not root.is_dir():
        raise RefusedError(f"{root}: is a file, and a dataset is a folder. Choose a new or empty folder.")
    if any(map(layout.is_own_folder, (root.resolve(), *root.resolve().parents))):
        raise RefusedError(f"{root}: lies among another dataset's files. Choose a new or empty folder elsewhere.")
    others = sorted(path.name for path in root.iterdir() if path.name not in _NOT_CONTENT) if root.exists() else []
    if others and not _is_begun(root):
        raise RefusedError(f"{root}: is not a dataset, and holds {others[0]}. Choose a new or empty folder.")
