"""A second evaluator of core terms, written from signature.py alone, and random terms to try it on.

Rationals are exact and other numbers are mpmath's. LEMMACHECK_ROUNDS multiplies the number of random cases.
"""

import math
import os
import random
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import mpmath

from lemmacheck.claims.core.signature import INT, REAL, SEQUENCE
from lemmacheck.claims.core.terms import lam, make, num, var

mp = mpmath.mp.clone()
mp.dps = 70
TINY = mp.mpf(10) ** -40
SORTS = {"x": REAL, "y": REAL, "m": INT, "n": INT, "i": INT, "j": INT, "a": SEQUENCE}
#: Quantifiers run over these alone. Generated ones are guarded to stay within them, and sums must too.
INDICES = range(-4, 5)


class Unclear(Exception):
    """Rounding could decide the answer, or a number is too large to be worth computing."""


class Tree(NamedTuple):
    """A term as written: nothing is folded, and a `lam` binds the name in `data`."""

    op: str
    args: tuple = ()
    data: object = None


def build(tree):
    if tree.op == "num":
        return num(tree.data)
    if tree.op == "var":
        return var(tree.data, SORTS[tree.data])
    args = [build(arg) for arg in tree.args]
    return lam([var(tree.data, INT)], *args) if tree.op == "lam" else make(tree.op, *args)


