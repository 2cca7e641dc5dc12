"""The reader and its guards against false alarms, in floats alone."""

import random
import re
from pathlib import Path

import pytest

from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.formats.latex.derivations.consistency import Vocabulary
from lemmacheck.formats.latex.derivations.context import Context
from lemmacheck.formats.latex.derivations.links import links
from lemmacheck.formats.latex.derivations.proposals import propose
from lemmacheck.formats.latex.expanding import expand
from lemmacheck.formats.latex.folders import Folder
from lemmacheck.formats.latex.maths.typesetting import typeset
from lemmacheck.formats.latex.outline import Paper, outline

#: One paper a line. In each, <<right|wrong>> is a slip to plant.
SLIPS = (Path(__file__).parent / "slips.tex").read_text(encoding="utf-8").splitlines()


def proposals(text):
    """Of the links, and of any definition with a lead. Every claim must be well typed."""
    source = expand(Folder("main.tex", lambda name: text.encode() if name == "main.tex" else None, lambda _: []))
    context = Context(source.text, outline(source))
    found = [(link, propose(link, Vocabulary(context))) for link in links(context)]
    for claim in (claim for _, each in found for claim in (each.claim, each.repaired) if claim):
        lower(parse_problem("\n".join(["step a", *claim.clauses, *[f"witness {claim.witness}"] * bool(claim.witness)])))
    for passage in context.passages:
        typeset(passage.tokens)
    return [each for link, each in found if not link.is_stipulated or each.clash or each.stranger]


def alarms(text):
    return [each for each in proposals(text) if each.is_suspect or each.clash or each.stranger]


@pytest.mark.parametrize("paper", SLIPS, ids=range(1, len(SLIPS) + 1))
def test_a_planted_slip_is_suspected_and_the_right_text_is_not(paper):
    right, wrong = (re.sub(r"<<(.*?)\|(.*?)>>", rf"\{group}", paper) for group in (1, 2))
    assert alarms(right) == []
    assert alarms(wrong) != []


@pytest.mark.parametrize(
    "paper",
    [
        r"\[ 3p + q \le K_2 p \]",
        r"\[ \max\{a, b\} + c \le a + c \]",
        r"\[ 2 C \sqrt{n} + C \le C \sqrt{n} \]",
        r"\[ |\phi(x, y) - xy| \le 24 N^{-L} \]",
        r"\[ \eta^2 \|g\|^2 + a \le \eta \|g\|^2 + a \]",
        r"\[ \|U x - U y\|_2^2 = \|x - y\|_2^2 \]",
        r"\[ x^\top P^2 x + x^\top P y = x^\top P (x + y) \]",
        r"\[ (A + B)^2 x = A^2 x + 2 A B x + B^2 x \]",
        r"\[ \|A\|^2 + \|B\|^2 = \mathrm{tr}(A^\top A + B^\top B) \]",
        r"\[ \mathbb{E}\|a + b\|^2 = \mathbb{E}\|a\|^2 + \mathbb{E}\|b\|^2 \]",
        r"\[ (a + ib)(a - ib) = a^2 + b^2 \]",
        r"\[ O(t^2) + t O(t) + 2 a = O(t^2) + 2 a \]",
        r"\[ \mathbb{E}[x^\top A x] = \mathrm{tr}(A) \]",
        r"\[ \sum_{p=1}^n w_{pq} = \sum_{q=1}^n w_{pq} \]",
        r"\[ |\mathrm{tr}(A - B)| = \|A - B\|_* \]",
        r"\[ 2^{10} = 1,024 \] \[ 2^{10} = 1{,}024 \] \[ 1/3 = 0.333 \]",
        r"Let $a, b > 0$ with $a + b = 1$. We have \[ a^2 + b^2 = a + b - 2 a b. \]",
        r"\[ 1/2n + 1/2n = 1/n \]",
        r"Let $u, v \in \mathbb{R}^3$. We get \[ \|u \times v\|^2 = \|u\|^2 \|v\|^2 - (u \cdot v)^2. \]",
        r"\[ \sum_{t=1}^n x_t \|v\|^2 = \sum_{t=1}^n x_t \]",
        r"\[ \lambda_{\max}(A^\top A) + c = \|A\|_2^2 + c \]",
        r"Let \[ y = 2 a + 3 b + c. \] In the other case, \[ y = 2 a - 3 b + c. \]",
        r"We get $a + b \le 2 c$. With more care, \[ a + b \le c. \]",
        r"Suppose that \[ (a + b)^2 = a^2 - 2ab + b^2. \]",
        r"With $\delta > 0$, we get \[ 2 \delta < \delta, \] a contradiction.",
        r"Let $A \in \mathbb{R}^{m \times n}$ and $x \in \mathbb{R}^m$, where $m = n$. We get \[ \|A x\| \ge 0. \]",
    ],
)
def test_what_the_text_may_explain_is_no_alarm(paper):
    assert alarms(paper) == []


