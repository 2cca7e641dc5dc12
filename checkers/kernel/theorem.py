"""Theorems, and the rules that alone make them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, final

from lemmacheck.claims.core.signature import BOOL, IllSorted
from lemmacheck.claims.core.terms import Term

_Arguments = ParamSpec("_Arguments")


class Rejected(Exception):
    """The kernel does not accept a step or a certificate. That says nothing about the claim."""


@final
@dataclass(frozen=True, eq=False, slots=True)
class Theorem:
    """A valid formula, with the call that made it. Arguments are terms, theorems, strings, integers or their lists."""

    formula: Term
    rule: str
    arguments: tuple[Any, ...]
    #: Words for a reader. They are no part of a certificate.
    remark: str | Callable[..., str] = ""

    @property
    def premises(self) -> list["Theorem"]:
        return list(_theorems_in(self.arguments))


def _theorems_in(argument: object) -> Iterator[Theorem]:
    if isinstance(argument, Theorem):
        yield argument
    elif isinstance(argument, list | tuple):
        for item in argument:
            yield from _theorems_in(item)


def steps(conclusion: Theorem) -> list[Theorem]:
    """Every theorem that the conclusion rests on, each after its premises."""
    done: dict[Theorem, None] = {}
    stack = [conclusion]
    while stack:
        if waiting := [premise for premise in stack[-1].premises if premise not in done]:
            stack += reversed(waiting)
        else:
            done[stack.pop()] = None
    return list(done)


RULES: dict[str, Callable[..., Theorem]] = {}


def _frozen(argument: object) -> object:
    return tuple(map(_frozen, argument)) if isinstance(argument, list | tuple) else argument


def rule(conclude: Callable[_Arguments, Term]) -> Callable[_Arguments, Theorem]:
    """Declares a rule: a function that returns a valid formula, or raises Rejected. Call it without keywords."""

    @wraps(conclude)
    def infer(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> Theorem:
        try:
            formula = conclude(*arguments, **keywords)
        except IllSorted as error:
            raise Rejected(f"{conclude.__name__}: {error}") from None
        need(formula.sort == BOOL and not formula.loose, f"{conclude.__name__} did not give a proposition")
        return Theorem(formula, conclude.__name__, tuple(map(_frozen, arguments)))

    RULES[conclude.__name__] = infer
    return infer


def need(condition: bool, otherwise: str) -> None:
    if not condition:
        raise Rejected(otherwise)
