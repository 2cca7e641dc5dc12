"""Forgets what the compound parts of a goal are, keeping their ranges, so that the provers of scalars can take it."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Final

from lemmacheck.checkers.general.attempt import Attempt
from lemmacheck.checkers.general.shapes import COMPARISONS, FOLDS, comparison_in, leaves
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import Term, and_, le, lt, plain, rebuild, var

_OPAQUE: Final = (*FOLDS, "apply", "opnorm", "floor")
_MAX_PARTS: Final = 5


@cache
def _is_scalar(term: Term) -> bool:
    return term.op not in (*_OPAQUE, "lam") and all(map(_is_scalar, term.args))


def _occurrences(term: Term) -> Iterator[Term]:
    """Of the numbers that are, or hold, something opaque."""
    if not _is_scalar(term):
        yield from [term] if term.sort in (REAL, INT) else []
        for arg in term.args if term.op not in (*_OPAQUE, "lam") else ():
            yield from _occurrences(arg)


def _parts(formulas: list[Term]) -> list[Term]:
    """The largest terms of the first formula outside which their opaque parts do not occur."""
    everything = [part for formula in formulas for part in _occurrences(formula)]
    counts, opaque = Counter(map(normal, everything)), Counter(normal(p) for p in everything if p.op in _OPAQUE)

    def cut(term: Term) -> Iterator[Term]:
        inner = Counter(normal(part) for part in _occurrences(term) if part.op in _OPAQUE)
        times = counts[normal(term)] if term.sort in (REAL, INT) else 0
        is_ceiling = term.op == "mul" and normal(-term) is normal(term.args[-1]) and term.args[-1].op == "floor"
        if term.op in _OPAQUE or is_ceiling or (times > 1 and all(opaque[p] == k * times for p, k in inner.items())):
            yield term
        else:
            yield from (part for arg in term.args if not _is_scalar(arg) for part in cut(arg))

    return list({normal(part): part for part in cut(formulas[0])}.values())


def _range(sequent: Sequent, attempt: Attempt, part: Term) -> Iterator[Term]:
    if part.op == "floor":
        yield from (le(part, part.args[0]), lt(part.args[0] - 1, part))
    elif part.op == "mul" and part.args[-1].op == "floor":
        yield from (le(exact := -part.args[-1].args[0], part), lt(part, exact + 1))
    likely = [bound for bound in (le(0, part), le(part, 1)) if attempt.prover.steering.likely(sequent.showing(bound))]
    sharper = le(1, part) if part.sort == INT else lt(0, part)
    yield from [*likely, sharper] if le(0, part) in likely and attempt.routinely(sequent.showing(sharper)) else likely


def generalised(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    if sequent.goal.op not in COMPARISONS or _is_scalar(goal := plain(sequent.goal)):
        return None
    hypotheses = [plain(h) for h in sequent.hypotheses if all(map(comparison_in, leaves(h)))]
    if len(parts := _parts([goal, *hypotheses])) > _MAX_PARTS:
        return None
    values = {var(f"%part{k}"): part for k, part in enumerate(parts)}
    names = {normal(part): name for name, part in values.items()}

    @cache
    def named(term: Term) -> Term:
        if _is_scalar(term) or term.op == "lam":
            return term
        name = names.get(normal(term)) if term.sort in (REAL, INT) else None
        return name or (term if term.op in _OPAQUE else rebuild(term, map(named, term.args)))

    ranges = [bound for part in parts for bound in _range(sequent, attempt, part)]
    general = Sequent((), named(goal)).assuming(*filter(_is_scalar, map(named, [*hypotheses, *ranges])))
    if not sequent.formula.free.isdisjoint(values) or not attempt.plausible(general):
        return None
    inner = attempt.banning("generalised")
    proof = inner.prove(general)
    in_range = proof and inner.deeper().prove(sequent.showing(and_(*ranges)))
    return proof and in_range and sequent.by(rules.substitution(proof, list(values), parts), in_range)
