"""What a paper declares of a symbol, and what is customary where it declares nothing."""

from dataclasses import dataclass, replace
from fractions import Fraction

from lemmacheck.formats.latex.maths.parsing import parse
from lemmacheck.formats.latex.maths.terms import Term, without_rare
from lemmacheck.formats.latex.maths.tokens import Token, Tokens, spelled, split
from lemmacheck.formats.latex.maths.vocabulary import GREEK

SIZES = frozenset("dkmnNT")
INDICES = frozenset([*"ijklmnrst", "ell"])
TOLERANCES = frozenset({"epsilon", "varepsilon", "delta", "eta", "h"})
#: Letters for quantities of either sign. So are the values of functions.
VARIABLES = frozenset([*"abefguvwxyzAEFIJQSUVWXYZ", "theta", "xi", "phi", "varphi", "psi", "Delta", "Phi", "Psi"])
#: Capitals that stand for numbers more often than for matrices.
CONSTANTS = frozenset("CLNT")


@dataclass(frozen=True)
class Bound:
    value: Fraction
    is_strict: bool = False


@dataclass(frozen=True)
class Domain:
    """Of a number, or of each entry. `shape` is None where the paper does not say, and empty for a scalar."""

    low: Bound | None = None
    high: Bound | None = None
    is_integer: bool = False
    shape: tuple[Term, ...] | None = None
    is_complex: bool = False

    def __contains__(self, value: Fraction | int) -> bool:
        low, high = self.low, self.high
        above = not low or value > low.value or (value == low.value and not low.is_strict)
        return above and (not high or value < high.value or (value == high.value and not high.is_strict))

    def narrowed(self, other: "Domain") -> "Domain":
        """`other` only fills in what is missing, and never contradicts."""
        if self.shape is not None and other.shape is not None and self.shape != other.shape:
            return self
        low, high = self.low or other.low, self.high or other.high
        if low and high and low.value >= high.value:
            return self
        shape = other.shape if self.shape is None else self.shape
        return Domain(low, high, self.is_integer or other.is_integer, shape, self.is_complex)


POSITIVE = Domain(Bound(Fraction(0), is_strict=True))
NON_NEGATIVE = Domain(Bound(Fraction(0)))
SIZE = Domain(Bound(Fraction(1)), is_integer=True, shape=())


def head(term: Term) -> Term:
    """The symbol that names a symbol or a call."""
    return term.args[0] if term.op == "call" else term


def is_capital(name: str) -> bool:
    return name[:1].isupper() and (len(name) == 1 or name in GREEK)


def constant(term: Term) -> Fraction | None:
    values = [constant(arg) for arg in term.args] if term.op in ("neg", "div") else []
    match term.op, values:
        case "number", _:
            return term.value
        case "neg", [Fraction() as value]:
            return -value
        case "div", [Fraction() as above, Fraction() as below] if below:
            return above / below
    return None


def bounded(relation: str, value: Fraction) -> Domain:
    bound = Bound(value, relation in "<>")
    return Domain(high=bound) if relation in "<≤" else Domain(low=bound)


def read_set(tokens: Tokens) -> Domain | None:
    """Such as `ℝ^{m×n}`, `ℕ_+`, `(0, 1]` or `[n]`."""
    if [token.text for token in tokens] == ["C.bb"]:
        return Domain(shape=(), is_complex=True)
    scripts = {token.text: token.inside for token in tokens[1:] if token.kind == "script"}
    if not tokens or len(tokens) != len(scripts) + 1 or not (entries := _entries(tokens[0])):
        return None
    above, below = scripts.get("^", ()), spelled(scripts.get("_", ()))
    if spelled(above) in ("+", "*", "++"):
        above, below = (), spelled(above)
    shape = tuple(without_rare(parse(side)) for side in split(above, "×", ",")) if above else ()
    if tokens[0].text == "S.bb":
        return Domain(shape=shape * 2) if len(shape) == 1 and shape[0].op == "symbol" else None
    if len(shape) > 2 or any("opaque" in size.ops for size in shape):
        return None
    if below in ("0", "≥0"):
        entries = replace(entries, low=NON_NEGATIVE.low)
    elif below in ("+", "++", ">0", "≥1", "*"):
        entries = replace(entries, low=SIZE.low if entries.is_integer else POSITIVE.low)
    return replace(entries, shape=shape)


def _entries(token: Token) -> Domain | None:
    if token.text in ("R.bb", "R.bf", "R", "S.bb", "Z.bb", "Z"):
        return Domain(is_integer=token.text[0] == "Z")
    if token.text in ("N.bb", "N"):
        return SIZE
    if token.kind != "fence":
        return None
    items = split(token.inside, ",")
    first, last = parse(items[0]), parse(items[-1])
    low, high = constant(first), constant(last)
    if token.text == "[]" and len(items) == 1:
        return SIZE
    if token.text == "{}" and low is not None and low.denominator == 1 and len(items) > 1:
        return Domain(Bound(low), None if high is None else Bound(high), is_integer=True)
    if len(items) != 2 or token.text[0] not in "([":
        return None
    return Domain(
        None if low is None else Bound(low, token.text[0] == "("),
        None if high is None else Bound(high, token.text[1] == ")"),
    )
