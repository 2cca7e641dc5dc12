"""The networks that a goal may build on: those of its hypotheses, of the claims that it uses, and of tagged facts."""

from collections.abc import Iterator
from itertools import islice
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.index import tagged
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.notions import kind
from lemmacheck.checkers.engine.schemes import Scheme, of_hypothesis, of_theorem
from lemmacheck.checkers.engine.shapes import size
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.networks.members import MEMBERSHIPS, Member, mentions_networks
from lemmacheck.checkers.networks.vectors import Vector, indices
from lemmacheck.claims.core.signature import INT, SEQUENCE
from lemmacheck.claims.core.terms import ONE, ZERO, Term, fresh, substitute

_MAX_MATCHES: Final = 4


class Known(NamedTuple):
    """A membership that follows from the condition, for these reasons."""

    member: Member
    condition: Term
    reasons: tuple[Theorem, ...]


class Call(NamedTuple):
    """One entry of a known network's value at an argument."""

    known: Known
    argument: Vector
    entry: Term


def schemes_for(goal: Goal, wanted: Member) -> list[Scheme]:
    """Latest first. A law that builds on other networks is left to the construction itself."""
    theorems = [t for t in (*goal.hints.lemmas, *tagged("closure")) if mentions_networks(t.formula)]
    found = [scheme for h in reversed(goal.hypotheses) if mentions_networks(h) for scheme in of_hypothesis(h)]
    found += (scheme for theorem in theorems for scheme in of_theorem(theorem))
    heads = MEMBERSHIPS[1:] if wanted.bound else MEMBERSHIPS
    return [s for s in found if s.conclusion.op in heads and not any(map(mentions_networks, s.guards))]


def is_opaque(scheme: Scheme) -> bool:
    """Whether its function has no formula by which to lay it out anew."""
    return Member.of(scheme.conclusion).map(fresh(SEQUENCE), ONE).op in ("apply", "largest")


def settled(scheme: Scheme, values: Assignment, wanted: Member) -> Known | None:
    """With the activation that is wanted, and the wanted sizes for those that nothing else settles."""
    member = Member.of(scheme.conclusion)
    is_limited = any(member.width in guard.free and len(guard.free) > 1 for guard in scheme.guards)
    defaults = {member.inputs: wanted.inputs, member.width: wanted.width if is_limited else ONE}
    defaults |= {member.depth: wanted.depth}
    # A guard such as d <= 2^k may settle the depth, by holding with equality.
    for left, right in (guard.args for guard in scheme.guards if guard.op == "le" and guard.args[0] in values):
        values = next(matches(right, values[left], scheme.unknowns, values), values) if right.args else values
    defaults |= {member.bound: wanted.bound or ONE} if member.bound else {}
    for found in islice(matches(member.act, wanted.act, scheme.unknowns, values), 1):
        complete = {x: value for x, value in {**defaults, **found}.items() if x in scheme.unknowns}
        if len(complete) == len(scheme.unknowns):
            member = Member.of(substitute(scheme.conclusion, complete))
            return Known(member, scheme.condition(complete), tuple(scheme.instance(complete)))
    return None


def calls_of(scheme: Scheme, term: Term, x: Vector, wanted: Member) -> Iterator[Call]:
    """The ways to read the term as an entry of the scheme's network: at the input x, or else at something smaller."""
    member, index = Member.of(scheme.conclusion), fresh(INT)
    slots = [fresh() for _ in indices(member.inputs) or ()]
    whole = fresh(SEQUENCE)
    for argument in (x.entry, Vector.listing(slots).entry if slots else whole):
        pattern = member.map(argument, index)
        if kind(pattern) != kind(term):
            continue
        for values in islice(matches(pattern, term, scheme.unknowns | {index, whole, *slots}, {}), _MAX_MATCHES):
            at = substitute(argument, {**dict.fromkeys(slots, ZERO), **values})
            is_smaller = argument is x.entry or all(size(values.get(v, ZERO)) < size(term) for v in (whole, *slots))
            if whole not in at.free and is_smaller and (known := settled(scheme, values, wanted)):
                yield Call(known, Vector.of(known.member.inputs, at), values.get(index, ONE))
