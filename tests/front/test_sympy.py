"""SymPy relations as claims, and witnesses as the values of other libraries. No search runs here."""

from fractions import Fraction

import pytest
import sympy as sp
from sympy import stats

from lemmacheck import BadInput, Witness, from_sympy
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_problem

x, y = sp.symbols("x y")
k, m = sp.symbols("k m", integer=True)
n = sp.Symbol("n", integer=True, positive=True)
p = sp.Symbol("p", positive=True)
R = sp.Rational


def clauses(relation, **options):
    """They are read back, so the text is well formed."""
    return [show(clause) for clause in parse_problem(from_sympy(relation, **options)).claim.clauses]


@pytest.mark.parametrize(
    ("assumptions", "domain"),
    [
        ({}, "real"),
        ({"positive": True}, "(0, inf)"),
        ({"nonpositive": True}, "(-inf, 0]"),
        ({"zero": False}, "{t in real: t != 0}"),
        ({"real": True, "negative": False}, "[0, inf)"),
        ({"integer": True, "nonnegative": True}, "nat"),
        ({"integer": True, "negative": True}, "{t in int: t < 0}"),
        ({"odd": True, "positive": True}, "{t in size: mod(t, 2) = 1}"),
        ({"even": True, "nonzero": True}, "{t in int: mod(t, 2) = 0 and t != 0}"),
    ],
)
def test_assumptions_become_domains(assumptions, domain):
    assert clauses(sp.Symbol("s", **assumptions) < 7 * y)[0] == f"given s in {domain}"


@pytest.mark.parametrize(
    "expression",
    [
        -(x**2) / 3 + (-x) ** 3 - 1 / (x * y) - R(2, 7),
        2 ** (-x) * (-2) ** k / sp.sqrt(p) + p ** R(-2, 3) + (p**x) ** y - sp.E * sp.pi,
        sp.Max(x, y, 0) - sp.Mod(x, y) + sp.ceiling(x) * sp.sign(y) + sp.Abs(x - 1) * sp.tanh(x) - sp.acos(x / 9),
        sp.Piecewise((1, (x > 0) & (y > 0)), (x, sp.Ne(x, 0) | (y < 0)), (3, True)),
        sp.Sum(k * x, (k, 1, n)) + sp.binomial(n, 2) + sp.factorial(n),
        sp.Sum(k, (k, 5, m)) + sp.Product(k, (k, 5, m)),
    ],
)
def test_a_term_keeps_its_value(expression):
    """It comes back through the core's reading of the text, at a point."""
    point = {x: R(3, 2), y: R(-5, 4), k: 3, m: 2, n: 4, p: R(9, 4)}
    given = {str(symbol): str(point[symbol]) for symbol in expression.free_symbols}
    *givens, goal = clauses(sp.Eq(sp.Symbol("z"), expression, evaluate=False))
    problem = parse_problem("\n".join(["claim c", *givens, goal]))
    value = Witness(problem, {**given, "z": goal.removeprefix("show z = ")}).sympy("z")
    assert abs((value - expression.subs(point)).doit().evalf(40)) < 1e-30


@pytest.mark.parametrize(
    ("relation", "expected"),
    [
        (0.1 * x <= 1e-3, ["given x in real", "show x / 10 <= 1/1000"]),
        (sp.Implies(x > 1, x > 0), ["given x in real", "assume x > 1", "show x > 0"]),
        ((sp.log(x) < 1) & (x + 1 > 1), ["given x in real", "show x + 1 > 1 and log(x) < 1"]),
        (sp.Function("f", positive=True)(1) > 2, ["given f in real -> (0, inf)", "show f(1) > 2"]),
        (
            sp.Lt(sp.Integral(sp.exp(-x), (x, 0, sp.oo)), 2, evaluate=False),
            ["show integral(exp(-x) for x in [0, inf)) < 2"],
        ),
        (sp.Symbol("pi") > sp.pi, ["given pi_ in real", "show pi_ > pi"]),
        (
            sp.Symbol(r"\alpha_{1}") > sp.Symbol("in"),
            ["given alpha_1 in real", "given in_ in real", "show alpha_1 > in_"],
        ),
        (sp.Symbol("x\nassume false") > 0, ["given x_assume_false in real", "show x_assume_false > 0"]),
    ],
)
def test_the_text(relation, expected):
    assert clauses(relation) == expected


def test_two_symbols_with_one_name_stay_apart():
    assert clauses(x > sp.Symbol("x", positive=True))[-1] in ("show x > x_", "show x_ > x")


