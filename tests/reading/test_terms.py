from fractions import Fraction

import pytest

from lemmacheck.claims import syntax as s
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax.grammar import MAX_HEIGHT, MAX_NESTING, room_to_recurse
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import lexer, parse_domain, parse_expression
from lemmacheck.claims.syntax.traversal import height

a, b, n, x = (s.Name(name) for name in "abnx")
zero, one, two = (s.Number(Fraction(k), str(k)) for k in range(3))
real = s.NamedDomain("real")


def refusal(text, parse=parse_expression):
    with pytest.raises(InputError) as caught:
        parse(text)
    assert caught.value.hint
    return caught.value


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("0.1", s.Number(Fraction(1, 10), "")),
        ("1e-3", s.Number(Fraction(1, 1000), "")),
        ("-x^2", s.Unary("-", s.Binary("^", x, two))),
        ("0 < x <= 1", s.Comparison((zero, x, one), ("<", "<="))),
        ("a(x)[1..n, 2]", s.Index(s.Call(a, (x,)), (s.Range(one, n), two))),
        ("max(a, b)", s.Call(s.Name("max"), (a, b))),
        ("max(a for x in real if b)", s.Binder("max", a, (s.Binding("x", real),), b)),
        ("[a for x in 1..n]", s.Comprehension(a, s.Binding("x", s.Range(one, n)))),
        ("exists a, b in real: x", s.Quantifier("exists", (s.Binding("a", real), s.Binding("b", real)), x)),
        ("(a, b) => x", s.Lambda(("a", "b"), x)),
        ("a is lipschitz(2) on real", s.Property(a, "lipschitz", (two,), real)),
        ("a -> 1 as x -> 0+", s.Limit(a, "->", one, "x", zero, "+")),
        ("a -> 1 as x -> b - 1 -", s.Limit(a, "->", one, "x", s.Binary("-", b, one), "-")),
        ("a = o(b) as x -> 0", s.Limit(a, "o", b, "x", zero)),
        ("‖x‖ + |a|", s.Binary("+", s.Bars("norm", x), s.Bars("abs", a))),
        (r'a("#\ ≤")', s.Call(a, (s.Text("#\\ ≤"),))),
        ("In + |As|", s.Binary("+", s.Name("In"), s.Bars("abs", s.Name("As")))),
    ],
)
def test_trees(text, tree):
    assert parse_expression(text) == tree


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("(a, b]", s.Interval(a, b, False, True)),
        ("[0,1)", s.Interval(zero, one, True, False)),
        ("1..n^2", s.Range(one, s.Binary("^", n, two))),
        ("(a + b)..n", s.Range(s.Binary("+", a, b), n)),
        ("size..n", s.Range(s.Name("size"), n)),
        ("(1..2)^n", s.Power(s.Range(one, two), (n,))),
        ("{0, 1}^(a, b)", s.Power(s.FiniteSet((zero, one)), (a, b))),
        ("ℝⁿ → Real", s.Arrow(s.Power(real, (n,)), real)),
        ("real -> real -> real", s.Arrow(real, s.Arrow(real, real))),
        ("(real -> real) -> real", s.Arrow(s.Arrow(real, real), real)),
        ("{x in real: a}", s.Subset(s.Binding("x", real), a)),
        ("simplex(n)", s.NamedDomain("simplex", (n,))),
    ],
)
def test_domains(text, tree):
    assert parse_domain(text) == tree


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("a - b - c", "(a - b) - c"),
        ("a / b * c @ d", "((a / b) * c) @ d"),
        ("a^b^c", "a^(b^c)"),
        ("2^-k * x", "(2^(-k)) * x"),
        ("2^-k / 3", "(2^(-k)) / 3"),
        ("x^2/2", "(x^2) / 2"),
        ("-a * b", "(-a) * b"),
        ("a implies b implies c", "a implies (b implies c)"),
        ("not a = b and c or d implies p iff q", "((((not (a = b)) and c) or d) implies p) iff q"),
        ("a and forall x in real: b or c", "a and (forall x in real: (b or c))"),
        ("1 + if a then b else c + 1", "1 + (if a then b else (c + 1))"),
        ("forall a in real: b -> 0 as x -> 0", "forall a in real: (b -> 0 as x -> 0)"),
        ("x in 1..n + 1 and a", "(x in 1..(n + 1)) and a"),
        ("∀x∈ℝ: ∃k∈ℤ: ¬(x≤k ∧ x≥k) ∨ x≠k", "forall x in real: exists k in int: not (x<=k and x>=k) or x!=k"),
        ("a∗b⋅c − π == ∞", "a*b·c - pi = inf"),
        ("a ⇒ (b ⇒ c)", "a implies b implies c"),
        ("a < b\n - c < d", "a < b - c < d"),
        ("a < b\n -c\n < d", "a < b - c < d"),
        ("a < f(b\n -c) < d", "a < f(b - c) < d"),
        ("x² + x⁻¹² + x**3", "x^2 + x^(-12) + x^3"),
        ("x⁻¹/2", "x^(-1)/2"),
        ("ln(x)", "log(x)"),
        ("2x^2 - 2(x + 1) + 2|x| + 2 x", "2*x^2 - 2*(x + 1) + 2*|x| + 2*x"),
        ("-2x/3", "-2*x/3"),
        ("2e - 3 + 2e-3", "2*e - 3 + 0.002"),
        ("||a| - |b|| * |a - 2|", "|(|a| - |b|)| * |(a - 2)|"),
        ("IF a AND True THEN SUM(b FOR i IN 1..n) Else .5", "if a and true then sum(b for i in 1..n) else 0.5"),
        ("f′(x’) + µ + e\u0301", "f'(x') + μ + é"),
        ("a\u00a0+\tb # c\r\n + 1e−3", "a + b + 1e-3"),
        ("f(“a”)", 'f("a")'),
        ("x ∉ {1} and x not in {2} and f is not even", "not x in {1} and not x in {2} and not f is even"),
        ("a = Θ(b) as x → 0⁺", "a = Theta(b) as x -> 0+"),
    ],
)
def test_same_reading(text, plain):
    assert parse_expression(text) == parse_expression(plain)


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("1/2x", "1/(2*x)", "(1/2)*x"),
        ("1 + a/-2(x + 1)", "a/(-2*(x + 1))", "(a/-2)*(x + 1)"),
        ("e^2x", "e^(2*x)", "(e^2)*x"),
        ("e^-2x", "e^(-2*x)", "(e^-2)*x"),
        ("x^-1/2", "x^(-1/2)", "(x^(-1))/2"),
        ("x**−1 / 2", "x**(−1/ 2)", "(x**(−1))/ 2"),
        ("x^1/2", "x^(1/2)", "(x^(1))/2"),
        ("2^-k/3", "2^(-k/3)", "(2^(-k))/3"),
        ("x < 0,5", "0.5", "0, 5"),
        ("(0,5) * x", "0.5", "0, 5"),
        ("x in [0,5, 1]", "0.5", "0, 5"),
        ("x < 1,000", "1.000", "1000"),
        ("||x||", "norm(x)", "abs(abs(x))"),
        ("a iff b iff c", "(a iff b) and (b iff c)", "(a iff b) iff c"),
        ("a ⇒ b ⇒ c", "(a ⇒ b) and (b ⇒ c)", "a ⇒ (b ⇒ c)"),
        ("a ==> b ==> c", "(a ==> b) and (b ==> c)", "a ==> (b ==> c)"),
        ("x > 1\n  -1 < y < 1", "x > 1 and -1 < …", "x > 1 - 1 < …"),
        ("0 < x <= f(1)\n  -y >= 2", "0 < x <= f(1) and -y >= …", "0 < x <= f(1) - y >= …"),
        ("A in ℝ^(m×n)", "real^(m, n)", "real^(m * n)"),
        ("A in real^m^n", "(real^m)^n", "real^(m^n)"),
    ],
)
def test_two_readings_are_both_shown(text, first, second):
    assert f"`{first}` or `{second}`" in refusal(text).message


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("", 1, "expected a term"),
        ("x +", 4, "ends here"),
        ("f(x", 2, "never closed"),
        ("(x]", 3, "still open"),
        ('f("x)', 3, "never closed"),
        ("π + n!", 6, "factorial"),
        ("x[1:3]", 4, "x[a..b]"),
        ("sin x", 5, "f(x)"),
        ("sin²(x)", 5, "f(x)"),
        ("(a ^ b)(a - b)", 8, "`*`"),
        ("x in 1...5", 7, "1..n"),
        ("x in real^2n", 12, "real^(2*n)"),
        ("f is continous", 6, "`continuous`"),
        ("a < x in real", 7, "`and`"),
        ("a > b => b < a", 7, "implies"),
        ("a > 0 → b > 0", 7, "implies"),
        ("a > 0 implies b -> 0 as x -> 0", 17, "parentheses"),
        ("a -> 0 as x -> 0 and b", 18, "parentheses"),
        ("a <= O(b) as x -> 0", 11, "growth bound"),
        ("forall x, x in real: a", 11, "twice"),
        ("forall x, y in [0, x]: a", 8, "rename"),
        ("forall if in real: a", 8, "keyword"),
        ("[a for i in 1..2 for j in 1..2]", 1, "matrix"),
        ("f(a for i in 1..2)", 5, "`sum`"),
        ("‖x‖_2", 4, "norm(x, p)"),
        ("x\u202e", 2, "U+202E"),
        ("1e999999999", 1, "digits"),
        pytest.param("1" * 5000, 1, "digits", id="long literal"),
        pytest.param("1e" + "9" * 5000, 1, "digits", id="long exponent"),
    ],
)
def test_errors_have_a_place_and_a_way_out(text, column, words):
    error = refusal(text)
    assert error.place.column == column
    assert words in str(error)


