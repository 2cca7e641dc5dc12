"""Proves that a formula is a network: finds a plan, and leaves its sizes, bounds and equations as subgoals."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.engine.derived import rewriting
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.notions import unknowns
from lemmacheck.checkers.engine.proofs import Proof, Stuck, for_givens, instance, later, specialised
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import Scheme, of_hypothesis
from lemmacheck.checkers.engine.search import Search
from lemmacheck.checkers.engine.shapes import COMPARISONS, closed_parts, measure_of, replaced
from lemmacheck.checkers.kernel import library, rules, structures
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks.accounts import in_words
from lemmacheck.checkers.networks.activations import Activation
from lemmacheck.checkers.networks.known import is_opaque, schemes_for, settled
from lemmacheck.checkers.networks.members import MEMBERSHIPS, Member, is_assumed, members, with_signs, without_networks
from lemmacheck.checkers.networks.plans import Plan, Planner
from lemmacheck.checkers.networks.reading import Reader
from lemmacheck.checkers.networks.vectors import Vector
from lemmacheck.checkers.rules.hypotheses import on_its_arrays
from lemmacheck.claims.core.binders import is_recursive_call, opened, unfold_recursion
from lemmacheck.claims.core.signature import INT, SEQUENCE, Arrow
from lemmacheck.claims.core.terms import (
    TRUE,
    Term,
    and_,
    conjuncts,
    eq,
    fresh,
    is_integer,
    lam,
    not_,
    rebuild,
    substitute,
)
from lemmacheck.claims.lowering.values import padded
from lemmacheck.claims.theories.operations import written_out

_MAX_PLANS: Final = 24
_MAX_UNFOLDINGS: Final = 3
_GLANCE: Final = 0.4


@rule(3.2, on=MEMBERSHIPS, tries=3, nests="never", share=0.9, explains=True)
def construction(goal: Goal) -> Iterator[Step]:
    informed, steps = with_signs(goal)
    wanted, x = Member.of(goal.claim), informed.variable(SEQUENCE)
    seen = set()
    for plan in islice(_plans(informed, wanted, x), _MAX_PLANS):
        try:
            (proof := _Obligations(informed, x)).add(plan)
        except Stuck:
            continue
        if (key := frozenset(proof.goals)) not in seen:
            seen.add(key)
            reasons = [*steps, *proof.reasons, *wanted.same_as_given()]
            yield Step(list(proof.goals), reasons, partial(in_words, plan))


def has_layout(member: Member) -> bool | None:
    """For a formula at literal sizes, if a glance tells. Nothing is proved."""
    (search := Search()).start(Budget.of(_GLANCE, 0), Rules.GENERAL)
    goal = Goal(search.context(), member.formula)
    with suppress(OutOfTime):
        return any(_plans(goal, member, goal.variable(SEQUENCE)))
    return None


def least_classes(goal: Goal, wanted: Member, unset: Collection[Term]) -> Iterator[Member]:
    """The classes that layouts reach, where some of the width, the depth and the bound are left open."""
    plans = _plans(goal, wanted, fresh(SEQUENCE), frozenset(unset))
    return (plan.member for plan in islice(plans, _MAX_PLANS))


def _plans(goal: Goal, wanted: Member, x: Term, unset: frozenset[Term] = frozenset()) -> Iterator[Plan]:
    schemes, activation = schemes_for(goal, wanted), Activation(goal, wanted.act)
    target = Vector(wanted.outputs, wanted.map(x))
    choices = dict.fromkeys([tuple(schemes), tuple(filter(is_opaque, schemes))])
    planners = [Planner(goal, Reader(Vector(wanted.inputs, x), wanted, activation, own), unset) for own in choices]
    # A function that is known as a whole needs no reading, but may need a proof that it is this one.
    stated = [known for scheme in schemes if not scheme.unknowns and (known := settled(scheme, {}, wanted))]
    alike = [known for known in stated if normal(and_(*map(eq, known.member[:2], wanted[:2]))) is TRUE]
    same = [known for known in alike if normal(known.member.as_given.map) is normal(wanted.as_given.map)]

    def found() -> Iterator[Plan]:
        yield from map(planners[0].of_known, same)
        for vector in _unfoldings(goal, Vector.of(wanted.outputs, written_out(target.entry)), x):
            yield from (plan for planner in planners for plan in planner.plans(vector))
        yield from map(planners[0].of_known, alike)

    return (planners[0].as_vector(fit, target) for plan in found() if (fit := planners[0].fitted(plan)))


def _defines(scheme: Scheme, left: Term, right: Term) -> bool:
    return left.op == "apply" and left.args[0].op == "var" and left.args[0] not in right.free | scheme.unknowns


def _unfoldings(goal: Goal, vector: Vector, x: Term) -> Iterator[Vector]:
    """As it stands, and then with recursions unfolded, and with what the hypotheses say that a function is."""
    schemes = [s for h in goal.hypotheses if h.op == "forall" for s in of_hypothesis(h) if s.conclusion.op == "eq"]
    equations = [(s, s.conclusion.args[0], s.conclusion.args[1]) for s in schemes]
    equations += [(s, right, left) for s, left, right in equations if left.op != "apply"]
    equations = [(s, left, right) for s, left, right in equations if _defines(s, left, right)]

    def decided(term: Term) -> Term:
        if term.op == "ite" and x not in (condition := term.args[0]).free and not condition.loose:
            for case, branch in zip((condition, not_(condition)), term.args[1:], strict=True):
                if goal.holds(case):
                    return decided(branch)
        return term if term.op == "fix" else rebuild(term, map(decided, term.args))

    @cache
    def unfolded(term: Term) -> Term:
        if term.op == "lam":
            index, body = opened(term)
            return lam([index], unfolded(body))
        if x not in term.free or isinstance(term.sort, Arrow):
            return term
        if is_recursive_call(term) and measure_of(term).op != "var":
            return decided(unfold_recursion(term))
        for scheme, left, right in equations if term.op == "apply" else ():
            for values in islice(matches(left, term, scheme.unknowns, {}), 1):
                if right.free & scheme.unknowns <= values.keys():
                    return substitute(right, values)
        return rebuild(term, map(unfolded, term.args))

    for _ in range(_MAX_UNFOLDINGS):
        yield vector
        if vector.entry is (vector := Vector(vector.size, unfolded(vector.entry))).entry:
            return


class _Obligations:
    """The subgoals of a plan, and the instances of laws by which they give its membership."""

    def __init__(self, goal: Goal, x: Term) -> None:
        self._goal, self._x = goal, x
        self.goals: dict[Goal, None] = {}
        self.reasons: list[Proof] = []

    def add(self, plan: Plan) -> None:
        """Shows `plan.member.as_given`."""
        if known := plan.known:
            is_freed = known.member.bound and not plan.member.bound
            self.reasons += [*known.reasons, *(known.member.without_bound() if is_freed else ())]
            self.reasons += plan.member.same_as_given()
            self._require(*conjuncts(known.condition))
            return
        for part in plan.parts:
            self.add(part)
        if plan.law == "same_depth":
            old, new, hole = plan.parts[0].member.depth, plan.member.depth, fresh(INT)
            context = lam([hole], plan.member.as_given._replace(depth=hole).formula)
            self.reasons.append(later(rules.congruence, context, old, new))
            self._require(eq(old, new))
        else:
            self._apply(plan.law, plan.member, plan.values)

    def _apply(self, law: str, member: Member, values: Mapping[str, Term]) -> None:
        """A law concludes that `h` is a network, given an equation for it, or else that some formula is."""
        statement, x = library.statement(name := _law(law, member)), self._x
        values = for_givens(name, {**values, "h": member.map})
        bindings = {statement.givens[key].variables[0]: value for key, value in values.items()}
        (general,) = members(conjuncts(statement.conclusion))

        def unpadded(term: Term) -> Term:
            return substitute(replaced(term, {padded([general.inputs], x): x}), bindings)

        self.reasons.append(instance(name, **values))
        for assumed in conjuncts(statement.hypothesis):
            if (needed := substitute(assumed, bindings)).op == "forall" and needed.args[0].data == SEQUENCE:
                self._equate(needed, unpadded(assumed.args[0](x)), member.inputs)
            elif needed.op not in MEMBERSHIPS:
                self._require(*conjuncts(needed))
        if "h" not in values:
            self.reasons += Member.of(substitute(general.formula, bindings)).same_as_given()
            if normal(formula := lam([x], unpadded(general.map(x)))) is not normal(member.map):
                self._apply("equal_network", member, member.sizes() | {"f": formula})

    def _equate(self, universal: Term, plain: Term, inputs: Term) -> None:
        """If it can be, the equation is proved for any sequence, where it is plainer than for a padded one."""
        x, context = self._x, self._goal.context
        at, equation = padded([inputs], x), universal.args[0](x)
        if normal(substitute(plain, {x: at})) is not normal(equation):
            at, plain = x, equation
        unrolled, reasons = _unrolled(plain)

        def everywhere(*proofs: Proof) -> Proof:
            return context.for_all(x, equation, specialised(context.follows(plain, *proofs, *reasons), [x], [at]))

        if unrolled is TRUE:
            self.reasons.append(everywhere())
        else:
            self.goals[without_networks(self._goal).showing(unrolled).then(everywhere)] = None

    def _require(self, *conditions: Term) -> None:
        for condition in (c for c in conditions if not is_assumed(self._goal, c)):
            unrolled, reasons = _unrolled(condition)
            self.reasons += reasons
            # A size such as 2^k is rounded, although it is known to be whole.
            for rounded in [p for p in closed_parts(unrolled) if p.op == "floor"]:
                if is_assumed(self._goal, is_integer(rounded.args[0])) and unrolled.op in COMPARISONS:
                    self.reasons.append(rewriting(unrolled, rounded, rounded.args[0]))
                    unrolled = replaced(unrolled, {rounded: rounded.args[0]})
            if normal(unrolled) is not TRUE:
                own = without_networks(self._goal).showing(unrolled)
                on_weights = own.without(*(h for h in own.hypotheses if h.op == "forall" and h.args[0].data != INT))
                self.goals[on_weights if unknowns(unrolled) else on_its_arrays(own)] = None


def _unrolled(formula: Term) -> tuple[Term, list[Proof]]:
    """What is left to prove once literal ranges are written out, and why that is enough."""
    written = written_out(formula)
    left = and_(*(part for part in conjuncts(written) if normal(part) is not TRUE))
    return left, [] if written is formula else [later(structures.writing_out, formula)]


def _law(name: str, member: Member) -> str:
    name = f"{name}_with_bound" if member.bound else name
    if name not in library.problems() or not facts.available(name):
        raise Stuck(f"the lemma {name} is not proved yet")
    return name
