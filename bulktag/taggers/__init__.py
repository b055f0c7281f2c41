"""Compiled models, and the path from text to mentions."""
