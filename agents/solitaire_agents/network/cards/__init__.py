"""The card network, which reads "cards" or "visible" and knows nothing of any one game."""
