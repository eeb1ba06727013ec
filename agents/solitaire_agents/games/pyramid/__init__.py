"""Agents for Pyramid."""
