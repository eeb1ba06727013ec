"""Crossword players."""
