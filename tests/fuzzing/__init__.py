"""Soundness tests on random input. `python -m fuzzing --help`, from tests/, describes the long run."""
