"""Proofs about functions and sequences of which only some properties are known."""
