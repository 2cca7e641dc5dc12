"""Classes of networks: what they mean, the rules that prove claims about them, and the search against such claims."""

import pytest
from engine_tools import is_proved, problem_of, searched

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.explaining import explanation
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.networks.members import Member
from lemmacheck.checkers.networks.membership import has_layout
from lemmacheck.checkers.notation import describe
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.counterexamples.search import Search

LINE = "networks(real, real, relu, "
GIVEN = "d, w in size; L in nat; B in [1, inf); f, g in networks(real^d, real, relu, w, L, B)"


@pytest.mark.parametrize(
    ("members", "hint"),
    [
        ("networks([0, 1], real, relu, 1, 1)", "write real or real"),
        ("networks(real, int, relu, 1, 1)", "write real or real"),
        ("networks(real^(2, 2), real, relu, 1, 1)", "write real or real"),
        ("networks(real, real, 2, 1, 1)", "x => term"),
        ("networks(real, real, relu, 1)", "language reference"),
    ],
)
def test_a_malformed_class_is_refused_with_a_way_out(members, hint):
    with pytest.raises(InputError) as refusal:
        lower(problem_of("", f"(x => 0) in {members}"))
    assert hint in refusal.value.hint


@pytest.mark.parametrize("sizes", ["relu, 0, 1", "relu, 3/2, 1", "relu, 1, -1", "relu, 1, 1/2"])
def test_sizes_are_whole_and_in_range(sizes):
    assert decide(lower(problem_of("", f"(x => 0) in networks(real, real, {sizes})")).stages[-1].defined) is False


def test_an_infinite_bound_is_none():
    assert len({lower(problem_of("", f"relu in {LINE}1, 1{bound})")).conclusion for bound in ("", ", inf")}) == 1


def test_a_membership_is_described_as_it_is_written():
    text = "(t => abs(t)) in networks(real, real, t => t^2, 2, 1, 3)"
    assert describe(lower(problem_of("", text)).conclusion).endswith(" in networks(real, real, t => t^2, 2, 1, 3)")


@pytest.mark.parametrize(
    ("formula", "space", "enough", "too_little"),
    [
        ("abs(x)", "real", "relu, 2, 1, 1", "relu, 1, 1"),
        ("max(0, 1 - abs(x))", "real", "relu, 3, 1", "relu, 2, 1"),
        ("if x < 1 then x else 2 * x - 1", "real", "relu, 2, 1", "relu, 2, 0"),
        ("4 * relu(x)", "real", "relu, 1, 1, 2", "relu, 1, 1, 3/2"),
        ("2 * tanh(x)", "real", "tanh, 2, 1, 1", "tanh, 1, 1, 1"),
        ("max(x)", "real^4", "relu, 6, 2", "relu, 6, 1"),
        ("x[1] * x[2]", "real^2", "t => t^2, 2, 1", "relu, 2, 1"),
        ("x", "real", "softplus, 2, 2", "sigmoid, 2, 2"),
    ],
)
def test_layouts(formula, space, enough, too_little):
    classes = (f"(x => {formula}) in networks({space}, real, {sizes})" for sizes in (enough, too_little))
    assert [has_layout(Member.of(lower(problem_of("", text)).conclusion)) for text in classes] == [True, False]


#: The givens, a conclusion with a gap, and what makes it true and false there.
CASES = {
    "sum": (GIVEN, "f + g in networks(real^d, real, relu, 2 * w, L, {})", "2 * B", "B"),
    "padding": (GIVEN, "f in networks(real^d, real, relu, w{}, L + 1)", " + 1", ""),
    "affine input": (GIVEN, "(x => f({})) in networks(real^d, real, relu, w, L, B)", "-x", "2 * x"),
    "long sum": (
        f"n, w in size; f in 1..n -> {LINE}w, 2)",
        f"(x => sum(f(i)(x) for i in 1..n)) in {LINE}{{}}, 2)",
        "n * w",
        "w",
    ),
    "open size": ("", f"exists w in 1..{{}}: abs in {LINE}w, 1)", "2", "1"),
    "a witness": ("", f"exists g in {LINE}1, 1): forall x in real: g(x) = {{}}(x)", "relu", "abs"),
    "slope": (GIVEN, "f is lipschitz(sqrt(d) * w^L * B^{})", "(L + 1)", "L"),
    "size": ("w in size; f in networks(real, real, tanh, w, 2, 1); x in real", "abs(f(x)) <= w{}", " + 1", ""),
    "continuity": ("L in nat; f in networks(real, real, {}, 3, L)", "f is continuous", "relu", "sign"),
    "weights": (f"f in {LINE}1, {{}}); x in real", "f(x) + f(-x) = 2 * f(0)", "0", "1"),
    "near points": ("", f"abs not in {LINE}{{}}, 1)", "1", "2"),
    "far points": ("", f"(x => x) not in {LINE}{{}}, 1)", "1", "2"),
    "odd part": ("w in size", "(x => max(x)) not in networks(real^{}, real, relu, w, 1)", "3", "2"),
}


@pytest.mark.parametrize("method", CASES)
def test_only_the_true_claim_is_proved(method):
    givens, conclusion, right, wrong = CASES[method]
    assert is_proved(problem_of(givens.format(right), conclusion.format(right)), 2)
    assert not is_proved(problem_of(givens.format(wrong), conclusion.format(wrong)), 0.1)


def test_the_weights_are_shown():
    _, theorem = searched(problem_of("", f"(x => 3 * relu(2 * x - 1) + 5) in {LINE}1, 1)"), 2)
    (words,) = explanation(theorem)
    assert "weights `[[2]]` and biases `[-1]`; the activation, then weights `[[3]]` and biases `[5]`" in words


def test_a_claim_about_a_class_falls_to_a_small_member():
    own = problem_of(f"w in size; L in nat; B in (0, inf); f in {LINE}w, L, B)", "abs(f(1) - f(0)) <= (w * B)^L")
    with room_to_recurse():
        assert Search(own, lower(own)).run(Budget.of(3, 1)).witness == {"w": "1", "L": "0", "B": "2", "f": "x => 2 * x"}
