"""Inequalities in a few real variables, over the elementary functions; enclosures of integrals and series."""

from lemmacheck.checkers.elementary.atoms import facts_about, facts_about_pair

__all__ = ["facts_about", "facts_about_pair"]
