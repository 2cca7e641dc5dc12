"""Lazy proofs, so that a failed search costs the kernel nothing; and the one kind of failure."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import TypeAlias, TypeVar

from lemmacheck.checkers import explaining, facts
from lemmacheck.checkers.explaining import Words
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.claims.core.terms import Operand, Term, conjuncts, num, substitute

#: A theorem, or the means to make it.
Proof: TypeAlias = Theorem | Callable[[], Theorem]


_Found = TypeVar("_Found")


class Stuck(Exception):
    """A rule, or a part of one, does not prove what it was asked. The argument, if any, says why."""


def required(found: _Found | None, reason: str = "a side condition is not proved") -> _Found:
    if not found:
        raise Stuck(reason)
    return found


def first_found(ways: Iterable[Callable[[], _Found | None]], reason: str) -> _Found:
    """A way gives None, or raises Stuck, where it does not apply."""
    for way in ways:
        with suppress(Stuck):
            if found := way():
                return found
    raise Stuck(reason)


def force(proof: Proof) -> Theorem:
    return proof if isinstance(proof, Theorem) else proof()


def later(rule: Callable[..., Proof], *arguments: object) -> Proof:
    return cache(lambda: force(rule(*arguments)))


def specialised(proof: Proof, variables: Sequence[Term], values: Sequence[Term]) -> Proof:
    return cache(lambda: rules.substitution(force(proof), variables, values))


def remarked(proof: Proof, words: Words) -> Proof:
    return cache(lambda: explaining.remark(force(proof), words))


# Facts that an algorithm rests on, cited by name


def instance(name: str, /, **values: Operand) -> Proof:
    """That the assumptions of a fact imply its conclusion, at the values of its given names."""
    return cache(lambda: facts.instance(name, **values))


def law(name: str, *values: Term) -> Proof:
    """The same, where the given names take the values in order."""
    return cache(lambda: facts.instance(name, **dict(zip(facts.statement(name).givens, values, strict=True))))


def known(name: str, /, **values: Operand) -> list[Theorem]:
    """The instance, unless the library is being built and the lemma is not proved yet."""
    return [facts.instance(name, **values)] if facts.available(name) else []


def require_fact(name: str) -> None:
    if not facts.available(name):
        raise Stuck(f"the lemma {name} is not proved yet")


def for_givens(name: str, values: Mapping[str, _Found]) -> dict[str, _Found]:
    """Those of the values that the fact has a given name for."""
    return {key: value for key, value in values.items() if key in facts.statement(name).givens}


def assumptions(name: str, /, **values: Operand) -> tuple[Term, ...]:
    return conjuncts(substitute(facts.statement(name).hypothesis, _bindings(name, values)))


def conclusions(name: str, /, **values: Operand) -> tuple[Term, ...]:
    return conjuncts(substitute(facts.statement(name).conclusion, _bindings(name, values)))


def _bindings(name: str, values: Mapping[str, Operand]) -> dict[Term, Term]:
    givens = facts.statement(name).givens
    return {givens[key].variables[0]: v if isinstance(v, Term) else num(v) for key, v in values.items()}
