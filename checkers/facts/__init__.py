"""Mathematics as data: axioms, and lemmas proved from them. This module is how provers reach them."""

from functools import cache

from lemmacheck.checkers.kernel import Theorem, library, rules
from lemmacheck.claims.core.terms import Operand, Term, num


def available(name: str) -> bool:
    """A lemma can be used once it has its certificate. While the library is being built, some have none yet."""
    return library.is_axiom(name) or library.certificate_path(name).exists()


def tags(name: str) -> tuple[str, ...]:
    """How the fact is used, from its clause `note "tags: bound, trigger"`."""
    lists = (note.removeprefix("tags:") for note in library.problems()[name].claim.notes if note.startswith("tags:"))
    return tuple(tag for listed in lists for tag in listed.replace(",", " ").split())


@cache
def theorem(name: str) -> Theorem:
    return rules.fact(name)


def instance(name: str, /, **values: Operand) -> Theorem:
    """`hypothesis implies conclusion`, at the values of the fact's given names."""
    givens = library.statement(name).givens
    terms = [value if isinstance(value, Term) else num(value) for value in values.values()]
    return rules.substitution(theorem(name), [givens[key].variables[0] for key in values], terms)
