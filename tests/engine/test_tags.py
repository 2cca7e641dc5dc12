"""A fact's tags decide its use: a new one serves every kind of goal, with no Python."""

import pytest

from lemmacheck.checkers import facts
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.certifying import Lemma, certify
from lemmacheck.checkers.engine import index
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.search import Hints, Search
from lemmacheck.checkers.facts import catalogue
from lemmacheck.checkers.kernel import library, rules
from lemmacheck.checkers.kernel.library import Passage
from lemmacheck.checkers.proving import prove
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.cli.prove_facts import catalogue_text

NEW_FACT = """
cited det_of_skew "A skew-symmetric matrix has no negative determinant"
  note "tags: sign"
  given n in size
  given A in real^(n, n)
  assume transpose(A) = -A
  show det(A) >= 0
"""
GIVEN = "given n in size\ngiven A in real^(n, n)\nassume transpose(A) = -A\n"
CLAIMS = {
    "definedness": "show sqrt(det(A)) >= 0",
    "polynomials": "given t in real\nshow det(A) * t^2 + 1 > 0",
    "sums": "given x in real^n\nshow sum(det(A) * x[i]^2 for i in 1..n) >= 0",
    "elementary functions": "show atan(det(A)) >= det(A) - det(A)^3 / 3",
    "limits": "given t in real\nshow exp(-(1 + det(A)) * t) -> 0 as t -> inf",
    "unknown functions": "given f in real -> real\nassume f is increasing\nshow f(0) <= f(det(A))",
}


@pytest.fixture
def with_new_fact(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(library.sources(), "det_of_skew", Passage("cited", "det_of_skew", "matrices.claims", 1, NEW_FACT))
        index.build()
        yield
    index.build()


@pytest.mark.parametrize("subject", CLAIMS)
def test_a_new_fact_serves(subject, with_new_fact):
    problem = parse_problem(f"claim c\n{GIVEN}{CLAIMS[subject]}")
    with room_to_recurse():
        theorem = prove(lower(problem).proved(), Budget.of(60, 1))
    assert "det_of_skew" in certify(problem, "proved", theorem).judgement.axioms


@pytest.mark.parametrize("name", [name for name in library.problems() if facts.tags(name)])
def test_every_tag_is_known_and_fits_its_fact(name):
    assert [tag for tag in facts.tags(name) if not index.suits(tag, facts.theorem(name))] == []


def test_the_stored_catalogue_is_what_make_facts_writes():
    assert catalogue.PATH.read_text(encoding="utf-8") == catalogue_text()


#: A lemma that no rule knows, and a claim that needs it.
USED = {
    "at a compound term": (
        "given x in (0, inf)\nshow gamma(x) >= 0.88",
        "given a, b in (0, inf)\nshow gamma(a * b + exp(a)) + gamma(a / b) >= 1.76",
    ),
    "under a sum": (
        "given x in (0, inf)\nshow gamma(x) >= 0.88",
        "given n in size\ngiven v in real^n\nshow sum(gamma(v[i]^2 + 1/i) for i in 1..n) >= 0.88 * n",
    ),
    "under a maximum": (
        "given x in [1, 2]\nshow gamma(x) <= 1",
        "given n in size\ngiven v in [0, 1]^n\nshow max(gamma(1 + v[i]^2) for i in 1..n) <= 1",
    ),
    "under a quantifier": (
        "given x in (0, inf)\nshow gamma(x) >= 0.88",
        "show forall t in real: gamma(exp(t)) > 0.8",
    ),
    "as a value": (
        "given r in (0, inf)\nshow integral(x / (exp(r * x) - 1) for x in (0, inf)) = pi^2 / (6 * r^2)",
        "given s in real\nshow integral(x / (exp(exp(s) * x) - 1) for x in (0, inf)) <= 2 * exp(-2 * s)",
    ),
    "as a closure": (
        "given f in real -> real\nassume f is convex\nshow f is continuous",
        "given g, h in real -> real\nassume g is convex and h is convex\nshow (x => max(g(x), h(x))) is continuous",
    ),
}


@pytest.mark.parametrize("where", USED)
def test_a_used_lemma_applies(where):
    used, problem = (parse_problem(f"claim {name}\n{text}") for name, text in zip("uc", USED[where], strict=True))
    lemma = Lemma(used, lower(used).as_lemma, None)
    search = Search(Hints(lemmas=[rules.premise(lemma.formula)]))
    with room_to_recurse():
        theorem = search.run(Goal(search.context(), lower(problem).proved()), Budget.of(20, 1))
    assert certify(problem, "proved", theorem, lemmas=[lemma]).judgement.assumes == ("u",)
