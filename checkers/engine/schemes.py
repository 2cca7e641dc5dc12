"""Reads a lemma or a hypothesis as rules: for all values of some unknowns, guards imply a conclusion."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.terms import FALSE, Term, and_, disjuncts, fresh, not_, substitute, subterms


class Scheme(NamedTuple):
    """`quantifiers` are the `forall`s that were opened on the way, each with its unknown."""

    conclusion: Term
    unknowns: frozenset[Term] = frozenset()
    guards: tuple[Term, ...] = ()
    quantifiers: tuple[tuple[Term, Term], ...] = ()
    theorem: Theorem | None = None

    def condition(self, values: Assignment) -> Term:
        return substitute(and_(*self.guards), values)

    def matching(self, pattern: Term, term: Term, tries: int | None = 1) -> Iterator[Assignment]:
        """Those of the first matches of a part of it that settle all its unknowns."""
        found = islice(matches(pattern, term, self.unknowns, {}), tries)
        return (values for values in found if len(values) == len(self.unknowns))

    def instance(self, values: Assignment) -> list[Theorem]:
        """What gives the conclusion by logic from the guards, and from the hypothesis if it came from one."""
        found = [rules.instance(substitute(universal, values), values[x]) for universal, x in self.quantifiers]
        return found + ([rules.substitution(self.theorem, list(values), list(values.values()))] if self.theorem else [])


def _read(scheme: Scheme) -> Iterator[Scheme]:
    formula = scheme.conclusion
    if formula.op == "named":
        yield scheme
        yield from _read(scheme._replace(conclusion=formula.args[0]))
    elif formula.op == "and":
        for part in formula.args:
            yield from _read(scheme._replace(conclusion=part))
    elif formula.op == "or" and formula.args:
        *cases, last = formula.args
        yield from _read(scheme._replace(conclusion=last, guards=(*scheme.guards, *map(not_, cases))))
    elif formula.op == "forall":
        unknown, body = opened(formula.args[0])
        quantifiers = (*scheme.quantifiers, (formula, unknown))
        yield from _read(
            scheme._replace(conclusion=body, unknowns=scheme.unknowns | {unknown}, quantifiers=quantifiers)
        )
    else:
        yield scheme


@cache
def of_hypothesis(hypothesis: Term) -> tuple[Scheme, ...]:
    return tuple(_read(Scheme(hypothesis)))


def of_hypotheses(hypotheses: Iterable[Term]) -> Iterator[Scheme]:
    return (scheme for hypothesis in hypotheses for scheme in of_hypothesis(hypothesis))


@cache
def renamed(theorem: Theorem) -> tuple[Theorem, tuple[Term, ...]]:
    """The theorem in variables that no problem has, and those."""
    variables = [part for part in subterms(theorem.formula) if part.op == "var"]
    unknowns = tuple(fresh(variable.sort) for variable in variables)
    return rules.substitution(theorem, variables, unknowns), unknowns


@cache
def of_theorem(theorem: Theorem) -> tuple[Scheme, ...]:
    general, unknowns = renamed(theorem)
    return tuple(_read(Scheme(general.formula, frozenset(unknowns), theorem=general)))


@cache
def whole(theorem: Theorem) -> Scheme:
    """With all its conclusions together."""
    general, unknowns = renamed(theorem)
    *cases, last = disjuncts(general.formula) or [FALSE]
    return Scheme(last, frozenset(unknowns), tuple(map(not_, cases)), theorem=general)
