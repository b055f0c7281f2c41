"""The steps of linking, in order: species, names, readings (by lists and variants), senses, candidates, choice."""
