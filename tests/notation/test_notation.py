"""Core terms in the user's notation. A goal is never part of the statement that it is printed with."""

import random
from pathlib import Path

import pytest

from lemmacheck.checkers.kernel.evaluation import decide, evaluate
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.notation import builtins, delaborate, describe, describe_subgoal, write_number
from lemmacheck.claims.core.signature import INT, SEQUENCE
from lemmacheck.claims.core.terms import (
    absolute,
    add,
    bound,
    exp,
    fresh,
    function,
    le,
    make,
    num,
    plain,
    sqrt,
    substitute,
    var,
)
from lemmacheck.claims.lowering.scalars import SCALARS
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax import Assume, Show
from lemmacheck.claims.syntax import builtins as language
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression, parse_problem, read_file
from lemmacheck.run.library import usable_facts

GIVENS = """
lemma test
  given a, b, c in real
  given m, n, top in size
  given x, y in real^n
  given A, B in real^(n, n)
  given C in real^(m, n)
  given f in real -> real
  given s in nat -> real
  given F in real^n -> real
  given W in nat -> real^(n, n)
  given p in real^2
"""
BARE = lower(parse_problem(GIVENS + "show true"))
WITH_NAMES = lower(
    parse_problem(
        """
def halve(k, t) = if k = 0 then t else halve(k - 1, t) / 2
def deep(M, k, v) = if k = 0 then v else relu(M(k) @ deep(M, k - 1, v))
def spread(v) = max(v) - min(v)
def small(t) = abs(t) <= 1 and t != 0
"""
        + GIVENS
        + """
  let w = softmax(a * x)
  let h = b / 2
  let gap = a * b - c^2
  let q = softmax(p)
  let g = t => t * exp(t)
  assume small(a) and g(a) > 0 and norm(x - y) > 0
  show halve(n, a) + spread(x) + norm(deep(W, m, x)) >= 0.25
"""
    )
)


def lowered(text, statement=BARE):
    lowering = statement.lowering
    with lowering.captured():
        value = lowering.lower(parse_expression(text), statement.stages[-1].scope)
    return getattr(value, "term", value)


def printed(term, statement=None):
    return show(delaborate(term, statement))


@pytest.mark.parametrize(
    "text",
    [
        "1 - a / (2 * b^2) < -3 * c / 4",
        "0 <= a < b",
        "a != b implies a > 0 and c < 1",
        "a > 0 iff b > 1 and c > 2",
        "norm(x - y) + norm(x, 1) + norm(y, inf) + norm(x, 3) <= norm(x)^2",
        "sum(x) <= dot(x, exp(y)) / norm(x)",
        "softmax(a * x)[top] <= logsumexp(x) - mean(y)",
        "norm(A @ x + y) <= opnorm(A @ transpose(B)) * frobenius(C)",
        "norm(A[top]) = det(A) * trace(B) + inv(A)[1, top] + rank(C)",
        "opnorm(eye(n) - outer(x, y) + diag(x), 1) = frobenius(hadamard(A, softmax_rows(B)))",
        "A @ B = eye(n)",
        "A is psd and not B is symmetric",
        "logsumexp([f(x[i]) for i in 1..n]) > 0",
        "ceil(a / b) = mod(n + 1, 3) + 2 * indicator(a < b)",
        "a in int",
        "F(x - y) >= 0",
        "forall i in 1..n, t in (0, inf): exists j in nat: j != i and x[i] < t * j",
        "exists u in real^n: dot(u, x) = 1",
        "sum(x[i] * x[j] for i in 1..n for j in 1..n if i != j) = count(x[i] >= 1 for i in 1..n)",
        "min(f(i) for i in 0..n) <= prod(1 + x[i] for i in 2..n)",
        "sum(a^i for i in 0..inf) <= integral(f(t) for t in [0, inf))",
        "sum(a^i for i in 0..inf) < inf",
        "sup(f(t) for t in (0, 1]) >= 1",
        "inf(f(t) for t in real) = a",
        "deriv(f, a) = deriv(t => f(2 * t), b, 2)",
        "f is continuous on [a, b) and f is lipschitz(c) and not f is injective on {t in (0, inf): f(t) < 1}",
        "(t => t * f(t)) is integrable on [0, 1]",
    ],
)
def test_built_ins_are_folded_back_with_or_without_the_statement(text):
    assert printed(lowered(text)) == text
    assert normal(lowered(printed(lowered(text), BARE))) is normal(lowered(text))


