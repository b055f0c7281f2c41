"""Errors, atomic writes, the format of models and lexicons, and the kernel cache."""