@pytest.mark.parametrize(
    ("link", "reading"),
    [
        (r"\pi^2 \pi^{1/2} = \pi^{5/2}", "pi^2 * pi^(1/2) = pi^(5/2)"),
        (r"\prod_{i=1}^n a_i b_i = \prod_{i=1}^n a_i \prod_{i=1}^n b_i", "= prod(a(i) for i in 1..n) * prod(b(i)"),
        (r"\prod_{i=1}^n \frac{a_i}{b_i} = \prod_{i=1}^n a_i / \prod_{j=1}^n b_j", "for i in 1..n) / prod(b(j)"),
        (r"\prod_{i=1}^n (2 a_i) = \prod_{i=1}^n a_i \cdot 2^n", "for i in 1..n) * 2^n"),
        (r"\log 1/\delta + \log 2 = \log 2/\delta", "log(1 / delta) + log(2) = log(2 / delta)"),
        (r"2 \log n / m = \frac{\log n^2}{m}", "2 * (log(n) / m)"),
        (r".5 + 0{,}25 + 1{,}000 > 999", "0.5 + 0.25 + 1000"),
        (r"\sum_{k=1,2,\dots,4} k = 10", "for k in 1..4"),
        (r"1e-3 \cdot 2e3 = 2", "1/1000 * 2000 = 2"),
        (r"2 (e - 1) = 2e-2", "2 * e - 2"),
    ],
)
def test_a_true_link_is_read_as_it_is_meant(link, reading):
    (found,) = proposals(rf"We have \[ {link} \]")
    assert not found.is_suspect
    assert reading in found.claim.clauses[-1]


@pytest.mark.parametrize(
    "link",
    [
        r"\sum_{k=1,3,\dots,7} k = 16",
        r"5!! = 15",
        r"10 000 = 10^4",
        r"0,5 + 0,5 = 1",
        r"3 + 4 = 2 \quad (\text{mod } 5)",
        r"|\{1\}| + |\{5\}| = 2",
        r"\max_{0 \le t \le 1} t (1 - t) = 1/4",
        r"1/3 = 0.\overline3",
        r"1/3 = 0.(3)",
        r"6 : 2 = 3",
        r"3 = 6 : 2",
        r"\sum_{i=1}^{3}{}' i = 5.5",
        r"\infty + 1 = \infty",
    ],
)
def test_notation_that_is_not_read_is_not_misread(link):
    assert [found.claim for found in proposals(rf"We have \[ {link} \]")] == [None]


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (r"\log 8 = 3", r"\ln 8 = 3"),
        (r"\log 100 = 2", r"\log 100 = 3"),
        (r"\log 8 = \ln 8 / \ln 2", r"\log(1 + t) \ge t"),
        (r"\log 16/2 = 3", r"\log(ab) = \log a - \log b"),
        (r"2\frac12 = 2.5", r"2\frac12 = 3.5"),
        (r"5e-3 = 0.005", r"1e-3 = 1/100"),
        (r"[2.5] = 2", r"[2.5] = 3"),
        (r"\{2.5\} = 0.5", r"\{2.5\} = 1.5"),
    ],
)
def test_a_rare_meaning_excuses_a_link_but_proves_none(true, false):
    assert [(found.is_read, found.claim) for found in proposals(rf"We have \[ {true} \]")] == [(True, None)]
    assert alarms(rf"We have \[ {false} \]") != []


@pytest.mark.parametrize(
    "opening", [r"\forall a, b", r"\forall a > 0, b > 0", r"a \in S", r"\text{Claim}", r"\text{(i)}"]
)
def test_a_colon_that_introduces_a_link_hides_no_slip(opening):
    assert alarms(rf"We have \[ {opening} : (a - b)^2 = a^2 - 4ab + b^2 \]") != []


