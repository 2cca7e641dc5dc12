"""The value of a notion of analysis, in a function that is written out: a truth value, or a closed form.

Limits need integrals and integrals need limits, so each is registered, and reached through here.
"""

from collections.abc import Callable
from typing import Final, NamedTuple, TypeAlias

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.notions import is_limit, kind
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions
from lemmacheck.claims.core.signature import BOOL
from lemmacheck.claims.core.terms import FALSE, TRUE, Operand, Term, eq, not_, substitute


class Valued(NamedTuple):
    value: Term
    proof: Proof


Evaluator: TypeAlias = Callable[[Context, Term], Valued]
#: By the kind of number that each works out.
EVALUATORS: Final[dict[str, Evaluator]] = {}


def established(context: Context, notion: Term) -> Proof:
    if proof := context.search.prove(context, notion, Rules.FORMULAS):
        return proof
    raise Stuck


def by_fact(context: Context, name: str, /, *premises: Proof, **values: Operand) -> Proof:
    """Cites a fact whose limits and continuity are proved on the spot. The premises are for its other assumptions."""
    needed = [part for part in assumptions(name, **values) if is_limit(part) or part.data == "continuous"]
    return context.cite(name, *premises, *(established(context, part) for part in needed), **values)


def _by_tagged_fact(context: Context, number: Term) -> Valued | None:
    """The fact's other conclusions, such as that the total is finite, come with its value."""
    for scheme, values in context.search.facts.instances("value", number):
        if proof := context.attempt(scheme.condition(values), effort=1):
            value = substitute(scheme.conclusion.args[1], values)
            return Valued(value, context.follows(eq(number, value), proof, *scheme.instance(values)))
    return None


def settle(context: Context, notion: Term, hoped: bool | None = None) -> Valued:
    """If one truth value is `hoped` for, the other is not tried."""
    if notion.sort != BOOL:
        if kind(notion) not in EVALUATORS:
            raise Stuck
        return _by_tagged_fact(context, notion) or EVALUATORS[kind(notion)](context, notion)
    for truth in (True, False) if hoped is None else (hoped,):
        if proof := context.search.prove(context, notion if truth else not_(notion), Rules.FORMULAS):
            return Valued(TRUE if truth else FALSE, proof)
    raise Stuck
