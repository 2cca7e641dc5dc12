"""The syntax trees of the claim language: what the user wrote, with every spelling reduced to its plain form.

Two trees are equal when they say the same thing in the same way, wherever they stand.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import Field, dataclass, field, fields
from fractions import Fraction
from operator import attrgetter
from typing import Any, ClassVar, Literal, dataclass_transform

from lemmacheck.claims.errors import InputError, Place

Verdict = Literal["proved", "conditional", "refuted", "ill-defined", "vacuous", "open"]
Encoding = Literal["verbatim", "reconstructed", "ours"]
Weight = Literal["major", "minor", "objection"]


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class _Record:
    """Its subclasses are dataclasses that share these methods. Generating all for each one would slow every start."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]
    _content: ClassVar[Callable[[_Record], object]]

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # Or `dataclass` would make one, slowly.
        compared = (part.name for part in fields(dataclass(cls, eq=False, repr=False)) if part.compare)
        cls._content = attrgetter("__class__.__name__", *compared)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and type(self)._content(self) == type(self)._content(other)

    def __hash__(self) -> int:
        return hash(type(self)._content(self))

    def __repr__(self) -> str:
        shown = (f"{part.name}={getattr(self, part.name)!r}" for part in fields(self) if part.repr)
        return f"{type(self).__name__}({', '.join(shown)})"


class Node(_Record):
    place: Place = field(default=Place(), compare=False, repr=False, kw_only=True)


class Expr(Node):
    """A term or a proposition."""


class Domain(Node):
    """What stands after `in` and `on`."""


# Domains


class NamedDomain(Domain):
    """`real`, `int`, `nat`, `size`, `bool`, or one with arguments such as `simplex(n)`."""

    name: str
    arguments: tuple[Expr, ...] = ()
    #: The name in the letter case of the file.
    written: str = field(default="", compare=False, kw_only=True)


class Interval(Domain):
    low: Expr
    high: Expr
    low_closed: bool
    high_closed: bool


class Range(Domain):
    low: Expr
    high: Expr


class FiniteSet(Domain):
    items: tuple[Expr, ...]


class Subset(Domain):
    """`{x in D: P}`."""

    binding: Binding
    condition: Expr


class Power(Domain):
    """`D^n` and `D^(m, n)`."""

    base: Domain
    shape: tuple[Expr, ...]


class Arrow(Domain):
    source: Domain
    target: Domain


class Image(Domain):
    """`{body for x in D for y in E if guard}`."""

    body: Expr
    bindings: tuple[Binding, ...]
    guard: Expr | None = None


class Members(Domain):
    """A term whose value is a set, such as `S` or `cube(d)`."""

    set: Expr


class Draw(Domain):
    """What follows the `~` of `for x ~ law`."""

    law: Expr


class Binding(Node):
    """`x in D`. The reader turns `x, y in D` into two bindings with equal domains, where D may mention neither name."""

    name: str
    domain: Domain


# Terms


class Number(Expr):
    """A literal, never negative. `text` is its spelling, such as `1e-3`."""

    value: Fraction
    text: str = field(compare=False)


class Text(Expr):
    value: str


class Name(Expr):
    name: str


class SetOf(Expr):
    """A domain as a value. One that reads as a term, such as `real^n`, is left a term."""

    domain: Domain


class Unary(Expr):
    operator: Literal["-", "not"]
    operand: Expr


class Binary(Expr):
    """`operator` is one of `+ - * / @ ∘ ^ and or implies iff`.

    `sign` is `·` or `×` for a `*` that was written so, which matters between two vectors.
    """

    operator: str
    left: Expr
    right: Expr
    sign: str = field(default="", kw_only=True)


class Comparison(Expr):
    """A chain: one more operand than relations, each of `= != < <= > >=`."""

    operands: tuple[Expr, ...]
    relations: tuple[str, ...]


class Rate(Expr):
    """`left ≲[d, K] right`, or `≳`. The hidden constant may depend on the names in `depends`."""

    left: Expr
    relation: Literal["≲", "≳"]
    right: Expr
    depends: tuple[Name, ...] = ()


class Member(Expr):
    element: Expr
    domain: Domain


class Property(Expr):
    """`subject is name(arguments) on domain`."""

    subject: Expr
    name: str
    arguments: tuple[Expr, ...] = ()
    domain: Domain | None = None


class Call(Expr):
    function: Expr
    arguments: tuple[Expr, ...]


class Bars(Expr):
    """`|x|` (`abs`) and `‖x‖` (`norm`): the built-in, even where the file hides its name."""

    function: Literal["abs", "norm"]
    operand: Expr


class WholeAxis(Node):
    """The index `:`."""


class Index(Expr):
    array: Expr
    indices: tuple[Expr | Range | WholeAxis, ...]


class Vector(Expr):
    items: tuple[Expr, ...]


class Comprehension(Expr):
    """`[body for i in 1..n]`."""

    body: Expr
    binding: Binding


class Binder(Expr):
    """`kind(body for i in D for j in E if guard)`, for the kinds of `grammar.BINDERS`."""

    kind: str
    body: Expr
    bindings: tuple[Binding, ...]
    guard: Expr | None = None


class Quantifier(Expr):
    kind: Literal["forall", "exists"]
    bindings: tuple[Binding, ...]
    body: Expr


class Conditional(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


class Lambda(Expr):
    parameters: tuple[str, ...]
    body: Expr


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


class Given(Clause):
    bindings: tuple[Binding, ...]


class Let(Clause):
    name: str
    value: Expr


class Assume(Clause):
    proposition: Expr


class Show(Clause):
    proposition: Expr


class Have(Clause):
    proposition: Expr


class Obtain(Clause):
    bindings: tuple[Binding, ...]
    proposition: Expr


class Take(Clause):
    name: str
    value: Expr


class Induct(Clause):
    name: str


class Definition(Node):
    """`parameters` is None for `def name = term`. `text` is the definition as written."""

    name: str
    parameters: tuple[str, ...] | None
    body: Expr
    text: str = field(default="", compare=False)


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
