"""What evaluation cannot settle is compared with the same thing spelled out in plainer constructs."""

import pytest
from core_tools import BEYOND, NO_VALUE, meaning, shown, statement

from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.terms import TRUE, subterms

GIVEN = "given f, g in real -> real, a in int -> real, c in real, x in real;"
POSITIVE = "(0, inf)"


def last_stage(text):
    return statement(shown(GIVEN + text)).stages[-1]


def eventually(near, claim):
    return f"exists r in {POSITIVE}: forall x in real: {near} implies {claim}"


def tends(near, claim):
    return f"forall eps in {POSITIVE}: {eventually(near, claim)}"


def approaches(near):
    return f"forall r in {POSITIVE}: exists x in real: {near}"


def of_pairs(claim):
    return f"forall s in [0, 1]: forall t in [0, 1]: {claim}"


CLOSE = "abs(s - t) < delta implies abs(f(s) - f(t)) < eps"
MODULUS = f"forall eps in {POSITIVE}: exists delta in {POSITIVE}"
SUM = "sum(a(k) for k in 0..inf)"
SUP = "sup(f(t) for t in [0, 1])"
BOUNDED_ABOVE = "(exists b in real: forall t in [0, 1]: f(t) <= b)"
INTEGRAL = "integral(f(t) for t in [0, 1])"
MIDDLE = "w * s + (1 - w) * t"

MEANINGS = {
    "f(x) -> c as x -> 1": tends("0 < abs(x - 1) < r", "abs(f(x) - c) < eps"),
    "f(x) -> c as x -> 1+": tends("0 < x - 1 < r", "abs(f(x) - c) < eps"),
    "f(x) -> c as x -> 1-": tends("0 < 1 - x < r", "abs(f(x) - c) < eps"),
    "f(x) -> inf as x -> inf": tends("x > r", "f(x) > eps"),
    "f(x) -> -inf as x -> -inf": tends("x < -r", "f(x) < -eps"),
    "f(x) = o(g(x)) as x -> inf": tends("x > r", "abs(f(x)) <= eps * abs(g(x))"),
    "f(x) = O(g(x)) as x -> inf": f"exists C in {POSITIVE}: {eventually('x > r', 'abs(f(x)) <= C * abs(g(x))')}",
    "f(x) = Omega(g(x)) as x -> inf": f"exists C in {POSITIVE}: {eventually('x > r', 'abs(f(x)) >= C * abs(g(x))')}",
    "f(x) = Theta(g(x)) as x -> 0": "(f(x) = O(g(x)) as x -> 0) and (f(x) = Omega(g(x)) as x -> 0)",
    "let y = f(x); y -> inf as x -> inf": tends("x > r", "f(x) > eps"),
    "assume x > c; f(x) -> inf as x -> inf": tends("x > c and x > r", "f(x) > eps"),
    "let y = 2 * x; assume y > c; f(x) -> inf as x -> inf": tends("2 * x > c and x > r", "f(x) > eps"),
    "assume c > 0; f(x) -> inf as x -> inf": tends("x > r", "f(x) > eps"),
    "assume g(x) -> 0 as x -> 0; f(x) -> inf as x -> inf": tends("x > r", "f(x) > eps"),
    "f is continuous on [0, 1]": f"forall s in [0, 1]: {MODULUS}: forall t in [0, 1]: {CLOSE}",
    "f is uniformly_continuous on [0, 1]": f"{MODULUS}: {of_pairs(CLOSE)}",
    "f is lipschitz on [0, 1]": f"exists L in real: {of_pairs('abs(f(s) - f(t)) <= L * abs(s - t)')}",
    "f is bounded": "exists b in real: forall t in real: abs(f(t)) <= b",
    "given h in [0, 1] -> real; h is bounded": "given h in [0, 1] -> real; h is bounded on [0, 1]",
    "given A in real^(2, 2); opnorm(A, 3) = c": (
        "given A in real^(2, 2); let s = sup(norm(A @ z, 3) for z in real^2 if norm(z, 3) <= 1); s + 0 = c"
    ),
    "log is concave": "log is concave on (0, inf)",
    "(t => sqrt(1 - 2 * t)) is bounded": "(t => sqrt(1 - 2 * t)) is bounded on (-inf, 1/2]",
    "given h in [0, c) -> real; (t => h(t)^2) is continuous": (
        "given h in [0, c) -> real; (t => h(t)^2) is continuous on [0, c)"
    ),
    "(k => a(k)^2) is increasing": "(k => a(k)^2) is increasing on int",
    "exists t in real: log(t) = c": "exists t in real: t > 0 and log(t) = c",
    "f is convex": f"forall s, t in real, w in [0, 1]: f({MIDDLE}) <= w * f(s) + (1 - w) * f(t)",
    "f is concave": f"forall s, t in real, w in [0, 1]: f({MIDDLE}) >= w * f(s) + (1 - w) * f(t)",
    "f is increasing on [0, 1]": of_pairs("s <= t implies f(s) <= f(t)"),
    "f is lp(2)": "f is measurable and (t => f(t)^2) is integrable",
    "f is essentially_bounded": "exists b in real: (t => abs(f(t)) <= b) is true_almost_everywhere",
    "(t => sin(t) * exp(t)) is differentiable(2)": "true",
    f"{SUP} < inf": BOUNDED_ABOVE,
    "inf(f(t) for t in [0, 1]) = -inf": "forall b in real: exists t in [0, 1]: -f(t) > b",
    f"{INTEGRAL} = inf": "not f is integrable on [0, 1]",
    f"{INTEGRAL} = -inf": "false",
    "integral(f(t) for t in real if t > 0) = c": "integral(indicator(t > 0) * f(t) for t in real) = c",
    "integral(f(s) * t for s in real for t in [0, s]) = c": (
        "integral(integral(f(s) * t for t in [0, s]) for s in real) = c"
    ),
}

