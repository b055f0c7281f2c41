"""Corpora, training and scoring. Tagging never imports this package."""
