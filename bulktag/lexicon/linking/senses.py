"""What each part may name, species aside: a family, one of several clusters of orthologs, or nothing."""

from typing import Any, NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import combine
from bulktag.core.kernels import kernel
from bulktag.lexicon.lexicon import HUMAN_TAXON, MOUSE_TAXON, PAPER_STEPS, RAT_TAXON, Clusters
from bulktag.lexicon.linking.helpers import (
    helper,
)
from bulktag.lexicon.linking.names import new_slots, remember
from bulktag.lexicon.linking.pieces import CHANGERS
from bulktag.lexicon.linking.species import species_slot
from bulktag.lexicon.linking.variants import LONG_FORM, LOOSE, PARTIAL, PLURAL, RESPELLED, TRIMMED
from bulktag.lexicon.names import Kind
from bulktag.text.vocabulary import look_up

SENSE_EVIDENCE = (
    *("symbol", "full_name", "alias", "designation"),  # what the name is to the cluster
    *("same_style", "human_name", "rodent_name", "short_alias"),
    *("trimmed", "plural", "loose", "respelled", "partial"),  # what it took to find the name
    *("both_forms", "long_form_only", "short_form_only"),
    *("shared_words", "other_words"),  # the shares of the part's words that the cluster's names have, and lack
    "named_otherwise",  # by another name in the text
    *("papers", "discontinued"),
    *("nothing", "nothing_listed"),
)
SENSE = np.dtype(
    [
        *((name, np.float32) for name in SENSE_EVIDENCE),
        ("part", np.int32),
        ("cluster", np.int32),
        ("how", np.uint8),
        ("forms", np.uint8),
        ("own", np.bool_),
        ("excluded", np.bool_),
    ],
    align=True,
)
SYMBOL, _FULL_NAME, _ALIAS, _DESIGNATION, _FAMILY, _ = map(int, Kind)
_SHORT, _LONG = 1, 2


class Senses(NamedTuple):
    senses: Array  # each part's SENSEs, of which the first is "nothing"
    of_hit: Array  # or -1, for a hit that does not count
    family: Array  # for each part, the hit that makes it a family; or -1


@helper
def is_mammal_model(tax_id: int) -> bool:
    """Whether a species is one of the three whose gene names are used for orthologs everywhere."""
    return tax_id in (HUMAN_TAXON, MOUSE_TAXON, RAT_TAXON)


@helper
def _family(hits: Array, first: int, stop: int, tallies: Array) -> int:
    """A family's name is the family, unless it is also a gene's official one, as `TNF` is. A long form has its way."""
    form = 0
    for index in range(first, stop):
        form |= 0 if hits[index].how & PARTIAL else hits[index].how & LONG_FORM
    family = -1
    for index in range(first, stop):
        if hits[index].kind == _FAMILY and hits[index].how & LONG_FORM == form and (family < 0 or hits[index].own):
            family = index
    for index in range(first, stop if family >= 0 else first):
        hit = hits[index]
        if hit.gene_id and hit.how & LONG_FORM == form and not hit.how & PLURAL:
            slot = species_slot(tallies, np.int64(hit.tax_id), False)
            named = hit.tax_id == HUMAN_TAXON or (slot >= 0 and tallies[slot].words and hit.same_style)
            beside = hit.how & PARTIAL and hit.key != hits[family].key and is_mammal_model(hit.tax_id)  # NF-kB p65
            if (named and hit.kind <= _FULL_NAME and not hit.how & LOOSE) or beside:
                return -1
    return family


@helper
def _note_hit(sense: Any, hit: Any) -> None:
    sense.symbol = max(sense.symbol, hit.kind == SYMBOL)
    sense.full_name = max(sense.full_name, hit.kind == _FULL_NAME)
    sense.alias = max(sense.alias, hit.kind == _ALIAS)
    sense.designation = max(sense.designation, hit.kind == _DESIGNATION)
    sense.same_style = max(sense.same_style, hit.same_style)
    sense.human_name = max(sense.human_name, hit.tax_id == HUMAN_TAXON)
    sense.rodent_name = max(sense.rodent_name, hit.tax_id == MOUSE_TAXON or hit.tax_id == RAT_TAXON)
    sense.how = min(sense.how, hit.how & ~LONG_FORM)
    sense.forms |= _LONG if hit.how & LONG_FORM else _SHORT
    sense.own |= hit.own


