"""What a few units of an activation compute exactly: the identity, a ReLU, a product, or a kindred activation.

These are guesses, which the provers confirm with the rest of a network.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Final

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.notions import kind, unknowns
from lemmacheck.checkers.engine.shapes import linear_in, size
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Polynomial
from lemmacheck.claims.core.terms import ONE, PI, ZERO, Term, eq, fresh, make, maximum, num

#: By the function that is wanted and the activation at hand: the first, in terms of the second and its argument.
_KINDRED: Final[dict[tuple[str, str], Callable[[Term, Term], Term]]] = {
    ("tanh", "sigmoid"): lambda act, u: 2 * act(2 * u) - 1,
    ("sigmoid", "tanh"): lambda act, u: (act(u / 2) + 1) / 2,
    ("cos", "sin"): lambda act, u: act(u + PI / 2),
    ("sin", "cos"): lambda act, u: act(u - PI / 2),
}


class Activation:
    def __init__(self, goal: Goal, act: Term) -> None:
        self._goal, self.act, self._t = goal, act, fresh()
        self._up, self._down = normal(act(ONE)), normal(act(-ONE))

    def argument(self, term: Term) -> Term | None:
        """u, if the term is act(u)."""
        pattern = self.act(self._t)
        found = matches(pattern, term, frozenset([self._t]), {}) if kind(pattern) == kind(term) else ()
        return next((v[self._t] for v in found if self._t in v and size(v[self._t]) < size(term)), None)

    def _seems(self, left: Term, right: Term) -> bool:
        is_known = not unknowns(self.act)
        return normal(left - right) is ZERO or (is_known and self._goal.alone(eq(left, right)).is_likely())

    @cached_property
    def _is_homogeneous(self) -> bool:
        """Whether it is linear on either side of 0, and is neither linear nor even."""
        t, up, down = self._t, self._up, self._down
        is_mixed = normal(up**2 - down**2) is not ZERO
        return is_mixed and self._seems(self.act(t), up * maximum(t, ZERO) + down * maximum(-t, ZERO))

    @cached_property
    def _has_linear_odd_part(self) -> bool:
        return self._seems(self.act(self._t) - self.act(-self._t), self._t)

    @cached_property
    def _is_square(self) -> bool:
        return normal(self.act(self._t)) is normal(self._t**2)

    def identity(self, u: Term) -> Term | None:
        if self._is_homogeneous:
            return (self.act(u) - self.act(-u)) / normal(self._up - self._down)
        return self.act(u) - self.act(-u) if self._has_linear_odd_part else self._product(u, ONE)

    def _product(self, u: Term, v: Term) -> Term | None:
        return (self.act(u + v) - self.act(u - v)) / 4 if self._is_square else None

    def _relu(self, u: Term) -> Term:
        up, down = self._up, self._down
        return (up * self.act(u) - down * self.act(-u)) / normal(up**2 - down**2)

    def spelling(self, term: Term, x: Term) -> Term | None:
        """The term's outermost operator in terms of the activation. What is free of x is a constant."""
        if kindred := _KINDRED.get((kind(term), kind(self.act(self._t)))):
            return kindred(self.act, term.args[-1])
        if term.op == "mul":
            first, *others = [part for part in term.args if x in part.free]
            product = self._product(first, make("mul", *others))
            return product and make("mul", product, *(part for part in term.args if x not in part.free))
        if term.op == "pow" and term.args[1].op == "num" and term.args[1].data in range(3, 17):
            half = int(term.args[1].data) // 2
            first, second = (term.args[0] ** k for k in (half, int(term.args[1].data) - half))
            return self.act(first) if first is second and self._is_square else self._product(first, second)
        return (
            by_relus(term, x, self._relu) if term.op in ("abs", "max", "min", "ite") and self._is_homogeneous else None
        )


def by_relus(term: Term, x: Term, relu: Callable[[Term], Term]) -> Term | None:
    """A clip, an absolute value, a choice that does not jump, or an extreme, which is found in a balanced tree."""
    if (outer := _limited(term, x)) and (inner := _limited(outer[0], x)) and outer[0].op != term.op:
        low, high = (outer[1], inner[1]) if term.op == "max" else (inner[1], outer[1])
        return low + relu(inner[0] - low) - relu(inner[0] - high)
    match term.op, term.args:
        case "abs", (u,):
            return relu(u) + relu(-u)
        case "max" | "min", parts:
            half = len(parts) // 2
            b, a = make(term.op, *parts[:half]), make(term.op, *parts[half:])
            return b + relu(a - b) if term.op == "max" else b - relu(b - a)
        case "ite", (condition, then, otherwise) if condition.op in ("le", "lt"):
            margin = condition.args[1] - condition.args[0]
            slope = _ratio(polynomial(then - otherwise), polynomial(margin))
            return slope and otherwise + slope * relu(margin)
    return None


def _limited(term: Term, x: Term) -> list[Term] | None:
    """u and c, if the term is the larger or the smaller of u and a constant c."""
    is_limited = term.op in ("max", "min") and sorted(x in part.free for part in term.args) == [False, True]
    return sorted(term.args, key=lambda part: x not in part.free) if is_limited else None


def _ratio(above: Polynomial, below: Polynomial) -> Term | None:
    for atom in below.atoms:
        if (top := linear_in(above, atom)) and (bottom := linear_in(below, atom)) and bottom[0].is_constant:
            ratio = top[0].term() / num(bottom[0].constant)
            if normal(ratio * below.term() - above.term()) is ZERO:
                return ratio
    return None
