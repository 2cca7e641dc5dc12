"""Floating-point evaluation and sampling. It steers searches and decides nothing."""
