"""Counterexamples to `some network is near f`: small sizes, and an f with as many teeth as the class has pieces."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, product
from typing import TYPE_CHECKING, Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks.approximation import asked_for
from lemmacheck.checkers.notation import describe
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import FUNCTION, REAL
from lemmacheck.claims.core.terms import ZERO, Term, absolute, add, and_, conjuncts, lt, maximum, var
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import Statement, lower
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.counterexamples.numeric.templates import small_integers
from lemmacheck.counterexamples.witness.confirming import Counterexample, confirm

if TYPE_CHECKING:
    from lemmacheck.counterexamples.search import Search

_NUMBERS: Final = ("1", "1/2", "1/10", "0", "1/100")
#: By effort: how many inputs are looked at, and how many of those go to the provers.
_INPUTS, _TRIES = (12, 40, 100), (1, 2, 4)
_MOST_PIECES: Final = 16
#: What one effort has proved of a witness, for the next to go on from.
_PROVED: Final[dict[Term, Theorem]] = {}


def attempts(search: "Search", statement: Statement, budget: Budget) -> Iterator[Counterexample | None]:
    if not statement.unsupported and not statement.rates and asked_for(statement.conclusion):
        inputs = islice(_numbers(statement), _INPUTS[budget.effort])
        witnesses = (witness for values in inputs for witness in _witnesses(search.problem, values, budget))
        for witness in islice(witnesses, _TRIES[budget.effort]):
            found = confirm(
                search.problem, {name: witness[name] for name in statement.givens}, budget, "refuted", _PROVED
            )
            yield found if isinstance(found, Counterexample) else None


def _numbers(statement: Statement) -> Iterator[dict[str, str]]:
    reals = [name for name, given in statement.givens.items() if given.domain.sort == REAL]
    sizes = [{name: template.text for name, template in small.items()} for small in small_integers(statement, 10)]
    for values in product(_NUMBERS, repeat=len(reals)):
        yield from ({**own, **dict(zip(reals, values, strict=True))} for own in sizes or [{}])


def _lowered(problem: syntax.Problem, values: Mapping[str, str]) -> Statement | None:
    """Unless the values plainly miss an assumption."""
    with suppress(InputError):
        statement = lower(problem, {name: parse_expression(text) for name, text in values.items()})
        if not any(decide(part) is False for part in conjuncts(statement.hypothesis) if not part.free):
            return statement
    return None


def _witnesses(problem: syntax.Problem, values: dict[str, str], budget: Budget) -> Iterator[dict[str, str]]:
    """A zigzag of slope 1, and a wave of curvature 1, if they bend too much on each cell."""
    budget.check()
    if not (statement := _lowered(problem, values)) or not (asked := asked_for(statement.conclusion)):
        return
    member, near, _ = asked
    count, others = normal((member.width + 1) ** member.depth), [n for n in statement.givens if n not in values]
    if count.op != "num" or count.data > _MOST_PIECES or near.low.free or near.high.free:
        return
    if any(statement.givens[name].domain.sort != FUNCTION for name in others):
        return
    cell, x = normal((near.high - near.low) / count), var("x")
    starts = [near.low + k * cell for k in range(int(count.data) + 1)]
    turns = (2 * (-1) ** k * maximum(x - normal(near.low + k * cell / 2), ZERO) for k in range(1, 2 * int(count.data)))
    zigzag = describe(add(x, *turns))
    wave = f"cos(2 * pi * x / ({describe(cell)})) * ({describe(cell)} / (2 * pi))^2"
    for formula in (zigzag, wave) if others else ("",):
        witness = values | dict.fromkeys(others, f"x => {formula}")
        if (filled := _lowered(problem, witness)) and (asked := asked_for(filled.conclusion)):
            bends = (_bend(asked[2], start, cell) for start in starts[:-1])
            if decide(and_(*(lt(4 * asked[1].error, bend) for bend in bends))):
                yield witness


def _bend(f: Term, start: Term, cell: Term) -> Term:
    return absolute(f(start) - 2 * f(start + cell / 2) + f(start + cell))
