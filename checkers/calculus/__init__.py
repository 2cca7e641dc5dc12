"""Limits, continuity, derivatives, integrals, series and suprema, of formulas and of unknown functions."""