@pytest.mark.parametrize("name", sorted(SCALARS))
def test_each_scalar_function_is_printed_by_its_name(name):
    text = f"{name}({', '.join(['m', 'n'][: SCALARS[name].arity])})" if name in ("factorial", "binomial") else None
    text = text or f"{name}({', '.join(['a + b', 'c'][: SCALARS[name].arity])})"
    assert printed(lowered(text)) == printed(plain(lowered(text))) == text


def test_the_parts_of_complex_numbers_are_not_called_by_their_private_names():
    assert "re(spectrum(A)[" in printed(lowered("exists z in spectrum(A): re(z) > 0"), BARE)
    assert printed(lowered("im(complex(a, b)^n)")) == "im(complex(a, b)^n)"


def test_a_subgoal_is_described_only_if_a_reader_can_use_it():
    assert describe_subgoal(lowered("spectral_radius(A) < 1"), BARE) == "spectral_radius(A) < 1"
    assert describe_subgoal(lowered("expectation(f(t) for t ~ normal(0, 1)) < 1"), BARE) is None
    assert describe_subgoal(WITH_NAMES.proved(), WITH_NAMES) is None


def test_a_new_built_in_needs_no_code_here(monkeypatch):
    def spread(context, v):
        return language.value(context, "max").call(v) - language.value(context, "mean").call(context.array(v))

    monkeypatch.setitem(language._FUNCTIONS, "lead", spread)
    monkeypatch.setattr(language, "NAMES", language.NAMES | {"lead"})
    monkeypatch.setattr(builtins, "abbreviations", builtins.abbreviations.__wrapped__)
    statement = lower(parse_problem(GIVENS + "show true"))
    assert printed(lowered("lead(x + y) + 1"), statement) == "1 + lead(x + y)"


@pytest.mark.parametrize(
    "text",
    [
        "f(x) -> a as x -> inf",
        "f(x) -> -inf as x -> a+",
        "f(x) = o(x^2) as x -> 0",
        "f(n) = Theta(log(n)) as n -> inf",
    ],
)
def test_limits(text):
    problem = parse_problem(f"lemma test\n given a, x in real, n in size, f in real -> real\n show {text}")
    assert printed(lower(problem).conclusion) == text


@pytest.mark.parametrize(
    "text",
    [
        "halve(n - 1, b + c) <= halve(n, 1) / 2",
        "norm(deep(W, m - 1, y)) <= deep(W, m, x + y)[top]",
        "spread(x + y) <= 2 * spread(y)",
        "forall i in 1..n: w[i] <= dot(w, y)",
        "gap + 1 < h * g(c)",
        "b <= 0.25",
        "q[2] = p[1]",
        "not small(b + 2)",
        "s(n + 1) <= sum(s(i)^2 for i in 1..n)",
        "F(2 * x) = opnorm(W(m)) + W(0)[1, n]",
        "sum(x[i] for i in 1..m) <= sum(x) + norm(x[1..m])",
        "log(1 + exp(b)) >= 0",
    ],
)
def test_the_statement_gives_its_names_and_shapes(text):
    expected = text.replace("gap + 1", "1 + gap")
    assert printed(lowered(text, WITH_NAMES), WITH_NAMES) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <= b", "a <= b"),
        ("a > 0", "a > 0"),
        ("m < n", "m < n"),
        ("max(a, 0) <= b", "relu(a) <= b"),
        ("min(a, 1) >= b", "b <= min(a, 1)"),
        ("abs(abs(a)) <= 0", "abs(a) <= 0"),
        ("a <= abs(a)", "a <= abs(a)"),
        ("2^n <= a", "2^n <= a"),
        ("forall i in 1..n: sigmoid(x[i]) < 1", "forall i in 1..n: sigmoid(x[i]) < 1"),
        ("exists t in (0, inf): f(t) = 0", "exists t in (0, inf): f(t) = 0"),
        ("softmax(x)[top] <= logsumexp(y)", "softmax(x)[top] <= logsumexp(y)"),
    ],
)
def test_normal_forms(text, expected):
    assert printed(normal(lowered(text))) == expected


@pytest.mark.parametrize("text", ["2 * norm(x - y)^2 <= c", "3 * gap <= a", "w[top] <= a", "halve(m, c) <= a"])
def test_the_statement_is_recognised_in_normal_forms(text):
    assert printed(normal(lowered(text, WITH_NAMES)), WITH_NAMES) == text


@pytest.mark.parametrize("text", ["max(a, b) <= c", "c * min(a, b)", "max(a, b, c)", "max(a, min(b, c))"])
def test_extrema_are_found_behind_abs(text):
    back = printed(normal(lowered(text)))
    assert "abs" not in back
    assert sorted(back) == sorted(text)


