"""A claim's statement as a paper would put it: let, suppose, then; and the definitions that it uses."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from lemmacheck.claims import syntax
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax import Assume, Clause, Expr, Given, Let, Problem, Show
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.claims.syntax.reading.problems import in_statement
from lemmacheck.claims.syntax.traversal import height, walk
from lemmacheck.reports.appendix import conventions, quotes
from lemmacheck.reports.appendix.document import Block, Display, Inline, Inset, Math, Paragraph, Run, Styled
from lemmacheck.reports.appendix.prose import agree, fill, joined, lead, listed, opened_with, run, stopped, styled
from lemmacheck.reports.typesetting.boxes import is_tall
from lemmacheck.reports.typesetting.names import Names
from lemmacheck.reports.typesetting.notation import Typesettable

#: TeX and typst give up on deep nesting, and readers long before. Larger terms are shown as the start of their source.
_HIGHEST, _LARGEST, _MOST_SOURCE = 40, 1500, 400
_CONVENTIONS: dict[conventions.Convention, str] = {
    "entrywise": "{} [is|are] taken entry by entry",
    "order": "{} [compares|compare] entry by entry, and not in the semidefinite order",
    "componentwise": "{} [is|are] meant at every entry",
    "frobenius": "in “{}”, matrices have the Frobenius norm",
    "folklore": "{} [refers|refer] to the folklore Weisfeiler–Leman test, in which dimension 1 is colour refinement",
}


def gist(claim: syntax.Claim) -> Run:
    """Its title, as a sentence."""
    return styled("emphasis", stopped(quotes.phrase(claim.title)))


class Formulas:
    """Sets terms in the names of one problem."""

    def __init__(self, problem: Problem) -> None:
        self._names = Names([*problem.definitions.values(), *problem.claim.clauses])

    def __call__(self, node: Typesettable) -> Inline:
        if height(node) <= _HIGHEST and sum(1 for _ in walk(node)) <= _LARGEST:
            return Math(node, self._names)
        return _source(show(node))

    def value(self, text: str) -> Inline:
        """A value from the findings, which is a term of the language."""
        term = parsed(text)
        return _source(text) if term is None else self(term)

    def equation(self, term: Expr, text: str, exact: bool) -> Run:
        value = parsed(text)
        if value is not None and exact:
            return (self(syntax.Comparison((term, value), ("=",))),)
        return run(self(term), " = " if exact else " ≈ ", self.value(text))

    def assignment(self, name: str, text: str) -> Run:
        """`x = 1/2`, and for a function `f(x) = …`."""
        match parsed(text):
            case None:
                return run(self(syntax.Name(name)), " = ", _source(text))
            case syntax.Lambda(parameters, body):
                return (self(syntax.Definition(name, parameters, body)),)
            case term:
                return (self(Let(name, term)),)


def parsed(text: str) -> Expr | None:
    try:
        return parse_expression(text)
    except InputError:
        return None


def _source(text: str) -> Styled:
    return Styled("code", text if len(text) <= _MOST_SOURCE else f"{text[:_MOST_SOURCE]} …")


class Statements:
    """Shows each definition with the first statement that uses it."""

    def __init__(self) -> None:
        self._defined: set[str] = set()

    def __call__(self, problem: Problem, whose: str = "", displayed: bool = True) -> Inset:
        math, clauses = Formulas(problem), problem.claim.clauses
        stated = [clause for clause, is_stated in zip(clauses, in_statement(clauses), strict=True) if is_stated]
        parts = list(_sentences(stated, math, displayed))
        if new := [definition for name, definition in problem.definitions.items() if name not in self._defined]:
            parts.append(fill("Here {}.", listed([math(definition) for definition in reversed(new)])))
            self._defined.update(problem.definitions)
        parts += filter(None, [_conventions(stated, problem, math)])
        blocks: list[Block] = []
        for is_prose, group in groupby(parts, key=lambda part: isinstance(part, tuple)):
            if is_prose:
                blocks.append(Paragraph(joined(part for part in group if isinstance(part, tuple))))
            else:
                blocks += [part for part in group if isinstance(part, Display)]
        return Inset(opened_with(lead(whose), blocks) if whose else tuple(blocks))


def _conventions(clauses: Sequence[Clause], problem: Problem, math: Formulas) -> Run:
    phrases = [
        fill(agree(len(terms), _CONVENTIONS[convention]), listed(list(map(math, terms)), 3))
        for convention, terms in conventions.grouped(conventions.conventions(clauses, problem.definitions))
    ]
    return fill("By our convention, {}.", joined(phrases, "; ")) if phrases else ()


def _sentences(clauses: Sequence[Clause], math: Formulas, displayed: bool) -> Iterator[Run | Display]:
    for position, (kind, group) in enumerate(groupby(clauses, key=type)):
        alike = list(group)
        if kind is Given:
            bindings = [binding for clause in alike if isinstance(clause, Given) for binding in clause.bindings]
            runs = groupby(bindings, key=lambda binding: binding.domain)
            yield fill("Let {}.", listed([math(Given(tuple(same))) for _, same in runs]))
        elif kind is Assume:
            assumed = [math(clause.proposition) for clause in alike if isinstance(clause, Assume)]
            yield fill("Suppose that {}.", joined(assumed, ", and that "))
        elif kind is Let:
            for are_matrices, lets in groupby((clause for clause in alike if isinstance(clause, Let)), _is_matrix):
                if are_matrices:
                    yield ("Put",)
                    yield from map(_displayed, map(math, lets))
                else:
                    yield fill("Put {}.", listed(list(map(math, lets))))
        else:
            for index, goal in enumerate(clause.proposition for clause in alike if isinstance(clause, Show)):
                opening = "and" if index else "Then" if position else "The claim is that"
                if isinstance(goal, syntax.Property) or not (displayed or _is_tall(math(goal))):
                    yield run(opening, " ", math(goal), "." if index == len(alike) - 1 else ",")
                else:
                    yield (opening,)
                    yield _displayed(math(goal))


def _is_tall(formula: Inline) -> bool:
    return isinstance(formula, Math) and is_tall(formula.laid_out())


def _is_matrix(clause: Let) -> bool:
    return isinstance(clause.value, syntax.Vector) and isinstance(clause.value.items[0], syntax.Vector)


def _displayed(formula: Inline) -> Run | Display:
    return Display(formula) if isinstance(formula, Math) else (formula,)


def step_formula(step: syntax.Have | syntax.Obtain | syntax.Take, math: Formulas) -> Run:
    match step:
        case syntax.Have(proposition):
            return (math(proposition),)
        case syntax.Obtain(bindings, proposition):
            return fill("There is {} such that {}", math(Given(bindings)), math(proposition))
    return fill("The choice {} will do", math(Let(step.name, step.value)))