@helper
def _weigh(sense: Any, part: Any, name: Any, clusters: Clusters) -> None:
    how, cluster = sense.how, sense.cluster
    sense.trimmed, sense.plural, sense.loose = how & TRIMMED != 0, how & PLURAL != 0, how & LOOSE != 0
    sense.respelled, sense.partial = how & RESPELLED != 0, how & PARTIAL != 0
    sense.both_forms, sense.long_form_only = sense.forms == _SHORT | _LONG, sense.forms == _LONG
    sense.short_form_only = sense.forms == _SHORT and name.long_stop > 0
    sense.short_alias = part.size <= 3 and sense.forms == _SHORT and not sense.symbol
    sense.alias *= 1 - sense.symbol
    if cluster < 0:
        return
    sense.papers, sense.discontinued = clusters.papers[cluster] / (4 * PAPER_STEPS), clusters.discontinued[cluster]
    if not part.word_count or (sense.forms & _LONG and not sense.partial):
        return
    words, shared, described = clusters.words[cluster], 0, False
    for byte in words:
        described |= byte != 0
    for word in range(part.word_count if described else 0):
        code = part.words[word]
        has = words[code >> 3] >> (code & 7) & 1
        shared += has
        sense.excluded |= code < len(CHANGERS) and not has and sense.partial != 0  # leptin is not a leptin receptor
    if described:
        sense.shared_words, sense.other_words = shared / part.word_count, 1 - shared / part.word_count
        # "allergic rhinitis (AR)"
        sense.excluded |= name.long_stop > 0 and not name.long_tagged and 2 * shared < part.word_count


@kernel
def find_senses(clusters: Clusters, tallies: Array, names: Array, parts: Array, hits: Array) -> Senses:
    senses, of_hit = np.zeros(len(hits) + len(parts), SENSE), np.empty(len(hits), np.int32)
    families = np.empty(len(parts), np.int32)
    count = stop = 0
    for index in range(len(parts)):
        part, first, first_sense = parts[index], stop, count
        name = names[part.name]
        species, plausible, long_known = tallies[name.text], 0, False
        while stop < len(hits) and hits[stop].part == index:
            hit = hits[stop]
            counts = is_mammal_model(hit.tax_id) or hit.tax_id in (part.tax_id, part.prefix) or hit.own
            counts = hit.gene_id != 0 and (counts or species_slot(species, np.int64(hit.tax_id), False) >= 0)
            of_hit[stop] = counts - 1
            plausible += counts
            long_known |= hit.how & LONG_FORM != 0
            stop += 1
        family = _family(hits, first, stop, species)
        families[index] = family if long_known or name.long_tagged or not name.long_stop else -1
        nothing = senses[count]
        nothing.part, nothing.nothing, nothing.nothing_listed = index, 1, part.listed
        count += 1
        for at in range(first, stop):
            hit = hits[at]
            if family >= 0 or not hit.gene_id or (plausible and of_hit[at] < 0):
                of_hit[at] = -1
                continue
            place = first_sense + 1
            while place < count and senses[place].cluster != hit.cluster:
                place += 1
            if place == count:
                senses[place].part, senses[place].cluster, senses[place].how = index, hit.cluster, 255
                count += 1
            of_hit[at] = place
            _note_hit(senses[place], hit)
        for place in range(first_sense + 1, count):
            _weigh(senses[place], part, name, clusters)

    first_namer, shared = new_slots(count), new_slots(count)
    for second_pass in range(2):
        for sense in senses[:count]:
            name = names[parts[sense.part].name]
            key = combine(np.uint64(name.text), np.uint64(sense.cluster))
            if second_pass:
                sense.named_otherwise = not sense.nothing and look_up(shared, key)[0] >= 0
            elif not sense.nothing:
                other = names[parts[remember(first_namer, key, np.int64(sense.part))].name]
                if other.key != name.key:
                    remember(shared, key, np.int64(0))
    return Senses(senses[:count], of_hit, families)
