"""Proves or refutes the lemmas of papers on neural-network expressivity."""
