"""Tokens, word types and sentences."""
