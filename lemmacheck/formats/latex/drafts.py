"""Drafts for `import`: the clauses of a statement, and a step for each link. They come from the reader of `scan`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from lemmacheck.claims.errors import InputError
from lemmacheck.formats.latex.derivations.context import Context, Fact, Surroundings, defined_name
from lemmacheck.formats.latex.derivations.domains import head
from lemmacheck.formats.latex.derivations.encoding import Encoded, encode
from lemmacheck.formats.latex.derivations.links import links
from lemmacheck.formats.latex.derivations.passages import MAX_SIDE, Formula
from lemmacheck.formats.latex.derivations.readings import read
from lemmacheck.formats.latex.derivations.resolving import Resolver
from lemmacheck.formats.latex.derivations.rewriting import rules
from lemmacheck.formats.latex.derivations.screening import best_reading
from lemmacheck.formats.latex.maths.parsing import parse
from lemmacheck.formats.latex.maths.spelling import plain, spell
from lemmacheck.formats.latex.maths.terms import Term
from lemmacheck.formats.latex.maths.vocabulary import COMPARISONS, DEFINING, LINKING
from lemmacheck.formats.latex.outline import Proof, Statement

_UNSAID = frozenset({"opaque", "call", "order", "chance", "mean", "set"})
_FUNCTION_LETTERS = frozenset({"f", "g", "phi", "varphi", "psi"})
_MOST_FORMULAS = 60


@dataclass(frozen=True)
class Draft:
    clauses: tuple[str, ...] = ()
    #: What its reader must know before using it.
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class StepDraft:
    draft: Draft
    #: Of its relation sign in the source.
    offset: int
    owner: Statement | None
    cited: tuple[Statement, ...]


def draft_statement(statement: Statement, context: Context) -> Draft:
    """A formula with a part that is not read in full gets no clause, since an unknown in its place would claim more."""
    inside = context.within(statement.span.start, statement.span.stop)
    formulas = [formula for passage in inside for formula in passage.formulas][:_MOST_FORMULAS]
    if not formulas:
        return Draft()
    around = Surroundings(context, Formula(formulas[-1].passage, formulas[-1].chain))
    resolver = Resolver(around, (side for formula in formulas for side in formula.sides))
    facts = [Fact(resolver(a), sign, resolver(b), f) for f in formulas for a, sign, b in _comparisons(f)]
    definitions = [f for f in facts if f.relation == "=" and f.formula.role == "assumed" and defined_name(f.left)]
    unfolding = [rule for fact in reversed(definitions) for rule in rules(fact.left, "=", fact.right, fact)]
    claims: dict[str, list[Term]] = {"assumed": [], "asserted": []}
    remarks = []
    for fact in facts:
        if any(rule.source is fact for rule in unfolding) and _is_said_in_full(fact.right, around):
            continue
        claim = Term("compare", fact.left, fact.right, name=fact.relation)
        for rule in unfolding:
            # Definitions that each use the last one twice would double it every time.
            claim = claim.map(rule.apply) if rule.source is not fact and claim.size <= MAX_SIDE else claim
        is_plain = fact.relation in COMPARISONS | {"≠"} and not fact.formula.is_existential
        if is_plain and claim.size <= MAX_SIDE and _is_said_in_full(claim, around):
            claims[fact.formula.role].append(claim)
        else:
            part = "hypothesis" if fact.formula.role == "assumed" and not fact.formula.is_existential else "formula"
            remarks.append(f"This {part} is not drafted: {_as_typed(fact.formula)}")
    with suppress(InputError, RecursionError):
        whole = Term("and", *claims["asserted"])
        reading = next(read(whole, tuple(claims["assumed"]), around), None)
        if reading and not reading.is_flattened:
            encoded = encode(reading, assumes_values=False)
            return Draft(encoded.clauses, (*dict.fromkeys(remarks), *_remarks(encoded)))
    return Draft(remarks=("Its formulas are not drafted.",))


def draft_steps(context: Context) -> Iterator[StepDraft]:
    for link in links(context):
        scope = context.scopes[link.around.formula.passage]
        if link.is_stipulated or isinstance(scope, Statement):
            continue
        with suppress(InputError, RecursionError):
            if found := best_reading(link):
                reading, holds = found
                encoded = encode(reading)
                remarks = ["It is read as a special case of the link."] * reading.is_special
                remarks += ["It fails for free symbols: a hypothesis is missing, or there is a slip."] * (not holds)
                draft = Draft(encoded.clauses, (*remarks, *_remarks(encoded)))
                owner = scope.owner if isinstance(scope, Proof) else None
                yield StepDraft(draft, link.relation.offset, owner, tuple(context.paper.mentioned(link.around.text)))


def _comparisons(formula: Formula) -> Iterator[tuple[Term, str, Term]]:
    """A list, as in `a, b > 0`, gives one for each item."""
    chain, sides = formula.chain, formula.sides
    if any(token.is_sign("…") for item in chain.continued for token in item):
        return
    for index, token in enumerate(chain.relations):
        if token.text in LINKING | DEFINING | {"≠"}:
            sign = "=" if token.text in DEFINING else token.text
            lefts = [*map(parse, chain.listed if index == 0 else ()), sides[index]]
            rights = [sides[index + 1], *map(parse, chain.continued if index == len(sides) - 2 else ())]
            yield from ((left, sign, right) for left in lefts for right in rights)


def _is_said_in_full(claim: Term, around: Surroundings) -> bool:
    for part in claim.walk(lambda part: part.op != "symbol"):
        declared = around.declarations(part) if part.op == "symbol" else []
        is_function = part.op == "symbol" and head(part).stem in _FUNCTION_LETTERS and not declared
        is_odd_norm = part.op == "norm" and part.args[1].name not in ("", "1", "2", "∞", "F", "op")
        is_ones = (part.op, part.stem) == ("symbol", "1")
        if part.op in _UNSAID or is_ones or is_function or is_odd_norm:
            return False
        if any(each.is_function for each in declared[:1]):
            return False
    return True


def _as_typed(formula: Formula) -> str:
    chain = formula.chain
    signs = [f" {token.text} " for token in chain.relations]
    return plain("".join(spell(side) + sign for side, sign in zip(formula.sides, [*signs, ""], strict=True)))


def _remarks(encoded: Encoded) -> Iterator[str]:
    yield from (f"{name} stands for {meaning}" for name, meaning in encoded.legend.items())
    if encoded.guessed:
        yield f"The domains of {', '.join(encoded.guessed)} are guessed."