def test_a_colon_that_ends_a_link_hides_no_slip():
    assert alarms(r"We have \[ (a - b)^2 = a^2 - 4ab + b^2 : \]") != []


def test_a_declared_size_has_no_rare_meaning():
    (found,) = proposals(r"Let $x, y \in \mathbb{R}^{\lceil \log n \rceil}$. We get \[ \|x + y\| \le \|x\| + \|y\| \]")
    assert found.claim.clauses[-1] == "show norm(x + y) <= norm(x) + norm(y)"


def test_the_edit_names_the_slip():
    (found,) = alarms(r"\[ (a - b)^2 = a^2 - 4ab + b^2 \]")
    assert found.edit == "4 a b becomes 2 a b, on the right"
    assert found.repaired.clauses[-1] == "show (a - b)^2 = a^2 - 2 * a * b + b^2"


def test_sizes_that_cannot_agree():
    (found,) = alarms(r"Let $W \in \mathbb{R}^{m \times n}$ and $x \in \mathbb{R}^m$. Define \[ y = W x. \]")
    assert found.clash == "the sizes n and m would have to agree: W is m × n, x is m"


def test_a_symbol_that_is_never_introduced():
    paper = r"Let $R$ be the radius and $L$ the depth. The number of cells is \[ G = (2 R / g)^L. \]"
    assert [each.stranger for each in alarms(paper)] == ["g"]
    assert alarms(paper + r" Here $g$ is the side of a cell.") == []


@pytest.mark.parametrize(
    ("display", "count"),
    [
        (r"a + 1 &= 1 + a & b + 1 &= 1 + b \\ c + 1 &= 1 + c", 3),
        (r"2 (a + b) &= 2 \Big( a \\ &\quad + b \Big) \quad \text{for } a > 0 \\ &= \underbrace{2a}_{=c} + 2b", 2),
        (r"a + a &\overset{(i)}{=} 2a && \text{by (3)} \\ &= a + a, \\ -b + b &= 0", 3),
    ],
)
def test_rows_and_columns_make_links(display, count):
    found = proposals(rf"\begin{{align}}{display}\end{{align}}")
    assert [bool(each.claim and not each.is_suspect) for each in found] == [True] * count


def test_what_a_proof_is_to_show_does_not_prove_it():
    found = proposals(
        r"\begin{lemma}We have $f(x) + 1 = g(y)$.\end{lemma}\begin{proof}So \[f(x) + 1 = g(y).\]\end{proof}"
    )
    assert [(each.is_read, each.claim) for each in found] == [(True, None)]


def test_a_special_case_is_never_offered_as_a_proof():
    (found,) = proposals(r"\[ \|A^{1/2} B x\| = \|B A^{1/2} x\| \]")
    assert (found.is_read, found.claim) == (True, None)


@pytest.mark.parametrize("opening", ["f(", r"\log(", r"\mathbb{E}[", r"x^{(", r"\sum_i (", r"\frac{1}{"])
@pytest.mark.parametrize("depth", [18, 35, 500])
def test_deep_nesting_costs_one_link(opening, depth):
    closing = "".join({"(": ")", "[": "]", "{": "}"}[c] for c in reversed(re.sub(r"\{\w\}|[^(\[{]", "", opening)))
    found = proposals(rf"\[ {opening * depth} a + b {closing * depth} \le 1 + c \] \[ 1 + 1 = 2 \]")
    assert (len(found), bool(found[1].claim)) == (2, True)


def test_an_endless_chain_is_cut_short():
    assert len(list(links(Context(r"\[" + "a + 1 = " * 1000 + r"a \]", Paper())))) == 200


def test_broken_maths_never_crashes():
    pieces = r"""x y A n i 1 2 0.5 + - = = \le ^ _ { } ( ) [ ] | \| , & \\ ' ! / \frac \sqrt \sum _{i=1}^n \int dx
        \max \log \mathbb{E} \hat \left \right \langle \rangle \dots \top \nabla \partial \text{if} \binom \infty I
        \begin{cases} \end{cases} \begin{pmatrix} \end{pmatrix} \over \vee O \mathbb{P} \in \quad \foo""".split()  # noqa: SIM905
    chance = random.Random(0)
    for _ in range(100):
        sides = (" ".join(chance.choices(pieces, k=chance.randint(1, 7))) for _ in range(2))
        assert proposals(r"\[ 1 + 1 = 2 \] and \[ {} = {} \]".format(*sides))[0].claim
