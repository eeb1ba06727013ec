"""Klondike players, and the exact solver."""
