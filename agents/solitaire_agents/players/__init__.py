"""Agents by name, users' own agents, and the loops in which they play."""
