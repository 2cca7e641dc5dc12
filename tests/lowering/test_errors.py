"""A statement that is badly typed gets an error with a place and a way out, and never another exception."""

import subprocess
import sys

import pytest
from core_tools import shown, statement
from reference import Generator, seeds

from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.syntax import builtins

GIVEN = "given n, m in size, t in real, x in real^n, y in real^m, A in real^(n, m), f in real -> real;"

#: A proposition, the text at which the error points, and words of its message or way out.
ERRORS = [
    ("x + y = x", "+", "(n) and (m)"),
    ("dot(x, y) = 0", "dot", "inner sizes"),
    ("A * A = A", "*", "hadamard"),
    ("A * x = A", "*", "@"),
    ("A^2 = A", "^", "square"),
    ("eye(n)^0.5 = 1", "^", "whole powers"),
    ("A^A = A", "^", "hadamard"),
    ("x × x = x", "×", "outer(x, y)"),
    ("|x| <= 1", "|", "`norm(x)` or `abs(x)`"),
    ("|A| <= 1", "|", "`det(x)` or `abs(x)`"),
    ("e^A = A", "^", "matrix exponential"),
    ("forall T in size: x^T = x", "^", "transpose"),
    ("x * indicator(x > 0) = x", "indicator", "for each entry"),
    ("(if x >= 0 then x else -x) = x", "if", "for each entry"),
    ("(s => if s = 0 then 0 else 1)(x) = 1", "s =>", "on each entry"),
    ("integral(1 for p in simplex(n)) = 0", "integral", "area"),
    ("integral(1 for z in {z in real^2: norm(z) = 1}) = 0", "integral", "area"),
    ("hstack(A, y) = A", "hstack", "other sizes"),
    ("concat(A, x) = x", "concat", "a vector"),
    ("x^T + x = x", "+", "transpose one"),
    ("A @ y^T = A", "@", "a row can follow a vector"),
    ("t^T = 1", "T", "declare T"),
    ("indicator(x^T > 0) = 1", "indicator", "transpose it back"),
    ("A + x = A", "+", "shapes"),
    ("A @ x = x", "@", "inner sizes"),
    ("norm(A) = 0", "norm", "frobenius(A) or opnorm(A)"),
    ("det(A) = 0", "det", "square"),
    ("A is symmetric", "symmetric", "square"),
    ("(if t > 0 then x else 0) = x", "if", "both branches"),
    ("[[1, 2], [3]] = A", "[[", "one length"),
    ("[[[[1]]]] = A", "[[[[", "more axes"),
    ("[A, A] @ y = x", "@", "a list of matrices"),
    ("sum(ones(i) for i in 1..n) = x", "sum", "changes with the index"),
    ("sum(s for s in [0, 1]) = 0", "sum", "integral"),
    ("integral(k for k in 1..n) = 0", "integral", "sum"),
    ("[s for s in nat] = x", "[", "1..n"),
    ("t[1] = 0", "t", "does not take 1 index"),
    ("f[1] = 0", "f", "f(i)"),
    ("x(1) = 0", "x", "x[i]"),
    ("f = 0", "=", "f(x)"),
    ("f(1, 2) = 0", "f", "f([x, y])"),
    ("t + 1", "+", "compare it"),
    ("(t > 0) + 1 = 1", "+", "indicator"),
    ("(t > 0) = (t > 1)", "= (", "iff"),
    ("inf - 1 > 0", "-", "finite case"),
    ('"one" + 1 = 2', "+", "a string"),
    ("x in real", "in", "one entry"),
    ("x in (real^(2, 2))^(2, 2)", "(real", "list of matrices"),
    ("grad(f, t) = 0", "grad", "a vector"),
    ("jacobian(z => sum(z), x) = A", "jacobian", "wrong shape"),
    ("f(t) -> t as t -> 0", "t -> 0", "subtract"),
    ("sqrt(1, 2) = 0", "sqrt", "wrong number"),
    ("sqrt(0,5) = 0", "sqrt", "write `0.5`"),
    ("exp(-1,25 * t) = 0", "exp", "write `1.25`"),
    ("norm(x, 1,5) = 0", "norm", "write `1.5`"),
    ("f(0,5) = 0", "f", "write `0.5`"),
    ("(s => s)(0,5) = 0", "s", "write `0.5`"),
    ("f is lipschitz(0,5)", "lipschitz", "write `0.5`"),
]


def error_of(text, **witness):
    with pytest.raises(InputError) as caught:
        statement(text, **witness)
    assert caught.value.hint
    return caught.value


