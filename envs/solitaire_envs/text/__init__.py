"""A game as text, for language models and the terminal."""
