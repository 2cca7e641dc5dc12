"""What the reader and the printer must agree on: how tightly operators bind, and how deep a term may be."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

LOOSEST, LIMIT, IFF, IMPLIES, OR, AND, NOT, RELATION, SUM, PRODUCT, NEGATION, POWER, ATOM = range(13)

BINARY_LEVELS = {
    "iff": IFF,
    "implies": IMPLIES,
    "or": OR,
    "and": AND,
    "+": SUM,
    "-": SUM,
    "*": PRODUCT,
    "/": PRODUCT,
    "@": PRODUCT,
    "∘": PRODUCT,
    "^": POWER,
}

DRAWING_BINDERS = ("expectation", "prob", "variance", "law")
BINDERS = (
    "sum",
    "prod",
    "max",
    "min",
    "count",
    "sup",
    "inf",
    "integral",
    "matrix_product",
    "independent",
    *DRAWING_BINDERS,
)

#: For each built-in and property that takes sets, their positions. A property's subject is at 0.
SET_ARGUMENTS = {
    **dict.fromkeys(("subsets", "measure", "covering", "laws", "finite", "compact", "convex", "measurable"), (0,)),
    **dict.fromkeys(("union", "intersection", "networks"), (0, 1)),
    **dict.fromkeys(("lp_norm", "modulus"), (2,)),
    "sup_norm": (1,),
}

MAX_NESTING = 200
"""Brackets, signs, exponents and binders inside one another."""

MAX_HEIGHT = 500
"""No tree that the reader returns is higher. Each operator of a chain such as `a * b * c` adds a level."""

LONGEST_CHAIN = 100
"""A sum, product, `and` or `or` with more operators is read as two halves, which keeps its tree low."""

MAX_DIGITS = 4000
"""Of a literal, written out without its exponent. Python refuses to print integers not much longer."""


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """Python's default stack is too shallow for a recursive pass over the deepest terms that the limits allow."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(before + 10 * MAX_HEIGHT)
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
