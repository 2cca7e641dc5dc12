"""Best-first search through the ways to read a link: each meaning of its notation, with the facts around it."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

from lemmacheck.formats.latex.derivations.context import FLIPPED, NEAR, Fact, Surroundings
from lemmacheck.formats.latex.derivations.domains import constant, head
from lemmacheck.formats.latex.derivations.readings import Reading
from lemmacheck.formats.latex.derivations.resolving import Doubt, Resolver
from lemmacheck.formats.latex.derivations.rewriting import ATOMS, Rule, atoms, normal, rules
from lemmacheck.formats.latex.maths.terms import BINDERS, INFINITY, RARE, Term, add, parts

_MOST_DOUBTS, _MOST_VARIANTS, _MOST_RULES, _LARGEST = 5, 28, 6, 1200
_NEAR_FOR_VALUES = 1500


@dataclass(frozen=True)
class Variant:
    """A link with its notation settled, and rewritten by `used`."""

    claim: Term
    resolver: Resolver
    used: tuple[Rule, ...] = ()
    #: Whether it takes some notation in its less likely meaning.
    is_turned: bool = False
    #: Whether it compares the arguments of the one call in which the sides differ.
    is_inside_call: bool = False

    @property
    def one_sided(self) -> frozenset[Term]:
        return atoms(self.claim.args[0]) ^ atoms(self.claim.args[1])

    @property
    def is_hopeless(self) -> bool:
        """Whether its sides are about such different things that no test is needed."""
        left, right = map(atoms, self.claim.args)
        apart = min(len(left - right), len(right - left))
        return len(left ^ right) > (2 if apart else 5 if self.claim.name == "=" else 9)


@dataclass(frozen=True)
class Candidate:
    variant: Variant
    reading: Reading


def variants(claim: Term, around: Surroundings) -> Iterator[Variant]:
    """First each meaning as it stands. Then the rewritten ones, those whose sides share most going first."""
    usual = Resolver(around, around.formula.sides)
    starts = [Variant(cancelled(usual(claim)), usual)]
    doubts = list(usual.doubts)
    turns = [frozenset({doubt}) for doubt in doubts[:_MOST_DOUBTS]]
    for turn in [*turns, *(frozenset(d for d in doubts if d[0] == kind) for kind in ("call", "superscript"))]:
        resolver = Resolver(around, around.formula.sides, turn)
        starts.append(Variant(cancelled(resolver(claim)), resolver, is_turned=True))
    if claim.name == "=" and (inside := _inside_call(starts[0].claim.args[0], starts[0].claim.args[1])):
        starts.append(Variant(cancelled(claim.with_args(inside)), usual, is_inside_call=True))
    starts = list({start.claim: start for start in reversed(starts)}.values())
    starts.sort(key=lambda start: (start.is_turned, start.is_inside_call))
    yield from starts
    if claim.name == "=" and usual(claim) is not starts[0].claim:  # The slip may be what made two summands alike.
        yield Variant(usual(claim), usual)
    order, seen = count(), {start.claim for start in starts}
    waiting = [(_priority(start), next(order), start) for start in starts]
    heapq.heapify(waiting)
    book = _Rulebook(around)
    for _ in range(_MOST_VARIANTS):
        if not waiting:
            return
        variant = heapq.heappop(waiting)[-1]
        if variant.used:
            yield variant
        for rule in book.rules_for(variant) if len(variant.used) < _MOST_RULES else ():
            rewritten = variant.claim.map(rule.apply)
            if rewritten not in seen and rewritten.size < _LARGEST:
                seen.add(rewritten)
                child = replace(variant, claim=rewritten, used=(*variant.used, rule))
                heapq.heappush(waiting, (_priority(child), next(order), child))


def rereadings(claim: Term, variant: Variant, around: Surroundings) -> Iterator[Variant]:
    """The same facts, with each doubt in them or in the link settled the other way."""
    facts, probe = [rule.source for rule in variant.used], Resolver(around, around.formula.sides)
    for term in (claim, *(side for fact in facts for side in (fact.left, fact.right))) if facts else ():
        probe(term)
    return (_turned(claim, variant, around, doubt) for doubt in list(probe.doubts)[: 2 * _MOST_DOUBTS])


def rare_claims(claim: Term, variant: Variant, around: Surroundings) -> Iterator[Term]:
    """The same facts, with each rare meaning that changes them or the link: alone, or with one other doubt."""
    for turn in [(), *((doubt,) for doubt in list(variant.resolver.doubts)[:_MOST_DOUBTS])]:
        usual = _turned(claim, variant, around, *turn).claim
        others = (_turned(claim, variant, around, *turn, (kind, "")).claim for kind in RARE)
        yield from (other for other in others if other is not usual)


def _turned(claim: Term, variant: Variant, around: Surroundings, *doubts: Doubt) -> Variant:
    resolver = Resolver(around, around.formula.sides, frozenset(doubts))
    rewritten = cancelled(resolver(claim))
    for used in variant.used:
        results = (rewritten.map(rule.apply) for rule in _rules(used.source, resolver, around))
        rewritten = next((result for result in results if result is not rewritten), rewritten)
    return replace(variant, claim=rewritten, resolver=resolver, is_turned=True)


def hypotheses(variant: Variant, around: Surroundings) -> tuple[Term, ...]:
    """The nearby inequalities that are about nothing but what the link is about."""
    found: dict[Term, None] = {}
    for fact in around.nearby:
        if fact.relation != "=" and len(found) < 4 and not around.is_circular(fact.formula):
            claim = variant.resolver(Term("compare", fact.left, fact.right, name=fact.relation))
            is_domain = any(a.op == "symbol" and constant(b) is not None for a, b in (claim.args, claim.args[::-1]))
            if atoms(claim) and atoms(claim) <= atoms(variant.claim) and not is_domain and claim is not variant.claim:
                found[claim] = None
    return tuple(found)


def cancelled(claim: Term) -> Term:
    """Without the finite summands that both sides share."""
    left, right = (list(parts(side, "add")) for side in claim.args)
    for summand in list(left):
        twin = next((other for other in right if normal(other) is normal(summand)), None)
        if twin and len(left) + len(right) > 2 and INFINITY not in summand.walk(lambda t: t.op not in ATOMS | BINDERS):
            left.remove(summand)
            right.remove(twin)
    return claim.with_args([add(*left), add(*right)])


def _priority(variant: Variant) -> float:
    return len(variant.one_sided) + 0.6 * len(variant.used) + 1.5 * variant.is_turned


def _inside_call(left: Term, right: Term, is_inside: bool = False) -> tuple[Term, Term] | None:
    differing = [(a, b) for a, b in zip(left.args, right.args, strict=False) if a is not b]
    is_alike = (left.op, left.name, len(left.args)) == (right.op, right.name, len(right.args)) and len(differing) == 1
    if (
        is_inside
        or not is_alike
        or left.op in ATOMS - {"call"}
        or (left.op == "call" and differing[0][0] is left.args[0])
    ):
        return (left, right) if is_inside else None
    return _inside_call(*differing[0], is_inside=left.op == "call")


class _Rulebook:
    def __init__(self, around: Surroundings) -> None:
        self._around = around
        self._rules: dict[tuple[Fact, Resolver], list[Rule]] = {}
        self._definitions: dict[str, list[Fact]] = {}

    def rules_for(self, variant: Variant) -> Iterator[Rule]:
        """A far definition is brought in only for a symbol that one side lacks."""
        names = sorted(
            {head(atom).name.removesuffix(".prime").lstrip("∇") for atom in variant.one_sided}
            | {head(atom).name for atom in variant.one_sided}
        )
        letters = variant.claim.letters | set(names)
        for fact in dict.fromkeys([*self._around.nearby, *(fact for name in names for fact in self._far(name))]):
            if (fact.relation == "=" or variant.claim.name != "=") and not (
                fact.left.letters.isdisjoint(letters) and fact.right.letters.isdisjoint(letters)
            ):
                key = (fact, variant.resolver)
                if key not in self._rules:
                    self._rules[key] = list(_rules(fact, variant.resolver, self._around))
                yield from (rule for rule in self._rules[key] if rule not in variant.used)

    def _far(self, name: str) -> list[Fact]:
        """Of each symbol with this name, its two nearest definitions."""
        if name not in self._definitions:
            by_symbol: dict[Term, list[Fact]] = {}
            for fact in self._around.definitions(name):
                by_symbol.setdefault(fact.left, []).append(fact)
            self._definitions[name] = [fact for facts in by_symbol.values() for fact in facts[:3]]
        return self._definitions[name]


def _rules(fact: Fact, resolver: Resolver, around: Surroundings) -> Iterator[Rule]:
    left, right = resolver(fact.left), resolver(fact.right)
    if fact.left.op == "either" and fact.relation == "=" and fact.left.args[0].op == "call" and left.op != "call":
        left = fact.left.args[0]
    distance = around.distance(fact.formula)
    if constant(right) is not None and left.op == "symbol" and (fact.relation != "=" or distance > _NEAR_FOR_VALUES):
        return
    yield from rules(left, fact.relation, right, fact)
    if distance < NEAR and not (right.op == "symbol" and (fact.relation == "=" or constant(left) is not None)):
        yield from rules(right, FLIPPED[fact.relation], left, fact)
