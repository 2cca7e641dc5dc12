"""A statement means one thing, however it is abbreviated and whether or not its names have values yet."""

import pytest
from core_tools import shown, statement

from lemmacheck.claims.core.terms import FALSE

SIGN_TENDS = "(sign(x) -> 1 as x -> 0)"


def conclusion(text):
    return statement(shown(text)).conclusion


@pytest.mark.parametrize(
    ("abbreviation", "use"),
    [
        (f"let P = {SIGN_TENDS}", "P"),
        ("let P = c => (sign(x) -> c as x -> 0)", "P(1)"),
        ("let P = (sign(x) -> 1 + 0 * y as x -> 0)", "P"),
    ],
)
def test_a_limit_keeps_only_to_the_assumptions_above_it(abbreviation, use):
    given, other = "given x, y in real", "(y -> 0 as y -> 0)"
    early = conclusion(f"{given}; {abbreviation}; assume x > 0; {use} and {other}")
    late = conclusion(f"{given}; assume x > 0; {abbreviation}; {use} and {other}")
    assert early is conclusion(f"{given}; {SIGN_TENDS} and {other}")
    assert late is conclusion(f"{given}; assume x > 0; {SIGN_TENDS} and {other}")
    assert early is not late


def test_a_named_limit_moves_with_the_names_that_hold_its_variable():
    start = "given x, y in real; assume x * y > 0"
    named = conclusion(f"{start}; let P = {SIGN_TENDS}; indicator(P) -> 1 as y -> inf")
    assert named is conclusion(f"{start}; indicator({SIGN_TENDS}) -> 1 as y -> inf")


@pytest.mark.parametrize(
    ("source", "function"),
    [
        ("real", "x => 0 * f(x)"),
        ("int", "x => f(floor(x))"),
        ("real", "x => if f(x) > 0 then 1 else 1"),
        ("real", "x => twice(2, f, x)"),
    ],
)
def test_a_given_function_may_hold_relus_even_where_its_value_is_lost(source, function):
    twice = "def twice(k, g, x) = if k = 0 then 0 * g(x) else twice(k - 1, g, x)"
    claim = f"{twice}; given f in {source} -> real; activation_regions({function}, 0, 2) = 1"
    assert statement(shown(claim), f="t => relu(t - 1/2)").conclusion is FALSE
    assert statement(shown(claim)).unsupported


def test_a_given_function_that_only_supplies_weights_holds_no_relus_that_count():
    claim = "given w in int -> real; activation_regions(x => relu(w(1) * x + w(2)), 0, 2) <= 2"
    assert not statement(shown(claim)).unsupported
