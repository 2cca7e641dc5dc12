"""Where a size limit makes the normal form give up, what is left must still have the term's value."""

import json
import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from reference import seeds

from lemmacheck.checkers.kernel import Rejected, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.verifying import verify
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import MAX_NUMERAL_BITS, absolute, function, le, make, num, substitute, var

HERE = Path(__file__).parent
PRIME = 2**61 - 1
x = var("x")


def test_zero_is_not_one():
    with pytest.raises(Rejected, match="tautology"):
        verify(json.loads((HERE / "forgeries" / "zero_is_one.json").read_text()))


@pytest.mark.parametrize("exponent", [-39, -41, 39, 41])
@pytest.mark.parametrize("excess", [0, 1])
def test_a_negative_constant_in_disguise_is_never_taken_for_positive(exponent, excess):
    root = num(PRIME**2) ** Fraction(1, 4)
    negative = (root * root - PRIME - 2 ** (MAX_NUMERAL_BITS // abs(exponent) - 1 + excess)) ** exponent
    with pytest.raises(Rejected):
        rules.tautology(le(absolute(x * negative), absolute(x) * negative), [])


@pytest.mark.parametrize("step", [-1, 0, 1])
def test_values_on_both_sides_of_each_limit(step):
    def at(term, point):
        return rules.evaluation(le(0, -absolute(substitute(normal(term), {x: num(point)}))))

    at((1 - x) ** (40 + step) - (-2) ** (40 + step), 3)
    at((1 - x) ** -(40 + step) - Fraction(-1, 2) ** (40 + step), 3)
    at(make("sum", num(1), num(64 + step), function([INT], lambda k: k * x)) - math.comb(65 + step, 2), 1)
    at(make("prod", num(1), num(64 + step), function([INT], lambda k: -x)) - (-2) ** (64 + step), 2)
    at(make("gamma", num(2000 + step)) * x - math.factorial(1999 + step), 1)


def test_random_terms_keep_their_value_under_lowered_limits():
    cases = len(seeds(1500))
    run = subprocess.run([sys.executable, HERE / "size_limits.py", str(cases)], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert int(run.stdout) > cases
