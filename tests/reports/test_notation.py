import pytest

from lemmacheck.claims.syntax.reading import parse_expression, parse_problem
from lemmacheck.reports.typesetting import latex
from lemmacheck.reports.typesetting.names import Names
from lemmacheck.reports.typesetting.notation import lay_out


def typeset(text, displayed=False, declared=""):
    term = parse_expression(text)
    clauses = parse_problem(f"claim c\ngiven {declared} in real").claim.clauses if declared else ()
    row = lay_out(term, Names([term, *clauses]), displayed)
    return latex.formula(row, displayed, for_markdown=True).replace(r"\thinspace", "").replace(" ", "")


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("a - (b - c)", "a-(b-c)"),
        ("a - (b + c) * d", "a-(b+c)d"),
        ("A[:, j]", "A_{:,j}"),
        ("matrix_power(A, k)", "A^{k}"),
        ("matrix_product(A[l] for l in 1..L)", r"\prod_{l=1}^{L}A_{l}"),
        ("[[[1]], [[2]]]", "(" + ",".join(typeset(f"[[{k}]]") for k in (1, 2)) + ")"),
        ("a + -b", "a+(-b)"),
        ("-(a + b)", "-(a+b)"),
        ("-(-a)", "-(-a)"),
        ("-x^2", "-x^{2}"),
        ("(-x)^2", "(-x)^{2}"),
        ("(x^a)^b", "(x^{a})^{b}"),
        ("x^a^b", "x^{a^{b}}"),
        ("a / b * c", "(a/b)c"),
        ("a / (b * c)", "a/(bc)"),
        ("a / b / c", "(a/b)/c"),
        ("a * (b / c)", r"a\cdot(b/c)"),
        ("a * -b", r"a\cdot(-b)"),
        ("2 * 3", r"2\cdot3"),
        ("x * 2^k", r"x\cdot2^{k}"),
        ("2 * (x + 1)", "2(x+1)"),
        ("1e-3 * x", "10^{-3}x"),
        ("2.5e3^2", r"(2.5\times10^{3})^{2}"),
        ("x[i]^2", "x_{i}^{2}"),
        ("A[i][j]", r"\lbrack A_{i}\rbrack_{j}"),
        ("(x + y)[1..k]", "(x+y)_{1:k}"),
        ("transpose(A @ B) @ inv(A)", r"(AB)^{\top}A^{-1}"),
        ("outer(u + v, w) @ x", r"(u+v)w^{\top}x"),
        ("factorial(2 * n)^2", "((2n)!)^{2}"),
        ("sum(x[i] + 1 for i in 1..n)", r"\sum_{i=1}^{n}(x_{i}+1)"),
        ("sum(x[i] for i in 1..n) + 1", r"(\sum_{i=1}^{n}x_{i})+1"),
        ("2 * sum(x[i] for i in 1..n) * c", r"(2\sum_{i=1}^{n}x_{i})c"),
        ("sum(x[i] for i in 1..n)^2", r"(\sum_{i=1}^{n}x_{i})^{2}"),
        ("sum(x[i] for i in 1..n) / n", r"(\sum_{i=1}^{n}x_{i})/n"),
        ("sum(k for k in 0..inf if k != 2)", r"\sum_{0\le k:k\ne2}k"),
        ("integral(f(x) for x in [a, b])", r"\int_{\lbrack a,b\rbrack}f(x)\mathrm{d}x"),
        ("norm(x, inf)^2", r"\lVert x\rVert_{\infty}^{2}"),
        ("deriv(f, x, 2)", "f^{(2)}(x)"),
        ("p or q and r", r"p\ \text{or}\ (q\ \text{and}\ r)"),
        ("p implies q implies r", r"p\Longrightarrow(q\Longrightarrow r)"),
        ("(forall x in real: p) implies q", r"(\forall x\in\mathbb{R}:p)\Longrightarrow q"),
        ("not x < 1", r"\neg(x\lt1)"),
        ("n in 2..inf", r"n\in\lbrace2,\ldots\rbrace"),
        ("A in real^(m + 1, n)", r"A\in\mathbb{R}^{(m+1)\times n}"),
        ("f(x) -> 0 as x -> 0+", r"f(x)\to0\ \text{as}\ x\to0^{+}"),
        ("f is increasing", r"f\ \text{is non-decreasing}"),
        ("eps * W_K * c1 * x'", r"\varepsilon W_{K}c_{1}x^{\prime}"),
    ],
)
def test_notation_keeps_the_grouping(term, expected):
    assert typeset(term) == expected.replace(" ", "")


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("(a + b) / (c * d)", r"\frac{a+b}{cd}"),
        ("-1 / 2", r"-\frac{1}{2}"),
        ("2 * (1 / 2)", r"2\cdot\frac{1}{2}"),
        ("(a / b)^(1 / p)", r"\left(\frac{a}{b}\right)^{1/p}"),
    ],
)
def test_displays_stack_their_fractions(term, expected):
    assert typeset(term, displayed=True) == expected


def test_a_declared_name_hides_the_built_in():
    assert typeset("gamma(x) + norm(x)") == r"\Gamma(x)+\lVertx\rVert"
    assert typeset("gamma(x) + norm(x)", declared="gamma, norm") == r"\gamma(x)+\mathrm{norm}(x)"


@pytest.mark.parametrize(
    ("first", "second", "declared"), [("eps", "ε", "eps, ε"), ("x1", "x_1", "x1, x_1"), ("x1", "x[1]", "x, x1")]
)
def test_different_things_look_different(first, second, declared):
    left, right = typeset(f"{first} = {second}", declared=declared).split("=")
    assert left != right


def test_long_lists_and_numbers_are_elided_visibly():
    assert typeset(str(list(range(100)))) == r"(0,1,2,3,4,5,6,7,\ldots,98,99)"
    assert typeset("1" * 300).startswith(r"111111111111\ldots111111")
    assert "300digits" in typeset("1" * 300)
