"""Why no choice meets an `exists`: the orders of its sides, the best that is reached, or a Skolem function."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Final

import numpy as np

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Binary, Binding, Comparison, Expr, Name, Problem, Quantifier, Unary
from lemmacheck.claims.syntax.traversal import free_names, rewrite
from lemmacheck.counterexamples.witness import growth
from lemmacheck.counterexamples.witness.evaluations import Evaluation, Reading
from lemmacheck.counterexamples.witness.scenes import (
    Scene,
    ends,
    filled,
    instantiated,
    is_interval,
    is_whole,
    substituted,
)

_OPPOSITES: Final = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
#: Answers to a choice k, simplest first. a and b are the ends of the answer's domain.
_ANSWERS: Final = (
    *("0", "1", "a", "b"),
    *("k", "-k", "k + 1", "k - 1", "k / 2", "2 * k", "1 / k", "1 / (k + 1)", "a + k / 2", "b - k / 2", "(a + k) / 2"),
    *("abs(k) + 1", "1 / (abs(k) + 1)", "a + 1 / (abs(k) + 2)", "b - 1 / (abs(k) + 2)", "ceil(abs(k)) + 1"),
    *("k^2 + 1", "1 / (k^2 + 2)", "exp(abs(k) + 1)", "exp(-abs(k) - 1)"),
)
_SIZES: Final = np.concatenate([np.arange(1.0, 9), [20, 100, 500], np.linspace(0.05, 7.95, 80), [1e-3, 1e-2]])
_CHOICES: Final = np.concatenate([[0], _SIZES, -_SIZES])


def negation(proposition: Expr) -> Expr:
    match proposition:
        case Comparison(operands, (relation,)):
            return Comparison(operands, (_OPPOSITES[relation],))
        case Binary("implies", premise, conclusion):
            return Binary("and", premise, negation(conclusion))
        case Unary("not", operand):
            return operand
    return Unary("not", proposition)


def reasons(claim: Quantifier, scene: Scene) -> list[Expr]:
    """Against `exists k: forall x: …`."""
    if not isinstance(inner := claim.body, Quantifier) or inner.kind != "forall" or len(inner.bindings) > 1:
        return []
    (moving,) = inner.bindings
    if isinstance(inner.body, Comparison) and ends(moving.domain)[1] == Name("inf") and moving.name not in scene.names:
        ones = {binding.name: syntax.Number(Fraction(1), "1") for binding in claim.bindings}
        bare = [_tidied(substituted(side, ones)) for side in inner.body.operands]
        if found := growth.orders(bare, moving, scene.with_clause(syntax.Given((moving,)))):
            return found
    return list(islice(filter(scene.proves, islice(_defeats(claim.bindings, moving, inner.body, scene), 2)), 1))


def _tidied(term: Expr) -> Expr:
    def simplified(node: syntax.Node) -> syntax.Node:
        match node:
            case Binary("*", syntax.Number(1), other) | Binary("*" | "/", other, syntax.Number(1)):
                return other
            case Unary("-", syntax.Number(0) as zero):
                return zero
        return node

    return rewrite(term, simplified)


def _defeats(bindings: Sequence[Binding], moving: Binding, body: Expr, scene: Scene) -> Iterator[Expr]:
    """`forall k: x(k) in D and not P(k, x(k))`, for each answer x that floats do not rule out."""
    choice, *others = bindings
    if others or not instantiated(body, {moving.name: Name(choice.name)}):
        return
    if scene.names & {choice.name, moving.name} or not _is_numeric(choice.domain, moving.domain):
        return
    inner, k = scene.with_clause(syntax.Given((choice,))), Name(choice.name)
    points = _CHOICES if is_interval(choice.domain) else _CHOICES[_CHOICES % 1 == 0]
    if not (allowed := inner.in_floats(filled("indicator(p)", p=syntax.Member(k, choice.domain)), choice.name)):
        return
    points = points[np.broadcast_to(allowed(points), points.shape) == 1]
    low, high = ends(moving.domain)
    for template in _ANSWERS if len(points) else ():
        if "inf" in free_names(answer := filled(template, k=k, a=low, b=high)):
            continue
        defeat = negation(_tidied(substituted(body, {moving.name: answer})))
        if choice.name not in free_names(answer):
            if not scene.proves(syntax.Member(answer, moving.domain)):
                continue
        elif moving.domain != syntax.NamedDomain("real"):
            defeat = Binary("and", syntax.Member(answer, moving.domain), defeat)
        holds = inner.in_floats(filled("indicator(p)", p=defeat), choice.name)
        if holds and np.all(holds(points) == 1):
            yield Quantifier("forall", (choice,), defeat)


def _is_numeric(*domains: syntax.Domain) -> bool:
    return all(is_interval(domain) or is_whole(domain) for domain in domains)


def best(claim: Quantifier, scene: Scene) -> list[Reading]:
    """For one inequality: the extreme of the side that can be chosen, and the value of the other."""
    match claim.body:
        case Comparison((left, right), ("<" | "<=" | ">" | ">=" as relation,)):
            names = {binding.name for binding in claim.bindings}
            small, large = (left, right) if "<" in relation else (right, left)
            fixed = [side for side in (left, right) if not names & free_names(side)]
            kind, term = ("inf", small) if large in fixed else ("sup", large if fixed else Binary("-", large, small))
            if extreme := scene.value(syntax.Binder(kind, term, claim.bindings)):
                return [extreme, *filter(None, (scene.value(side) for side in fixed if free_names(side)))]
    return []


def generalised(claim: Quantifier, premises: Sequence[Expr], example: Evaluation, scene: Scene) -> list[Expr]:
    """The reason for which one choice fails, if it is that of every choice that meets the premises."""
    names = {binding.name for binding in claim.bindings}
    if {name for reading in (*example.at, *example.instance) for name in free_names(reading.term)} - names:
        return []
    moving = [reading for reading in example.readings if names & free_names(reading.term)]
    options = [[*example.because, *(filled("a = b", a=reading.term, b=reading.value) for reading in moving)]]
    if not all(reading.exact for reading in moving):
        options = []
    if isinstance(part := example.part, Comparison) and part.relations == ("=",) and not example.because:
        options += [[replace(part, relations=(relation,))] for relation in ("<", ">")]
    for facts in filter(None, options):
        body = conjunction(facts)
        body = Binary("implies", conjunction(premises), body) if premises else body
        if scene.proves(general := Quantifier("forall", claim.bindings, body)):
            return [general]
    return []


def satisfiability(problem: Problem) -> Quantifier | None:
    """That some input meets the assumptions, over the givens that they need."""
    clauses, assumed, lets = problem.claim.clauses, list[Expr](), dict[str, Expr]()
    for clause in clauses:
        if isinstance(clause, syntax.Let | syntax.Assume):
            term = clause.value if isinstance(clause, syntax.Let) else clause.proposition
            if not (inlined := instantiated(term, {k: v for k, v in lets.items() if k in free_names(term)})):
                return None
            if isinstance(clause, syntax.Let):
                lets[clause.name] = inlined
            else:
                assumed.append(inlined)
    needed, bindings = set[str]().union(*map(free_names, assumed)), list[Binding]()
    for binding in reversed([b for clause in clauses if isinstance(clause, syntax.Given) for b in clause.bindings]):
        if binding.name in needed:
            bindings.insert(0, binding)
            needed |= free_names(binding.domain)
    return Quantifier("exists", tuple(bindings), conjunction(assumed)) if bindings else None


def conjunction(parts: Sequence[Expr]) -> Expr:
    return parts[0] if len(parts) == 1 else Binary("and", conjunction(parts[:-1]), parts[-1])
