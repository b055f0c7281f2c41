"""Gene names: their sources, the lexicon file, the gazetteer and linking."""
