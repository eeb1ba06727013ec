"""Spider's agents."""
