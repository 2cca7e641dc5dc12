"""The upper bounds that are at hand: hypotheses, the goal's own norms, and that a norm bounds its rows and entries."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice, product
from typing import Final, NamedTuple

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.derived import weakened
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.schemes import Scheme, of_hypotheses, of_theorem
from lemmacheck.checkers.engine.shapes import COMPARISONS, generic_point
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.estimation.monotonicity import generally
from lemmacheck.checkers.rules.estimation.norms import (
    ONE_NORM,
    Kind,
    Norm,
    arrays_in,
    as_norm,
    as_squared_norm,
    bindings,
)
from lemmacheck.checkers.rules.estimation.operations import expanded
from lemmacheck.checkers.rules.estimation.targets import Targets, is_number, measures
from lemmacheck.claims.core.signature import INT, fits
from lemmacheck.claims.core.terms import TRUE, Term, eq, fresh, implies, le, make, substitute, subterms

_MAX_INSTANCES: Final = 8
_MAX_NESTED_SUMS: Final = 3
_ROWS_AND_ENTRIES: Final = ("row_below_norms", "entry_below_norms", "entry_below_norm")
_ENTRYWISE: Final = (Kind("largest", 1), Kind("largest", 2))


class Bound(NamedTuple):
    """`smaller <= larger`, for all values of the unknowns that meet the guard."""

    smaller: Term
    larger: Term
    unknowns: frozenset[Term]
    guard: Term = TRUE
    reasons: Callable[[Assignment], list[Theorem]] = lambda _: []
    #: For a target, which bounds itself: its name.
    name: Term | None = None
    #: Whether `smaller` is a part of `larger`, or its transpose.
    is_part: bool = False
    #: For an equation: 1 if it is read from left to right, and -1 if it leads back along a proof.
    direction: int = 0

    @property
    def norm(self) -> Norm | None:
        return as_norm(self.smaller) or as_squared_norm(self.smaller)

    def at(self, term: Term) -> list[Assignment]:
        """The values of the unknowns at which it bounds the term."""
        if self.smaller.op != term.op:
            return []
        found = [v for v in readings(self.smaller, self.unknowns, term) if _is_same(substitute(self.smaller, v), term)]
        if found or self.is_part or not self.unknowns:
            return found[:1]
        matched = islice(matches(self.smaller, term, self.unknowns, {}), _MAX_INSTANCES)
        return [values for values in matched if len(values) == len(self.unknowns)]


def readings(pattern: Term, unknowns: frozenset[Term], term: Term) -> Iterator[Assignment]:
    """Values for the unknowns by which the pattern reads its arrays at the indices at which the term does."""
    theirs, ordered = _arguments(term), sorted(unknowns, key=hash)
    pairs = [pair for slot, own in _arguments(pattern).items() for pair in product(own, theirs.get(slot, ()))]
    options = [dict.fromkeys(value for pair in pairs for value in _solutions(x, unknowns, *pair)) for x in ordered]
    return (dict(zip(ordered, values, strict=True)) for values in islice(product(*options), _MAX_INSTANCES))


@cache
def _arguments(term: Term) -> dict[tuple[Term, int], list[Term]]:
    """What stands at each place of each function, arrays included, if no binder in the term reaches it."""
    found: dict[tuple[Term, int], list[Term]] = {}
    for call in (part for part in subterms(term) if part.op == "apply"):
        for place, argument in enumerate(call.args[1:]):
            found.setdefault((call.args[0], place), []).extend([] if argument.loose else [argument])
    return found


def _solutions(x: Term, unknowns: frozenset[Term], argument: Term, value: Term) -> Iterator[Term]:
    if argument.free & unknowns != {x}:
        return
    if fits(value.sort, x.sort) and substitute(argument, {x: value}) is value:
        yield value
    else:
        yield from (found[x] for found in islice(matches(argument, value, unknowns, {}), 1))


def _is_same(first: Term, second: Term) -> bool:
    if first is second or first.free != second.free or (first.op in ("add", "mul") and measures(first)):
        return first is second
    a, b = (as_norm(term) or as_squared_norm(term) for term in (first, second))
    if not a or not b:
        return not a and not b and _is_short(first) and normal(first) is normal(second)
    if (a.kind, a.shape, a.p) != (b.kind, b.shape, b.p):
        return False
    ours, theirs = expanded(a.entry), expanded(b.entry)
    if not ours - theirs or (not a.shape and not ours + theirs):
        return True
    return len(ours) == len(theirs) and _is_short(a.array) and normal(a.array) is normal(b.array)


@cache
def _depth(term: Term) -> int:
    return (term.op == "sum") + max(map(_depth, term.args), default=0)


def _is_short(term: Term) -> bool:
    """Whether it is cheap to normalise."""
    return _depth(term) <= _MAX_NESTED_SUMS


def _of_hypothesis(goal: Goal, scheme: Scheme) -> list[Bound]:
    def forwards(values: Assignment) -> list[Theorem]:
        return [*scheme.instance(values), *weakened(substitute(scheme.conclusion, values))]

    def backwards(values: Assignment) -> list[Theorem]:
        sides = substitute(scheme.conclusion, values).args
        return [*scheme.instance(values), *generally(goal, lambda x, y: implies(eq(x, y), le(y, x)), *sides)]

    left, right = scheme.conclusion.args
    is_equation = scheme.conclusion.op == "eq"
    bounds = [Bound(left, right, scheme.unknowns, scheme.condition({}), forwards, direction=is_equation)]
    if is_equation:
        bounds.append(Bound(right, left, scheme.unknowns, scheme.condition({}), backwards, direction=-1))
    return [bound for bound in bounds if not is_number(bound.smaller) and scheme.unknowns <= bound.smaller.free]


def _of_target(value: Term, name: Term) -> Bound:
    indices = generic_point(value)
    return Bound(value(*indices), value(*indices), frozenset(indices), name=name(*indices))


def _instance(whole: Bound, scheme: Scheme, settled: Assignment) -> Bound:
    """The part of the whole that a fact speaks of. Its indices are further unknowns."""
    indices = {index: fresh(index.sort) for index in scheme.unknowns - settled.keys()}
    values = {**settled, **indices}

    def reasons(found: Assignment) -> list[Theorem]:
        return scheme.instance({x: substitute(value, found) for x, value in values.items()})

    part, larger = (substitute(side, values) for side in scheme.conclusion.args)
    return Bound(part, larger, whole.unknowns.union(indices.values()), scheme.condition(values), reasons, is_part=True)


def schemes_of(*names: str) -> Iterator[Scheme]:
    return (scheme for name in names if facts.available(name) for scheme in of_theorem(facts.theorem(name)))


def _by_facts(whole: Bound, *names: str) -> Iterator[Bound]:
    for scheme in schemes_of(*names) if (norm := whole.norm) else ():
        if (pattern := as_norm(scheme.conclusion.args[1])) and norm and (values := bindings(pattern, norm)):
            yield _instance(whole, scheme, values)


def _parts(goal: Goal, whole: Bound) -> Iterator[Bound]:
    """The whole, and its parts at any depth."""
    yield whole
    term, parts = whole.smaller, list(islice(_by_facts(whole, *_ROWS_AND_ENTRIES), 1))
    for scheme in schemes_of("entry_below_largest") if term.op == "largest" else ():
        low, high, entries = scheme.conclusion.args[1].args
        parts.append(_instance(whole, scheme, dict(zip((low, high, *entries.free), term.args, strict=True))))
    yield from (bound for part in parts for bound in _parts(goal, part))
    for k, arg in enumerate(term.args if term.op == "max" else ()):
        reasons = partial(_below_maximum, goal, term, k)
        yield from _with_transpose(goal, Bound(arg, term, whole.unknowns, TRUE, reasons, is_part=True))


def _below_maximum(goal: Goal, term: Term, k: int, values: Assignment) -> list[Theorem]:
    return generally(goal, lambda *xs: le(xs[k], make("max", *xs)), *substitute(term, values).args)


def _with_transpose(goal: Goal, whole: Bound) -> Iterator[Bound]:
    for form in (whole, *_by_facts(whole, "norms_of_transpose")):
        yield from _parts(goal, form)


class Bounds:
    def __init__(self, goal: Goal, targets: Targets) -> None:
        schemes = [s for s in of_hypotheses(goal.hypotheses) if s.conclusion.op in COMPARISONS]
        self._linear = [s for s in schemes if arrays_in(s.conclusion) and not measures(s.conclusion)]
        self.equations = [s for s in schemes if s.conclusion.op == "eq" and arrays_in(s.conclusion)]
        wholes = [_of_target(value, name) for value, name in targets.names.items()]
        wholes += [bound for scheme in schemes for bound in _of_hypothesis(goal, scheme)]
        self._all = [bound for whole in wholes for bound in _with_transpose(goal, whole)]
        self._stated = [bound for bound in self._all if not bound.is_part or not as_norm(bound.larger)]
        self.within = cache(self._within)
        self.kinds = cache(self._kinds)

    def _within(self, arrays: frozenset[Term]) -> Sequence[Bound]:
        """Those that speak of these arrays alone."""
        return [bound for bound in self._all if arrays_in(bound.smaller) - bound.unknowns <= arrays]

    def norms(self, arrays: frozenset[Term]) -> Iterator[tuple[Bound, Norm]]:
        """Those that are stated of a norm in which some of these arrays stand."""
        return ((b, b.norm) for b in self._stated if b.norm and not arrays.isdisjoint(arrays_in(b.smaller)))

    def linear(self, arrays: frozenset[Term]) -> list[Scheme]:
        """The comparisons of their entries, which may be added to one another."""
        return [scheme for scheme in self._linear if not arrays.isdisjoint(arrays_in(scheme.conclusion))]

    def values_of(self, function: Term) -> list[Term]:
        """The bounded terms that call it, with no unknowns but indices."""
        closed = (b.smaller for b in self._stated if all(unknown.sort == INT for unknown in b.unknowns))
        return [term for term in closed if arrays_in(term) == {function}]

    def has_equation(self, arrays: frozenset[Term]) -> bool:
        return any(arrays == arrays_in(scheme.conclusion) for scheme in self.equations)

    def has_entries(self, arrays: frozenset[Term]) -> bool:
        """Whether something is stated of single entries or rows."""
        return bool(self.linear(arrays)) or any(b.unknowns and arrays & arrays_in(b.smaller) for b in self._stated)

    def has_rows(self, arrays: frozenset[Term]) -> bool:
        """Whether a sum, the norm of a vector or a target is known for each value of an index."""
        indexed = (b for b in self._stated if b.unknowns and not arrays.isdisjoint(arrays_in(b.smaller)))
        return any(b.name or b.smaller.op == "sum" or (b.norm and b.norm.shape) for b in indexed)

    def _kinds(self, arrays: frozenset[Term]) -> frozenset[Kind]:
        """The norms in which something is known of these arrays."""
        kinds = {norm.kind for _, norm in self.norms(arrays)}
        if any(kind.rank == 2 and kind.op != "largest" for kind in kinds):
            kinds.add(Kind("sum", 1, 2))
        if any(bound.unknowns and norm.kind == Kind("sum", 1, 2) for bound, norm in self.norms(arrays)):
            kinds.add(Kind("sum", 2, 2))
        if any(b.smaller.op == "sum" and not b.norm and arrays & arrays_in(b.smaller) for b in self._stated):
            kinds.add(ONE_NORM)
        if self.linear(arrays) or any(kind.op in ("abs", "largest") for kind in kinds):
            kinds.update(_ENTRYWISE)
        return frozenset(kinds)
