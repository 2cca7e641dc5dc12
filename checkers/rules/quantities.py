"""Generalisation along a proof: a line often needs no more of a norm or a determinant than the earlier ones say."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache, partial
from itertools import product
from typing import Final

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.notions import unknowns
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import of_hypotheses
from lemmacheck.checkers.engine.shapes import COMPARISONS, mentions, replaced, size
from lemmacheck.checkers.kernel.normal import normal, root_degree
from lemmacheck.checkers.rules.abbreviations import evident_signs, folded
from lemmacheck.checkers.rules.conditions import is_guided, said_by, steps_of
from lemmacheck.checkers.rules.differences import offset
from lemmacheck.checkers.rules.hypotheses import with_steps
from lemmacheck.claims.core.signature import INT, SEQUENCE
from lemmacheck.claims.core.terms import Term, lam, le, plain, substitute, subterms, var

_SCALAR: Final = frozenset({*COMPARISONS, "add", "mul", "pow", "exp", "log", "max", "min", "abs"})


@cache
def _quantities(term: Term) -> tuple[Term, ...]:
    """Its outermost numbers that are made of arrays."""
    if not unknowns(term):
        return ()
    if term.op not in _SCALAR or (root_degree(term) and term.args[0].op == "sum"):
        return (term,)
    return tuple(dict.fromkeys(part for arg in term.args for part in _quantities(arg)))


def _sequences(goal: Goal) -> list[Term]:
    """Those of the last step, as functions of t, if it compares neighbouring t. Shifted ones come last."""
    for scheme in of_hypotheses(map(plain, said_by(steps_of(goal)[-1:]))):
        if scheme.conclusion.op in COMPARISONS and [t.sort for t in scheme.unknowns] == [INT]:
            (t,), found = scheme.unknowns, _quantities(scheme.conclusion)
            if len({offset(x, t) for x in found} - {None}) > 1 and any(mentions(x, "sum", "opnorm") for x in found):
                return sorted((lam([t], x) if t in x.free else x for x in found), key=size)
    return []


def _unknown_starts(goal: Goal, names: Collection[Term]) -> Iterator[Term]:
    """The first terms of the recurrences, where nothing is said of them. An error usually starts at zero."""
    present = set(subterms(goal.formula))
    for scheme in of_hypotheses(goal.hypotheses):
        ranges = (guard.args for guard in scheme.guards if guard.op == "le" and guard.args[0].op == "num")
        for (first, t), name in product(ranges, names):
            places = {part.args[1] for part in subterms(scheme.conclusion) if part.args[:1] == (name,)}
            if name.sort == SEQUENCE and t in scheme.unknowns and len(places) == 2:
                starts = (normal(substitute(place, {t: first})) for place in places)
                start = min((k for k in starts if k.op == "num"), key=lambda k: k.data, default=None)
                yield from [name(start)] if start and name(start) not in present else []


def with_names(goal: Goal, values: Mapping[Term, Term]) -> Goal:
    """With each variable in place of its value. Numbers go first, since one may be a sum over a sequence."""
    numbers = {value: name for name, value in values.items() if value.op != "lam"}
    goal = goal.mapped(lambda formula: replaced(plain(formula), numbers))
    for name, value in values.items():
        goal = goal if value in numbers else goal.mapped(partial(folded, value=value, name=name))
    return goal


@rule(
    3.49,
    sooner={3.44: lambda goal: is_guided(goal) and not goal.hints.induct and _sequences(goal)},
    on=COMPARISONS,
    when=lambda goal: is_guided(goal) and unknowns(goal.claim),
    tries=2,
    nests="never",
    share=0.5,
    seconds=0.6,
    is_logic=True,
)
def forgetting_arrays(goal: Goal) -> Iterator[Step]:
    """What is left is about logarithms, or sums up or unrolls a line that holds at every step."""
    sequences = _sequences(goal)
    is_logarithmic = mentions(goal.claim, "log") and all(x.op != "named" for x in _quantities(goal.claim))
    if not is_logarithmic and not sequences:
        return
    informed, steps = with_steps(goal)
    numbers = [x for h in informed.hypotheses if h.op in COMPARISONS for x in _quantities(plain(h))]
    values = {var(f"%quantity{k}", x.sort): x for k, x in enumerate(dict.fromkeys([*numbers, *sequences]))}
    general = with_names(informed, values)
    if unknowns(general.claim) <= values.keys():
        general = general.under(h for h in general.hypotheses if unknowns(h) <= values.keys())
        signs = evident_signs(goal, {name: value for name, value in values.items() if name in general.variables})
        general, reasons = general.assuming(*signs), [*steps, *signs.values()]
        for start in _unknown_starts(general, values):
            vanishes = informed.showing(le(substitute(start, values), 0))
            yield Step([vanishes, general.assuming(le(start, 0)).at(values)], reasons)
        yield Step([general.at(values)], reasons)
