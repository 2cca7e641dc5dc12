"""Claims about real polynomials, of which z3 often has a plain model before floats have drawn their first sample."""

from fractions import Fraction
from functools import partial
from itertools import takewhile
from operator import is_not
from typing import Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.solver import QUICK, solve
from lemmacheck.checkers.numeric.numbers import write_fraction
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import TRUE, Term, num, substitute, subterms
from lemmacheck.claims.lowering.statement import Statement

_OPERATORS: Final = ("num", "add", "mul", "le", "lt", "eq", "and", "or", "not")
_PLAIN: Final = tuple(map(num, (0, 1, -1, 2)))
_PLAIN_HEIGHT: Final = 4


def _is_polynomial(part: Term) -> bool:
    if part.op == "pow":
        return part.args[1].op == "num" and part.args[1].sort == INT and part.args[1].data > 0
    return part.sort == REAL if part.op == "var" else part.op in _OPERATORS


def _height(number: Fraction) -> int:
    return max(abs(number.numerator), number.denominator)


def plain_model(statement: Statement, budget: Budget) -> dict[str, str] | None:
    """A witness that is not worth shrinking: its numbers are tiny, or no longer than the claim's own long ones."""
    names = {given.value: name for name, given in statement.givens.items() if isinstance(given.value, Term)}
    if not names or len(names) < len(statement.givens) or any(s.defined is not TRUE for s in statement.stages):
        return None
    parts = list(subterms(denial := statement.refuted(), *names))
    if not all(map(_is_polynomial, parts)):
        return None
    answer = solve([denial], budget, QUICK // 10, ["cells"])
    if answer.status != "sat":
        return None
    values = {variable: num(answer.model.get(variable, 0)) for variable in names}
    for variable, value in values.items():
        plainer = takewhile(partial(is_not, value), _PLAIN)
        values[variable] = next((x for x in plainer if substitute(denial, values | {variable: x}) is TRUE), value)
    highest = max([_PLAIN_HEIGHT, *(_height(part.data) for part in parts if part.op == "num" and part.sort == REAL)])
    if any(_height(value.data) > highest for value in values.values()):
        return None
    return {names[variable]: write_fraction(value.data) for variable, value in values.items()}
