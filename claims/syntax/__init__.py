"""The syntax trees of the claim language: what the user wrote, with every spelling reduced to its plain form.

Two trees are equal when they say the same thing in the same way, wherever they stand.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from lemmacheck.claims.errors import InputError, Place

Verdict = Literal["proved", "conditional", "refuted", "ill-defined", "vacuous", "open"]
Encoding = Literal["verbatim", "reconstructed", "ours"]
Weight = Literal["major", "minor", "objection"]


@dataclass(frozen=True)
class Node:
    place: Place = field(default=Place(), compare=False, repr=False, kw_only=True)


class Expr(Node):
    """A term or a proposition."""


class Domain(Node):
    """What stands after `in` and `on`."""


# Domains


@dataclass(frozen=True)
class NamedDomain(Domain):
    """`real`, `int`, `nat`, `size`, `bool`, or one with arguments such as `simplex(n)`."""

    name: str
    arguments: tuple[Expr, ...] = ()
    #: The name in the letter case of the file.
    written: str = field(default="", compare=False, kw_only=True)


@dataclass(frozen=True)
class Interval(Domain):
    low: Expr
    high: Expr
    low_closed: bool
    high_closed: bool


@dataclass(frozen=True)
class Range(Domain):
    low: Expr
    high: Expr


@dataclass(frozen=True)
class FiniteSet(Domain):
    items: tuple[Expr, ...]


@dataclass(frozen=True)
class Subset(Domain):
    """`{x in D: P}`."""

    binding: Binding
    condition: Expr


@dataclass(frozen=True)
class Power(Domain):
    """`D^n` and `D^(m, n)`."""

    base: Domain
    shape: tuple[Expr, ...]


@dataclass(frozen=True)
class Arrow(Domain):
    source: Domain
    target: Domain


@dataclass(frozen=True)
class Image(Domain):
    """`{body for x in D for y in E if guard}`."""

    body: Expr
    bindings: tuple[Binding, ...]
    guard: Expr | None = None


@dataclass(frozen=True)
class Members(Domain):
    """A term whose value is a set, such as `S` or `cube(d)`."""

    set: Expr


@dataclass(frozen=True)
class Draw(Domain):
    """What follows the `~` of `for x ~ law`."""

    law: Expr


@dataclass(frozen=True)
class Binding(Node):
    """`x in D`. The reader turns `x, y in D` into two bindings with equal domains, where D may mention neither name."""

    name: str
    domain: Domain


# Terms


@dataclass(frozen=True)
class Number(Expr):
    """A literal, never negative. `text` is its spelling, such as `1e-3`."""

    value: Fraction
    text: str = field(compare=False)


@dataclass(frozen=True)
class Text(Expr):
    value: str


@dataclass(frozen=True)
class Name(Expr):
    name: str


@dataclass(frozen=True)
class SetOf(Expr):
    """A domain as a value. One that reads as a term, such as `real^n`, is left a term."""

    domain: Domain


@dataclass(frozen=True)
class Unary(Expr):
    operator: Literal["-", "not"]
    operand: Expr


@dataclass(frozen=True)
class Binary(Expr):
    """`operator` is one of `+ - * / @ ∘ ^ and or implies iff`.

    `sign` is `·` or `×` for a `*` that was written so, which matters between two vectors.
    """

    operator: str
    left: Expr
    right: Expr
    sign: str = field(default="", kw_only=True)


@dataclass(frozen=True)
class Comparison(Expr):
    """A chain: one more operand than relations, each of `= != < <= > >=`."""

    operands: tuple[Expr, ...]
    relations: tuple[str, ...]


@dataclass(frozen=True)
class Rate(Expr):
    """`left ≲[d, K] right`, or `≳`. The hidden constant may depend on the names in `depends`."""

    left: Expr
    relation: Literal["≲", "≳"]
    right: Expr
    depends: tuple[Name, ...] = ()


@dataclass(frozen=True)
class Member(Expr):
    element: Expr
    domain: Domain


@dataclass(frozen=True)
class Property(Expr):
    """`subject is name(arguments) on domain`."""

    subject: Expr
    name: str
    arguments: tuple[Expr, ...] = ()
    domain: Domain | None = None


@dataclass(frozen=True)
class Call(Expr):
    function: Expr
    arguments: tuple[Expr, ...]


@dataclass(frozen=True)
class Bars(Expr):
    """`|x|` (`abs`) and `‖x‖` (`norm`): the built-in, even where the file hides its name."""

    function: Literal["abs", "norm"]
    operand: Expr


@dataclass(frozen=True)
class WholeAxis(Node):
    """The index `:`."""


@dataclass(frozen=True)
class Index(Expr):
    array: Expr
    indices: tuple[Expr | Range | WholeAxis, ...]


@dataclass(frozen=True)
class Vector(Expr):
    items: tuple[Expr, ...]


@dataclass(frozen=True)
class Comprehension(Expr):
    """`[body for i in 1..n]`."""

    body: Expr
    binding: Binding


@dataclass(frozen=True)
class Binder(Expr):
    """`kind(body for i in D for j in E if guard)`, for the kinds of `grammar.BINDERS`."""

    kind: str
    body: Expr
    bindings: tuple[Binding, ...]
    guard: Expr | None = None


@dataclass(frozen=True)
class Quantifier(Expr):
    kind: Literal["forall", "exists"]
    bindings: tuple[Binding, ...]
    body: Expr


@dataclass(frozen=True)
class Conditional(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(frozen=True)
class Lambda(Expr):
    parameters: tuple[str, ...]
    body: Expr


@dataclass(frozen=True)
class Limit(Expr):
    """`term -> target as variable -> point`, or `term = O(target) as …`, and likewise `o`, `Omega`, `Theta`."""

    term: Expr
    kind: Literal["->", "O", "o", "Omega", "Theta"]
    target: Expr
    variable: str
    point: Expr
    side: Literal["", "+", "-"] = ""


def as_domain(term: Expr) -> Domain:
    """A term in a place that takes a set. There `[a, b]` is an interval, and no vector."""
    match term:
        case SetOf(domain):
            return domain
        case Vector((low, high)):
            return Interval(low, high, True, True, place=term.place)
        case Binary("^", base, size):
            return Power(as_domain(base), (size,), place=term.place)
    return Members(term, place=term.place)


# Clauses. A clause's place is that of its keyword.


class Clause(Node):
    """A line of a claim's statement or of its proof."""


