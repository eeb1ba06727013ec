"""Expert iteration: the search plays, and the networks learn from its games."""
