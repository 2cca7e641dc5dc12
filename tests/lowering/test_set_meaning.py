"""What sets, their sizes and the norms of functions mean, and how their misuse is reported."""

import pytest

from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_expression, parse_problem


def lowered(conclusion, given=""):
    return lower(parse_problem(f"lemma it\n{given and 'given ' + given}\nshow {conclusion}"))


@pytest.mark.parametrize(
    "truth",
    [
        "len({[0], [1], [0]}) = 2 and [1] in {[0], [1]} and [2] not in {[0], [1]}",
        "{k^2 for k in -1..1} = {0, 1} and {k for k in 1..4 if k > 2} != {3}",
        "len(union({1, 2}, {2, 3})) = 3 and len(intersection(1..10, interval(2.5, 4))) = 2",
        "3/2 in union(1..2, interval(1, 2)) and 3/2 not in union(1..2, 1..2)",
        "len(5..4) = 0 and len((0..2)^7) = 3^7 and len({k in 1..100: mod(k, 7) = 0}) = 14",
        "{1, 2} in subsets(1..3) and {1, 4} not in subsets(1..3) and {1} is finite",
        "len(if 1 < 2 then {1} else {1, 2}) = 1",
        "covering({[0], [1], [2]}, 1, 2) = 1 and covering({0, 2}, 1, 2) = 2 and covering({k in 1..3: k > 3}, 1, 2) = 0",
        "covering({[0, 0], [1, 1]}, 1, inf) = 1 and covering({[0, 0], [1, 1]}, 1, 1) = 2",
        "covering({0, 1}, 1, (x, y) => 2) = inf",
        "sup_norm(x => [x, -2*x], 1..3) = 6 and sup_norm(x => -x, 1..100) = 100",
        "((x => x + 1) ∘ (x => 2*x))(3) = 7 and (2*sqrt - abs)(4) = 0",
        "(abs / len({1, 2}))(4) = 2 and (len({1, 2}) * abs)(4) = 8 and len({1}) + [1, 2] = [2, 3]",
        "inf not in intersection([0, inf], real) and inf in intersection([0, inf], [1, inf])",
        "complex(0, 1) in {complex(0, k) for k in 1..3} and complex(0, 1) in union({complex(0, 1)}, {2})",
        "spectrum([[1, 0], [0, 2]]) = {1, 2} and len(intersection(spectrum([[0, 1], [-1, 0]]), real)) = 0",
    ],
)
def test_it_evaluates_to_true(truth):
    assert decide(lowered(truth).proved()) is True


@pytest.mark.parametrize(
    "claim",
    [
        "covering({1}, 0, 2) = 1",
        "sup_norm(x => 1/x, 0..1) = 1",
        "modulus(abs, -1, real) = 0",
        "len({1/k for k in 0..1}) = 1",
    ],
)
def test_it_has_no_value(claim):
    assert decide(lowered(claim).ill_defined(0)) is True


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("len({[0], [0, 1]}) = 2", "one shape"),
        ("len(union(real, real^2)) = 2", "one shape"),
        ("len({ones(n) for n in size}) = 2", "changes from member to member"),
        ("measure(real -> real) = 0", "numbers or of arrays"),
        ("measure([0, inf]) = 0", "may be inf"),
        ("covering(real -> real, 1, 2) = 0", "a norm measures"),
        ("covering(real^(2, 2), 1, inf) = 0", "several p-norms"),
        ("lp_norm(abs, inf, real) = 0", "finite p"),
        ("abs is holder(2, 1)", "two ways"),
        ("sup_norm(abs, 3) = 0", "expected a set"),
        ("3 is compact", "property of sets"),
        ("(x => x) = (x => x)", "declared domain"),
        ("|{1}| = 1", "len"),
        ("len(real^(2×3)) = inf", "two ways"),
        ("measure([0, 1]^(2×3)) = 1", "two ways"),
        ("(size => 0 in size)({0})", "built-in domain"),
        ("forall Size in subsets(int): 0 in Size", "built-in domain"),
        ("len(groups(4)) = 2 and (exists G in groups(4): G[2, 2] = 1)", "all their tables"),
        ("prob(G is abelian for G in groups(4)) = 1", "all their tables"),
    ],
)
def test_misuse_is_an_input_error(claim, message):
    with pytest.raises(InputError, match=message):
        lowered(claim)


def test_a_set_is_not_defined_under_the_name_of_a_domain():
    with pytest.raises(InputError, match="built-in domain"):
        parse_problem("def simplex(d) = cube(d)\ndef cube(d) = interval(0, 1)^d\nlemma it\nshow [0, 0] in simplex(2)")


@pytest.mark.parametrize("given", ["S in subsets([0, inf])", "F in subsets(nat -> int) -> real"])
def test_a_set_that_the_core_lacks_is_unsupported(given):
    assert lowered("forall T in subsets([0, inf]): T = T", given).unsupported


def test_a_member_of_a_family_is_lowered_alike_each_time():
    first, second = (lowered("f(1) <= 0", "f in {x => w*x for w in real}").proved() for _ in range(2))
    assert first is second


def test_a_witness_that_equals_a_member_on_numbers_is_not_called_on_vectors():
    problem = parse_problem("lemma it\ngiven f in {x => a*norm(x) for a in [0, 1]}\nshow f([1, 1]) < 2")
    with pytest.raises(InputError, match="expected a number"):
        lower(problem, {"f": parse_expression("x => norm(x, 1)")})


def test_a_family_of_functions_of_vectors_may_be_narrowed():
    assert not lowered("f([1, 1]) = 0", "f in {g in {x => a*x[1] for a in real}: g([1, 0]) = 0}").unsupported
