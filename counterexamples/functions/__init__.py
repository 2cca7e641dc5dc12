"""Counterexamples that are functions, sequences or failures of a limit: a catalogue of families, and its search."""