CONDITIONS = {
    "f(x) -> c as x -> inf": approaches("x > r"),
    "assume x < c; f(x) -> c as x -> inf": approaches("x < c and x > r"),
    "1/x -> 0 as x -> inf": f"({approaches('x > r')}) and ({eventually('x > r', 'x != 0')})",
    "let y = 1/x; y -> 0 as x -> inf": f"({approaches('x > r')}) and ({eventually('x > r', 'x != 0')})",
    "let y = 1/x; y > (if (x -> 0 as x -> inf) then 0 else 1)": f"x != 0 and ({approaches('x > r')})",
    "exists t in [0, 1]: log(f(t)) = 0": "forall t in [0, 1]: f(t) > 0",
    "log is bounded on [c, 1]": "forall t in [c, 1]: t > 0",
    "given h in [0, 1] -> real; h(c) = 0": "0 <= c <= 1",
    "given h in nat -> real; h(c) = 0": "c in nat",
    f"{SUP} < c": "exists t in [0, 1]: true",
    f"{SUP} + 1 < c": f"(exists t in [0, 1]: true) and {BOUNDED_ABOVE}",
    "max(f(t) for t in [0, 1]) < c": (
        "(exists t in [0, 1]: true) and exists b in real:"
        " (forall t in [0, 1]: f(t) <= b) and (exists t in [0, 1]: f(t) = b)"
    ),
    f"{SUM} < c": f"(forall k in nat: a(k) >= 0) or {SUM} < inf",
    "sum(a(k)^2 for k in 0..inf) < c": "true",
    "sum(a(k)^2 for k in 0..inf) + 1 < c": "sum(a(k)^2 for k in 0..inf) < inf",
    "f(x) -> sum(a(k)^2 for k in 0..inf) as x -> inf": approaches("x > r"),
    f"{INTEGRAL} < c": (
        "f is measurable on [0, 1] and"
        " ((t => f(t) >= 0) is true_almost_everywhere on [0, 1] or f is integrable on [0, 1])"
    ),
    "(t => 1 / f(t)) is integrable": "(t => f(t) != 0) is true_almost_everywhere",
    "deriv(t => relu(t)^2, c) = 0": "(t => relu(t)^2) is differentiable_at(c)",
    "deriv(exp, c, 3) = 0": "true",
}


@pytest.mark.parametrize(("text", "spelled_out"), MEANINGS.items(), ids=MEANINGS)
def test_meaning(text, spelled_out):
    assert normal(last_stage(text).formula) is normal(last_stage(spelled_out).formula)


@pytest.mark.parametrize(("text", "condition"), CONDITIONS.items(), ids=CONDITIONS)
def test_condition_for_a_value(text, condition):
    assert normal(last_stage(text).defined) is normal(last_stage(condition).formula)


def test_a_limit_may_be_a_series_that_diverges():
    series = "sum(a(k)^2 for k in 0..inf)"
    when_infinite = last_stage(f"{series} = inf and (f(x) -> inf as x -> inf)").formula
    assert when_infinite in last_stage(f"f(x) -> {series} as x -> inf").formula.args


@pytest.mark.parametrize(
    ("function", "domain", "is_written_out"),
    [
        ("t => t^2", "[0, 1]", True),
        ("t => t^2", "[0, inf)", True),
        ("t => t^2", "[0, 0]", False),
        ("t => t^2", "[0, c]", False),
        ("t => t^2", "0..1", False),
        ("t => t^2", "{t in [0, 1]: t = 0}", False),
        ("sqrt", "[0, 1]", False),
    ],
)
def test_a_smooth_formula_is_differentiable_at_the_end_of_a_true_interval(function, domain, is_written_out):
    assert (last_stage(f"({function}) is differentiable_at(0) on {domain}").formula is TRUE) == is_written_out


