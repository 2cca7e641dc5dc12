"""Instances of the used claims and of the facts about arrays: where they match as written, or at guessed values."""

from collections.abc import Iterator
from functools import cache
from itertools import islice, product
from typing import Final

from lemmacheck.checkers.engine.index import tagged
from lemmacheck.checkers.engine.schemes import of_theorem, whole
from lemmacheck.checkers.engine.shapes import atoms, closed_parts, is_real_power
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.rules.saturation import triggers
from lemmacheck.checkers.rules.saturation.ground import Ground, Offer
from lemmacheck.checkers.rules.saturation.quantifiers import guesses, unifiers
from lemmacheck.claims.core.signature import INT, MATRIX, REAL, fits
from lemmacheck.claims.core.terms import Term, and_, disjuncts, not_, substitute, subterms

_TELLING: Final = frozenset({"sum", "prod", "opnorm", "det", "rank", "inverse", "gamma", "log", "exp"})
_MAX_CANDIDATES: Final = 8
#: What a lemma may have on its other side, though the problem has none.
_ARITHMETIC: Final = frozenset({"sum", "pow"})
_MAX_TRIES: Final = 150
_BEAM: Final = 6
#: Matching against a larger problem is dear, and is left to the last effort.
_MAX_ATOMS: Final = 24

Assignment = dict[Term, Term]


def _candidates(ground: Ground, variable: Term, formula: Term) -> list[Term]:
    matched = list(unifiers(ground, variable, normal(formula), 1)) if variable.sort in (REAL, INT) else []
    namesake = [variable] if any(variable in formula.free for formula in ground.inputs) else []
    options = dict.fromkeys([*namesake, *matched, *guesses(ground, variable.sort)])
    return [option for option in options if fits(option.sort, variable.sort)][:_MAX_CANDIDATES]


@cache
def _norms(*formulas: Term) -> tuple[Term, ...]:
    """The atoms of matrices, which count even under a quantifier."""
    return tuple(part for part in closed_parts(*map(normal, formulas)) if part.op in ("opnorm", "det", "rank"))


def _present(ground: Ground, atom: Term, assignment: Assignment) -> bool:
    parts = [part for part in polynomial(substitute(atom, assignment)).atoms if part.args]
    return bool(parts) and all(part in ground.atoms or part in _norms(*ground.inputs) for part in parts)


def _assignments(ground: Ground, theorem: Theorem, strict: bool) -> list[Assignment]:
    """A beam search: atom by atom, those assignments go on under which the most atoms are the problem's own."""
    formula = theorem.formula
    variables = [part for part in subterms(formula) if part.op == "var"]
    candidates = {variable: _candidates(ground, variable, formula) for variable in variables}
    concluded = [atom for atom in atoms(disjuncts(formula)[-1]) if atom.args and atom.free]
    concluded = concluded or list(_norms(formula))
    beam: list[tuple[int, Assignment]] = [(0, {})]
    for atom in sorted(dict.fromkeys([*concluded, *(a for a in atoms(formula) if a.args)]), key=lambda a: len(a.free)):
        extended = []
        for score, assignment in beam:
            ground.goal.budget.check()
            unset = [variable for variable in variables if variable in atom.free and variable not in assignment]
            options = islice(product(*(candidates[variable] for variable in unset)), _MAX_TRIES)
            trials = (assignment | dict(zip(unset, option, strict=True)) for option in options)
            extended += [(score + 1, trial) for trial in trials if _present(ground, atom, trial)]
            extended += [(score, assignment)]
        beam = sorted(extended, key=lambda entry: -entry[0])[: 3 * _BEAM]
    needed = max(1, (2 * len(concluded) + 2) // 3) if strict else min(1, len(concluded))
    complete = []
    for _, assignment in (entry for entry in beam if entry[0] >= max(needed, beam[0][0] - 1)):
        unset = [variable for variable in variables if variable not in assignment]
        options = islice(product(*(candidates[variable][:3] for variable in unset)), _BEAM)
        complete += [assignment | dict(zip(unset, option, strict=True)) for option in options]
    return complete[: 2 * _BEAM]


def _matched(ground: Ground, theorem: Theorem, strict: bool) -> Iterator[Offer]:
    for scheme in of_theorem(theorem):
        for values in triggers.assignments(ground, scheme, strict):
            if ground.first("lemma", substitute(scheme.conclusion, values)):
                guards = [substitute(guard, values) for guard in scheme.guards]
                if ground.goal.is_plausible(and_(*guards)) or not strict:
                    proofs = [ground.holds(guard) for guard in guards if guard.op == "forall"]
                    yield [*filter(None, proofs), *scheme.instance(values)[::-1]], 1


def _applications(ground: Ground, theorem: Theorem, strict: bool) -> Iterator[Offer]:
    for assignment in _assignments(ground, theorem, strict):
        instance = rules.substitution(theorem, list(assignment), list(assignment.values()))
        if ground.first("lemma", instance.formula):
            guards = (not_(case) for case in disjuncts(instance.formula)[:-1] if case.op == "exists")
            proofs = [ground.holds(guard) for guard in guards]
            if not strict or all(proofs):
                yield [instance, *filter(None, proofs)], 1


def candidates(ground: Ground) -> Iterator[Offer]:
    """The instances of all the lemmas that speak of some atom of the problem, however little else of them is in it."""
    for theorem in [*ground.goal.hints.lemmas, *_of_library(ground)]:
        yield from _applications(ground, theorem, strict=False)


def of_claim(ground: Ground) -> Iterator[Offer]:
    if ground.first("lemmas of the claim", min(len(ground.theorems) // 25, 2)):
        for theorem in ground.goal.hints.lemmas:
            yield from _applications(ground, theorem, strict=False)


@cache
def _operators(*formulas: Term) -> frozenset[str]:
    parts = list(subterms(*formulas))
    kinds = {"pow" for part in parts if is_real_power(part)} | {"matrix" for part in parts if part.sort == MATRIX}
    return frozenset({part.op for part in parts} & _TELLING | kinds)


def _of_library(ground: Ground) -> list[Theorem]:
    present = _operators(*map(normal, ground.inputs))
    if len(ground.atoms) > _MAX_ATOMS and ground.goal.budget.effort < 2:
        return []
    if present.isdisjoint(("sum", "prod", "opnorm", "det", "rank", "gamma")):
        return []
    fitting = {
        fact: needed
        for fact in tagged("expand")
        if (needed := _operators(normal(whole(fact).conclusion))) - {"sum"} <= present
    }
    # A lemma about the problem's rarer operators is far likelier to help than one about sums alone.
    common = {"sum", "matrix"} if "opnorm" in present else {"sum"}
    specific = [fact for fact, needed in fitting.items() if needed - common]
    return specific if specific and ground.goal.budget.effort < 2 else list(fitting)


def as_written(ground: Ground) -> Iterator[Offer]:
    """The quick part of `of_claim` and `of_library`."""
    if ground.first("lemmas as written"):
        for theorem in ground.goal.hints.lemmas:
            yield from _matched(ground, theorem, strict=False)
        present = _operators(*ground.inputs)
        for fact in tagged("trigger"):
            if _operators(whole(fact).conclusion) - _ARITHMETIC <= present:
                yield from _matched(ground, fact, strict=True)


def of_library(ground: Ground) -> Iterator[Offer]:
    for theorem in _of_library(ground) if ground.first("lemmas of the library") else ():
        yield from _applications(ground, theorem, strict=True)
