"""The NCBI Taxonomy IDs of the species that the code treats apart."""

HUMAN_TAXON, MOUSE_TAXON, RAT_TAXON = 9606, 10090, 10116
