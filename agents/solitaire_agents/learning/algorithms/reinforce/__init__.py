"""The compiled policy-gradient learner. It needs no torch."""
