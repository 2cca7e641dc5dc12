"""Each true statement is proved and replayed, and a false neighbour is not."""

import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.certifying import certify
from lemmacheck.checkers.kernel.theorem import steps
from lemmacheck.checkers.proving import prove
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import parse_problem


def axioms_of(givens, statement, seconds=30):
    """With the lemmas that it cites. None if there is no proof."""
    clauses = [*(f"given {given}" for given in givens.split(";") if given), f"show {statement}"]
    problem = parse_problem("\n".join(["claim example", *clauses]))
    with room_to_recurse():
        theorem = prove(lower(problem).proved(), Budget.of(seconds, 1))
        cited = theorem and {step.arguments[0] for step in steps(theorem) if step.rule == "fact"}
        return theorem and cited.union(certify(problem, "proved", theorem).judgement.axioms)


TRUE = [
    ("x in real", "(1 - cos(x))/x^2 -> 1/2 as x -> 0", "substitution_in_big_o"),
    ("x in (0, inf)", "x^x -> 1 as x -> 0+", "exp_of_divergent"),
    ("x in real", "x*sin(1/x) -> 0 as x -> 0", "bounded_arithmetic"),
    ("x in real", "atan(x) -> -pi/2 as x -> -inf", "atan_of_reciprocal"),
    ("x in real", "gelu(x) - x -> 0 as x -> inf", "erf_tail"),
    ("n in size", "factorial(n)/n^n -> 0 as n -> inf", "stirling_series"),
    ("n in size", "(-1)^n/n -> 0 as n -> inf", "size_of_power"),
    ("n in size", "sqrt(n + 1) - sqrt(n) = Theta(n^(-1/2)) as n -> inf", "squeeze"),
    ("a, b in real; R in (0, inf)", "log(exp(R*a) + exp(R*b))/R -> max(a, b) as R -> inf", "squeeze"),
    ("n in size", "sum(k^2 for k in 1..n) = Theta(n^3) as n -> inf", "telescoping_sum"),
    ("n in size", "sum(1/sqrt(k) for k in 1..n)/sqrt(n) -> 2 as n -> inf", "stolz_cesaro"),
    ("n in size", "integral(x^n for x in [0, 1]) -> 0 as n -> inf", "integral_over_a_set"),
    ("x in real", "not (sin(x) -> 0 as x -> inf)", "periodicity"),
    ("n in size", "not (n*log(n) = O(n) as n -> inf)", "exponential_change_of_variable"),
    ("a in real", "(x => x^a) is integrable on (0, 1) iff a > -1", "p_test_diverges"),
    ("t in [0, 1]", "integral(abs(x - t) for x in [0, 1]) = t^2 - t + 1/2", "integral_of_continuous"),
    ("a in (0, inf)", "integral(exp(-a*x^2) for x in real) = sqrt(pi/a)", "integral_of_derivative"),
    ("", "integral(x*y for x in [0, 1] for y in [0, x]) = 1/8", "integrable_means_measurable"),
    ("", "integral(floor(3*x) for x in [0, 1]) = 1", "integral_of_zero"),
    ("", "(x => 1/x > 0) is true_almost_everywhere on [0, 1]", "a_point_is_null"),
    ("", "not (x => log(x)) is essentially_bounded on (0, 1]", "an_interval_is_not_null"),
    ("", "sum(k/2^k for k in 1..inf) = 2", "telescoping_sum"),
    ("", "sum(1/sqrt(k) - 1/sqrt(k + 1) for k in 1..inf) = 1", "telescoping_sum"),
    ("p in (1, inf)", "sum(k^(-p) for k in 1..inf) < inf", "series_p_test"),
    ("", "sum(1/(k*log(k)) for k in 2..inf) = inf", "series_p_test_diverges"),
    ("", "sum((-1)^k/k for k in 1..inf) < inf", "series_in_pairs"),
    ("", "sup(atan(x) for x in real) = pi/2", "completeness"),
    ("", "max(abs(x^2 - x) for x in [0, 1]) = 1/4", "completeness"),
    ("", "sigmoid is lipschitz(1/4) on real", "mean_value_inequality"),
    ("", "gelu is lipschitz on real", "mean_value_inequality"),
    ("a in (0, inf)", "(x => x*exp(-a*x)) is bounded on (0, inf)", "bounded_between_its_ends"),
    ("", "sqrt is concave on [0, inf)", "mean_value_inequality"),
    ("", "sqrt is uniformly_continuous on [0, 1]", "continuous_on_compact"),
    ("", "(x => if x = 0 then 0 else x*log(x)) is continuous on [0, 1]", "continuity_as_limit"),
    ("", "(x => relu(x)^2) is differentiable on real", "derivative_as_limit"),
    ("", "not relu is differentiable_at(0)", "derivative_as_limit"),
    ("r in (1, inf)", "exists C in (0, inf): forall n in size: n^3 <= C*r^n", "eventually_bounded_sequence"),
    ("", "not sign is continuous on real", None),
    ("n in nat", "integral(x^n*exp(-x) for x in [0, inf)) = factorial(n)", "euler_integral"),
    ("w in real", "integral(cos(w*x)*normal_pdf(x) for x in real) = exp(-w^2/2)", "gaussian_in_space"),
    ("", "sum(3^k/factorial(k) for k in 0..inf) = exp(3)", "exponential_series"),
    ("x in (0, 1)", "sum(x^k/k for k in 1..inf) = -log(1 - x)", "logarithmic_series"),
    ("", "sum(6/k^2 for k in 1..inf) = pi^2", "basel_series"),
    ("d in size", "integral(exp(-norm(x)^2/2) for x in real^d) = (2*pi)^(d/2)", "polar_coordinates"),
    ("", "integral(indicator(norm(x) <= 1) for x in real^3) = 4*pi/3", "gamma_of_half"),
    ("", "integral(x[1]*x[2]^2 for x in [0, 1]^2) = 1/6", "fubini"),
    ("d in size; s in (0, 1)", "(x => s < 2) is true_almost_everywhere on real^d", "lebesgue_everywhere"),
    ("", "integral(sqrt(2 - x)*sqrt(1/(2 - x)) for x in [0, 1]) = 1", "integral_of_continuous"),
    ("x in (1, inf)", "erfc(x) = O(exp(-x^2)/x) as x -> inf", "mills_ratio"),
    ("", "sum(((-1)^k/sqrt(k))^2 for k in 1..inf) = inf", "size_of_power"),
    ("n in size", "not (sum(k/n for k in 1..n)/n - 1/2 = O(1/n^2) as n -> inf)", "telescoping_sum"),
    ("n in size", "exists c in real: (n/(2*n + 1) -> c as n -> inf)", "squeeze"),
    ("", "sup(sin(3*x)/2 for x in real) = 1/2", "completeness"),
    ("", "not sqrt is lipschitz on [0, 1]", None),
    ("", "not gelu is convex on real", None),
    ("", "not (x => x^2) is uniformly_continuous on real", None),
    ("", "(x => sum(x)/3) is lipschitz(1) on real^9", None),
]


