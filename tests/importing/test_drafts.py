import re
from pathlib import Path

import pytest

import lemmacheck

PAPERS = Path(__file__).parent / "papers"


def uncommented(text):
    return re.sub(r"^( *)# (?= *(?:#|step|at|encoding|uses|given|let|assume|show)\b)", r"\1", text, flags=re.MULTILINE)


def clauses(text, word):
    return re.findall(rf"^ *# +{word} (.*)", text, re.MULTILINE)


@pytest.mark.parametrize(
    ("latex", "formula"),
    [
        (r"\frac{a+b}{2} \geq \sqrt{ab}.", "(a + b) / 2 >= sqrt(a * b)"),
        (r"\tfrac12 x^23 < \sqrt[3]{0.25}", "1/2 * x^2 * 3 < 0.25^(1/3)"),
        (r"-x^2 \le x(1-x)", "-x^2 <= x * (1 - x)"),
        (r"|\langle \mathbf{x}, y\rangle| \le \|\mathbf{x}\|_2 \lVert y \rVert", "abs(dot(x, y)) <= norm(x) * norm(y)"),
        (r"\|x\|_\infty \le ||A||_F + \|x\|_{1}^2", "norm(x, inf) <= frobenius(A) + norm(x, 1)^2"),
        (r"|ab| \le 2|a||b|", "abs(a * b) <= 2 * abs(a) * abs(b)"),
        (r"| |a| - 2|b| | \le 2|a|", "abs(abs(a) - 2 * abs(b)) <= 2 * abs(a)"),
        (r"\sum_{t=1}^n x_t^2 = \|x\|^2", "sum(x[t]^2 for t in 1..n) = norm(x)^2"),
        (r"\max_{i \in [n]} x_{i+1} \ne \min\{a, b\}", "max(x(i + 1) for i in 1..n) != min(a, b)"),
        (r"W_K + x_0 = \hat{y}' + \lambda_{\max} + x^*", "W_K + x_0 = y_hat_prime + lambda_max + x_star"),
        (r"\sin^2 x + \ln 2t \overset{(a)}{=} e^{-x}", "sin(x)^2 + log(2 * t) = exp(-x)"),
        (r"x^\top A x \ge \operatorname{ReLU}(t)", "dot(x @ A, x) >= relu(t)"),
        (r"\mathrm{tr}(A^{-1} B^T) = 1", "trace(inv(A) @ transpose(B)) = 1"),
        (
            r"\int_0^\infty e^{-t}\,dt = \binom{n}{k} k!",
            "integral(exp(-t) for t in (0, inf)) = binomial(n, k) * factorial(k)",
        ),
        (r"\lfloor x \rfloor \le x \quad \text{for all } x", "floor(x) <= x"),
        (r"a_1 + a_2 + \dots + a_n \ge 0", "sum(a(k) for k in 1..n) >= 0"),
        (r"a = b + \dots + c", None),
        (r"\sin^{-1} x = 1", None),
        (r"i = 1, \dots, n", None),
        (r"\mathbb{E}[X] = 0", None),
        (r"f_k(t) = 1", None),
        (r"\delta = O(\varepsilon)", None),
        (r"\|\phi\|_{L^1} \le 1", None),
        ("(" * 900 + "x" + ")" * 900 + "= 1", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_formula_is_read_or_declined(imported, latex, formula):
    text = imported(rf"\begin{{lemma}}\[{latex}\]\end{{lemma}}").text
    assert clauses(text, "show") == ([formula] if formula else [])


def test_definitions_that_double_a_formula_are_not_unfolded_without_end(imported):
    lets = "".join(f"Let $a_{{{k + 1}}} = a_{{{k}}} a_{{{k}}} + a_{{{k}}}$. " for k in range(40))
    text = imported(rf"\begin{{lemma}}{lets} Then \[ a_{{40}} \le 2 a_{{39}} \]\end{{lemma}}").text
    assert "This formula is not drafted" in text


@pytest.mark.parametrize(
    ("domain", "latex", "formula"),
    [
        (r"\mathbb{R}^n", r"x \cdot y \le \|x\| \cdot \|y\|", "dot(x, y) <= norm(x) * norm(y)"),
        (r"\mathbb{R}^3", r"|2 x \cdot (x + y)| \ge 0", "abs(dot(2 * x, x + y)) >= 0"),
        (r"\mathbb{R}", r"2 \times x \cdot y \le |x|^2 + y^2", "2 * x * y <= abs(x)^2 + y^2"),
        (r"\mathbb{R}^3", r"x \cdot (x \times y) = 0", None),
        (r"\mathbb{R}^n", r"|x + y| \le |x| + |y|", None),
    ],
)
def test_products_and_bars_of_vectors_are_never_read_entry_by_entry(imported, domain, latex, formula):
    text = imported(rf"\begin{{lemma}}Let $x, y \in {domain}$. Then \[{latex}\]\end{{lemma}}").text
    assert clauses(text, "show") == ([formula] if formula else [])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"For all $x > 0$, $x \ge 0$.", ["assume", "show"]),
        (r"Suppose that \[x > 0.\] Then \[x \ge 0\] where $c < 1$.", ["assume", "assume", "show"]),
        (r"For $x > 0$ \[x \ge 0.\]", ["assume", "show"]),
        (r"Let $a$ be a vector with distinct entries and \[\delta \ge 3.\] Then it works.", ["assume"]),
        (r"Set $c > 0$. There exists an $x$ such that $x^2 < c$.", ["assume"]),
    ],
)
def test_the_words_around_a_formula_tell_its_role(imported, text, words):
    assert re.findall("# (assume|show)", imported(rf"\begin{{lemma}}{text}\end{{lemma}}").text) == words


def test_domains_and_products_are_read(run):
    text = run(str(PAPERS / "drafts.tex")).text
    assert {"d in size", "W in real^(d, d)", "x in real^d"} <= set(clauses(text, "given"))
    shown = ["norm(W @ x)^2 >= 0", "norm(x)^2 >= 0", "c_1 * (sqrt(d) * delta)^alpha >= 0", "x^2 > 0"]
    assert clauses(text, "show") == shown
    assert text.count("is not drafted") == 6


def test_drafts_run_once_uncommented(imported):
    result = imported(r"""
        \begin{lemma}\label{square} Let $t \in \mathbb{R}$. Then $t^2 \ge 0$. \end{lemma}
        \begin{lemma}\label{means} Let $a, b > 0$. Then $a^2 + b^2 \ge 2ab$. \end{lemma}
        \begin{proof} Put $c = a - b$. By Lemma \ref{square}, we have
        \begin{align*} a^2 + b^2 &= c^2 + 2ab \nonumber \\[2pt] &\ge 2ab \\ &\quad + 0. \end{align*}\end{proof}""")
    assert clauses(result.text, "let") == ["c = a - b"]
    assert clauses(result.text, "uses") == ["means_step_1, means_step_2", "square", "square"]
    results = lemmacheck.check(uncommented(result.text), timeout=60, jobs=1, cache=False)
    assert [(r.name, r.verdict) for r in results] == [
        (name, "proved") for name in ("square", "means", "means_step_1", "means_step_2")
    ]
