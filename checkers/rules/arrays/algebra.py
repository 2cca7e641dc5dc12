"""Term rewriting on tensor networks: the normal form of a number is a polynomial in named networks.

Products of arrays are multiplied out, and all bracketings of one product get one name. A law rewrites a part of a
network. One that only reorders it, as that two matrices commute, has no direction: what it reaches is searched.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Final, Literal, NamedTuple

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import later
from lemmacheck.checkers.engine.shapes import fixed_and_moving
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal, polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import monomial_term
from lemmacheck.checkers.rules.arrays.congruence import SCALAR, congruent
from lemmacheck.checkers.rules.arrays.embedding import Matcher, Pattern, Place
from lemmacheck.checkers.rules.arrays.equations import (
    Conditional,
    Equation,
    by_logic,
    by_normal_form,
    combining,
    deduced,
    deferred,
    generalised,
    unchanged,
)
from lemmacheck.checkers.rules.arrays.evaluation import decided, single_term, squared_root, unlabelled
from lemmacheck.checkers.rules.arrays.networks import (
    Nest,
    Part,
    in_entries,
    instantiated,
    leaves,
    product,
    ranges,
    regrouped,
    surrounded,
)
from lemmacheck.checkers.rules.arrays.scope import Scope, head
from lemmacheck.claims.core.binders import integer_range
from lemmacheck.claims.core.signature import BOOL
from lemmacheck.claims.core.terms import TRUE, Term, add, and_, disjuncts, eq, fresh, implies, mul, num, substitute

#: Of laws that are applied to the results of laws.
_MAX_NESTING: Final = 24
_MAX_ORBIT: Final = 24
_MAX_AUTOMORPHISMS: Final = 8

#: What a law rewrites. A symmetry reorders the indices of an entry, and a move the factors of a sum.
Kind = Literal["entry", "symmetry", "product", "sum", "move"]


class Law(NamedTuple):
    """For all values of the unknowns that meet the guards. The left side is the pattern's product."""

    kind: Kind
    pattern: Pattern
    guards: Sequence[Term]
    equation: Equation


class Rewrite(NamedTuple):
    equation: Equation
    place: Place
    replacement: Term


def _is_arithmetic(term: Term) -> bool:
    return term.op in SCALAR and not (term.op == "pow" and root_degree(term.args[0]))