def random_number(draw, depth):
    if depth == 0:
        return draw.choice(["a", "b", "1", "3", "n", "x[top]", "norm(x)", "dot(x, y)", "gap", "h", "w[1]"])
    shapes = "{} + {}|{} - {}|{} * {}|{} / ({}^2 + 1)|max({}, {})|min({}, {})|abs({})|relu({})|ceil({})|exp({})|-{}"
    shapes += "|mod({}, 3)|sigmoid({})|halve(n, {})|sum({} * y[i] for i in 1..n)|if {} < {} then 1 else 0"
    return "(" + draw.choice(shapes.split("|")).format(*(random_number(draw, depth - 1) for _ in range(2))) + ")"


def test_random_terms_keep_their_values():
    """By evaluation, since equal maxima may have different normal forms."""
    draw = random.Random(0)
    for _ in range(60):
        term = lowered(random_number(draw, 2), WITH_NAMES)
        point = {var(name): num(draw.randint(-9, 9)) / 7 for name in "abc"}
        point |= {var("n", INT): num(2), var("top", INT): num(1)}
        point |= {var("x", SEQUENCE): function([INT], lambda i: i / 3), var("y", SEQUENCE): function([INT], sqrt)}
        for form in (term, normal(term)):
            again = lowered(printed(form, WITH_NAMES), WITH_NAMES)
            error = evaluate(substitute(absolute(again - term), point))
            assert decide(le(error, num(1) / 10**9)), printed(form, WITH_NAMES)


@pytest.mark.parametrize("name", ["lemmas", "steps"])
def test_the_clauses_of_the_cases_read_back(name):
    path = Path(__file__).parents[2] / "benchmarks" / "cases" / f"{name}.claims"
    checked = 0
    for statement in map(lower, (problem for problem in read_file(path, facts=usable_facts).problems[::4])):
        for stage in (
            s
            for s in statement.stages
            if not statement.unsupported and isinstance(s.node, Assume | Show) and s.formula.args
        ):
            for form in (stage.formula, normal(stage.formula)):
                assert normal(lowered(printed(form, statement), statement)) is normal(stage.formula)
            checked += 1
    assert checked >= 10


def test_an_array_that_is_read_at_two_lengths_is_sliced():
    assert printed(lowered("norm(x[1..m]) <= norm(x)")) == "norm(x[1..m]) <= norm(x[1..n])"


def test_a_name_of_the_user_is_not_taken_for_a_built_in():
    assert printed(var("e") + exp(1)) == "e + exp(1)"
    assert printed(lowered("sum(x[k] for k in 0..n)") * var("i")) == "sum(x[j] for j in 0..n) * i"


def test_a_provers_own_variables_get_names_that_are_not_in_use():
    assert printed(le(fresh() + var("t"), fresh(SEQUENCE)(fresh(INT)))) == "u + t <= v[i]"


def test_the_value_of_a_recursion_may_be_asked_for():
    statement = lower(
        parse_problem("def r(k) = if k = 0 then 1 else 1 / r(k - 1)\nlemma a\n given n in nat\n show r(n) > 0")
    )
    assert printed(statement.proved(), statement) == "n >= 0 implies r(n) is defined and r(n) > 0"


def test_huge_terms_are_cut_short():
    wide = add(*(var(f"v{k}") ** 2 for k in range(2000)))
    deep = shared = var("a")
    for _ in range(2000):
        deep = exp(deep + 1)
    for _ in range(200):
        shared = make("sin", shared) * make("cos", shared)
    for term in (wide, deep, shared, num(10**5000 + 1) * var("a")):
        text = printed(le(term, var("b")))
        assert "..." in text
        assert len(text) < 2000


def test_it_never_raises():
    assert describe(None) == "..."
    assert describe(bound(0, INT) + 1)


def test_the_statement_is_left_as_it_was():
    text = "lemma a\n given f in real -> real\n let d = k => deriv(f, 0, k)\n show d(1) = d(1) + f(0)"
    statement = lower(parse_problem(text))
    assert describe(statement.conclusion, statement) == "d(1) = d(1) + f(0)"
    assert not statement.unsupported
    assert not statement.lowering.conditions


@pytest.mark.parametrize("text", ["(1 + sqrt(5))/2", "-3*pi/4", "exp(1) - 1", "2^(1/3)", "1/(2*log(3))"])
def test_numbers_are_written_tightly(text):
    assert write_number(lowered(text)) == text


def test_a_number_without_a_text_gets_none():
    assert write_number(lowered("halve(n, 1)", WITH_NAMES)) is None
    assert write_number(num(10**5000)) is None
