"""A run that has files to tag: record what is owed, then map, merge and commit."""

import hashlib
import logging
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from bulktag.core.errors import BulktagError
from bulktag.core.wording import some_of
from bulktag.dataset import layout, state
from bulktag.dataset.commit import Draft, commit, sync_folder
from bulktag.dataset.manifest import Manifest, Resource, Waiting, read_manifest
from bulktag.dataset.merge import Merged
from bulktag.dataset.parts import PartWriter
from bulktag.dataset.receipts import read_receipts
from bulktag.dataset.writing import sweep
from bulktag.lexicon.taxa import HUMAN_TAXON
from bulktag.run import mapping
from bulktag.run.known import has_stamp
from bulktag.run.mapping import Recipe
from bulktag.run.options import Options, keep_copies, new_settings, own_copies
from bulktag.run.plan import Plan
from bulktag.run.pool import WorkerLostError
from bulktag.run.stages import MapStage, Tagged, group_sources, merge_tasks, run_merges
from bulktag.run.summary import Reporter, Summary
from bulktag.run.workforce import Workforce

if TYPE_CHECKING:
    from bulktag.run.downloads import Downloads

log = logging.getLogger(__name__)


class Build:
    """`manifest` is the one being built: the dataset's own or, in a rebuild, the one to follow `replaced`."""

    def __init__(self, root: Path, held: Manifest | None, plan: Plan, options: Options, summary: Summary) -> None:
        self.root, self.plan, self.options, self.summary = root, plan, options, summary
        self.replaced = held if held and held.inputs and options.rebuild else None
        self.work = layout.REBUILD if self.replaced else layout.UPDATE
        self.release = version("bulktag")
        self.files: dict[Resource, Path]
        if held and held.inputs and not options.rebuild:
            self.manifest, self.files = held, own_copies(root, held.settings)
        else:
            former = (read_manifest(root, layout.REBUILD_MANIFEST) if self.replaced else None) or held
            settings, self.files = new_settings(root, former.settings if former else None, options)
            parts = held.parts if held and not self.replaced else {}
            self.manifest = Manifest(settings, plan.baseline, parts=parts)
        self.recipe = self._recipe()

    def run(self, report: Reporter, downloads: "Downloads | None") -> Manifest:
        """Returns the manifest that the dataset then has."""
        self._check_tagger()
        with ExitStack() as stack:
            stack.callback(mapping.drop_tagger)
            workforce = stack.enter_context(Workforce(self.options.workers, self.options.scheduler, self.root))
            self._record_intent()
            tagged = self._resume()
            self._map(workforce, tagged, report, downloads)
            self.summary.failed = {source.path: error for source, error in tagged.failed.items()}
            failures = [Waiting(source.path, self.plan.todo[source], error) for source, error in tagged.failed.items()]
            self.manifest.waiting = sorted([*self.plan.absent, *failures], key=lambda entry: entry.rank)
            if self.replaced and (not tagged.staged or self.plan.essential & tagged.failed.keys()):
                log.error(
                    "%s keeps its old rows, since the rebuild lacks %s. Run again with a good copy, or add "
                    "--drop-missing to go without.",
                    self.root,
                    some_of(list(self.summary.failed)),
                )
                return self.replaced
            merged = Merged()
            if tagged.staged:
                merged = self._merge(workforce, tagged, report)
                self._enter(tagged, merged)
        self._commit(merged.drafts, [*self.replaced.parts, layout.REBUILD_MANIFEST] if self.replaced else [])
        return self.manifest

    def _recipe(self) -> Recipe:
        settings, keep_text = self.manifest.settings, self.manifest.keeps_text
        facts = [self.release, [resource.checksum for resource in settings.resources], settings.species, keep_text]
        model, base_lexicon = self.root / settings.model.copy, self.root / settings.base_lexicon.copy
        lexicon = self.root / settings.lexicon.copy if settings.lexicon else None
        digest = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
        return Recipe(digest, model, base_lexicon, lexicon, settings.species, keep_text)

    def _check_tagger(self) -> None:
        """Refuse a user's own choices before any work. The defaults fit, and checking would hold up the workers."""
        settings = self.manifest.settings
        is_default = settings.model.bundled and not settings.lexicon and settings.species == HUMAN_TAXON
        if not (self.manifest.inputs or is_default):
            from bulktag.taggers.tagger import check

            lexicon = self.files[settings.lexicon] if settings.lexicon else None
            check(self.files[settings.model], self.files[settings.base_lexicon], lexicon, settings.species)

    def _record_intent(self) -> None:
        """From here on the dataset says that it is unfinished, until a commit says otherwise."""
        (self.root / self.work).mkdir(exist_ok=True)
        keep_copies(self.root, self.files)
        owed = [Waiting(source.path, rank) for source, rank in self.plan.todo.items()]
        self.manifest.waiting = [*self.plan.absent, *owed]
        if self.replaced or self.manifest.parts:
            path = self.root / (layout.REBUILD_MANIFEST if self.replaced else layout.MANIFEST)
            state.save(path, self.manifest)
            sync_folder(path.parent)
        else:
            self._commit([], [])

    def _resume(self) -> Tagged:
        """Take over what a run that was stopped had tagged, and clear away the rest of its work."""
        sources = {source.path: source for source in self.plan.todo}
        absent = {entry.path for entry in self.plan.absent}
        tagged, keep = Tagged(), {Path(layout.REBUILD_MANIFEST).name}
        for receipt in read_receipts(self.root / self.work):
            for slot, entry in receipt.inputs.items() if receipt.recipe == self.recipe.digest else ():
                source = sources.get(entry.path)
                if source and (source.is_remote or has_stamp(source, entry)):
                    tagged.staged[source] = receipt, slot
                if source in tagged.staged or entry.path in absent:
                    keep |= {receipt.own_file, receipt.events_file}
        sweep(self.root / self.work, keep)
        self.summary.resumed = len(tagged.staged)
        if tagged.staged:
            log.info("Resuming: %s of %s files are already tagged.", f"{len(tagged.staged):,}", f"{len(sources):,}")
        return tagged

    def _map(self, workforce: Workforce, tagged: Tagged, report: Reporter, downloads: "Downloads | None") -> None:
        if sources := [source for source in self.plan.todo if source not in tagged.staged]:
            if downloads:
                downloads.announce(sources, self.manifest)
            groups = group_sources(sources)
            executor = workforce.for_tagging(groups, self.recipe)
            in_flight = workforce.in_flight(len(groups), downloading=bool(downloads))
            stage = MapStage(executor, self.root / self.work, self.recipe, downloads, in_flight, workforce.local_cores)
            stage.run(groups, tagged, report)

    def _merge(self, workforce: Workforce, tagged: Tagged, report: Reporter) -> Merged:
        work = self.root / self.work
        tasks = merge_tasks(self.root, work, self.manifest, tagged, self.plan.todo)
        executor = workforce.for_merging(tasks)
        try:
            genes = None if self.manifest.inputs else executor.submit(mapping.draft_genes, work, self.recipe)
            merged = run_merges(executor, tasks, workforce.in_flight(len(tasks)), report)
            merged.drafts += [genes.result()] if genes else []
        except WorkerLostError as error:
            raise BulktagError(f"{self.root}: a worker {error} while merging. Run the same command again.") from None
        return merged

    def _enter(self, tagged: Tagged, merged: Merged) -> None:
        """Put the tagged inputs into the manifest and the summary."""
        manifest, summary, ranks = self.manifest, self.summary, self.plan.todo
        new = [replace(receipt.inputs[slot], rank=ranks[source]) for source, (receipt, slot) in tagged.staged.items()]
        summary.files = len(new)
        summary.records = sum(entry.records for entry in new)
        summary.deletions = sum(entry.deletions for entry in new)
        vars(summary).update(merged.counts)
        if merged.events != summary.records + summary.deletions:
            raise BulktagError(
                f"{self.root}: {summary.records + summary.deletions:,} records and deletions were read, but "
                f"{merged.events:,} merged, so none is committed. Delete {self.root / self.work} and run again."
            )
        manifest.inputs = sorted([*manifest.inputs, *new], key=lambda entry: entry.rank)
        for entry in manifest.inputs:
            entry.documents += merged.documents_by_rank[entry.rank]
        manifest.releases = list(dict.fromkeys([*manifest.releases, self.release]))
        manifest.updated = datetime.now(UTC).isoformat(timespec="seconds")

    def _commit(self, drafts: list[Draft], obsolete: list[str]) -> None:
        # Any table may turn out to have no rows, and then needs this file for its schema.
        present = {*self.manifest.parts, *(draft.name for draft in drafts)}
        lacking = [name for name in map(layout.part_name, layout.TABLES) if name not in present]
        blanks = [PartWriter(name).save(self.root / self.work) for name in lacking]
        commit(self.root, self.work, self.manifest, [*drafts, *blanks], obsolete)
