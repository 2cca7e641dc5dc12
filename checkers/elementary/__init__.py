"""Inequalities in a few real variables, over the elementary functions; enclosures of integrals and series."""