@pytest.mark.parametrize(("proposition", "culprit", "words"), ERRORS)
def test_type_error(proposition, culprit, words):
    error = error_of(f"{GIVEN} show {proposition}")
    assert words in str(error)
    assert error.place.line == 3
    assert f"show {proposition}"[error.place.column - 1 :].startswith(culprit)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("def w(f) = f(f); show w(w) = 0", 3, "applied to itself"),
        ("def f(n) = f(n - 1); show f(1) = 0", 3, "decrease"),
        ("def f(x) = x + true; show f(1) = 0", 1, "indicator"),
        ("def f(x) = x; show f(0,5) = 0", 3, "write `0.5`"),
        ("def f(k, x) = if k = 0 then x else f(k - 1, [1, 2, 3]); show f(1, [1, 2]) = 0", 1, "shape"),
    ],
)
def test_errors_of_definitions(text, line, words):
    error = error_of(text)
    assert (error.place.line, words in str(error)) == (line, True)


def test_a_spaced_comma_is_no_decimal_point():
    assert "0.5" not in str(error_of("show sqrt(0, 5) = 0"))


@pytest.mark.parametrize(
    ("domain", "value"),
    [
        ("real", "[1]"),
        ("real", "true"),
        ("real", "inf"),
        ("real", "t => t"),
        ("real", "undeclared"),
        ("bool", "1"),
        ("real^2", "1"),
        ("real^2", "[1, 2, 3]"),
        ("real^(2, 2)", "[1, 2]"),
        ("real -> real", "1"),
        ("real -> real", "t => [t]"),
        ("real -> real", "(s, t) => s"),
        ("real^2 -> real", "sin"),
    ],
)
def test_a_witness_of_the_wrong_type(domain, value):
    assert error_of(f"given v in {domain}; show true", v=value).message


@pytest.mark.parametrize(
    "text",
    [
        "given n in size; given x in real^(n + 1); given y in real^n; x[2..n + 1] = y",
        "given n, m in size; given x in real^(n * (m + 1)); given y in real^(m * n + n); x = y",
        "given n, m in size; assume n = m; given x in real^n; given y in real^m; x = y",
    ],
)
def test_sizes_that_are_provably_equal(text):
    assert not statement(shown(text)).unsupported


LEAVES = [*"012ntxyAf", "-1", "0.5", "inf", "true", '"ab"', "[1, 2]", "[[1, 2], [3, 4]]", "down", "sin"]
DOMAINS = [
    *("real", "nat", "bool", "1..?", "?..?", "[?, ?]", "(?, inf)", "{?, ?}", "{s in real: ?}", "simplex(?)"),
    *("real^?", "real^(2, ?)", "{0, 1}^2", "nat -> real", "(real -> real) -> real"),
]
FORMS = [
    *(f"? {operator} ?" for operator in (*"+-*/^@<=", "and", "iff")),
    *(f"{kind}(? for s in #)" for kind in ("sum", "prod", "max", "inf", "count", "integral")),
    *("-?", "?[?]", "?[?..?]", "?[?, ?]", "?(?)", "?(?, ?)", "[?, ?]", "[? for s in #]", "s => ?", "? in #"),
    *("if ? then ? else ?", "forall s in #: ?", "sup(? for s in # if ?)", "? -> ? as t -> ?", "? = O(?) as t -> ?"),
]
CALLS = [f"{name}({', '.join('?' * count)})" for name in sorted(builtins.NAMES) for count in (1, 2, 3)]
PROPERTIES = [f"? is {name}{rest}" for name in sorted(builtins.PROPERTIES) for rest in ("", "(?)", " on #")]


def nonsense(pick, depth, leaves):
    if not depth:
        return f"({pick(leaves)})"
    form = pick(pick([FORMS, FORMS, CALLS, PROPERTIES])).replace("#", pick(DOMAINS))
    inner = [*leaves, "s", "s", "s"] if " s " in f" {form}" and "{s" not in form else leaves
    first, *rest = form.split("?")
    return f"({first}{''.join(nonsense(pick, pick([0, 0, depth - 1]), inner) + part for part in rest)})"


def lowered_or_refused(seed):
    text = nonsense(Generator(seed).pick, 3, LEAVES)
    try:
        return statement(f"def down(k, v) = if k = 0 then v else down(k - 1, -v); {GIVEN} let v = {text}; show true")
    except InputError as error:
        assert error.hint, text
        return error
    except Exception as failure:
        failure.add_note(text)
        raise


def test_nonsense_raises_only_input_errors():
    results = [lowered_or_refused(seed) for seed in seeds(400)]
    assert sum(isinstance(result, Statement) for result in results) > len(results) // 20


def test_reading_a_sound_statement_imports_neither_the_printer_nor_the_speller():
    program = """
import sys
from lemmacheck.checkers.kernel.replay import lower, parse_problem
lower(parse_problem("lemma it\\ngiven x in real^2\\nshow norm(x) >= 0"))
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {name.rpartition(".")[2] for name in loaded} & {"printing", "documents", "loading", "difflib"}
