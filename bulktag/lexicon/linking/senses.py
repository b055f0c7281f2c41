"""What each part may name, species aside: a family, one of several clusters of orthologs, or nothing."""

from typing import Any, NamedTuple

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import combine
from bulktag.core.kernels import helper, step
from bulktag.core.slots import look_up, new_slots, remember
from bulktag.lexicon.lexicon import PAPER_STEPS, Clusters
from bulktag.lexicon.linking.pieces import CHANGERS
from bulktag.lexicon.linking.species import species_slot
from bulktag.lexicon.linking.variants import INITIALS, LONG_FORM, LOOSE, PARTIAL, PLURAL, RESPELLED, TRIMMED, USUAL
from bulktag.lexicon.names import Kind
from bulktag.lexicon.taxa import HUMAN_TAXON, MOUSE_TAXON, RAT_TAXON

SENSE_EVIDENCE = (
    *("symbol", "full_name", "alias", "designation"),  # what the name is to the cluster
    *("usual", "same_style", "human_name", "rodent_name", "short_alias"),
    *("trimmed", "plural", "loose", "respelled", "partial", "initials"),  # what it took to find the name
    *("both_forms", "long_form_only", "short_form_only"),
    *("shared_words", "other_words"),  # the shares of the part's words that the cluster's names have, and lack
    *("named_otherwise", "named_officially"),  # by another name in the text
    *("papers", "papers_behind", "fame", "alias_fame", "discontinued"),
    *("nothing", "listed", "numbered", "has_siblings", "commonness", "defined", "length", "common_official"),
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
_MOST_FOREIGN = 100  # hits in species that the text does not name; with more, none can stand out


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
        hit = hits[index]
        official = hit.kind == _FULL_NAME and hit.tax_id == HUMAN_TAXON and not hit.how & LOOSE
        if official or (hit.kind == _FAMILY and not hit.how & (PARTIAL | INITIALS)):
            form |= hit.how & LONG_FORM
    family = -1
    for index in range(first, stop):
        hit = hits[index]
        if hit.kind == _FAMILY and hit.how & LONG_FORM == form:
            better = family < 0 or hit.own or (hits[family].how & LOOSE and hit.how & ~LONG_FORM <= TRIMMED)
            family = index if better else family
    for index in range(first, stop if family >= 0 else first):
        hit = hits[index]
        if hit.gene_id and hit.how & LONG_FORM == form and not hit.how & PLURAL:
            slot = species_slot(tallies, hit.tax_id, False)
            named = hit.tax_id == HUMAN_TAXON or (slot >= 0 and tallies[slot].words and hit.same_style)
            closer = (
                hit.tax_id == HUMAN_TAXON and hits[family].how & LOOSE and hit.how & ~(LONG_FORM | USUAL) <= TRIMMED
            )
            beside = hit.how & hits[family].how & PARTIAL and hit.key != hits[family].key and not hit.how & LOOSE
            if (named and hit.kind <= _FULL_NAME and not hit.how & LOOSE) or closer:
                return -1
            if beside and is_mammal_model(hit.tax_id):  # NF-kB p65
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
    sense.how = min(sense.how, hit.how & ~(LONG_FORM | USUAL))
    sense.usual = max(sense.usual, hit.how & USUAL != 0)
    sense.forms |= (0 if hit.how & (PARTIAL | INITIALS) else _LONG) if hit.how & LONG_FORM else _SHORT
    sense.own |= hit.own


@helper
def _weigh(sense: Any, part: Any, name: Any, clusters: Clusters) -> None:
    how, cluster = sense.how, sense.cluster
    sense.trimmed, sense.plural, sense.loose = how & TRIMMED != 0, how & PLURAL != 0, how & LOOSE != 0
    sense.respelled, sense.partial, sense.initials = how & RESPELLED != 0, how & PARTIAL != 0, how & INITIALS != 0
    sense.both_forms, sense.long_form_only = sense.forms == _SHORT | _LONG, sense.forms == _LONG
    sense.short_form_only = not sense.forms & _LONG and name.long_stop > 0
    sense.short_alias = part.size <= 3 and sense.forms == _SHORT and not sense.symbol
    sense.common_official = max(sense.full_name, sense.usual) * (part.commonness / 10) ** 2
    sense.plural *= 1 - sense.full_name
    sense.alias *= 1 - sense.symbol
    sense.excluded = part.is_group and how != 0
    if cluster < 0:
        return
    sense.papers, sense.discontinued = clusters.papers[cluster] / (4 * PAPER_STEPS), clusters.discontinued[cluster]
    sense.fame = max(sense.papers - 2, 0)
    sense.alias_fame = sense.papers * (1 - max(sense.symbol, sense.full_name))
    if not part.word_count or sense.forms & _LONG:
        return
    words, shared, described = clusters.words[cluster], 0, False
    for byte in words:
        described |= byte != 0
    for word in range(part.word_count if described else 0):
        code = part.words[word]
        has = words[code >> 3] >> (code & 7) & 1
        shared += has
        sense.excluded |= (
            code < len(CHANGERS) and not has and how & (PARTIAL | INITIALS) != 0
        )  # leptin is not a leptin receptor
    if described:
        sense.shared_words, sense.other_words = shared / part.word_count, 1 - shared / part.word_count
        # "allergic rhinitis (AR)"
        sense.excluded |= name.long_stop > 0 and not name.long_tagged and 2 * shared < part.word_count


@step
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
            counts = is_mammal_model(hit.tax_id) or hit.tax_id in (part.tax_id, part.prefix) or not hit.tax_id
            counts = hit.gene_id != 0 and (counts or species_slot(species, hit.tax_id, False) >= 0)
            of_hit[stop] = counts - 1
            plausible += counts
            long_known |= hit.how & LONG_FORM != 0
            stop += 1
        family = _family(hits, first, stop, species)
        families[index] = family if long_known or name.long_tagged or not name.long_stop else -1
        nothing = senses[count]
        nothing.part, nothing.nothing, nothing.listed = index, 1, part.listed
        nothing.numbered, nothing.has_siblings, nothing.commonness = (
            part.numbered,
            part.has_siblings,
            (part.commonness / 10) ** 2,
        )
        nothing.defined, nothing.length = name.long_stop > 0, np.log1p(np.float32(part.size))
        count += 1
        for at in range(first, stop):
            hit = hits[at]
            if family >= 0 or not hit.gene_id or (of_hit[at] < 0 and (plausible or stop - first > _MOST_FOREIGN)):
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
        most_papers = 0.0
        for sense in senses[first_sense + 1 : count]:
            _weigh(sense, part, name, clusters)
            most_papers = max(most_papers, sense.papers)
        for sense in senses[first_sense + 1 : count]:
            sense.papers_behind = most_papers - sense.papers

    first_namer, shared, official = new_slots(count), new_slots(count), new_slots(count)
    for second_pass in range(2):
        for sense in senses[:count]:
            name = names[parts[sense.part].name]
            key = combine(np.uint64(name.text), np.uint64(sense.cluster))
            is_official = sense.symbol + sense.full_name > 0 and not sense.how
            if second_pass:
                sense.named_otherwise = not sense.nothing and look_up(shared, key)[0] >= 0
                sense.named_officially = sense.named_otherwise and not is_official and look_up(official, key)[0] >= 0
            elif not sense.nothing:
                if is_official:
                    remember(official, key, sense.part)
                other: Any = names[parts[remember(first_namer, key, sense.part)].name]
                if other.key != name.key:
                    remember(shared, key, sense.part)
    return Senses(senses[:count], of_hit, families)
