"""Registers nonlinear arithmetic: inequalities between polynomials, quotients and roots, or integers."""

from functools import cache
from typing import Final

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.registry import theory
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, plain

_ARITHMETIC: Final = ("add", "mul", "abs", "max", "min", "ite", "le", "lt", "eq", "not", "and", "or")
_MAX_ROOT: Final = 12


@theory(4, on=["le", "lt", "eq", "not", "false"])
def nonlinear_arithmetic(goal: Goal) -> Theorem | None:
    if not _is_algebraic(claim := plain(goal.claim)):
        return None
    hypotheses = _connected([h for h in map(plain, goal.hypotheses) if _is_algebraic(h)], claim)
    has_integers = any(variable.sort == INT for variable in goal.variables)
    if not (has_integers and goal.budget.effort) and not any(map(_is_nonlinear, [claim, *hypotheses])):
        return None
    from lemmacheck.checkers.polynomial.strategy import prove_inequality

    return prove_inequality(goal.under(hypotheses).showing(claim), goal.budget)


@cache
def _is_algebraic(term: Term) -> bool:
    """In variables and in entries of arrays. Sums and transcendental functions need facts that others know."""
    if term.op == "pow":
        base, exponent = term.args
        return exponent.op == "num" and exponent.data.denominator <= _MAX_ROOT and _is_algebraic(base)
    if term.op in _ARITHMETIC:
        return all(map(_is_algebraic, term.args))
    return term.op in ("num", "var", "choice") or (term.op == "apply" and term.args[0].op == "var")


@cache
def _is_nonlinear(term: Term) -> bool:
    if term.op == "pow" or (term.op == "mul" and sum(part.op != "num" for part in term.args) > 1):
        return True
    return term.op in _ARITHMETIC and any(map(_is_nonlinear, term.args))


def _connected(hypotheses: list[Term], goal: Term) -> tuple[Term, ...]:
    reached = goal.free
    while reached and (more := frozenset[Term]().union(*(h.free for h in hypotheses if h.free & reached)) - reached):
        reached |= more
    return tuple(hypothesis for hypothesis in hypotheses if not reached or hypothesis.free <= reached)