@dataclass(frozen=True)
class Given(Clause):
    bindings: tuple[Binding, ...]


@dataclass(frozen=True)
class Let(Clause):
    name: str
    value: Expr


@dataclass(frozen=True)
class Assume(Clause):
    proposition: Expr


@dataclass(frozen=True)
class Show(Clause):
    proposition: Expr


@dataclass(frozen=True)
class Have(Clause):
    proposition: Expr


@dataclass(frozen=True)
class Obtain(Clause):
    bindings: tuple[Binding, ...]
    proposition: Expr


@dataclass(frozen=True)
class Take(Clause):
    name: str
    value: Expr


@dataclass(frozen=True)
class Induct(Clause):
    name: str


@dataclass(frozen=True)
class Definition(Node):
    """`parameters` is None for `def name = term`. `text` is the definition as written."""

    name: str
    parameters: tuple[str, ...] | None
    body: Expr
    text: str = field(default="", compare=False)


@dataclass(frozen=True)
class Claim(Node):
    """`text` is the statement as written: the header, and the `given`, `let`, `assume` and `show` clauses."""

    kind: str
    name: str
    clauses: tuple[Clause, ...] = ()
    title: str = ""
    uses: tuple[Name, ...] = ()
    repairs: tuple[Name, ...] = ()
    witness: tuple[Let, ...] = ()
    #: From `witness … for m in size`: the index of a family of inputs, against a rate.
    family: Binding | None = None
    expect: Verdict | None = None
    at: str = ""
    quotes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    encoding: Encoding | None = None
    #: From `uses only`: the paper's proof relies on no other claim.
    uses_only: bool = False
    #: From `note major "…"`: how the referee weighs and words the objection, should the claim fail.
    weight: Weight | None = None
    wording: str = ""
    #: From `note with name`: the claims whose failure has the same cause.
    same_cause: tuple[Name, ...] = ()
    #: The names after `uses` that are facts of the library. Linking moves them here, and leaves `uses` the claims.
    facts: tuple[Name, ...] = ()
    text: str = field(default="", compare=False)


@dataclass(frozen=True)
class Problem:
    """A claim with the definitions that it needs, each after those that it mentions."""

    claim: Claim
    definitions: Mapping[str, Definition]

    @property
    def text(self) -> str:
        """A claims file that holds this statement and nothing else."""
        return "\n".join([*(definition.text for definition in self.definitions.values()), self.claim.text]) + "\n"


@dataclass(frozen=True)
class Document:
    """A file as read. `problems` are its own readable claims, and `included` those of the files that it includes.

    `unreadable` names the claims that an error kept out, so that those which use them can say so.
    `sources` has the decoded text of every file read, by the name that places give it.
    `named_files` are the includes and networks that it may read, whether or not they exist.
    """

    file: str
    paper: str = ""
    source: str = ""
    problems: tuple[Problem, ...] = ()
    included: tuple[Problem, ...] = ()
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    unreadable: tuple[str, ...] = ()
    errors: tuple[InputError, ...] = ()
    sources: Mapping[str, str] = field(default_factory=dict)
    named_files: tuple[str, ...] = ()
