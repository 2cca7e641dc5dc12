"""A paper's LaTeX, as our Markdown writes it again."""

import pytest

from lemmacheck.reports.appendix import markdown, quotes
from lemmacheck.reports.appendix.document import Document
from lemmacheck.reports.typesetting import plain


def typeset(source):
    return markdown.write(Document("", tuple(quotes.passage(source)))).strip()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"x_\mathbf{s}^2", r"x_{\mathbf{s}}^{2}"),
        (r"\frac12 \leq \sqrt[3]{x'}", r"\frac{1}{2}\le{}^{3}\sqrt{x^{\prime}}"),
        (r"x^23", r"x^{2}3"),
        (r"{\lambda_k}^t", r"{\lambda_{k}}^{t}"),
        (r"\|W\|_F \in \{0, 1\}", r"\lVert W\rVert_{F}\in\lbrace0,1\rbrace"),
        (r"P(A|B) * \big[a\big)", r"P(A\vert B)\ast\lbrack a)"),
        (r"\left. f \right|_0", r"f\rvert_{0}"),
        (r"\hat\theta \in \mathbb R^d", r"{\hat{\theta}}\in\mathbb{R}^{d}"),
        (r"\operatorname{tr} {\bf A} A", r"\mathop{\mathrm{tr}}\nolimits\mathbf{A}A"),
        (r"a \not\in S \not\subset T", r"a\notin S\unicode{91}\text{…}\unicode{93}T"),
        (r"1 \text{ if $x>0$}", r"1\ \text{if}\ x\gt0"),
        (r"\begin{pmatrix}a&b\\c\end{pmatrix}", r"\left(\begin{array}{cc}a&b\cr c&\end{array}\right)"),
        (r"\input{x} \label{y}", r"\unicode{91}\text{…}\unicode{93}x"),
        ("{" * 500 + "x", r"\unicode{91}\text{…}\unicode{93}"),
    ],
)
def test_formulas(source, expected):
    assert typeset(rf"\({source}\)").replace(" ", "") == f"${expected}$".replace(" ", "")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"the \emph{least} $n$, by Lemma~\ref{a}\label{b}.", r"the *least* $n$, by Lemma \[…\]."),
        (r"{\bf H\"older}'s ``bound'' \& 5\%", "**Hölder**'s “bound” &amp; 5%"),
        (r"so \begin{align*} a &= b \\ &< c \nonumber \end{align*} holds", "so\n\n$$a=b$$\n\n$$\\lt c$$\n\nholds"),
        (r"\begin{enumerate}[(i)] \item $a$ \item b \end{enumerate} c", "1. $a$\n2. b\n\nc"),
        (r"$a$$b$", "$a$ $b$"),
        (r"\write18{rm x} \input{y} z", r"\[…\]18rm x \[…\] z"),
        ("{0, 1} costs $5 and $6, ~100% a--b", r"{0, 1} costs `$`5 and `$`6, \~100% a–b"),
    ],
)
def test_text(source, expected):
    assert typeset(source) == expected


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"The $L^p$ error is $\le \frac{\varepsilon}{2n}$", "The L^p error is ≤ ε/(2n)"),
        (r"On $\mathbb{R}^d$, $f(x_{i+1}) > \sqrt{\delta}$", "On ℝ^d, f(x_(i+1)) > √δ"),
        (r"$\unknown{x}$ costs $5", r"$\unknown{x}$ costs $5"),
    ],
)
def test_a_title_reads_well_in_a_terminal(source, text):
    assert plain.title(source) == text
