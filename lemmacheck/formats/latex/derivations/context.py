"""What the paper has said that bears on a place in it. The nearest word on a symbol counts most."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from lemmacheck.formats.latex.derivations.domains import Domain, bounded, constant, head, read_set
from lemmacheck.formats.latex.derivations.habits import Habits
from lemmacheck.formats.latex.derivations.passages import Formula, Passage, passages
from lemmacheck.formats.latex.maths.parsing import law, parse
from lemmacheck.formats.latex.maths.terms import Term
from lemmacheck.formats.latex.maths.vocabulary import COMPARISONS, DEFINING
from lemmacheck.formats.latex.outline import Paper, Proof, Statement
from lemmacheck.formats.latex.references import references

#: In characters of the source.
NEAR, _AFTERWARDS, _LEAD_IN = 6000, 500, 600
_ELSEWHERE = 1_000_000
_MOST_CONSULTED = 40
FLIPPED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤", "=": "="}
_INTEGER = re.compile(r" ?(?:be|is|are) (?:an? )?(?:fixed )?(?:positive )?(?:integers?|natural numbers?)")

Scope = Statement | Proof | None


@dataclass(frozen=True)
class Fact:
    left: Term
    relation: str
    right: Term
    formula: Formula


@dataclass(frozen=True)
class Declaration:
    symbol: Term
    domain: Domain
    formula: Formula
    #: Then `domain` is that of its values.
    is_function: bool = False


class Context:
    """The facts and declarations of a whole paper, indexed by position and by name."""

    def __init__(self, text: str, paper: Paper) -> None:
        self.text, self.paper = text, paper
        self.passages = passages(text)
        self.habits = Habits(text, self.passages)
        self.starts = [passage.start for passage in self.passages]
        self.scopes = dict(_scopes(self.passages, paper))
        self.labelled = {label: passage for passage in self.passages for label in passage.labels}
        self.facts: dict[Passage, list[Fact]] = {}
        self.definitions: dict[str, list[Fact]] = defaultdict(list)
        self.declarations: dict[str, list[Declaration]] = defaultdict(list)
        #: What each symbol is said to be drawn from: a law that is read, or None.
        self.draws: dict[Term, list[tuple[Formula, Term | None]]] = defaultdict(list)
        for passage in self.passages:
            for formula in passage.formulas:
                if [token.text for token in formula.chain.relations] == ["∼"]:
                    self.draws[formula.sides[0]].append((formula, law(formula.chain.sides[1])))
            self.facts[passage] = [fact for formula in passage.formulas for fact in _facts(formula)]
            for fact in self.facts[passage]:
                if fact.relation == "=" and (name := defined_name(fact.left)):
                    self.definitions[name].append(fact)
            for declaration in (each for formula in passage.formulas for each in _declarations(formula)):
                self.declarations[declaration.symbol.name].append(declaration)

    def within(self, start: int, end: int) -> list[Passage]:
        return self.passages[bisect_left(self.starts, start) : bisect_left(self.starts, end)]


class Surroundings:
    """The context as seen from one formula."""

    def __init__(self, context: Context, formula: Formula) -> None:
        self.context, self.formula, self.habits = context, formula, context.habits
        self._scope = context.scopes[formula.passage]
        self._proofs = list(_enclosing(self._scope))
        #: The claims that it helps to prove or to state.
        self._owners = [proof.owner for proof in self._proofs if proof.owner]
        self._owners += [self._scope] if isinstance(self._scope, Statement) and self._scope.is_claim else []

    @property
    def text(self) -> str:
        """The source of its passage, with the words just before and after."""
        passage = self.formula.passage
        return self.context.text[max(0, passage.start - _LEAD_IN) : passage.end + _LEAD_IN // 3]

    @cached_property
    def cited(self) -> list[Passage]:
        """The equations and statements that the text around refers to."""
        context = self.context
        found: list[Passage] = []
        for reference in references(self.text):
            for label in dict.fromkeys((reference.first, reference.last)):
                if label in context.labelled:
                    found.append(context.labelled[label])
                elif statement := context.paper.labelled.get(label):
                    found += context.within(statement.span.start, statement.span.stop)
        return found

    def distance(self, other: Formula) -> int:
        """What stands later, or in another proof or statement, is far."""
        here, passage = self.formula.passage, other.passage
        scope = self.context.scopes[passage]
        if passage is here:
            return abs(self.formula.position - other.position) // 100
        if scope in self._owners:
            return min(NEAR // 2, 1 + abs(here.start - (self._proofs[0].span.start if self._proofs else passage.start)))
        if passage.start > here.start:
            is_gloss = passage.start - here.end < _AFTERWARDS and re.search(
                r"\b(?:where|[Hh]ere|with)\b", passage.before
            )
            return passage.start - here.end if is_gloss and scope is self._scope else 2 * _ELSEWHERE + passage.start
        is_shared = scope is None or scope is self._scope or scope in self._proofs or _is_background(scope)
        distance = here.start - passage.end + _ELSEWHERE * (not is_shared)
        return min(distance, NEAR // 2) if passage in self.cited else distance

    def is_circular(self, other: Formula) -> bool:
        """Whether it is part of what is to be shown here."""
        is_goal = self.context.scopes[other.passage] in self._owners and other.role == "asserted"
        return is_goal and other.chain.relations[0].text not in DEFINING

    @cached_property
    def nearby(self) -> list[Fact]:
        """Nearest first."""
        context, here = self.context, self.formula.passage
        found = [*context.within(here.start - NEAR, here.end + _AFTERWARDS), *self.cited]
        found += (passage for owner in self._owners for passage in context.within(owner.span.start, owner.span.stop))
        facts = (fact for passage in dict.fromkeys(found) for fact in context.facts[passage])
        ranked = [(self.distance(fact.formula), fact) for fact in facts if fact.formula is not self.formula]
        return [fact for distance, fact in sorted(ranked, key=lambda pair: pair[0]) if distance < NEAR]

    def definitions(self, name: str) -> list[Fact]:
        """Those that stand earlier, nearest first."""
        facts = self.context.definitions.get(name, [])
        end = bisect_right(facts, self.formula.passage.start, key=lambda fact: fact.formula.position)
        return sorted(facts[max(0, end - _MOST_CONSULTED) : end], key=lambda fact: self.distance(fact.formula))

    def declarations(self, symbol: Term) -> list[Declaration]:
        """Of the symbol itself, or else of its family; nearest first."""
        every = self.context.declarations.get(symbol.name, [])
        end = bisect_right(every, self.formula.passage.end + _AFTERWARDS, key=lambda each: each.formula.position)
        consulted = every[max(0, end - _MOST_CONSULTED) : end]
        for owner in self._owners:
            first = bisect_left(every, owner.span.start, key=lambda each: each.formula.position)
            consulted += islice(every, first, first + 5)
        visible = [
            each
            for each in consulted
            if each.formula is not self.formula
            and self.distance(each.formula) < 2 * _ELSEWHERE
            and not self.is_circular(each.formula)
        ]
        found = [each for each in visible if each.symbol is symbol]
        found = found or [each for each in visible if _is_family(each.symbol, symbol)]
        return sorted(found, key=lambda each: self.distance(each.formula))

    def law(self, symbol: Term) -> Term | None:
        """That from which the symbol is drawn, if the paper says so close by."""
        draws = self.context.draws.get(symbol, [])
        formula, found = min(draws, key=lambda draw: self.distance(draw[0]), default=(None, None))
        return found if formula and self.distance(formula) < NEAR else None

    def domain(self, term: Term) -> Domain | None:
        """Of a symbol, or of a call's value. Letters are reused, so from afar only a shape carries over."""
        domain, scopes = None, set()
        for each in self.declarations(head(term)):
            distance, scope = self.distance(each.formula), self.context.scopes[each.formula.passage]
            is_afar = distance >= _ELSEWHERE or (distance >= NEAR and each.formula.role == "asserted")
            if each.is_function != (term.op == "call") or (is_afar and (domain or not each.domain.shape)):
                continue
            if (
                domain
                and each.domain.shape
                and scope not in scopes
                and isinstance(scope, Statement)
                and scope not in self._owners
            ):
                continue
            said = Domain(shape=each.domain.shape) if is_afar else each.domain
            domain = domain.narrowed(said) if domain else said
            scopes.add(scope)
        return domain


