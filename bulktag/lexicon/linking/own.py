"""What a user's lexicon adds: its hits among those of the base lexicon, and its IDs."""

from typing import Any

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import helper, kernel
from bulktag.lexicon.linking.variants import INITIALS, LONG_FORM, PARTIAL
from bulktag.lexicon.names import Kind
from bulktag.lexicon.taxa import HUMAN_TAXON

_SYMBOL, _LISTED = int(Kind.SYMBOL), int(Kind.LISTED)
_FOR_GENE = 3


@helper
def find_gene(gene_ids: Array, by_id: Array, gene_id: int) -> int:
    """A lexicon's first target with this ID, or -1."""
    low, high = 0, len(by_id)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if gene_ids[by_id[middle]] < gene_id else (low, middle)
    return int(by_id[low]) if low < len(by_id) and gene_ids[by_id[low]] == gene_id else -1


@helper
def _namesake(base_hits: Array, stop: int, hit: Any) -> int:
    """The cluster of a new gene: that of its human namesake, if its species has no other; or else one of its own."""
    cluster = -1 - hit.cluster
    for at in range(stop - 1 if hit.kind == _SYMBOL else -1, -1, -1):
        other = base_hits[at]
        if other.part != hit.part:
            break
        if other.key == hit.key and other.kind == _SYMBOL:
            if other.tax_id == hit.tax_id:
                return int(-1 - hit.cluster)
            cluster = other.cluster if other.tax_id == HUMAN_TAXON else cluster
    return int(cluster)


@kernel
def merge_hits(base_hits: Array, own_hits: Array, gene_ids: Array, by_id: Array, clusters: Array) -> Array:
    """Both in the order of their parts. A user's gene joins its cluster in the base lexicon, if it is there."""
    hits, base, own = np.empty(len(base_hits) + len(own_hits), base_hits.dtype), 0, 0
    for index in range(len(hits)):
        if own == len(own_hits) or (base < len(base_hits) and base_hits[base].part <= own_hits[own].part):
            hits[index] = base_hits[base]
            base += 1
            continue
        hits[index] = own_hits[own]
        own += 1
        hit = hits[index]
        hit.own = True
        if hit.gene_id:
            hit.target = find_gene(gene_ids, by_id, hit.gene_id)
            hit.cluster = clusters[hit.target] if hit.target >= 0 else _namesake(base_hits, base, hit)
    return hits


@helper
def _fit(hit: Any, link: Any) -> int:
    """A list's name as it stands comes first, then its variants, then a database's entry for the gene or species."""
    if hit.how & (PARTIAL | INITIALS) and not hit.gene_id:
        return 0
    if hit.kind == _LISTED:
        return int(_FOR_GENE + 1 + hit.same_style + 2 * (hit.how & ~LONG_FORM == 0) + 2 * (hit.how == 0))
    if hit.gene_id:
        return _FOR_GENE if hit.gene_id == link.gene_id else 0
    if hit.tax_id == link.tax_id != 0:
        return 2
    return int(max(link.family, link.own_family) < 0 and not (link.gene_id and hit.tax_id))


@kernel
def add_sources(links: Array, own_hits: Array, gene_ids: Array, by_id: Array, id_offsets: Array) -> None:
    """Give each link the user's target for its gene, and the one with an ID that fits it best, if only one does."""
    stop = 0
    for part in range(len(links)):
        link, best = links[part], 0
        while stop < len(own_hits) and own_hits[stop].part == part:
            hit = own_hits[stop]
            stop += 1
            fit = _fit(hit, link) if id_offsets[hit.target] < id_offsets[hit.target + 1] else 0
            if fit > best:
                link.source, best = hit.target, fit
            elif fit == best and not hit.gene_id and hit.target != link.source:
                link.source = -1
        if link.gene_id:
            link.own_target = find_gene(gene_ids, by_id, link.gene_id)
            link.source = link.own_target if best < _FOR_GENE and link.own_target >= 0 else link.source
