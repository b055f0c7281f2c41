"""Planning a run, and the workers that carry it out."""
