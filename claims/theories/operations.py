"""The core's `theory` operator: total functions that are defined by a program, and computed when they can be.

An operation's value depends only on the values of its arguments. Where the claim language gives it none, the program
either returns an arbitrary one or raises Uncomputable.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, Final

from lemmacheck.claims.core.binders import integer_range, is_recursive_call, opened, unfold_recursion
from lemmacheck.claims.core.signature import BOOL, INT, Sort, fits
from lemmacheck.claims.core.terms import FALSE, TRUE, ZERO, Term, lam, make, num, rebuild

_MAX_UNROLLED: Final = 1024
_FOLDS: Final = {"sum": "add", "prod": "mul", "largest": "max"}


class Uncomputable(Exception):
    """The arguments are not known exactly, or they are too large."""


@dataclass(frozen=True)
class Operation:
    """`program` gets integers and curried functions, or with `reads_terms` the closed terms as such."""

    name: str
    parameters: Sequence[Sort]
    sort: Sort
    program: Callable[..., int | Term]
    reads_terms: bool = False

    def __post_init__(self) -> None:
        _OPERATIONS[self.name, self.sort] = self

    def __call__(self, *arguments: Term) -> Term:
        return _computed(make("theory", *arguments, data=(self.name, self.sort)))

    def heads(self, term: Term) -> bool:
        if term.op != "theory" or term.data != (self.name, self.sort) or len(term.args) != len(self.parameters):
            return False
        return all(fits(arg.sort, sort) for arg, sort in zip(term.args, self.parameters, strict=True))


_OPERATIONS: Final[dict[tuple[str, Sort], Operation]] = {}


def compute(term: Term, value: Callable[[Term], Any]) -> int | Term:
    """The value of a `theory` term, given a way to find those of its arguments. Raises Uncomputable."""
    operation = _operation(term)
    if operation is None or (operation.reads_terms and (term.loose or term.free)):
        raise Uncomputable
    if operation.reads_terms:
        return operation.program(*term.args)
    return operation.program(*[int(rational(value(arg))) if arg.sort == INT else value(arg) for arg in term.args])


@cache
def _operation(term: Term) -> Operation | None:
    operation = _OPERATIONS.get(term.data)
    return operation if operation and operation.heads(term) else None


def rational(number: object) -> int | Fraction:
    if not isinstance(number, int | Fraction):
        raise Uncomputable
    return number


def within(limit: int, size: int) -> None:
    if not 0 <= size <= limit:
        raise Uncomputable


@cache
def literal(term: Term) -> Any:
    """A rational, a truth value or a curried function of integers, if writing out shows it. Raises Uncomputable."""
    if term.op == "lam":
        return cache(lambda index: literal(term(index)))
    if (result := written_out(term)).op == "num":
        return result.data
    if result not in (TRUE, FALSE):
        raise Uncomputable
    return result is TRUE


@cache
def _computed(term: Term) -> Term:
    if not term.loose and not any(arg.free for arg in term.args if arg.sort == INT):
        with suppress(Uncomputable, RecursionError):
            result = compute(term, literal)
            return result if isinstance(result, Term) else (FALSE, TRUE)[result] if term.sort == BOOL else num(result)
    return term


def _indices(low: Term, high: Term) -> range | None:
    low, high = written_out(low), written_out(high)
    literal_ends = low.op == high.op == "num" and high.data - low.data < _MAX_UNROLLED
    return range(int(low.data), int(high.data) + 1) if literal_ends else None


@cache
def written_out(term: Term) -> Term:
    """An equal term, with literal ranges and recursions unrolled and operations computed. Not for a `loose` one."""
    match term.op, term.args:
        case "fix", _:
            return term
        case "lam", _:
            variable, body = opened(term)
            return lam([variable], written_out(body))
        case "ite", (condition, then, otherwise) if written_out(condition) in (TRUE, FALSE):
            return written_out(then if written_out(condition) is TRUE else otherwise)
        case "sum" | "prod" | "largest", (low, high, entry) if (indices := _indices(low, high)) is not None:
            entries = [written_out(entry(k)) for k in indices]
            return make(_FOLDS[term.op], *entries) if entries or term.op != "largest" else ZERO
        case "forall" | "exists", (predicate,) if (ends := integer_range(term)) and (cases := _indices(*ends)):
            return make("and" if term.op == "forall" else "or", *(written_out(predicate(k)) for k in cases))
    result = rebuild(term, map(written_out, term.args))
    if is_recursive_call(result) and result.args[1 + result.args[0].data].op == "num":
        return written_out(unfold_recursion(result))
    return _computed(result) if result.op == "theory" else result
