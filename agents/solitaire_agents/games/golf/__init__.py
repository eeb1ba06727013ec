"""Agents for Golf."""
