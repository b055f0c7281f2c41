"""The genes that each sense may be, one for each species in question, and the evidence for that species."""

from typing import Any

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import helper, step
from bulktag.lexicon.linking.readings import with_room
from bulktag.lexicon.linking.senses import SYMBOL, Senses, is_mammal_model
from bulktag.lexicon.linking.species import MAX_SPECIES, species_slot
from bulktag.lexicon.taxa import MOUSE_TAXON

SPECIES_EVIDENCE = (
    *("default", "unopposed", "unnamed"),  # the species to assume; no other is named; this one is neither
    *("named", "words", "cell_lines", "hints", "share", "in_title", "named_first"),
    *("same_sentence", "named_last", "prefix", "foreign"),
    *("its_name", "its_symbol", "its_style"),  # the name is this species' own, not just an ortholog's
    *("symbol_share", "style_share"),  # the same for all the text's names
    *("remote", "remote_nothing"),  # neither a vertebrate nor the default
)
CANDIDATE = np.dtype(
    [
        *((name, np.float32) for name in SPECIES_EVIDENCE),
        ("sense", np.int32),
        ("tax_id", np.int32),
        ("target", np.int32),  # in the base lexicon; -1 if that lacks it
        ("gene_id", np.int64),  # 0 for nothing, and for an ortholog whose ID is unknown
    ],
    align=True,
)


@helper
def _count_names(tallies: Array, names: Array, parts: Array, hits: Array) -> None:
    """For each species of each text, count the names that are its symbols, and those also written its way."""
    symbols = styled = 0
    for index in range(len(hits)):
        hit, name = hits[index], parts[hits[index].part].name
        species = tallies[names[name].text]
        slot = species_slot(species, hit.tax_id, False) if hit.kind == SYMBOL else -1
        if slot >= 0:
            symbols, styled = symbols | 1 << slot, styled | hit.same_style << slot
        if index + 1 == len(hits) or parts[hits[index + 1].part].name != name:
            species[0].names += names[name].is_first
            for slot in range(MAX_SPECIES * names[name].is_first):
                species[slot].symbols += symbols >> slot & 1
                species[slot].styled += styled >> slot & 1
                species[slot].only += symbols == styled == 1 << slot
            symbols = styled = 0


@helper
def _weigh(candidate: Any, species: Array, name: Any, part: Any, nothing: bool) -> None:
    slot = species_slot(species, candidate.tax_id, False)
    candidate.prefix = candidate.tax_id == part.prefix
    if part.tax_id:
        candidate.default = candidate.named = 1
        return
    if slot < 0:
        candidate.foreign = not candidate.prefix
        return
    tally, total = species[slot], 0
    for other in species:
        total += other.words + other.cell_lines + other.hints
    cues = tally.words + tally.cell_lines + tally.hints
    candidate.default, candidate.unopposed, candidate.unnamed = (
        slot == 0,
        slot == 0 and cues == total,
        slot and not cues,
    )
    candidate.named, candidate.words = tally.words > 0, np.log1p(np.float32(tally.words))
    candidate.cell_lines, candidate.hints = np.log1p(np.float32(tally.cell_lines)), np.log1p(np.float32(tally.hints))
    candidate.share, candidate.in_title, candidate.named_first = cues / max(total, 1), tally.in_title, tally.first
    candidate.same_sentence, candidate.named_last = name.near >> slot & 1, name.latest == slot
    candidate.symbol_share = tally.symbols / (species[0].names + 1)
    candidate.style_share = tally.styled / (species[0].names + 1)
    candidate.remote = slot and not (tally.vertebrate or is_mammal_model(tally.tax_id))
    candidate.remote_nothing = candidate.remote * nothing


@helper
def _add(candidates: Array, first: int, count: int, gene_id: int, tax_id: int, target: int) -> tuple[int, int]:
    """Add a gene to the candidates from `first` on, if it is new. Return its place, and their number."""
    for place in range(first, count):
        if candidates[place].gene_id == gene_id and candidates[place].tax_id == tax_id:
            return place, count
    candidates[count].gene_id, candidates[count].tax_id, candidates[count].target = gene_id, tax_id, target
    return count, count + 1


@step
def find_candidates(
    cluster_offsets: Array,
    gene_ids: Array,
    tax_ids: Array,
    tallies: Array,
    names: Array,
    parts: Array,
    hits: Array,
    found: Senses,
) -> Array:
    """CANDIDATEs, in the order of the senses."""
    _count_names(tallies, names, parts, hits)
    senses, of_hit = found.senses, found.of_hit
    candidates, taxa = np.zeros(2 * len(senses), CANDIDATE), np.zeros(MAX_SPECIES + 1, np.int64)
    count = first_hit = stop_hit = taxon_count = 0
    for index in range(len(senses)):
        sense, first = senses[index], count
        part = parts[sense.part]
        name = names[part.name]
        species = tallies[name.text]
        if sense.nothing:
            first_hit = stop_hit
            while stop_hit < len(hits) and hits[stop_hit].part == sense.part:
                stop_hit += 1
            taxa[0], taxon_count = part.tax_id or species[0].tax_id, 1
            for tally in species[1 : 1 if part.tax_id else MAX_SPECIES]:
                taxa[taxon_count] = tally.tax_id
                cues = tally.words + tally.cell_lines + tally.hints
                taxon_count += cues > 0 or (tally.tax_id == MOUSE_TAXON and tally.styled + tally.only > 1)
            taxa[taxon_count] = part.prefix
            taxon_count += part.prefix != 0 and not part.tax_id
        if sense.excluded or found.family[sense.part] >= 0:
            continue
        members = range(0)
        if sense.cluster >= 0 and (sense.human_name or sense.rodent_name):
            members = range(cluster_offsets[sense.cluster], cluster_offsets[sense.cluster + 1])
        needed = count + stop_hit - first_hit + len(members) + len(taxa)
        if needed > len(candidates):
            candidates = with_room(candidates, needed)

        # The last round is for a gene that no species in question has: its own species is then the only choice.
        for turn in range(taxon_count + 1):
            last, before = turn == taxon_count, count
            if last and (count > first or part.tax_id):
                break
            tax_id = 0 if last else taxa[turn]
            for at in range(first_hit, stop_hit):
                hit = hits[at]
                if of_hit[at] == index and (
                    hit.own or is_mammal_model(hit.tax_id) or (hit.kind == SYMBOL and hit.same_style)
                    if last
                    else hit.tax_id == tax_id
                ):
                    place, count = _add(candidates, first, count, hit.gene_id, hit.tax_id, hit.target)
                    candidate = candidates[place]
                    candidate.its_name, candidate.its_symbol = 1, max(candidate.its_symbol, hit.kind == SYMBOL)
                    candidate.its_style = max(candidate.its_style, hit.kind == SYMBOL and hit.same_style)
            if count == before:
                for member in members:
                    if tax_ids[member] == tax_id:
                        count = _add(candidates, first, count, gene_ids[member], tax_id, member)[1]
            slot = species_slot(species, tax_id, False)
            alike = len(members) > 0 and slot >= 0 and species[slot].vertebrate
            if count == before and (sense.nothing or alike) and not last:
                count = _add(candidates, first, count, 0, tax_id, -1)[1]
        for candidate in candidates[first:count]:
            candidate.sense = index
            _weigh(candidate, species, name, part, sense.nothing != 0)
    return candidates[:count]
