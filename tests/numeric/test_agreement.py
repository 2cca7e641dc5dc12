"""The float, mpmath and kernel evaluators agree, on seeded random terms and on each kind of operator."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.kernel.evaluation import decide, enclose
from lemmacheck.checkers.kernel.intervals import to_fraction
from lemmacheck.checkers.numeric.arithmetic import FLOATS, SURE
from lemmacheck.checkers.numeric.compile import compile_term
from lemmacheck.checkers.numeric.evaluator import RULES, quietly
from lemmacheck.checkers.numeric.frames import Frame, Meter, Run
from lemmacheck.checkers.numeric.precise import precise
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import num, substitute, var
from lemmacheck.claims.lowering.context import all_of
from lemmacheck.claims.lowering.expressions import Lowering
from lemmacheck.claims.syntax.reading import parse_expression, read_text

X, Y, N = var("x"), var("y"), var("n", INT)
DEFINITIONS = read_text("""
def fib(k) = if k <= 1 then k else fib(k - 1) + fib(k - 2)
def descend(k, A, v) = if k = 0 then v else descend(k - 1, A, v - A @ v / 4)
def layers(k, A, v) = if k = 0 then v else relu(A @ layers(k - 1, A, v))
def table(n, x, y) = [[x / (i + 2 * j) + y * indicator(i = j) for j in 1..n] for i in 1..n]
def ramp(n, x) = [x * i - 1 for i in 1..n]
""").definitions
SEEDED = settings(max_examples=150, derandomize=True, deadline=None, database=None)

UNARY = "abs floor exp log sqrt sin cos atan erf erfc tanh sinh cosh asinh sigmoid softplus gelu normal_cdf relu sign"
TERMS = st.recursive(
    st.sampled_from(["x", "y", "n", "2", "(1/3)", "pi"]),
    lambda part: st.one_of(
        st.builds("{}({})".format, st.sampled_from(UNARY.split()), part),
        st.builds("({} {} {})".format, part, st.sampled_from("+-*/^"), part),
        st.builds("max({}, {})".format, part, part),
        st.builds("(if {} <= x then {} else y)".format, part, part),
        st.builds("{}({} / i for i in 1..n)".format, st.sampled_from(["sum", "prod", "max"]), part),
        st.builds("logsumexp([{} * i for i in 1..n])".format, part),
    ),
    max_leaves=6,
)
NUMBERS = st.fractions(-4, 4, max_denominator=6)


def lowered(text):
    lowering = Lowering(DEFINITIONS)
    term = lowering.lower(parse_expression(text), {"x": X, "y": Y, "n": N})
    return term, all_of(lowering.conditions)


def at(term, point):
    return substitute(term, {variable: num(value) for variable, value in zip((X, Y, N), point, strict=True)})


def evaluated(term, points, arithmetic=FLOATS, guessing=False):
    frame = Frame(Run(RULES, len(points), arithmetic, guessing=guessing, meter=Meter(patience=np.inf)))
    for variable, values in zip((X, Y, N), np.array(points, float).T, strict=True):
        frame.define(variable, arithmetic.inputs(values))
    with quietly():
        return frame[term]


def assert_agreement(term, points, arithmetic):
    """Returns how many of the values were known."""
    values, noises = (np.broadcast_to(np.ravel(part), len(points)) for part in evaluated(term, points, arithmetic))
    known = [k for k, (value, noise) in enumerate(zip(values, noises, strict=True)) if abs(value) + noise < 1e300]
    for k in known:
        truth = to_fraction(enclose(at(term, points[k]), 512).low)
        rounded = arithmetic.number(truth)
        assert abs(values[k] - rounded.value) <= (noises[k] + rounded.noise) * arithmetic.tolerance + 1e-140
    return len(known)


@SEEDED
@given(TERMS, NUMBERS, NUMBERS, st.integers(1, 4))
def test_values_are_within_their_estimated_error_of_the_kernels(text, x, y, n):
    term, defined = lowered(text)
    assume(decide(at(defined, (x, y, n))))
    try:
        box = enclose(at(term, (x, y, n)), 512)
    except Rejected:
        assume(False)
    assume(box.is_bounded and all(abs(end.man_exp()[1]) < 2000 for end in box))
    assert_agreement(term, [(x, y, n)], FLOATS)
    assert_agreement(term, [(x, y, n)], precise())


@SEEDED
@given(TERMS, st.sampled_from(["<", "<=", "=", "!="]), TERMS, NUMBERS, NUMBERS)
def test_a_margin_beyond_doubt_has_the_kernels_sign(left, relation, right, x, y):
    formula, defined = lowered(f"{left} {relation} {right}")
    assume(decide(at(defined, (x, y, 2))))
    margin = float(np.ravel(evaluated(formula, [(x, y, 2)]))[0])
    assume(abs(margin) >= SURE)
    assert decide(at(formula, (x, y, 2))) in (margin > 0, None)


@pytest.mark.parametrize("arithmetic", [FLOATS, precise()], ids=["floats", "mpmath"])
@pytest.mark.parametrize(
    "text",
    [
        "fib(3 * n) + x",
        "norm(descend(n, table(n, x, y), ramp(n, x)))",
        "sum(layers(n + 1, table(n, x, y), ramp(n, y)))",
        "det(table(n, x, y))",
        "trace(inv(table(n, x, y))) + inv(table(n, x, y))[n, 1]",
        "rank(table(n, x, y)) + rank(outer(ramp(n, x), ramp(n, y)))",
        "opnorm(table(n, x, y)) + opnorm(table(n, x, y), 1)",
        "softmax(900 * ramp(n, x))[n] + logsumexp(900 * ramp(n, y))",
        "indicator(table(2, x, y) @ transpose(table(2, x, y)) is psd) + 2 * indicator(diag([x, y]) is psd)",
        "trace(hessian(v => logsumexp(v), [x, y])) + jacobian(v => tanh(v), [x, y])[2, 2]",
        "binomial(100 * n, 70) / 2^(100 * n) + factorial(n) + gamma(x + 1/7)",
        "count(forall j in 1..i: x * j < y for i in 0..n)",
    ],
)
def test_points_of_different_sizes_share_a_batch(text, arithmetic):
    points = [(Fraction(1, 2), Fraction(2), 1), (Fraction(-3), Fraction(1, 3), 3), (Fraction(5, 4), Fraction(-1), 2)]
    assert assert_agreement(lowered(text)[0], points, arithmetic) == len(points)


@pytest.mark.parametrize(
    ("text", "x"),
    [("log(1 + exp(-x)) > 0", 50), ("softplus(x) > x", 800), ("exp(-x) * exp(-x) > 0", 400), ("cosh(x) > 1", 1e-10)],
)
def test_floats_doubt_what_rounding_hides_and_mpmath_settles_it(text, x):
    formula = lowered(text)[0]
    assert abs(evaluated(formula, [(x, 0, 1)])) < SURE
    assert evaluated(formula, [(x, 0, 1)], precise(2048)) >= SURE


@pytest.mark.parametrize(
    "text",
    [
        "abs(integral(exp(-x * t^2) for t in real) - sqrt(pi / x)) < 1e-3",
        "abs(integral(t^(-1/2) for t in (0, x]) - 2 * sqrt(x)) < 1e-3",
        "integral(1 / t for t in (0, x]) = inf",
        "abs(sum(k^(-x) for k in 1..inf) - pi^2 / 6) < 1e-2",
        "sum(x / k for k in 1..inf) = inf",
        "abs(sup(x * t - t^2 for t in [0, 2]) - 1) < 1e-3",
        "forall eps in (0, 1): exists k in size: x / k < eps",
        "not (exists C in real: forall k in size: k^x <= C * k)",
    ],
)
def test_guesses_are_right_in_plain_cases_and_made_only_on_request(text):
    formula = lowered(text)[0]
    assert evaluated(formula, [(2, 0, 1)], guessing=True) > 0
    assert evaluated(formula, [(2, 0, 1)]) == 0


@pytest.mark.parametrize(
    "text", ["gelu(x) * y + tanh(x)^3", "if x < y then softplus(x) else 2", "logsumexp([x, 999 * y])", "pi"]
)
def test_a_compiled_term_broadcasts_and_agrees(text):
    term, xs, ys = lowered(text)[0], np.array([[-1.0], [0.5]]), np.array([0.0, 1.0, 2.0])
    expected = [[float(enclose(at(term, (Fraction(x), Fraction(y), 1))).low) for y in ys] for (x,) in xs]
    assert compile_term(term, [X, Y])(xs, ys) == pytest.approx(np.array(expected))