def floating(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def _alike(numbers):
    return numbers if all(isinstance(x, Fraction) for x in numbers) else [floating(x) for x in numbers]


def sign(x):
    if not isinstance(x, Fraction) and abs(x) < TINY:
        raise Unclear
    return (x > 0) - (x < 0)


def close(a, b, tolerance=TINY * 10**10):
    a, b = _alike([a, b])
    return a == b if isinstance(a, Fraction) else abs(a - b) <= tolerance * (1 + abs(a))


def _difference(a, b):
    a, b = _alike([a, b])
    return a - b


def _floor(x):
    if isinstance(x, Fraction):
        return Fraction(math.floor(x))
    sign(x - mp.nint(x))
    return Fraction(int(mp.floor(x)))


def _power(x, y):
    if abs(y) > 200:
        raise Unclear
    if isinstance(y, Fraction) and y.denominator == 1 and y >= 0:
        return x ** int(y) if y else Fraction(1)
    if sign(x) == 0:
        return Fraction(sign(y) == 0)
    if sign(x) < 0 or isinstance(y, Fraction):
        if _floor(y) == y:
            return x ** int(y)
        if sign(x) < 0:
            return Fraction(0)
    return mp.power(floating(x), floating(y))


def _analytic(name, x):
    if name in ("exp", "gamma") and abs(x) > 40:
        raise Unclear
    if (name == "log" and sign(x) <= 0) or (name == "gamma" and x < 0.5 and _floor(x) == x):
        return Fraction(0)
    return getattr(mp, name)(floating(x))


def _product(factors):
    return Fraction(0) if any(isinstance(x, Fraction) and not x for x in factors) else math.prod(_alike(factors))


_FOLDS = {
    "add": lambda parts: sum(_alike(parts), start=0) if parts else Fraction(0),
    "mul": lambda parts: _product(parts) if parts else Fraction(1),
    "max": lambda parts: max(parts, key=floating, default=Fraction(0)),
    "min": lambda parts: min(parts, key=floating),
    "and": all,
    "or": any,
}
_OVER_RANGES = {"sum": "add", "prod": "mul", "largest": "max"}
_RELATIONS = {"le": (-1, 0), "lt": (-1,), "eq": (0,)}


def value(term, point, stack=()):
    """Of a Term or a Tree, where `point` maps names to values."""
    op = term.op
    if op == "num":
        return Fraction(term.data)
    if op == "var":
        return point[term.data]
    if op == "bound":
        return stack[term.data]
    if op == "lam" and isinstance(term, Tree):
        return lambda k: value(term.args[0], {**point, term.data: k})
    if op == "lam":
        return lambda k: value(term.args[0], point, (k, *stack))
    if op == "named":
        return value(term.args[0], point, stack)
    if op == "ite":
        return value(term.args[1 if value(term.args[0], point, stack) else 2], point, stack)
    result = _applied(op, [value(arg, point, stack) for arg in term.args])
    if not callable(result) and abs(result) > 10**15:
        raise Unclear
    return result


def _applied(op, args):
    if op in _FOLDS:
        return _FOLDS[op](args)
    if op in _OVER_RANGES:
        low, high, entry = args
        if low <= high and not (low in INDICES and high in INDICES):
            raise Unclear
        return _FOLDS[_OVER_RANGES[op]]([entry(Fraction(k)) for k in range(int(low), int(high) + 1)])
    if op in _RELATIONS:
        return sign(_difference(*args)) in _RELATIONS[op]
    if op in ("forall", "exists"):
        return (all if op == "forall" else any)(args[0](Fraction(k)) for k in INDICES)
    if op == "apply":
        return reduce(lambda f, x: f(x), args)
    simple = {"pi": lambda: +mp.pi, "abs": abs, "floor": _floor, "pow": _power, "not": lambda p: not p}
    return simple[op](*args) if op in simple else _analytic(op, *args)


def numeral(text):
    return Tree("num", (), Fraction(text))


class Generator:
    """Few leaves, and parts that come back, so that terms cancel and land on the edges of their operators."""

    NUMBERS = ("0", "1", "-1", "2", "-2", "3", "4", "1/2", "-1/2", "3/2", "1/3", "-2/3", "8", "9/4")
    EXPONENTS = ("2", "2", "3", "4", "-1", "-1", "-2", "-3", "0", "1/2", "1/2", "-1/2", "3/2", "1/3", "2/3", "-3/2")
    UNARY = ("abs", "abs", "floor", "exp", "log", "sin", "cos", "atan", "erf", "gamma")

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.made = []

    def point(self):
        entries = [Fraction(self.pick(self.NUMBERS)) for _ in range(5)]
        point = {name: Fraction(self.pick(self.NUMBERS)) for name in "xy"}
        point |= {name: Fraction(self.random.randint(-2, 3)) for name in "mnij"}
        return point | {"a": lambda k: entries[int(k) % 5]}

    def integer(self, depth):
        if depth <= 0 or self.random.random() < 0.4:
            leaf = self.pick(["m", "n", "i", "j", "i", "j", "0", "1", "2", "-1", "3"])
            return Tree("var", (), leaf) if leaf in SORTS else numeral(leaf)
        op = self.pick(["add", "add", "mul", "mul", "max", "min", "abs", "floor", "ite", "sum", "pow"])
        if op == "floor":
            return Tree(op, (self.number(depth - 1),))
        if op == "pow":
            return Tree(op, (self.integer(depth - 1), numeral(self.pick("23"))))
        return self._compound(op, self.integer, depth - 1)

    def number(self, depth):
        if self.made and self.random.random() < 0.15:
            return self.pick(self.made)
        if depth <= 0 or self.random.random() < 0.1:
            return self._leaf()
        op = self.pick(["add"] * 4 + ["mul"] * 4 + ["pow"] * 4 + ["unary"] * 5 + ["sum"] * 3 + ["other"] * 3)
        if op == "pow":
            exponent = numeral(self.pick(self.EXPONENTS)) if self.random.random() < 0.8 else self.number(depth - 2)
            tree = Tree(op, (self.number(depth - 1), exponent))
        else:
            choices = {"unary": self.UNARY, "other": ["max", "min", "ite", "ite", "prod", "largest"]}
            tree = self._compound(self.pick(choices.get(op, [op])), self.number, depth - 1)
        self.made += [tree] * (depth <= 2)
        return tree

    def _leaf(self):
        match self.pick(["var"] * 4 + ["num"] * 3 + ["int", "entry", "entry", "angle"]):
            case "var":
                return Tree("var", (), self.pick("xxy"))
            case "num":
                return numeral(self.pick(self.NUMBERS))
            case "int":
                return self.integer(0)
            case "entry":
                return Tree("apply", (Tree("var", (), "a"), self.integer(1)))
        return Tree("mul", (numeral(Fraction(self.random.randint(-13, 13), self.pick([1, 2, 4, 6, 5]))), Tree("pi")))

    def _compound(self, op, part, depth):
        if op in ("add", "mul", "max", "min"):
            return Tree(op, tuple(part(depth) for _ in range(self.pick([2, 2, 2, 3]))))
        if op == "ite":
            return Tree(op, (self.formula(min(depth, 1)), part(depth), part(depth)))
        if op in _OVER_RANGES:
            ends = self.integer(self.pick([0, 0, 1])), self.integer(self.pick([0, 0, 1]))
            return Tree(op, (*ends, Tree("lam", (part(depth),), self.pick("ij"))))
        return Tree(op, (part(depth),))

    def formula(self, depth):
        op = self.pick(["le", "lt", "eq"] + ["and", "or", "not", "forall", "exists"] * (depth > 0))
        if op in _RELATIONS:
            side = self.pick([self.number, self.number, self.integer])
            return Tree(op, (side(depth), self.pick([side, self.number])(self.pick([0, depth]))))
        if op == "not":
            return Tree(op, (self.formula(depth),))
        if op in ("and", "or"):
            return Tree(op, (self.formula(depth - 1), self.formula(depth - 1)))
        index = Tree("var", (), self.pick("ij"))
        low, high = (self.pick([numeral(self.pick(self.NUMBERS[:-2])), Tree("var", (), "n")]) for _ in range(2))
        inside = Tree(
            "and", (Tree(self.pick(["le", "lt"]), (low, index)), Tree(self.pick(["le", "lt"]), (index, high)))
        )
        body = self.formula(depth - 1)
        guarded = Tree("and", (inside, body)) if op == "exists" else Tree("or", (Tree("not", (inside,)), body))
        return Tree(op, (Tree("lam", (guarded,), index.data),))


def seeds(count):
    return range(count * int(os.environ.get("LEMMACHECK_ROUNDS", "1")))
