"""Every name that a claims file may use without declaring it."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Final, TypeVar

from lemmacheck.claims import theories
from lemmacheck.claims.core.terms import FALSE, ONE, PI, TRUE, ZERO, Term, eq, exp, implies, ite, lt, named, ne
from lemmacheck.claims.lowering import (
    arrays,
    blocks,
    complex_arrays,
    complex_numbers,
    complex_sets,
    derivatives,
    function_spaces,
    laws,
    network_classes,
    polynomials,
    properties,
    set_values,
    spectra,
    spectrum,
)
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.products import matrix_power
from lemmacheck.claims.lowering.scalars import SCALARS, binomial
from lemmacheck.claims.lowering.sets import Arrays, Interval, Range, Restricted, Set, Truths
from lemmacheck.claims.lowering.values import (
    INFINITY,
    Function,
    Mismatch,
    Value,
    WrongCount,
    along_rows,
    describe,
    everywhere,
    fold_array,
    overload,
)
from lemmacheck.claims.syntax.grammar import BINDERS

_Result = TypeVar("_Result")


def _scalar(name: str) -> Callable[..., Value]:
    meaning, defined, labelled, arity, excuse = SCALARS[name]

    def entry(*operands: Term) -> Term:
        return named(name, meaning(*operands), *operands) if labelled else meaning(*operands)

    def unary(context: Context, x: Value) -> Value:
        return context.entrywise(entry, x, defined=defined, excuse=excuse)

    def binary(context: Context, x: Value, y: Value) -> Value:
        return context.entrywise(entry, x, y, defined=defined)

    return unary if arity == 1 else binary


def _simplex(context: Context, size: Value) -> Set:
    weights = Arrays(context, Interval(context, low=ZERO), (context.size(size),))
    return Restricted(context, weights, lambda p: eq(fold_array("sum", context.array(p)), 1))


def _permutations(context: Context, size: Value) -> Set:
    n = context.size(size)

    def has_no_repeats(value: Value) -> Term:
        order = context.array(value)
        return everywhere((n, n), lambda i, j: implies(lt(i, j), ne(order.entry(i), order.entry(j))))

    return Restricted(context, Arrays(context, Range(context, ONE, n), (n,)), has_no_repeats)


_CONSTANTS: Final[dict[str, Value]] = {
    "pi": PI,
    "e": exp(1),
    "inf": INFINITY,
    "true": TRUE,
    "false": FALSE,
    **theories.CONSTANTS,
}
_FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    **{name: _scalar(name) for name in SCALARS},
    "binomial": binomial,
    "matrix_power": matrix_power,
    "indicator": lambda context, proposition: ite(context.truth(proposition), 1, 0),
    **arrays.FUNCTIONS,
    **blocks.FUNCTIONS,
    **derivatives.FUNCTIONS,
    **set_values.FUNCTIONS,
    **function_spaces.FUNCTIONS,
    **network_classes.FUNCTIONS,
    **laws.FUNCTIONS,
    **complex_numbers.FUNCTIONS,
    **complex_arrays.FUNCTIONS,
    **spectra.FUNCTIONS,
    **spectrum.FUNCTIONS,
    **theories.FUNCTIONS,
}
_DOMAINS: Final[dict[str, Callable[..., Set]]] = {
    "real": lambda context: Interval(context),
    "int": lambda context: Range(context),
    "nat": lambda context: Range(context, low=ZERO),
    "size": lambda context: Range(context, low=ONE),
    "bool": lambda context: Truths(context),
    "simplex": _simplex,
    "permutations": _permutations,
    **theories.DOMAINS,
}
#: The values that are made in a context.
_MADE: Final[dict[str, Callable[..., Value]]] = {
    **{name: _DOMAINS[name] for name in ("real", "int", "nat", "size", "bool")},
    **laws.CONSTANTS,
    **complex_sets.CONSTANTS,
}
_FUNCTION_PROPERTIES: Final[dict[str, Callable[..., Value]]] = {
    **properties.PROPERTIES,
    **function_spaces.PROPERTIES,
    **polynomials.PROPERTIES,
    **laws.PROPERTIES,
}
_OBJECT_PROPERTIES: Final[dict[str, Callable[..., Value]]] = {**arrays.PROPERTIES, **theories.PROPERTIES}
#: These take a row as they take a vector.
_ALONG_ROWS: Final = frozenset(
    [
        *SCALARS,
        "norm",
        "sum",
        "prod",
        "mean",
        "max",
        "min",
        "len",
        "softmax",
        "hardmax",
        "logsumexp",
        "argmax",
        "argmin",
    ]
)

NAMES: Final = frozenset([*_CONSTANTS, *_MADE, *_FUNCTIONS, *_DOMAINS, *BINDERS])
DOMAINS: Final = frozenset(_DOMAINS)
PROPERTIES: Final = frozenset([*_FUNCTION_PROPERTIES, *_OBJECT_PROPERTIES, *set_values.PROPERTIES])


@cache
def _takes(implementation: Callable[..., object], count: int) -> bool:
    try:
        inspect.signature(implementation).bind(*range(count))
    except TypeError:
        return False
    return True


def _call(name: str, implementation: Callable[..., _Result], *arguments: object) -> _Result:
    if not _takes(implementation, len(arguments)):
        raise WrongCount(f"{name} is given the wrong number of arguments", "see the language reference")
    return implementation(*arguments)


def value(context: Context, name: str) -> Value:
    if name in _CONSTANTS:
        return _CONSTANTS[name]
    if name in _MADE:
        return _MADE[name](context)
    if not (implementation := _FUNCTIONS.get(name) or _DOMAINS.get(name)):
        hint = f"write {name}(t for i in D)" if name in BINDERS else "declare it earlier"
        raise Mismatch(f"{name} has no value here", hint)

    def call(*arguments: Value) -> Value:
        if special := overload(name, arguments):
            return _call(name, special, context, *arguments)
        plain = partial(_call, name, implementation, context)
        return along_rows(plain, *arguments) if name in _ALONG_ROWS else plain(*arguments)

    return Function(call)


def complex_function(context: Context) -> Value:
    """What `complex` stands for before a bracket. Elsewhere it is a domain."""
    return Function(partial(_call, "complex", complex_numbers.from_parts, context))


def domain(context: Context, name: str, arguments: list[Value]) -> Set:
    return _call(name, _DOMAINS[name], context, *arguments)


def hidden_domain(name: str) -> tuple[str, str]:
    """After `in`, these names are built in whatever else is declared, since a number may well be called `size`."""
    return f"after `in`, `{name}` would still mean the built-in domain", "give your set another name"


def has_property(context: Context, subject: Value, name: str, arguments: list[Value], on: Set | None) -> Value:
    if of_object := overload(name, [subject]) or _OBJECT_PROPERTIES.get(name):
        if on is not None:
            raise Mismatch(f"{name} is not a property of functions", "leave out the on")
        return _call(name, of_object, context, subject, *arguments)
    if name not in _FUNCTION_PROPERTIES:
        raise Mismatch(f"{name} is a property of sets, but this is {describe(subject)}", "check how it is declared")
    with properties.restricted(context, context.function(subject), name, on) as restriction:
        return _call(name, _FUNCTION_PROPERTIES[name], restriction, *arguments)
