"""Counterexamples among groups, graphs and the inputs of networks."""
