"""Sets, networks, laws, spectra and complex numbers mean the same to the kernel and to the independent interpreter."""

from fractions import Fraction
from random import Random

import pytest
from fuzzing import numbers
from fuzzing.inputs import Run
from fuzzing.interpreter import Interpreter

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import parse_expression, parse_problem
from lemmacheck.workers.decision import proof

C = "[[complex(1, 2), 3], [complex(0, -1), complex(2, 1)]]"
S, M = "[[2, 1, 0], [1, -3, 1], [0, 1, 1]]", "[[1, 2, 0], [-3, 1, 1], [0, 2, 1]]"
NUMBERS = [
    "len(union({k^2 for k in -2..3 if k != 1}, intersection(1..9, interval(2.5, 5))))",
    "measure(union(interval(0, 1), interval(1/2, 3)))",
    "measure([1, 3]^2)",
    "covering({[0, 0], [1, 1], [2, 0], [4, 1]}, 3/2, 2) + 10 * covering({0, 1, 2, 3}, 1, (x, y) => abs(x - y) / 2)",
    "sup_norm(x => [x, 1 - 2 * x], -2..3)",
    "lp_norm(x => [3, -x], 1, [0, 2])",
    "modulus(x => x^2, 2, 0..4)",
    "((2 * sqrt - abs) ∘ (x => x^2 + 5))(2)",
    "expectation(x^2 + x for x ~ normal(1, 4))",
    "expectation(x[1] * x[2] for x ~ normal([1, 0], [[2, 1], [1, 3]]))",
    "variance(x for x ~ uniform(1, 4))",
    "expectation(x[1]^2 for x ~ uniform_sphere(2))",
    "prob(x + s > 0 for x ~ bernoulli(1/3) for s ~ rademacher)",
    "expectation(i * y for i ~ categorical([1/2, 1/3, 1/6]) for y ~ discrete([i, 5], [1/4, 3/4]))",
    "variance(sum(x) for x ~ iid(bernoulli(1/4), 3))",
    "expectation(prod(x) for x ~ independent(bernoulli(1 / i) for i in 1..3))",
    "expectation(y^2 for y ~ law(k + 1 for k in 1..4))",
    "re(complex(1, 2)^-3 * conj(cis(1))) + im(exp(complex(1, 2)) / complex(3, -1))",
    f"abs(det({C})) + im(trace(inv({C}) @ adjoint({C}))) + frobenius(matrix_power({C}, 3))",
    f"opnorm({C}) + rank({C})",
    f"dot(eigenvalues({S}), [1, 2, 4])",
    f"dot(singular_values({M}), [1, 2, 4])",
    f"spectral_radius({M})",
    f"max(im(z) for z in spectrum({M}))",
    f"matrix_exp({M})[1, 2]",
]
#: The givens, a conclusion that holds, and a slip.
CLAIMS = [
    ("f in networks(real, real, relu, 2, 1, 1)", "abs(f(1)) <= 5", ("5", "2")),
    ("f in networks(real, real, relu, 2, 0)", "f(0) + f(2) = 2 * f(1)", ("2, 0)", "2, 1)")),
    ("a in real", "(x => a * x^2 + x) is polynomial(2) on real", ("polynomial(2)", "polynomial(1)")),
    ("a in [1, 2]", "(x => a * x) is holder(1/2, 2) on [0, 1]", ("1/2, 2", "1/2, 1/2")),
    ("a in (0, 1)", "interval(a, 2) is compact and interval(a, 2) is convex", ("is convex", "is finite")),
    ("mu in laws([0, 1])", "variance(x for x ~ mu) <= expectation(x for x ~ mu)", ("<= exp", ">= exp")),
]


def is_proved(problem):
    with room_to_recurse():
        return decide(lower(problem).proved()) or proof((), problem, Budget.of(10, 1)) is not None


@pytest.mark.parametrize("term", NUMBERS)
def test_the_kernel_has_the_interpreters_value(term):
    value = numbers.rough(Interpreter({}, Random(0), fuel=10**6).value(parse_expression(term), {}))
    centre, radius = Fraction(f"{float(value.value):.8f}"), Fraction(f"{float(value.error) + 1e-6:.8f}")
    assert radius < abs(centre) / 5
    assert is_proved(parse_problem(f"lemma it\nshow {centre - radius} <= {term} <= {centre + radius}"))


@pytest.mark.parametrize(("given", "conclusion", "slip"), CLAIMS)
def test_the_interpreter_contradicts_a_slip_and_not_what_is_proved(given, conclusion, slip):
    text = f"lemma it\ngiven {given}\nshow {conclusion}"
    true, false = parse_problem(text), parse_problem(text.replace(*slip))
    assert is_proved(true)
    assert not any(Run(true, Random(seed)).rules_out("proved") for seed in range(100))
    assert any(Run(false, Random(seed)).rules_out("proved") for seed in range(100))
