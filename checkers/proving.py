"""The way in to the proof engine."""

from importlib import import_module
from pkgutil import walk_packages

from lemmacheck.checkers import networks, probability, rules, spaces, spectra
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.search import Search
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.claims.core.terms import Term

#: Importing a module registers its rules. A theory has a light way in, which loads the rest when it is needed.
for _package in (rules, spaces, spectra, networks, probability):
    for _module in walk_packages(_package.__path__, f"{_package.__name__}."):
        import_module(_module.name)
for _theory in ("calculus", "elementary", "polynomial", "structures"):
    import_module(f"{__package__}.{_theory}.entry")


def prove(claim: Term, budget: Budget) -> Theorem | None:
    search = Search()
    return search.run(Goal(search.context(), claim), budget)