class Algebra:
    def __init__(self, context: Context) -> None:
        self.scope, self.laws = Scope(context), list[Law]()
        self.matcher = Matcher(self.scope, self._same, {})
        #: How often it has done more than multiply out.
        self.progress = 0
        self._nesting = 0
        self._forms: dict[Term, Equation] = {}
        self._equal: dict[tuple[Term, Term], Equation] = {}
        self._named: dict[object, list[Pattern]] = {}

    def learn(self, equation: Equation, unknowns: frozenset[Term], guards: Sequence[Term]) -> Law:
        """Its sides are normal, and the left one is a monomial. The normal forms that it may change are dropped."""
        (left, right, _), scope = equation, self.scope
        kind: Kind = "entry" if self._is_entry(left) else "sum" if head(left) in scope.meanings else "product"
        if (
            kind == "sum"
            and head(right) in scope.meanings
            and self._key(scope.read(left)) == self._key(scope.read(right))
        ):
            kind = "move"
        for entry in polynomial(right).atoms if kind == "entry" else ():
            if entry.op == left.op and sorted(entry.args, key=hash) == sorted(left.args, key=hash):
                kind = "symmetry"
                self.matcher.equate(left, entry)
        for way in [equation.reversed()] * (kind == "move" and head(left) is not head(right)) + [equation]:
            parts = scope.read(way.left, is_pattern=True)
            self.laws.append(
                Law(kind, Pattern(parts, unknowns), guards, by_normal_form(product(parts), way.left).then(way))
            )
        arrays = scope.arrays(left)
        self._forms = {term: form for term, form in self._forms.items() if not arrays <= scope.arrays(form.right)}
        stale = [key for key, (first, *_) in self._named.items() if arrays <= scope.arrays(product(first.parts))]
        for key in stale if unknowns or kind != "product" else ():
            del self._named[key]
        return self.laws[-1]

    def proved(self, formula: Term) -> Conditional | None:
        """An equation of numbers or of arrays, if its sides have one normal form."""
        if formula.op == "forall" and (ends := integer_range(formula)):
            own = self.scope.index(*ends, formula.free)
            entry = self.proved(disjuncts(formula.args[0](own.variable))[-1])
            return entry and generalised(entry, own.variable, ends)
        if formula.op != "eq" or normal((form := self.normalised(formula)).right) is not TRUE:
            return None
        return Conditional(formula, later(deduced, formula, [form.stated], later(rules.tautology, form.right, [])))

    def normalised(self, term: Term) -> Equation:
        """Of a number, or of the numbers in a proposition. Laws may loop, so meanwhile the term counts as normal."""
        if term not in self._forms:
            self.scope.context.budget.check()
            self._forms[term] = unchanged(term)
            try:
                form = self._normalised(term)
            finally:
                del self._forms[term]
            self._forms[term] = form
        return self._forms[term]

    def _normalised(self, term: Term) -> Equation:
        if term.op == "named":
            return self._continued(unlabelled(term))
        if head(term) in self.scope.meanings:
            return self._continued(self.scope.unfolded(term))
        if term.op == "pow" and term.args[1] is num(2) and (square := squared_root(term.args[0])):
            return self._continued(square)
        if term.op == "inverse" and (known := self._by_fact(term)):
            return known
        parts = self._sum(term) if term.op == "sum" else congruent(self.scope, term, self.normalised, _is_arithmetic)
        if term.sort == BOOL:
            return parts
        monomials = polynomial(parts.right).coefficients
        terms = combining(
            lambda *xs: add(*(num(c) * x for c, x in zip(monomials.values(), xs, strict=True))),
            [self._monomial(monomial_term(factors)) for factors in monomials],
        )
        if terms.changes:
            parts = parts.then(by_normal_form(parts.right, terms.left), terms)
        return parts.then(by_normal_form(parts.right, polynomial(parts.right).term()))

    def _continued(self, step: Equation) -> Equation:
        return step.then(self.normalised(step.right))

    def _rewritten(self, term: Term, step: Equation | None) -> Equation | None:
        if not step or self._nesting >= _MAX_NESTING:
            return None
        self.progress, self._nesting = self.progress + 1, self._nesting + 1
        try:
            return by_normal_form(term, step.left).then(self._continued(step))
        finally:
            self._nesting -= 1

    def _by_fact(self, term: Term) -> Equation | None:
        """The `rewrite` facts match a term as it is written."""
        facts = self.scope.context.search.facts
        for scheme, values in () if self.scope.names(term) else facts.instances("rewrite", term):
            if (guards := self.scope.all_hold(scheme.condition(values))) is not None:
                left, right = substitute(scheme.conclusion, values).args
                return self._rewritten(term, by_logic(left, right, guards, partial(scheme.instance, values)))
        return None

    def _same(self, first: Term, second: Term) -> Equation | None:
        """Entries are normal, but not after their indices are renamed."""
        if first is second or normal(first) is normal(second):
            return by_normal_form(first, second)
        if first.free.isdisjoint(self.scope.meanings) and self.matcher.symmetries.keys().isdisjoint(
            [head(first), *first.free]
        ):
            return None
        # A proof is built later, when new laws may have led the two to different forms.
        if (first, second) not in self._equal:
            one, other = self.normalised(first), self.normalised(second)
            if one.right is other.right:
                self._equal[first, second] = one.then(other.reversed())
        return self._equal.get((first, second))

    # Laws

    def _is_entry(self, term: Term) -> bool:
        return term.op in ("apply", "inverse") and head(term) not in self.scope.meanings

    def _laws(self, kind: Kind, term: Term) -> list[Law]:
        arrays = self.scope.arrays
        return [law for law in self.laws if law.kind == kind and arrays(law.equation.left) <= arrays(term)]

    def _monomial(self, term: Term) -> Equation:
        laws = self._laws("entry" if self._is_entry(term) else "product", term)
        step = next((found.equation for found in self.rewrites(self.scope.read(term), laws)), None) if laws else None
        if rewritten := self._rewritten(term, step or decided(self.scope, term)):
            return rewritten
        # Ordered rewriting: of the two ways to write a symmetric entry, the one with the smaller digest is normal.
        for flip, *_ in islice(self.rewrites([term], self._laws("symmetry", term) if self._is_entry(term) else []), 1):
            if any(atom.digest < term.digest for atom in polynomial(flip.right).atoms):
                return flip
        return unchanged(term)

    def rewrites(self, network: Sequence[Part], laws: Sequence[Law]) -> Iterator[Rewrite]:
        for law in laws:
            for values, place in self.matcher.embeddings(law.pattern, network):
                guards = [substitute(guard, values) for guard in law.guards]
                left, right, proof = law.equation.at(values)
                if not self._is_idle(law, right) and (met := self.scope.all_hold(*guards)) is not None:
                    step = by_logic(left, right, [Conditional(implies(and_(*guards), eq(left, right)), proof), *met])
                    inner = [instantiated(part, values, self.scope.ranges) for part in law.pattern.parts]
                    yield Rewrite(self._within(network, place, inner, step), place, right)

    def _is_idle(self, law: Law, result: Term) -> bool:
        """As a law for two distinct indices is where they are one."""
        is_network = law.kind == "sum" and head(normal(result)) in self.scope.meanings
        return is_network and self._key(self.scope.read(normal(result))) == self._key(law.pattern.parts)

    def _within(self, network: Sequence[Part], place: Place, inner: Sequence[Part], step: Equation) -> Equation:
        """Brackets the network so that the inner parts stand together, and takes the step on them."""
        target, equation = surrounded(*place, inner, step)
        return deferred(product(network), equation.left, lambda: regrouped(network, target, self._same)).then(equation)

    # Sums

    def _sum(self, total: Term) -> Equation:
        """Linearity, after which each sum is one network."""
        own = self.scope.index(total.args[0], total.args[1], total.free)
        entry, coefficients, networks = self.normalised(total.args[2](own.variable)), [], []
        for factors, coefficient in polynomial(entry.right):
            fixed, moving = fixed_and_moving(factors, own.variable)
            coefficients.append(num(coefficient) * monomial_term(fixed))
            networks.append(self._network(own.over(monomial_term(moving))))
        entries, pieces = in_entries(own, entry), combining(lambda *xs: add(*map(mul, coefficients, xs)), networks)
        return entries.then(by_normal_form(entries.right, pieces.left), pieces)

    def _network(self, total: Term) -> Equation:
        """Breadth first through the moves, to a network that a law rewrites or that has a name. Else it gets one."""
        orbit, seen = [(self.scope.read(total), unchanged(total))], set[frozenset[Term]]()
        for network, reached in islice(orbit, _MAX_ORBIT):
            steps = (found.equation for found in self.rewrites(network, self._laws("sum", total)))
            if found := self._rewritten(reached.right, self._contracted(network) or next(steps, None)) or self._folded(
                network
            ):
                self.progress += reached.changes
                return reached.then(found)
            for move, place, replacement in self.rewrites(network, self._laws("move", total)):
                parts = self.scope.read(replacement, taken=total.free.union(own.variable for own in place.outer))
                moved, _ = surrounded(*place, parts, unchanged(replacement))
                if (key := frozenset(leaves(*moved))) not in seen:
                    seen.add(key)
                    orbit.append((moved, reached.then(move)))
        call = self.scope.define(total)
        unknowns = {parameter: fresh(parameter.sort) for parameter in call.args[1:]}
        parts = self.scope.read(substitute(call, unknowns), is_pattern=True)
        self._named.setdefault(self._key(parts), []).append(Pattern(parts, frozenset(unknowns.values())))
        return (len(unknowns) > 1 and self._folded(orbit[0][0])) or self.scope.unfolded(call).reversed()

    def _key(self, network: Sequence[Part]) -> object:
        """What all the bracketings and reorderings of a network share."""
        entries = ((leaf.op, *sorted(map(hash, self.scope.arrays(leaf)))) for leaf in leaves(*network))
        return len(list(ranges(*network))), *sorted(entries)

    def _folded(self, network: Sequence[Part]) -> Equation | None:
        """To the name that another bracketing has. A symmetric network takes its indices in a fixed order."""
        total = product(network)
        local, calls = total.free & self.scope.conditions.keys(), dict[Term, list[Part]]()
        for pattern in (p for p in self._named.get(self._key(network), ()) if len(p.unknowns) == len(local)):
            found = (values for values, _ in self.matcher.embeddings(pattern, network))
            renamings = (values for values in found if set(map(values.get, pattern.unknowns)) == local)
            for values in islice(renamings, _MAX_AUTOMORPHISMS if len(local) > 1 else 1):
                parts = [instantiated(part, values, self.scope.ranges) for part in pattern.parts]
                calls[product(parts)] = parts
            if calls:
                break
        else:
            return None
        definition = self.scope.unfolded(call := min(calls, key=hash))
        for other in calls.keys() - {call}:
            self.matcher.equate(call, other)
        if normal(total) is normal(definition.right):
            return by_normal_form(total, definition.right).then(definition.reversed())
        self.progress += 1
        return deferred(total, call, lambda: regrouped(network, calls[call], self._same))

    def _contracted(self, network: Sequence[Part]) -> Equation | None:
        summed, entries = list(ranges(*network)), list(leaves(*network))
        for own in (
            own for own in summed if not any(own.variable in end.free for other in summed for end in other[1:])
        ):
            within = [entry for entry in entries if own.variable in entry.free]
            if step := single_term(self.scope, own, within):
                place = Place([other for other in summed if other != own], [e for e in entries if e not in within])
                return self._within(network, place, [Nest(own, tuple(within))], step)
        return None