NESTINGS = [("(", ")"), ("f(", ")"), ("[", "]"), ("-", ""), ("not ", ""), ("2^", ""), ("(1 + ", ")"), ("y => ", "")]


@pytest.mark.parametrize(("opener", "closer"), NESTINGS)
def test_nesting_limit(opener, closer):
    deepest = parse_expression(opener * MAX_NESTING + "x" + closer * MAX_NESTING)
    with room_to_recurse():
        assert parse_expression(show(deepest)) == deepest
    assert "nested" in refusal(opener * (MAX_NESTING + 1) + "x" + closer * (MAX_NESTING + 1)).message


@pytest.mark.parametrize("text", ["(" * 3000 + "real", "real -> " * 3000 + "real", "{x in " * 3000], ids=len)
def test_nesting_limit_of_domains(text):
    assert "nested" in refusal(text, parse_domain).message


def test_a_long_sum_stays_low_and_keeps_its_value():
    def value(term):
        if isinstance(term, s.Number):
            return term.value
        return value(term.left) + (value(term.right) if term.operator == "+" else -value(term.right))

    numbers = [k if k % 3 else -k for k in range(1, 5000)]
    tree = parse_expression("0" + "".join(f"{k:+}" for k in numbers))
    assert height(tree) < 120
    assert value(tree) == sum(numbers)
    assert parse_expression(show(tree)) == tree


@pytest.mark.parametrize("link", ["x / ", "x implies "])
def test_a_long_chain_that_cannot_be_regrouped_is_refused(link):
    assert str(MAX_HEIGHT) in refusal(link * 3000 + "x").message


def test_an_overlong_clause_is_refused_and_never_cut_short(monkeypatch):
    monkeypatch.setattr(lexer, "MAX_TOKENS", 4)
    assert "words and symbols" in refusal("a + b + c + d").message
