"""Replays certificates."""
