from fractions import Fraction
from functools import reduce

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lemmacheck.claims import syntax as s
from lemmacheck.claims.syntax.grammar import BINARY_LEVELS
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_domain, parse_expression
from lemmacheck.claims.syntax.traversal import children, free_names, rewrite, walk

NAMES = ["x", "n", "e", "x'", "δ", "As", "In", "step", "size", "O", "sum"]


class Trees:
    """Random trees of every kind of node, from a source that Hypothesis controls and shrinks."""

    def __init__(self, random):
        self.pick = random.choice

    def some(self, make, depth, most=2):
        return tuple(make(depth) for _ in range(self.pick(range(1, most + 1))))

    def names(self):
        first = self.pick(NAMES)
        return self.pick([(first,), (first, "y")])

    def bindings(self, depth):
        shared = self.domain(depth)
        return tuple(s.Binding(name, shared if self.pick([0, 1]) else self.domain(depth)) for name in self.names())

    def range(self, depth):
        return s.Range(self.term(depth), self.term(depth))

    def domain(self, depth):
        if depth <= 0:
            return s.NamedDomain("real")
        d, term, pick = depth - 1, self.term, self.pick
        kinds = [
            lambda: s.NamedDomain("simplex", (term(d),)),
            lambda: s.Interval(term(d), term(d), pick([True, False]), pick([True, False])),
            lambda: self.range(d),
            lambda: s.FiniteSet(self.some(term, d)),
            lambda: s.Subset(self.bindings(d)[0], term(d)),
            lambda: s.Image(s.Call(s.Name("f"), (term(d),)), self.bindings(d), pick([None, term(d)])),
            lambda: s.Members(s.Call(s.Name("cube"), (term(d),))),
            lambda: s.Power(self.domain(d), self.some(term, d)),
            lambda: s.Arrow(self.domain(d), self.domain(d)),
        ]
        return pick(kinds)()

    def term(self, depth):
        d, term, pick = depth - 1, self.term, self.pick
        leaves = [
            lambda: s.Name(pick(NAMES)),
            lambda: s.Number(Fraction(text := pick(["1", "2", "0.5", ".5", "1e-3"])), text),
        ]
        arithmetic = [
            lambda: s.Binary(pick("/^*-"), term(d), term(d)),
            lambda: s.Unary(pick(["-", "not"]), term(d)),
            lambda: s.Bars(pick(["abs", "norm"]), term(d)),
            lambda: s.Binary(pick(list(BINARY_LEVELS)), term(d), term(d)),
        ]
        others = [
            lambda: s.Text(pick(["", "a # b", 'say "x"', "“x”"])),
            lambda: s.Comparison(sides := (term(d), *self.some(term, d)), ("<", "!=")[: len(sides) - 1]),
            lambda: s.Member(term(d), self.domain(d)),
            lambda: s.Property(term(d), "lipschitz", pick([(), (term(d),)]), pick([None, self.domain(d)])),
            lambda: s.Call(pick([s.Name("f"), s.Lambda(("x",), term(d))]), self.some(term, d)),
            lambda: s.Index(pick([s.Name("v"), s.Unary("-", term(d))]), self.some(pick([term, self.range]), d)),
            lambda: s.Vector(self.some(term, d)),
            lambda: s.Comprehension(term(d), self.bindings(d)[0]),
            lambda: s.Binder(pick(["sum", "inf"]), term(d), self.bindings(d), pick([None, term(d)])),
            lambda: s.Quantifier(pick(["forall", "exists"]), self.bindings(d), term(d)),
            lambda: s.Conditional(term(d), term(d), term(d)),
            lambda: s.Lambda(self.names(), term(d)),
            lambda: s.Limit(term(d), pick(["->", "O", "Theta"]), term(d), pick(NAMES), term(d), pick(["", "+", "-"])),
        ]
        return pick(leaves if depth <= 0 else leaves + 3 * arithmetic + others)()


@settings(max_examples=300, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.randoms(use_true_random=False))
def test_printed_trees_read_back_equal(random):
    term, domain = Trees(random).term(4), Trees(random).domain(3)
    assert parse_expression(show(term)) == term
    assert parse_domain(show(domain)) == domain


@pytest.mark.parametrize(
    "text",
    [
        "a - (b - c) + d * (a + 1)",
        "-1/2 * x^2 + (-x)^2 + abs(x)^(-1/2)",
        "(a^b)^c + a^b^c + x^(-1) / 2 + x^1 / 2",
        "(a implies b) implies forall x, y in real, z in [x, y): not a or b",
        "(forall x in real: a) and b",
        "x => if x = 0 then 0 else 1e-3",
        "|(|x|)| + ‖x - y‖^2",
        "2 * x · (y × z)",
        "A[:, j] + A[1..2, :][s]",
        "f in (1..3)^k -> real^(n + 1)",
        "f ∘ g in networks(real^(m, n), real, relu, w, L)",
        "len({f(x) for x in S if x > 0}) + measure((0, 1]^d) + len((1..n)^d) + len(1..n)",
        "exists w in size: w ≲[d, K] n and n ≳ 1",
        "expectation(x * y for x ~ mu for y ~ normal(x, 1) for i in 1..n)",
    ],
)
def test_plain_text_prints_as_itself(text):
    assert show(parse_expression(text)) == text


@pytest.mark.parametrize(
    ("value", "text"), [(3, "3^x"), (Fraction(1, 40), "0.025^x"), (Fraction(1, 3), "(1/3)^x"), (-2, "(-2)^x")]
)
def test_a_number_prints_its_value_and_not_a_stale_spelling(value, text):
    assert show(s.Binary("^", s.Number(Fraction(value), "7"), s.Name("x"))) == text


def test_long_sums_built_by_code():
    def total(count):
        return reduce(lambda left, k: s.Binary("+", left, s.Name(f"x{k}")), range(count), s.Name("y"))

    assert parse_expression(show(total(150))) == total(150)
    assert len(free_names(parse_expression(show(rewrite(total(3000), lambda node: node))))) == 3001


@pytest.mark.parametrize(
    ("text", "free"),
    [
        ("sum(i * j * k for i in 1..j for j in 1..i if j < m)", "j k m"),
        ("forall x in [0, x]: x < y", "x y"),
        ("[i for i in 1..n][i]", "i n"),
        ("((x, y) => x + z)(y)", "y z"),
        ("y in {x in [a, 1]: x < b}", "a b y"),
        ("f(x) -> x + c as x -> a", "a c f"),
    ],
)
def test_free_names(text, free):
    assert free_names(parse_expression(text)) == set(free.split())


def test_walk_visits_parents_first():
    term = parse_expression("f(a, b + 1)")
    assert [show(node) for node in children(term)] == ["f", "a", "b + 1"]
    assert [show(node) for node in walk(term)] == ["f(a, b + 1)", "f", "a", "b + 1", "b", "1"]


def test_rewrite_works_from_the_leaves_up_and_keeps_places():
    def simplify(node):
        if node == s.Name("a"):
            return s.Name("b")
        return node.left if isinstance(node, s.Binary) and node.left == node.right else node

    term = parse_expression("x < sum(a + b for i in 1..a)")
    assert show(rewrite(term, simplify)) == "x < sum(b for i in 1..b)"
    assert rewrite(term, simplify).place == term.place
    assert rewrite(term, lambda node: node) is term
