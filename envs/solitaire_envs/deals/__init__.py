"""Deals: decks and their texts, the generator behind deal numbers, pools, and files."""
