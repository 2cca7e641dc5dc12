"""Mathematics as data: axioms, and lemmas proved from them. This module is how provers reach them."""

import re
from functools import cache
from typing import Final

from lemmacheck.checkers.kernel import Rejected, Theorem, library, rules
from lemmacheck.checkers.preloading import preloadable
from lemmacheck.claims.core.terms import Operand, Term, num
from lemmacheck.claims.lowering.statement import Statement

_TAGS: Final = re.compile(r'^ +note "tags:(.*)"', re.MULTILINE)
#: While the library is being built: the lemmas that are unproved, and those that rest on them.
WITHHELD: Final[set[str]] = set()


def available(name: str) -> bool:
    """A lemma can be used once it has its certificate. While the library is being built, some have none yet."""
    return name not in WITHHELD and (library.is_axiom(name) or library.certificate_path(name).exists())


@cache
def tags(name: str) -> tuple[str, ...]:
    """How the fact is used, from its clause `note "tags: bound, trigger"`."""
    return tuple(" ".join(_TAGS.findall(library.sources()[name].text)).replace(",", " ").split())


@preloadable
def statement(name: str) -> Statement:
    return library.statement(name)


def theorem(name: str) -> Theorem:
    if name in WITHHELD:
        raise Rejected(f"the lemma {name} is not proved yet")
    return _theorem(name)


@preloadable
def _theorem(name: str) -> Theorem:
    return rules.fact(name)


def instance(name: str, /, **values: Operand) -> Theorem:
    """`hypothesis implies conclusion`, at the values of the fact's given names."""
    givens = statement(name).givens
    terms = [value if isinstance(value, Term) else num(value) for value in values.values()]
    return rules.substitution(theorem(name), [givens[key].variables[0] for key in values], terms)
