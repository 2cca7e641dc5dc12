import re

import pytest

from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.formats.latex.drafts import draft
from lemmacheck.formats.latex.outline import Proof, Statement


def drafted(text, proof=""):
    return draft(Statement("Lemma", "1", "", "", text, proofs=[Proof("", text=proof)]))


@pytest.mark.parametrize(
    ("latex", "formula"),
    [
        (r"\frac{a+b}{2} \geq \sqrt{ab}.", "(a + b) / 2 >= sqrt(a * b)"),
        (r"\tfrac12 x^23 < \sqrt[3]{0.25}", "1/2 * x^2 * 3 < 0.25^(1/3)"),
        (r"-x^2 \le x(1-x) \le f(1-x)", "-x^2 <= x * (1 - x) <= f(1 - x)"),
        (r"|\langle \mathbf{x}, y\rangle| \le \|x\|_2 \lVert y \rVert", "abs(dot(x, y)) <= norm(x) * norm(y)"),
        (r"\|x\|_\infty \le ||A||_F + \|x\|_{1}^2", "norm(x, inf) <= frobenius(A) + norm(x, 1)^2"),
        (r"|ab| \le 2|a||b|", "abs(a * b) <= 2 * abs(a) * abs(b)"),
        (r"\left| |a| - |b| \right| \le 2|a|", "abs(abs(a) - abs(b)) <= 2 * abs(a)"),
        (r"\sum_{t=1}^n x_t^2 + 1 = A_{ij}", "sum(x[t]^2 for t in 1..n) + 1 = A[i, j]"),
        (r"\max_{i \in [n]} x_{i+1} \ne \min\{a, b\}", "max(x[i + 1] for i in 1..n) != min(a, b)"),
        (r"W_K + x_0 = \hat{y}' + \lambda_{\max} + x^*", "W_K + x_0 = y_hat' + lambda_max + x_star"),
        (r"\sin^2 x + \ln 2t \overset{(a)}{=} e^{-x}", "sin(x)^2 + log(2 * t) = exp(-x)"),
        (r"x^\top A x \ge \operatorname{ReLU}(t)", "transpose(x) @ A @ x >= relu(t)"),
        (
            r"\int_0^\infty e^{-t}\,dt = \binom{n}{k} k!",
            "integral(exp(-t) for t in [0, inf)) = binomial(n, k) * factorial(k)",
        ),
        (r"\lfloor x \rfloor \le x \quad \text{for all } x", "floor(x) <= x"),
        (r"1/2x < 1", None),
        (r"\log x / 2 < 1", None),
        (r"x^{(k)} = 1", None),
        (r"\sin^{-1} x = 1", None),
        (r"a = b + \dots + c", None),
        (r"i = 1, \dots, n", None),
        (r"\mathbb{E}[X] = 0", None),
        (r"\sum_i x_i = 1", None),
        (r"f_k(t) = 1", None),
        (r"a = 2 \text{cost}", None),
        ("(" * 900 + "x" + ")" * 900 + "= 1", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_formula_is_read_or_declined(latex, formula):
    shown = [line.removeprefix("show ") for line in drafted(rf"\[{latex}\]") if line.startswith("show")]
    assert shown == ([formula] if formula else [])


def test_a_completed_draft_is_a_claim():
    lines = drafted(
        r"Let $x, y \in \mathbb{R}^n$ and $t \in (0, 1]$. If $\|x\| \le t$, then $\langle x, y \rangle \le \|y\|$.",
        r"""Since $t = t$, \begin{align*} \langle x, y \rangle &\le \|x\| \|y\| \nonumber \\[2pt]
            &\le t \|y\| \\ &\quad + 0, \\ t &\le 1. \end{align*}""",
    )
    assert lines == [
        "given t in (0, 1]",
        "given n in ?",
        "given x in real^n",
        "given y in real^n",
        "assume norm(x) <= t",
        "have dot(x, y) <= norm(x) * norm(y)",
        "have norm(x) * norm(y) <= t * norm(y) + 0",
        "have t <= 1",
        "show dot(x, y) <= norm(y)",
    ]
    assert not lower(parse_problem("\n".join(["lemma a", *lines]).replace("?", "size"))).unsupported


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"For all $x > 0$, $x \ge 0$.", ["assume", "show"]),
        (r"Suppose that \[x > 0.\] Then \[x \ge 0\] where $c = 1$.", ["assume", "assume", "show"]),
        (r"For $x > 0$ \[x \ge 0.\]", ["assume", "show"]),
    ],
)
def test_the_words_around_a_formula_tell_its_role(text, words):
    assert re.findall("assume|show", " ".join(drafted(text))) == words