@pytest.mark.parametrize("function", ["abs", "relu", "floor", "sign", "sqrt", "t => t^2 * indicator(t != 0)"])
def test_a_kink_is_left_to_the_cores_derivative(function):
    stage = last_stage(f"deriv({function}, 0) = 0")
    assert "differentiable" in {part.op for part in subterms(stage.defined)}
    assert stage.formula is not TRUE


@pytest.mark.parametrize(
    "text",
    [
        "given k in nat; deriv(f, x, k) = 0",
        "sum(a(k) for k in int) = 0",
        "prod(a(k) for k in nat) = 0",
        "given F in (real -> real) -> real; F(f) = F(g)",
        "given h in nat -> real; (if c > 0 then f else h)(0) = 0",
    ],
)
def test_what_the_core_cannot_say_is_flagged(text):
    assert statement(shown(GIVEN + text)).unsupported


WITNESSES = [
    ("given x in (0, 1); x > 1/2", {"x": "1/4"}, False),
    ("given x in (0, 1); x > 1/2", {"x": "0"}, "excluded"),
    ("given x in real; false", {"x": "1/0"}, "excluded"),
    ("given x in real; false", {"x": "sqrt(-1)"}, "excluded"),
    ("given x in real; assume x > 0; log(x) < 0", {"x": "0"}, "excluded"),
    ("given x in real; assume log(x) < 0; x > 0", {"x": "0"}, NO_VALUE),
    ("given n in nat; false", {"n": "1/2"}, "excluded"),
    ("given n in nat; [5, 6][n] = 6", {"n": "sqrt(2)^2"}, True),
    ("given n in nat; given x in real^n; true", {"n": "0"}, BEYOND),
    ("given x in real; given y in [x, 2]; y = 2", {"x": "1", "y": "x + 1"}, True),
    ("given v in int^2; false", {"v": "[1, 1/2]"}, "excluded"),
    ("given p in simplex(2); false", {"p": "[2, -1]"}, "excluded"),
    ("given p in bool; p", {"p": "1 > 2"}, False),
    ("given f in 0..3 -> real; false", {"f": "k => 1/k"}, "excluded"),
    ("given f in 1..3 -> nat; false", {"f": "k => k/2"}, "excluded"),
    ("given f in 1..3 -> real; f(2) = 1/2", {"f": "k => 1/k"}, True),
    ("given f in 1..3 -> real; f(4) = 1/4", {"f": "k => 1/k"}, NO_VALUE),
    ("given f in 1..3 -> real; f(1.5) = 1", {"f": "k => 1"}, NO_VALUE),
    ("given f in 1..2 -> 1..2 -> real^2; f(1)(2) = [1, 2]", {"f": "i => j => [i, j]"}, True),
    ("given f in real -> real; f is increasing on 0..3", {"f": "t => -t"}, False),
    ("given f in real -> real; f([1, 2]) = [2, 4]", {"f": "t => 2 * t"}, True),
    ("given p in (1, inf]; norm([1, 1], p) > 1", {"p": "inf"}, False),
    ("given p in [1, inf]; (if p = inf then 0 else p + 1) = 1 / p", {"p": "inf"}, True),
    ("given p in [1, inf]; p + 1 > p", {"p": "inf"}, BEYOND),
    ("given p in [1, inf]; false", {"p": "-inf"}, "excluded"),
    ("given x in real; let y = log(x); assume x > 0; y < x", {"x": "0"}, "excluded"),
    ("given x, z in real; assume z = x; let y = log(x); assume z > 0; y < x", {"x": "0", "z": "0"}, "excluded"),
    ("given x in real; let y = log(x); assume x > -1; y < x", {"x": "0"}, NO_VALUE),
    ("given x in real; let y = log(x); assume y < 1; assume x > 0; true", {"x": "0"}, NO_VALUE),
    ("given x in real; let y = log(x); let f = t => t + y; x > 0 implies f(0) < x", {"x": "0"}, True),
    ("given x in real; let y = log(x); let f = t => t + y; x > -1 implies f(0) < x", {"x": "0"}, NO_VALUE),
    ("given x in real; let y = 1/x; given z in real; x != 0 implies y != 0", {"x": "0", "z": "y"}, True),
    ("given x in real; given z in [0, 1/x]; assume x > 0; true", {"x": "0", "z": "0"}, BEYOND),
    ("given e in real; e^2 = 4", {"e": "2"}, True),
]


@pytest.mark.parametrize(("text", "witness", "expected"), WITNESSES)
def test_at_a_witness(text, witness, expected):
    assert meaning(text, **witness) == expected
