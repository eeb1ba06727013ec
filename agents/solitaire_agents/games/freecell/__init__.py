"""FreeCell's agents."""