def defined_name(term: Term) -> str:
    """If this can be the left side of a definition."""
    while term.op == "either":
        term = term.args[0]
    return head(term).name if head(term).op == "symbol" else ""


def _is_family(declared: Term, symbol: Term) -> bool:
    return len(declared.args) == len(symbol.args) and all(
        general is special or bool(general.letters and general.letters <= set("ijklt") | {"ell"})
        for general, special in zip(declared.args, symbol.args, strict=True)
    )


def _is_background(scope: Scope) -> bool:
    return isinstance(scope, Statement) and not scope.is_claim


def _enclosing(scope: Scope) -> Iterator[Proof]:
    while isinstance(scope, Proof):
        yield scope
        scope = scope.inside


def _scopes(found: list[Passage], paper: Paper) -> Iterator[tuple[Passage, Scope]]:
    """The innermost statement or proof around each passage."""
    parts: list[Statement | Proof] = [*paper.statements, *paper.proofs]
    parts.sort(key=lambda part: -part.span.start)
    around: list[Statement | Proof] = []
    for passage in found:
        while parts and parts[-1].span.start <= passage.start:
            around.append(parts.pop())
        while around and passage.start not in around[-1].span:
            around.pop()
        yield passage, around[-1] if around else None


def _facts(formula: Formula) -> Iterator[Fact]:
    """Each link, and what the chain says of its first side."""
    if formula.chain.continued and any(token.is_sign("…") for item in formula.chain.continued for token in item):
        return
    sides, overall = formula.sides, "="
    for index, token in enumerate(formula.chain.relations):
        relation = "=" if token.text in DEFINING else token.text
        if relation not in COMPARISONS:
            overall = ""
            continue
        left, right = sides[index : index + 2]
        yield Fact(left, relation, right, formula)
        if relation == "=" and defined_name(right):
            yield Fact(right, relation, left, formula)
        overall = _composed(overall, relation)
        if index and overall:
            yield Fact(sides[0], overall, right, formula)
            if overall == "=" and defined_name(right):
                yield Fact(right, overall, sides[0], formula)


