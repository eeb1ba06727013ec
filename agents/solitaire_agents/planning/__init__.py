"""Search, exact solving and the adapter to table moves, for any game."""