@pytest.mark.parametrize(
    ("relation", "words"),
    [
        (p**2 >= 0, "already reduced"),
        (x == y, "write Eq"),
        ("x > 0", "a str is not a SymPy relation"),
        (x + 1, "not a SymPy relation"),
        (sp.zeta(x) > 0, "has no translation"),
        (sp.binomial(m, 2) > 0, "has no translation"),
        (sp.Piecewise((x, y > 0)) > 1, "no value in some cases"),
        (sp.Symbol("q", prime=True) > 3, "prime=True"),
        (sp.Symbol("q", rational=True) > 3, "rational=True"),
        (sp.Eq(sp.Symbol("z", imaginary=True) ** 2, -3), "complex=True"),
        (stats.Normal("X", 0, 1) > 0, "is random"),
        (sp.Eq(stats.Expectation(stats.Exponential("X", 1)), 1), "no translation"),
    ],
)
def test_what_cannot_be_said_faithfully_is_refused(relation, words):
    with pytest.raises(BadInput, match=words):
        from_sympy(relation)


def witness(domain, value):
    return Witness(parse_problem(f"claim c\ngiven n in size\ngiven v in {domain}\nshow true"), {"n": "2", "v": value})


def test_arrays():
    assert witness("(real^(n, n))^n", "[eye(2), 3 * eye(2)]").sympy("v")[1, 0, 0] == 3
    matrix = witness("real^(n, 3)", "[[i / j for j in 1..3] for i in 1..n]")
    assert matrix.fraction("v") == [[Fraction(i, j) for j in (1, 2, 3)] for i in (1, 2)]
    assert (matrix.numpy("v").shape, matrix.numpy("v")[1, 2], matrix.sympy("v")[1, 2]) == ((2, 3), 2 / 3, R(2, 3))
    assert witness("graphs(3)", "path(3)").numpy("v").tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


def test_irrationals_and_functions():
    root = witness("real", "sqrt(2)")
    assert (root.sympy("v"), float(root.numpy("v"))) == (sp.sqrt(2), 2**0.5)
    spike = witness("[-1, 1] -> real", "x => if x = 0 then 0 else abs(x)^(-1/2)")
    assert [spike.sympy("v")(point) for point in (0, R(-1, 4))] == [0, 2]
    assert witness("real^n -> real", "u => dot(u, u)").sympy("v")(1, 2) == 5
    for conversion in (root.fraction, spike.fraction, spike.numpy):
        with pytest.raises(ValueError, match="ask for witness"):
            conversion("v")


def test_matrix_symbols_and_indexed_bases():
    d = sp.Symbol("d")
    a, b = sp.MatrixSymbol("A", d, d), sp.MatrixSymbol("B", d, 2)
    assert clauses(sp.Trace(2 * b.T * a**3 * b + sp.Identity(2)) >= b[0, 1] * sp.Determinant(a.I)) == [
        "given d in size",
        "given A in real^(d, d)",
        "given B in real^(d, 2)",
        "show trace(2 * (transpose(B) @ matrix_power(A, 3) @ B) + eye(2)) >= det(inv(A)) * B[1, 2]",
    ]
    v, w = sp.IndexedBase("v", shape=(n,), positive=True), sp.IndexedBase("w")
    assert clauses(sp.Sum(v[k] * w[k, m], (k, 0, n - 1)) > 0)[2:] == [
        "given v in (0, inf)^n",
        "given w in int -> int -> real",
        "show sum(v[k + 1] * w(k)(m) for k in 0..n - 1) > 0",
    ]


def test_complex_numbers_and_averages():
    z, s = sp.Symbol("z", complex=True), sp.Symbol("s", positive=True)
    assert clauses(sp.Le(sp.re(z), sp.Abs(z + sp.I))) == ["given z in complex", "show re(z) <= abs(z + complex(0, 1))"]
    x, b = stats.Normal("X", 0, s), stats.Rademacher("B")
    assert clauses(sp.Eq(stats.Variance(x * b), s**2)) == [
        "given s in (0, inf)",
        "show variance(B * X for B ~ discrete([-1, 1], [1/2, 1/2]) for X ~ normal(0, s^2)) = s^2",
    ]


def test_complex_numbers_sets_and_laws_as_witnesses():
    assert witness("complex^2", "[complex(1, 2), 3]").sympy("v") == sp.ImmutableMatrix([1 + 2 * sp.I, 3])
    assert witness("subsets(real)", "{1, 1/2, 1}").sympy("v") == sp.FiniteSet(1, sp.S.Half)
    assert stats.E(witness("laws(real)", "discrete([0, 4, 4], [1/2, 1/4, 1/4])").sympy("v")) == 2
    assert stats.variance(witness("laws(real)", "normal(1, 4)").sympy("v")) == 4