def _composed(first: str, second: str) -> str:
    if "=" in (first, second) or not first:
        return first and (second if first == "=" else first)
    return next((pair[bool({first, second} & set("<>"))] for pair in ("≤<", "≥>") if {first, second} <= set(pair)), "")


def _declarations(formula: Formula) -> Iterator[Declaration]:
    chain, sides = formula.chain, formula.sides
    signs = [token.text for token in chain.relations]
    listed = [parse(item) for item in chain.listed]

    def declare(index: int, domain: Domain | None, is_function: bool = False) -> Iterator[Declaration]:
        for term in [sides[index], *listed * (index == 0)] if domain else ():
            while term.op == "either":
                term = term.args[0]
            if head(term).op == "symbol" and domain:
                yield Declaration(head(term), domain, formula, is_function or term.op == "call")

    if signs[:2] == [":", "→"]:
        yield from declare(0, read_set(chain.sides[2]) or Domain(), is_function=True)
    for index, sign in enumerate(signs):
        if sign == "∈":
            named = 0 if set(signs[:index]) <= DEFINING | {"="} else index
            yield from declare(named, read_set(chain.sides[index + 1]))
        elif sign in "<>≤≥":
            is_integer = bool(_INTEGER.match(formula.passage.after) or formula.passage.before.endswith("integer "))
            for near, far, relation in ((index, index + 1, sign), (index + 1, index, FLIPPED[sign])):
                if (value := constant(sides[far])) is not None:
                    yield from declare(near, replace(bounded(relation, value), is_integer=is_integer))
