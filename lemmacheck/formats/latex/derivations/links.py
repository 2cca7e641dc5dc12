"""The links of a paper's displays: each pair of neighbours in a chain of relations."""

from collections.abc import Iterator
from dataclasses import dataclass

from lemmacheck.formats.latex.derivations.context import Context, Surroundings, defined_name
from lemmacheck.formats.latex.maths.terms import Term
from lemmacheck.formats.latex.maths.tokens import Token
from lemmacheck.formats.latex.maths.vocabulary import DEFINING, LINKING


@dataclass(frozen=True, eq=False)
class Link:
    around: Surroundings
    index: int

    @property
    def relation(self) -> Token:
        return self.around.formula.chain.relations[self.index]

    @property
    def sides(self) -> tuple[Term, Term]:
        return self.around.formula.sides[self.index], self.around.formula.sides[self.index + 1]

    @property
    def is_rounded(self) -> bool:
        """Whether it gives a number as a decimal."""
        left, right = self.sides
        is_number = not left.letters - {"e"} and "opaque" not in left.ops
        return self.relation.text in "=≈" and is_number and right.op == "number" and "." in right.name

    @property
    def is_stipulated(self) -> bool:
        """Whether it is a definition or a hypothesis, and so no step that could be wrong."""
        formula = self.around.formula
        if self.relation.text in DEFINING:
            return True
        is_alone = len(formula.sides) == 2
        if formula.role == "assumed" and (is_alone or (self.index == 0 and defined_name(self.sides[0]))):
            return True
        if self.relation.text != "=" or self.index or not (name := defined_name(self.sides[0])):
            return False
        return not any(map(self.around.definitions, {name, name.removesuffix(".prime").lstrip("∇")}))


def links(context: Context) -> Iterator[Link]:
    for passage in context.passages:
        for formula in passage.formulas if passage.is_displayed else ():
            chain, around = formula.chain, Surroundings(context, formula)
            is_range = any(token.is_sign("…") for item in chain.continued for token in item)
            for index, relation in enumerate(chain.relations):
                if relation.text in LINKING | DEFINING and not (is_range or (chain.is_aside and len(chain.sides) == 2)):
                    yield Link(around, index)
