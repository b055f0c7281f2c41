"""Choosing among each part's candidates, and a row for each gene of each span."""

from typing import Any

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import helper, kernel, step

_DOUBT = 0.75  # the weight of "nothing", which the corpora overstate by marking many a gene's own name as a family

LINK = np.dtype(
    [
        ("gene_id", np.int64),
        ("tax_id", np.int32),
        # The rest are targets, or -1: the gene in either lexicon, the family in either, and the holder of a user's ID.
        ("target", np.int32),
        ("own_target", np.int32),
        ("family", np.int32),
        ("own_family", np.int32),
        ("source", np.int32),
    ],
    align=True,
)


@kernel
def as_matrix(records: Array) -> Array:
    """Records that open with their evidence, as rows of numbers."""
    return records.view(np.float32).reshape(len(records), records.itemsize // 4)


@step
def _weigh(records: Array, weights: Array) -> Array:
    evidence, scores = as_matrix(records), np.zeros(len(records), np.float32)
    for row in range(len(evidence)):
        for column in range(len(weights)):
            scores[row] += evidence[row, column] * weights[column]
    return scores


@helper
def _rank(sense: Any) -> int:
    return int(2 * (sense.how != 0) + (not (sense.symbol or sense.full_name)))


@helper
def _prefer_own(senses: Array, candidates: Array, scores: Array) -> None:
    """A gene that the user's lexicon names beats those of its species that have no better claim to the name."""
    for own in candidates:
        if senses[own.sense].own and own.gene_id:
            for index in range(len(candidates)):
                rival = senses[candidates[index].sense]
                beaten = candidates[index].tax_id == own.tax_id and _rank(rival) >= _rank(senses[own.sense])
                if not rival.own and (senses[own.sense].how == 0 if rival.nothing else beaten):
                    scores[index] = -np.inf


@helper
def _best(senses: Array, candidates: Array, scores: Array) -> int:
    """The likeliest candidate of a sense that outweighs all others together, unless another is as likely; or -1."""
    top, total, doubt = -np.inf, 0.0, 0.0
    for score in scores:
        top = max(top, score)
    best, best_mass, leader, mass, tied = -1, 0.0, 0, 0.0, False
    for index in range(len(candidates)):
        chance = np.exp(scores[index] - top)
        if senses[candidates[index].sense].nothing:
            doubt += chance
            continue
        if index == 0 or candidates[index].sense != candidates[index - 1].sense:
            leader, mass, tied = index, 0.0, False
        elif scores[index] >= scores[leader]:
            tied = scores[index] == scores[leader]
            leader = index
        mass, total = mass + chance, total + chance
        if mass > best_mass:
            best, best_mass = -1 if tied else leader, mass
    return best if best_mass > max(total - best_mass, _DOUBT * doubt) else -1


@kernel
def choose(
    senses: Array, families: Array, hits: Array, candidates: Array, sense_weights: Array, weights: Array
) -> Array:
    """A LINK for each part."""
    sense_scores, scores = _weigh(senses, sense_weights), _weigh(candidates, weights)
    links, stop = np.zeros(len(families), LINK), 0
    for part in range(len(links)):
        first, link = stop, links[part]
        link.target = link.own_target = link.family = link.own_family = link.source = -1
        if families[part] >= 0:
            hit = hits[families[part]]
            link.family, link.own_family = (-1, hit.target) if hit.own else (hit.target, -1)
        while stop < len(candidates) and senses[candidates[stop].sense].part == part:
            scores[stop] += sense_scores[candidates[stop].sense]
            stop += 1
        _prefer_own(senses, candidates[first:stop], scores[first:stop])
        best = _best(senses, candidates[first:stop], scores[first:stop])
        if best >= 0:
            chosen = candidates[first + best]
            link.gene_id, link.tax_id, link.target = chosen.gene_id, chosen.tax_id, chosen.target
    return links


@kernel
def spread(links: Array, parts: Array, name_of_span: Array) -> tuple[Array, Array]:
    """The span and the link of each row. A span has a row for each different thing that it names, or one empty row."""
    offsets, kept, count = np.zeros(len(parts) + 1, np.int64), np.empty(len(parts), np.int32), 0
    for part in range(len(parts)):
        link, name = links[part], parts[part].name
        new = link.gene_id != 0 or max(link.family, link.own_family, link.source) >= 0
        for earlier in range(offsets[name], count):
            other = links[kept[earlier]]
            same_family = other.family == link.family and other.own_family == link.own_family
            new &= not (other.gene_id == link.gene_id and same_family and other.source == link.source)
        last = part + 1 == len(parts) or parts[part + 1].name != name
        kept[count] = part
        count += new or (last and count == offsets[name])
        offsets[name + 1] = count
    total = 0
    for name in name_of_span:
        total += offsets[name + 1] - offsets[name]
    spans, rows, row = np.empty(total, np.int32), np.empty(total, LINK), 0
    for span, name in enumerate(name_of_span):
        for at in range(offsets[name], offsets[name + 1]):
            spans[row], rows[row] = span, links[kept[at]]
            row += 1
    return spans, rows
