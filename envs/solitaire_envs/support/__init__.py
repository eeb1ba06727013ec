"""Argument checks, files, optional packages and old module paths."""
