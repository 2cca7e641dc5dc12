"""Proofs about polynomials, quotients and roots. docs/algebra.md describes the method."""