@pytest.mark.parametrize(("givens", "statement", "axiom"), TRUE, ids=[case[1] for case in TRUE])
def test_is_proved(givens, statement, axiom):
    axioms = axioms_of(givens, statement)
    assert axioms is not None
    assert axiom is None or axiom in axioms


def test_a_recursion_is_written_out_under_an_integral():
    text = "def p(k, x) = if k = 0 then 1 else x*p(k - 1, x)\nclaim c\n show integral(p(2, x) for x in [0, 1]) = 1/3"
    theorem = prove(lower(problem := parse_problem(text)).proved(), Budget.of(30, 1))
    assert certify(problem, "proved", theorem).judgement.verdict == "proved"


FALSE = [
    ("x in real", "abs(x)/x -> 1 as x -> 0"),
    ("a, x in [0, inf)", "(a*x + 1)/(a*x + 2) -> 1 as x -> inf"),
    ("", "(x => 1/x) is integrable on (0, 1]"),
    ("", "(x => 1/(x*log(x))) is integrable on [2, inf)"),
    ("", "integral(1/x^2 for x in [-1, 1]) = -2"),
    ("", "integral(x for x in [1, 0]) = -1/2"),
    ("", "sum(2^k for k in 0..inf) = -1"),
    ("", "max(x for x in [0, 1)) = 1"),
    ("x in [0, 1]", "sum(x^k/k for k in 1..inf) < inf"),
    ("", "integral((x[1] - x[2])/(x[1] + x[2])^3 for x in [0, 1]^2) = 1/2"),
    ("", "(x => if x = 0 then 1 else x) is continuous on real"),
    ("", "(x => if x = 0 then 0 else 1/x) is decreasing on real"),
]


@pytest.mark.parametrize(("givens", "statement"), FALSE, ids=[case[1] for case in FALSE])
def test_is_not_proved(givens, statement):
    assert axioms_of(givens, statement, seconds=0.7) is None
