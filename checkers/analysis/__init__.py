"""Proofs about functions that are written out: their properties, limits, integrals, series and suprema."""
