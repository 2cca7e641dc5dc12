"""Applies a claim that the proof `uses`, when its conclusion has the very shape of what is wanted."""

from collections.abc import Iterator

from lemmacheck.checkers.functions.context import Context, Stuck
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.claims.core.signature import REAL, fits
from lemmacheck.claims.core.terms import Term, bound, conjuncts, disjuncts, make, not_, or_, plain


def _matches(pattern: Term, term: Term, values: dict[Term, Term]) -> bool:
    if pattern.op == "var":
        return not term.loose and fits(term.sort, pattern.sort) and values.setdefault(pattern, term) is term
    if pattern.op == "apply" and pattern.args[0].op == "var" and pattern.args[1:] == (bound(0, REAL),):
        # An unknown function at the bound variable stands for any term in that variable.
        head = term.args[0] if term.op == "apply" and term.args[1:] == pattern.args[1:] else None
        return _matches(pattern.args[0], head or make("lam", term, data=REAL), values)
    same_head = (pattern.op, pattern.data, len(pattern.args)) == (term.op, term.data, len(term.args))
    return same_head and all(_matches(a, b, values) for a, b in zip(pattern.args, term.args, strict=True))


def _instances(lemma: Theorem, claim: Term) -> Iterator[Theorem]:
    for conclusion in conjuncts(disjuncts(lemma.formula)[-1]):
        if _matches(plain(conclusion), plain(claim), values := dict[Term, Term]()):
            yield rules.substitution(lemma, list(values), list(values.values()))


def by_lemma(context: Context, claim: Term) -> None:
    for instance in (found for lemma in context.lemmas for found in _instances(lemma, claim)):
        if context.can(assumed := not_(or_(*disjuncts(instance.formula)[:-1]))):
            context.follows(claim, instance, assumed)
            return
    raise Stuck
