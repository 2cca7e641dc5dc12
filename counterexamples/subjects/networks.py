"""Counterexamples to claims about networks: small sizes, and a few networks of each size with explicit weights.

Inputs are enumerated from the plainest on. A formula counts as a network if a layout is found for it, floats judge the
rest, and only what then looks like a counterexample goes to the provers.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, reduce
from typing import TYPE_CHECKING, Final, NamedTuple

import numpy as np

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.notions import kind
from lemmacheck.checkers.engine.shapes import closed_parts, replaced
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks.appearances import by_appearance, mentions_shapes
from lemmacheck.checkers.networks.members import RELU, Member, members, mentions_networks
from lemmacheck.checkers.networks.membership import has_layout
from lemmacheck.checkers.networks.vectors import Vector, indices
from lemmacheck.checkers.notation import describe
from lemmacheck.checkers.numeric.arithmetic import SURE
from lemmacheck.checkers.numeric.evaluator import margins
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    absolute,
    add,
    and_,
    lam,
    le,
    maximum,
    num,
    substitute,
    subterms,
    var,
)
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering import sets
from lemmacheck.claims.lowering.scalars import SCALARS
from lemmacheck.claims.lowering.statement import Given, Statement, lower
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.counterexamples.witness.confirming import Counterexample

if TYPE_CHECKING:
    from lemmacheck.counterexamples.search import Search

#: By effort: how many inputs are put to the provers that look like counterexamples, and that floats cannot judge.
_LIKELY, _UNCLEAR = (2, 5, 10), (1, 3, 6)
#: An input's rank adds up those of its values. A size has 1 for each step above its least, and a dimension more.
_MAX_RANK, _DIMENSION = 8, 2
_NUMBERS: Final = ((0, "1"), (1, "2"), (1, "1/2"), (1, "-1"), (1, "0"), (2, "1/4"), (3, "10"), (3, "1/10"))
_MEMBERS_PER_RANK: Final = 3
_JUMPS: Final = frozenset(["ite", "floor"])


class _Option(NamedTuple):
    rank: int
    text: str
    values: Mapping[Term, Term]


def attempts(search: "Search", statement: Statement, budget: Budget) -> Iterator[Counterexample | None]:
    if statement.unsupported or statement.rates or not _is_about_networks(statement.proved()):
        return
    left = {False: _LIKELY[budget.effort], None: _UNCLEAR[budget.effort]}
    for count, (witness, conclusion) in enumerate(_inputs(search.problem, statement, budget)):
        if count <= budget.effort:
            search.example(witness, budget.share(0.5))
        truth = _truth(conclusion)
        # That no layout is found says less for a deep class, and is harder to confirm.
        if truth is False and any(normal(le(member.depth, 1)) is FALSE for member in _classes(conclusion)):
            truth = None
        if truth is not True and left[truth]:
            left[truth] -= 1
            yield search.at({name: witness[name] for name in statement.givens}, budget)
        elif not any(left.values()):
            return


def _is_about_networks(formula: Term) -> bool:
    return mentions_networks(formula) or mentions_shapes(formula)


def _inputs(problem: syntax.Problem, statement: Statement, budget: Budget) -> Iterator[tuple[dict[str, str], Term]]:
    """Values that seem to meet the hypotheses, and the conclusion at them."""
    hulls = {name: sets.unrestricted(given.domain) for name, given in statement.givens.items()}
    least = {name: hull.low for name, hull in hulls.items() if isinstance(hull, sets.Range)}
    dimensions = {size.data for member in _classes(statement.proved()) for size in member[:2]}
    costs = [_DIMENSION if name in dimensions else 1 for name in least]

    @cache
    def lowered(steps: tuple[int, ...]) -> tuple[dict[str, str], Statement] | None:
        firsts = (int(low.data) if low and low.op == "num" else 1 for low in least.values())
        sizes = {name: str(first + step) for name, first, step in zip(least, firsts, steps, strict=True)}
        with suppress(InputError):
            return sizes, lower(problem, {name: parse_expression(text) for name, text in sizes.items()})
        return None

    for rank in range(_MAX_RANK + 1):
        for steps, rest in _steps(costs, rank):
            budget.check()
            if (rest == 0 or len(least) < len(hulls)) and (found := lowered(steps)):
                for texts, values in _filled(found[1], 0, {}, rest, budget):
                    yield found[0] | texts, substitute(found[1].conclusion, values)


@cache
def _classes(formula: Term) -> list[Member]:
    return members(subterms(formula))


def _steps(costs: Sequence[int], rank: int) -> Iterator[tuple[tuple[int, ...], int]]:
    """For each size, how far above its least it is; and the rank that is left."""
    if not costs:
        yield (), rank
    for step in range(rank // costs[0] + 1) if costs else ():
        yield from (((step, *later), rest) for later, rest in _steps(costs[1:], rank - step * costs[0]))


def _filled(
    statement: Statement, position: int, values: Mapping[Term, Term], rank: int, budget: Budget
) -> Iterator[tuple[dict[str, str], Mapping[Term, Term]]]:
    """Values of just this rank for the names from one clause on."""
    stage = statement.stages[position]
    if stage.role == "show":
        yield from [({}, values)] if rank == 0 else []
        return
    name = stage.node.name if isinstance(stage.node, syntax.Binding) else ""
    is_open = name and statement.givens[name].variables
    formula = substitute(and_(stage.defined, stage.formula), values)
    options = _options(statement, statement.givens[name], formula) if is_open else [_Option(0, "", {})]
    for option in options:
        budget.check()
        if option.rank <= rank and _truth(substitute(formula, option.values)) is not False:
            for texts, more in _filled(
                statement, position + 1, {**values, **option.values}, rank - option.rank, budget
            ):
                yield ({name: option.text} if is_open else {}) | texts, more


@cache
def _truth(formula: Term) -> bool | None:
    formula = by_appearance(formula)
    parts = list(closed_parts(formula))
    guesses = {member.formula: has_layout(member) for member in members(parts)}
    guesses |= {p: _JUMPS.isdisjoint(q.op for q in subterms(p.args[2])) for p in parts if kind(p) == "continuous"}
    formula = replaced(
        formula, {part: TRUE if holds else FALSE for part, holds in guesses.items() if holds is not None}
    )
    if formula.free or mentions_networks(formula):
        return None
    if (exact := decide(formula)) is not None:
        return exact
    (margin,) = margins(formula, [], np.zeros((0, 1)))
    return None if not abs(margin) >= SURE else bool(margin > 0)


def _options(statement: Statement, given: Given, said: Term) -> list[_Option]:
    hull, variables = sets.unrestricted(given.domain), given.variables
    if isinstance(hull, sets.Functions):
        is_activation = any(variables[0] in member.act.free for member in _classes(statement.proved()))
        member = next((member for member in members(closed_parts(said)) if member.name is variables[0]), None)
        return _functions(
            variables[0], *(_entries(space) for space in (hull.source, hull.target)), member, is_activation
        )
    if any(variable.sort != REAL for variable in variables):
        return []
    shape = hull.shape if isinstance(hull, sets.Arrays) else ()
    return [
        _Option(rank, reduce(_repeated, reversed(shape), text), dict.fromkeys(variables, num(Fraction(text))))
        for rank, text in _NUMBERS
    ]


def _repeated(text: str, size: Term) -> str:
    return f"[{', '.join([text] * int(size.data))}]"


def _entries(space: sets.Set) -> int | None:
    """How many a vector of it has, or 0 for numbers."""
    hull = sets.unrestricted(space)
    if isinstance(hull, sets.Arrays):
        return len(indices(hull.shape[0]) or ()) or None if len(hull.shape) == 1 else None
    return 0 if hull.sort == REAL else None


@cache
def _functions(
    f: Term, inputs: int | None, outputs: int | None, member: Member | None, is_activation: bool
) -> list[_Option]:
    """The further entries of a vector repeat the first, or else run through the inputs."""
    if inputs is None or outputs is None:
        return []
    point = [var(f"x[{k + 1}]") for k in range(inputs)] or [var("x")]
    t, sign = point[0], SCALARS["sign"].meaning
    kinked = [absolute(t), t**2, t, absolute(t - Fraction(1, 2)), ZERO, absolute(t - Fraction(1, 3)), ONE]
    plain = [RELU(t), t**2, sign(t), t, ZERO] if is_activation else kinked
    rows = [[body] * max(outputs, 1) for body in dict.fromkeys(_networks(member, point) if member else plain)]
    rows += [[point[k % len(point)] for k in range(outputs)]] if outputs > 1 and inputs > 1 else []
    options = []
    for position, row in enumerate(rows):
        value = lam(point, Vector.listing(row).entry if outputs else row[0])
        text = f"[{', '.join(map(describe, row))}]" if outputs else describe(row[0])
        if value.sort == f.sort or not outputs:
            options.append(_Option(position // (_MEMBERS_PER_RANK if member else 1), f"x => {text}", {f: value}))
    return options


def _networks(member: Member, point: Sequence[Term]) -> Iterator[Term]:
    """Guesses at members that are extreme in some way: in their slope, their size, or their number of kinks."""
    t, act, bound = point[0], member.act, member.bound or ONE
    width, depth = (int(size.data) if size.op == "num" else 1 for size in map(normal, (member.width, member.depth)))

    def chain(first: Term, weight: Term = bound, bias: Term = ZERO) -> Term:
        is_idle = member.is_relu and weight is ONE and bias is ZERO
        return reduce(lambda u, _: weight * act(u) + bias, range(min(depth, 1) if is_idle else depth), first)

    extreme = chain(bound * add(*point) + bound, width * bound, bound)
    yield from (chain(bound * t), chain((1 if point[1:] else -1) * bound * point[-1]), extreme)
    if width > 1 and depth:
        fold = absolute if member.is_relu else lambda u: act(u) + act(-u)
        yield reduce(lambda u, k: fold(u - Fraction(1, 2**k)), range(1, depth), fold(t))
    yield from (-chain(bound * t), chain(bound / 2 - bound * t), bound)
    if depth:
        yield add(*((-1) ** k * (2 if k else 1) * act(t - Fraction(k, width)) for k in range(width))) / 2
    if point[1:]:
        yield from (chain(bound * add(*point), width * bound), maximum(*point[:2]))
    yield ZERO
