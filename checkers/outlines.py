"""Isar-style outlines: proofs in the library that say which instance of which fact each step needs.

Matching cannot guess a function, such as the envelope in a comparison of integrals. So a `have`, `obtain` or `show` of
checkers/facts may be followed by indented comments, of which each further indented one belongs to the line above it:

    # by fact: a = c; b = u(s)    The fact at these values, or else at their namesakes. Its assumptions are proved.
    # at x; eps / 2               Points at which to instantiate what is known, and the goal if it is an `exists`.
    # for x, y                    Names for what the goal's `forall`s bind, also inside a limit or a property.
    # take r + 1; C               Values for what its `exists` bind.
    # obtain r, w                 Names for what the latest existential hypothesis binds.
    # if x < y                    The goal in this case. The lines that follow are for the other one.
    # have P                      As in a claim, and likewise `obtain x in D: P` and `let a = t`.

`by coordinates` and `by extensionality` apply the kernel's rules to the integrals and the like that are in sight.
Below an `assume`, an outline shows that it has a value. Such a lemma has no `uses`, `induct` or `take` of its own.

Nothing here is trusted. The certificate is flat, so that its replay reads one statement.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, count
from typing import Final, NamedTuple, TypeAlias

from lemmacheck.checkers import facts, proving  # noqa: F401 (registers the rules)
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.certifying import Certified, certify
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.notions import has_notion, meaning
from lemmacheck.checkers.engine.proofs import Stuck, assumptions, conclusions
from lemmacheck.checkers.engine.search import Search
from lemmacheck.checkers.engine.shapes import closed_parts
from lemmacheck.checkers.kernel import Theorem, library, rules
from lemmacheck.checkers.kernel.coordinates import coordinates
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.propositional import contradictory
from lemmacheck.checkers.kernel.theorem import steps
from lemmacheck.checkers.notation import describe
from lemmacheck.checkers.polynomial.conflicts import Conflicts
from lemmacheck.checkers.polynomial.lifting import lift
from lemmacheck.checkers.polynomial.tableau import Nonlinear, prove_by_cases
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import BOOL, MEASURE, Arrow, Sort, fits
from lemmacheck.claims.core.terms import (
    ONE,
    Term,
    and_,
    exists,
    fresh,
    function,
    implies,
    lam,
    make,
    not_,
    or_,
    subterms,
    var,
)
from lemmacheck.claims.lowering.context import Scope
from lemmacheck.claims.lowering.sets import Functions, Set, unrestricted
from lemmacheck.claims.lowering.statement import Statement, lower
from lemmacheck.claims.lowering.values import Array, Function, Value
from lemmacheck.claims.syntax.reading import parse_domain, parse_expression, parse_problem

_COMMENT: Final = re.compile(r" {4}# (.*)")
_STATED: Final = ("given", "assume", "note")
_LINEAR_SECONDS: Final = 0.3
#: Seconds of work, and effort.
_TURNS: Final = ((0.5, 0), (1.5, 1))
_Then: TypeAlias = Callable[["_Place"], Theorem]


class Line(NamedTuple):
    """A word of the outline, what follows it, and the outline of the goal that it sets."""

    word: str
    text: str
    inner: Sequence["Line"] = ()


def _nested(texts: Sequence[str]) -> list[Line]:
    starts = [k for k, text in enumerate(texts) if not text.startswith(" ")]
    blocks = (texts[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False))
    return [Line(*first.partition(" ")[::2], _nested([text[2:] for text in rest])) for first, *rest in blocks]


def has_outline(name: str) -> bool:
    return any(map(_COMMENT.match, library.sources()[name].text.splitlines()))


def cited_in(name: str) -> list[str]:
    return re.findall(r"# +by (\w+)", library.sources()[name].text)


def _outline(name: str) -> list[Line]:
    texts: list[str] = []
    for text in library.sources()[name].text.splitlines()[1:]:
        if comment := _COMMENT.match(text):
            texts.append("  " + comment[1])
        elif text.startswith("    "):
            texts[-1] += text
        elif text.startswith("  "):
            texts.append(text[2:])
    return _nested(texts)


def _value(term: Term) -> Value:
    return Function(lambda x: _value(term(x))) if isinstance(term.sort, Arrow) else term


def _instances(formula: Term, points: Sequence[Term]) -> Iterator[Theorem]:
    if (formula := meaning(formula)).op in ("and", "or"):
        for part in formula.args:
            yield from _instances(part, points)
    elif formula.op == "forall":
        for point in (point for point in points if fits(point.sort, formula.args[0].data)):
            yield rules.instance(formula, point)
            yield from _instances(formula.args[0](point), points)


def _lebesgue(*formulas: Term) -> list[Term]:
    return list(dict.fromkeys(part for formula in formulas for part in closed_parts(formula) if part.op in MEASURE))


def _extensionality(claim: Term) -> Iterator[Theorem]:
    for first, second in combinations(_lebesgue(claim), 2):
        (region, f, *shape), g = first.args, second.args[1]
        if make(first.op, region, g, *shape) is second:
            hole = fresh(Arrow(region.data, MEASURE[first.op][0]))
            yield rules.congruence(lam([hole], make(first.op, region, hole, *shape)), f, g)


def _measurable(claim: Term) -> list[Theorem]:
    """What is integrable is measurable. Every integral needs that to have a value."""
    match claim.op, claim.args:
        case "measurable", (region, f):
            return [facts.instance("integral_absolute", D=region, f=f)]
        case "measurable", (_, f, size):
            return [facts.instance("lebesgue_measurable", d=size, f=f)]
    return []


def _is_ground(formula: Term) -> bool:
    return not has_notion(formula) and all(part.op not in ("forall", "exists") for part in subterms(formula))


@dataclass(frozen=True)
class _Place:
    """A goal, the names in sight, and the points at which quantifiers are instantiated."""

    goal: Goal
    statement: Statement
    scope: Scope
    points: tuple[Term, ...] = ()

    def showing(self, claim: Term) -> "_Place":
        return replace(self, goal=self.goal.showing(claim))

    def assuming(self, *formulas: Term) -> "_Place":
        return replace(self, goal=self.goal.assuming(*formulas))

    def naming(self, name: str, value: Value, *points: Term) -> "_Place":
        return replace(self, scope={**self.scope, name: value}, points=(*self.points, *points))

    def variable(self, name: str, sort: Sort) -> Term:
        taken = {*self.scope, *(x.data for x in self.goal.variables.union(*(point.free for point in self.points)))}
        return var(next(primed for k in count() if (primed := name + "'" * k) not in taken), sort)

    def read(self, text: str) -> Value:
        return self.statement.lowering.lower(parse_expression(text.strip()), self.scope)

    def term(self, value: Value, sort: Sort | None = None) -> Term:
        if isinstance(value, Function) and isinstance(sort, Arrow):
            return function([sort.source], lambda x: self.term(value.call(x), sort.target))
        if isinstance(value, Array):
            return value.as_term()
        return value if isinstance(value, Term) and value.sort == BOOL else self.statement.lowering.scalar(value)

    def member(self, value: Value, domain: Set) -> Term:
        if isinstance(value, Function) and isinstance(functions := unrestricted(domain), Functions):
            variables, argument = functions.source.generic()
            return lam(variables, self.member(value.call(argument), functions.target))
        return self.term(value)

    def by(self, lines: Sequence[Line]) -> Theorem:
        goal, claim = self.goal, meaning(self.goal.claim)
        if not lines:
            return self.routinely()
        (line, *rest), is_binder = lines, lines[0].word in ("for", "take")
        if claim.op == "or" and claim.args:
            return goal.by(self.assuming(not_(or_(*claim.args[:-1]))).showing(claim.args[-1]).by(lines))
        if claim.op == "and" and is_binder:
            first = and_(*claim.args[:-1])
            return self.cut(first, (), partial(_Place.by, lines=lines), claim.args[-1])
        then = partial(_Place.by, lines=rest)
        if is_binder:
            text, *others = line.text.split(";" if line.word == "take" else ", ", 1)
            then = partial(_Place.by, lines=[*(Line(line.word, other) for other in others), *rest])
            if claim.op != ("forall" if line.word == "for" else "exists"):
                raise Stuck(f"`{line.word} {text}` does not fit {self.described()}")
            return (self.fixing if line.word == "for" else self.taking)(claim, text, then)
        match line.word:
            case "at":
                points = [self.term(self.read(text)) for text in line.text.split(";")]
                return then(replace(self, points=(*self.points, *points)))
            case "let":
                name, _, text = line.text.partition(" = ")
                return then(self.naming(name, self.read(text)))
            case "have" | "show":
                return self.cut(self.term(self.read(line.text)), line.inner, then)
            case "if":
                case = self.term(self.read(line.text))
                return goal.by(self.assuming(case).by(line.inner), then(self.assuming(not_(case))))
            case "obtain" if ":" in line.text:
                return self.obtaining(line, then)
            case "obtain":
                return self.opening([(name, None) for name in line.text.split(", ")], then)
            case "by":
                return self.citing(line.text, then)
        raise Stuck(f"no line of an outline starts with `{line.word}`")

    def cut(self, formula: Term, lines: Sequence[Line], then: _Then, claim: Term | None = None) -> Theorem:
        proof = self.showing(formula).by(lines)
        return self.goal.by(proof, then(self.assuming(formula).showing(claim or self.goal.claim)))

    def fixing(self, universal: Term, text: str, then: _Then) -> Theorem:
        name, _, domain = text.partition(" in ")
        x = self.variable(name, universal.args[0].data)
        value = self.statement.lowering.domain(parse_domain(domain), self.scope).decode(x) if domain else _value(x)
        body = universal.args[0](x)
        return self.goal.by(self.goal.context.for_all(x, body, then(self.naming(name, value, x).showing(body))))

    def taking(self, existential: Term, text: str, then: _Then) -> Theorem:
        witness = self.term(self.read(text), existential.args[0].data)
        return self.goal.by(
            then(self.showing(existential.args[0](witness))), rules.instance(not_(existential), witness)
        )

    def obtaining(self, line: Line, then: _Then) -> Theorem:
        """Its formula leaves out the conditions under which it has a value, as that of a limit does."""
        node, scope, elements = parse_expression(f"exists {line.text}"), dict(self.scope), []
        assert isinstance(node, syntax.Quantifier)
        for binding in node.bindings:
            elements.append(self.statement.lowering.domain(binding.domain, scope).element())
            scope[binding.name] = elements[-1].value
        formula = self.term(self.statement.lowering.lower(node.body, scope))
        for variables, _, guard in reversed(elements):
            formula = exists(variables, and_(guard, formula))
        names = [(binding.name, binding.domain) for binding in node.bindings]
        return self.cut(formula, line.inner, partial(_Place.opening, names=names, then=then, existential=formula))

    def opening(
        self, names: Sequence[tuple[str, syntax.Domain | None]], then: _Then, existential: Term | None = None
    ) -> Theorem:
        if not names:
            return then(self)
        latest = (h for h in reversed(self.goal.hypotheses) if meaning(h).op == "exists")
        if not (known := existential or next(latest, None)):
            raise Stuck(f"nothing says that {names[0][0]} exists")
        (name, domain), predicate = names[0], meaning(known).args[0]
        x = self.variable(name, predicate.data)
        value = self.statement.lowering.domain(domain, self.scope).decode(x) if domain else _value(x)
        inner = replace(self, goal=self.goal.without(known)).assuming(predicate(x)).naming(name, value)
        chosen = rules.substitution(inner.opening(names[1:], then), [x], [make("choice", predicate)])
        return self.goal.by(chosen, rules.choice(meaning(known)))

    def citing(self, text: str, then: _Then) -> Theorem:
        name, _, rest = text.partition(": ")
        if name in ("coordinates", "extensionality"):
            notions = _lebesgue(self.goal.claim, *self.goal.hypotheses)
            laws = list(map(coordinates, notions) if name == "coordinates" else _extensionality(self.goal.claim))
            return self.goal.by(then(self.assuming(*(law.formula for law in laws))), *laws)
        stated = {key.strip(): text for key, _, text in (part.partition(" = ") for part in rest.split(";") if part)}
        fact, values = facts.statement(name), {}
        if unknown := stated.keys() - fact.givens.keys():
            raise Stuck(f"{name} has no name {min(unknown)}")
        for key, given in fact.givens.items():
            if key not in stated and key not in self.scope and key not in fact.moving:
                raise Stuck(f"{name} needs a value for {key}")
            is_idle = key in fact.moving and key not in stated  # A limit binds it, so any member will do.
            values[key] = ONE if is_idle else self.member(self.read(stated.get(key, key)), given.domain)
        guards = [self.showing(guard).routinely() for guard in assumptions(name, **values)]
        informed = self.assuming(*conclusions(name, **values))
        return self.goal.by(then(informed), facts.instance(name, **values), *guards)

    def routinely(self) -> Theorem:
        """By logic down to comparisons, and those by arithmetic on the instances, or else by the search."""
        goal, claim = self.goal, self.goal.claim
        if contradictory(map(normal, [not_(claim), *goal.hypotheses])):
            return goal.by()
        if proof := self.arithmetically(Budget.of(_LINEAR_SECONDS, 0), lambda *_: None):
            return proof
        if claim.op == "and" and claim.args:
            return self.cut(claim.args[0], (), _Place.routinely, and_(*claim.args[1:]))
        if claim.op == "forall":
            return self.fixing(claim, "_", _Place.routinely)
        if claim.op == "or" and claim.args:
            return goal.by(self.assuming(not_(or_(*claim.args[:-1]))).showing(claim.args[-1]).routinely())
        return self.searching()

    def searching(self) -> Theorem:
        goal, claim, instances = self.goal, self.goal.claim, self.instances()
        informed = goal.assuming(*(instance.formula for instance in instances))
        ground = informed.under(h for h in informed.hypotheses if _is_ground(h))
        near = goal.under(h for h in goal.hypotheses if h.free <= claim.free)
        for turn in _TURNS:
            if proof := self.arithmetically(Budget.of(*turn), Conflicts().find) or _searched(near, Budget.of(*turn)):
                return goal.by(proof)
            if proof := _searched(ground if _is_ground(claim) else goal, Budget.of(*turn)):
                return goal.by(proof, *instances)
        raise Stuck(f"no proof of {self.described()}")

    def instances(self) -> list[Theorem]:
        formulas = (*self.goal.hypotheses, not_(self.goal.claim))
        found = (instance for formula in formulas for instance in _instances(formula, self.points))
        return [*{normal(instance.formula): instance for instance in found}.values(), *_measurable(self.goal.claim)]

    def arithmetically(self, budget: Budget, nonlinear: Nonlinear) -> Theorem | None:
        with suppress(OutOfTime):
            return prove_by_cases(self.goal.formula, self.instances(), nonlinear, budget)
        return None

    def described(self) -> str:
        return describe(self.goal.claim, self.statement)


def _searched(goal: Goal, budget: Budget) -> Theorem | None:
    """The library does not rest on z3."""
    search = Search()
    proof = search.run(Goal(search.context(goal.hypotheses), goal.claim), budget)
    lifted = proof and lift(proof, Budget.of(3.0, 1))
    return lifted if lifted and all(step.rule != "solver" for step in steps(lifted)) else None


def _statement(name: str) -> Statement:
    """With the definitions that only its outline mentions."""
    definitions = library.whole_text(name).removeprefix(library.sources()[name].text)
    mentions = "".join(f"let _{word} = {word}\n" for word in re.findall(r"^def (\w+)", definitions, re.MULTILINE))
    mentioned = parse_problem(f"lemma _\n{mentions}{definitions}").definitions
    return lower(replace(library.problems()[name], definitions=mentioned))


def prove(name: str) -> Certified:
    """Raises Stuck with the goal that is left."""
    statement, lines = _statement(name), _outline(name)
    root = _Place(Goal(Search().context(), statement.proved()), statement, statement.stages[-1].scope)
    shown = and_(*(and_(stage.formula, stage.defined) for stage in statement.stages if stage.role == "show"))
    parts = {implies(statement.hypothesis, shown): [line for line in lines if line.word not in _STATED]}
    outlines = (line.inner for line in lines if line.word == "assume")
    for position, stage in enumerate(statement.stages):
        if stage.role == "assume" and (inner := next(outlines)):
            parts[implies(and_(*(above.formula for above in statement.stages[:position])), stage.defined)] = [*inner]
    with statement.lowering.captured():
        proofs = [root.showing(formula).by(outline) for formula, outline in parts.items()]
        whole = root.goal.by(root.assuming(*parts).routinely(), *proofs)
    return certify(library.problems()[name], "proved", whole)
