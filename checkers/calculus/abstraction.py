"""Abstraction: hands a claim back to the general rules with a variable for each call, total and chosen value."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations
from typing import Final

from lemmacheck.checkers.calculus.instances import instances
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.notions import calls, has_notion, is_call, kind, parts, unknowns
from lemmacheck.checkers.engine.proofs import Stuck, required
from lemmacheck.checkers.kernel import Rejected, Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.signature import BOOL, INT, REAL, Arrow, IllSorted
from lemmacheck.claims.core.terms import Term, disjuncts, fresh, lam, make, not_, or_, rebuild, var

_VALUES: Final = ("choice", "integral", "series", "sup", "deriv")
_SHARE: Final = 0.5
_MAX_ANCHORS: Final = 3
_MAX_CONGRUENCES: Final = 12


def _is_foreign(term: Term) -> bool:
    if term.loose or term.sort == BOOL:
        return False
    return kind(term) in _VALUES or (is_call(term) and not isinstance(term.sort, Arrow))


@cache
def _foreign(term: Term) -> tuple[Term, ...]:
    """The outermost parts that arithmetic knows nothing of."""
    if _is_foreign(term):
        return (term,)
    return tuple(dict.fromkeys(part for arg in term.args for part in _foreign(arg)))


@cache
def _symbols(term: Term) -> frozenset[Term]:
    if _is_foreign(term):
        return frozenset([normal(term)])
    return frozenset([term]) if term.op == "var" else frozenset[Term]().union(*map(_symbols, term.args))


@cache
def _is_ground(formula: Term) -> bool:
    if formula.op in ("and", "or"):
        return all(map(_is_ground, formula.args))
    return formula.op not in ("forall", "exists") and not has_notion(formula)


def _keys(formula: Term) -> frozenset[Term]:
    """What a claim must share with a formula for that to matter: a call or a total, if it has any."""
    return frozenset(s for s in _symbols(formula) if s.op not in ("var", "choice")) or _symbols(formula)


def _relevant(claim: Term, formulas: Iterable[Term]) -> list[Term]:
    """Those that lead on from the claim."""
    reached, chosen, waiting = set(_symbols(claim)), list[Term](), list(dict.fromkeys(formulas))
    while True:
        near = [formula for formula in waiting if not reached.isdisjoint(_keys(formula))]
        if not near:
            return chosen
        chosen += near
        waiting = [formula for formula in waiting if formula not in near]
        reached.update(*map(_symbols, near))


def _asked(context: Context, claim: Term, hypotheses: Sequence[Term], share: float) -> Theorem:
    found = context.search.context(hypotheses).search_for(claim, Rules.GENERAL, context.budget.share(share))
    return required(found, "arithmetic does not give it")


def first_of(context: Context, claim: Term, *ways: Callable[[Context, Term], object]) -> None:
    """For the variants of one argument, which share what it has set up."""
    for way in ways:
        with suppress(Stuck, Rejected, IllSorted):
            way(context, claim)
            if context.has(claim):
                return
    raise Stuck


def from_formulas(context: Context, claim: Term, formulas: Sequence[Term], share: float = _SHARE) -> None:
    """From these proved formulas alone. Calls stay where a binder ranges over their function."""
    bound = {symbol for formula in (claim, *formulas) for symbol in _bare(formula)}
    names: dict[Term, tuple[Term, Term]] = {}

    @cache
    def abstracted(term: Term) -> Term:
        if _is_foreign(term) and not (term.op == "apply" and term.args[0] in bound):
            return names.setdefault(normal(term), (var(f"%u{len(names)}", term.sort), term))[0]
        return rebuild(term, map(abstracted, term.args))

    theorem = _asked(context, abstracted(claim), list(map(abstracted, formulas)), share)
    if names:
        theorem = rules.substitution(theorem, *zip(*names.values(), strict=True))
    context.have(claim, theorem, *formulas)


def _unguarded(context: Context, formula: Term) -> Term:
    """Guards about the points alone are settled first, since they are easy and the rest may not be."""
    guards = [not_(case) for case in disjuncts(formula)[:-1] if not _foreign(case) and len(_symbols(case)) < 2]
    met = [guard for guard in guards if context.can(guard)]
    live = or_(*(case for case in disjuncts(formula) if not_(case) not in met))
    if met:
        context.have(live, formula, *met)
    return live


def by_arithmetic(context: Context, claim: Term, extra: Sequence[Term] = (), share: float = _SHARE) -> None:
    """From what is known without a quantifier, and from instances at the calls in the claim and in `extra`."""
    known = [formula for formula in context.known if _is_ground(formula)]
    if any(is_call(part) and part.loose for part in parts(claim)) and any(map(unknowns, _bare(claim))):
        known += [formula for formula in context.about("forall") if not has_notion(formula)]
    if any(calls(claim)) or _foreign(claim) or extra:
        near = _relevant(claim, known)
        functions = unknowns(claim)
        near += [formula for formula in known if formula.op != "or" and unknowns(formula) & functions][:_MAX_ANCHORS]
        outer = [part for formula in (claim, *extra, *near) for part in _foreign(formula) if is_call(part)]
        outer += [call for call in calls(claim, *near) if call.sort == BOOL]
        found = instances(context, list(calls(*outer))) if outer else []
        known += [_unguarded(context, formula) for formula in found if _is_ground(formula)]
    chosen = _relevant(or_(claim, *extra), known)
    from_formulas(context, claim, list(dict.fromkeys([*chosen, *extra])), share)


def _bare(term: Term) -> list[Term]:
    return [symbol for symbol in _symbols(term) if not symbol.args]


def is_plain(term: Term) -> bool:
    return not _foreign(term) and not unknowns(term)


def plain_context(context: Context, term: Term) -> Context:
    """With just what is known of the term's parameters."""
    plain = [formula for formula in context.known if _is_ground(formula) and not _foreign(formula)]
    reached = term.free.union(*(formula.free for formula in plain if formula.free & term.free))
    return context.search.context(formula for formula in plain if formula.free & reached)


def as_concrete(context: Context, claim: Term) -> None:
    """For a notion of a function that is written out, which is the business of `evaluation`."""
    chosen = plain_context(context, claim).hypotheses
    context.have(claim, _asked(context, claim, chosen, _SHARE), *chosen)


def congruences(context: Context, formulas: Sequence[Term]) -> list[Term]:
    """Calls become unrelated variables, so arithmetic has to be told that equal points give equal values."""
    pairs = [(a, b) for a, b in combinations(calls(*formulas), 2) if (a.op, a.args[:-1]) == (b.op, b.args[:-1])]
    pairs = [(a, b) for a, b in pairs if not isinstance(a.args[-1].sort, Arrow)]
    laws = []
    for first, second in pairs[:_MAX_CONGRUENCES]:
        x = fresh(INT if first.args[-1].sort == second.args[-1].sort == INT else REAL)
        law = rules.congruence(lam([x], make(first.op, *first.args[:-1], x)), first.args[-1], second.args[-1])
        context.have(law.formula, law)
        laws.append(law.formula)
    return laws
