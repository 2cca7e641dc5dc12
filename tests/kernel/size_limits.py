"""Fuzzes the normal form at and past each of its size limits: `python tests/kernel/size_limits.py CASES`.

At their real values the limits take numerals of 200,000 bits, which are slow and which the reference cannot judge. So
this program lowers them until everyday numerals straddle them. That poisons the caches, hence a process of its own.
"""

import sys
from contextlib import suppress

from reference import Generator, Tree, Unclear, build, close, numeral, sign, value

from lemmacheck.checkers.kernel import Rejected, normal, polynomial
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.claims.core import terms
from lemmacheck.claims.core.signature import BOOL
from lemmacheck.claims.core.signs import signs

LIMITS = [
    (terms, "MAX_NUMERAL_BITS", 5),
    (normal, "_MAX_EXPANDED_POWER", 3),
    (normal, "_MAX_UNROLLED", 2),
    (normal, "_MAX_ORDERED_SUMS", 2),
    (normal, "_MAX_FACTORIAL", 3),
    (polynomial, "_MAX_PRODUCTS", 200),
]


class AtTheLimits(Generator):
    """Adds constants that only look irrational, since a composite under a root is not factored."""

    NUMBERS = (*Generator.NUMBERS[:-2], "-7", "9", "-9", "15", "-1/9", "25/9", "33", *Generator.NUMBERS[-2:])
    EXPONENTS = (*Generator.EXPONENTS, "-4", "5", "-5", "1/4", "3/4", "-1/4", "5/2", "-5/2")

    def _leaf(self):
        if self.random.random() < 0.7:
            return super()._leaf()
        base = numeral(self.pick(["9", "25", "81", "1/9", "225"]))
        roots = tuple(Tree("pow", (base, numeral(self.pick(["1/4", "1/4", "3/4", "-1/4"])))) for _ in range(2))
        disguised = Tree("add", (numeral(self.pick(["-7", "-3", "-5", "-40", "0", "1"])), Tree("mul", roots)))
        return self.pick([disguised, Tree("pow", (disguised, numeral(self.pick(self.EXPONENTS))))])


def only_twos(number):
    """In place of trial division, which FLINT completes for any number that fits a word."""
    for n, side in ((number.numerator, 1), (number.denominator, -1)):
        twos = (n & -n).bit_length() - 1
        yield from [(terms.num(2), side * twos)] + [(terms.num(n >> twos), side)] * (n >> twos > 1)


def judged(generator):
    """At how many points the reference could judge one random term."""
    tree = generator.formula(1) if generator.random.random() < 0.2 else generator.number(generator.pick([1, 2, 2, 3]))
    term, points = build(tree), 0
    with suppress(Rejected):
        result = normal.normal(term)
        units = [] if term.sort == BOOL else list(filter(polynomial.is_unit, normal.polynomial(term).atoms))
        for point in (generator.point() for _ in range(3)):
            with suppress(Unclear):
                expected = value(tree, point)
                assert all(sign(value(unit, point)) == 1 for unit in units), term
                if term.sort == BOOL:
                    assert value(result, point) == expected and (term.free or decide(term) in (expected, None)), term
                else:
                    assert close(expected, value(result, point)) and sign(expected) in signs(result), term
                points += 1
    return points


if __name__ == "__main__":
    for module, name, limit in LIMITS:
        assert getattr(module, name) > limit
        setattr(module, name, limit)
    normal._prime_powers = lambda number: polynomial.monomial(only_twos(number))
    print(sum(judged(AtTheLimits(seed)) for seed in range(int(sys.argv[1]))))
