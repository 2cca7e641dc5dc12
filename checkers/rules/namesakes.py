"""Instantiation by name, as in "by Lemma 2, with R and L as above".

The variables of a used claim, or of an `exists` that is to be shown, stand for what the proof calls by their names.
"""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import islice
from typing import Final

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.registry import ANY, algorithm, rule
from lemmacheck.checkers.engine.schemes import Scheme, of_theorem, renamed, whole
from lemmacheck.checkers.engine.shapes import FOLDS, variables
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.rules.conditions import is_outermost, steps_of
from lemmacheck.checkers.rules.elimination import eliminated
from lemmacheck.checkers.rules.existentials import Prefix
from lemmacheck.checkers.rules.hypotheses import with_steps
from lemmacheck.checkers.rules.masks import takes_arrays, unmasked
from lemmacheck.claims.core.signature import MEASURE, REAL, fits
from lemmacheck.claims.core.terms import TRUE, Term, and_, conjuncts, substitute

_MAX_MATCHES: Final = 2
_RIGID: Final = frozenset({*FOLDS, *MEASURE, "abs", "exp", "log", "eq", "exists"})


def _namesakes(goal: Goal, lemma: Theorem) -> dict[Term, Term]:
    values = ((x, goal.hints.names.get(x.data)) for x in lemma.formula.free)
    return {x: value for x, value in values if value and fits(value.sort, x.sort)}


@cache
def _schemes(lemma: Theorem) -> tuple[Scheme, ...]:
    """A compound conclusion comes whole too, since an array can be matched only while its indices are bound."""
    conclusion = whole(lemma).conclusion
    compound = (part for part in dict.fromkeys([conclusion, *conjuncts(conclusion)]) if part.op in ("and", "forall"))
    return (*(whole(lemma)._replace(conclusion=part) for part in compound), *of_theorem(lemma))


@cache
def _skeleton(term: Term) -> frozenset[str]:
    """The operators that an instance cannot lose."""
    own = [term.op] if term.op in _RIGID else []
    return frozenset(own).union(*map(_skeleton, term.args[:1] if term.op == "named" else term.args))


def _instances(scheme: Scheme, claim: Term, named: Assignment) -> Sequence[Assignment]:
    """Matching settles what has no namesake. Failing that it also gets the numbers, as in eps / 3, and then all."""
    if not (_skeleton(scheme.conclusion) <= _skeleton(claim)):
        return []
    apt = {x: value for x, value in named.items() if x not in scheme.conclusion.free or value.free <= claim.free}
    arrays = {x: value for x, value in apt.items() if x.sort != REAL}
    for start in (apt, *[arrays] * (0 < len(arrays) < len(apt)), {}):
        found = islice(matches(scheme.conclusion, claim, scheme.unknowns, start), _MAX_MATCHES)
        if complete := [values for more in found if len(values := {**named, **more}) == len(scheme.unknowns)]:
            return complete
    return []


@algorithm(0.7, on=ANY, when=lambda goal: goal.hints.lemmas and is_outermost(goal), nests="never", share=0.6)
def by_name(goal: Goal) -> Theorem | None:
    for lemma in goal.hints.lemmas:
        namesakes = _namesakes(goal, lemma)
        formulas = (x for x in variables(lemma.formula) if takes_arrays(x) and namesakes.get(x, TRUE).op != "var")
        lemma = reduce(unmasked, formulas, lemma)
        unknowns = zip(variables(lemma.formula), renamed(lemma)[1], strict=True)
        named = {unknown: namesakes[x] for x, unknown in unknowns if x in namesakes}
        for scheme in (scheme for scheme in _schemes(lemma) if named and scheme.conclusion.op == goal.claim.op):
            for values in _instances(scheme, goal.claim, named):
                if proof := eliminated(with_steps(goal)[0].showing(scheme.condition(values))):
                    return goal.by(proof, *steps_of(goal), *scheme.instance(values))
    return None


@rule(0.65, on=["exists"], when=lambda goal: goal.hints.offers and is_outermost(goal), is_logic=True, share=0.8)
def named_witnesses(goal: Goal) -> Iterator[Step]:
    prefix = Prefix.of(goal.claim)
    for offer in goal.hints.offers:
        values = dict(zip(prefix.variables, offer, strict=False))
        if len(prefix.variables) == len(offer) and all(fits(value.sort, x.sort) for x, value in values.items()):
            parts = map(with_steps(goal)[0].showing, conjuncts(substitute(and_(*prefix.conditions), values)))
            yield Step(list(parts), [*steps_of(goal), *prefix.exhibiting(values)])
