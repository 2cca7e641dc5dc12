"""The claim that an SMT-LIB script is turned into, as text of the claim language."""

import re
from itertools import count
from typing import Final, Literal, NamedTuple, TypeAlias

from lemmacheck.claims.syntax.reading.lexer import KEYWORDS, OPENING_WORDS

Sort: TypeAlias = Literal["real", "int", "bool"]

_RESERVED: Final = {*KEYWORDS, *OPENING_WORDS, "true", "false", "inf", "abs", "real", "int", "nat", "size", "bool"}
#: A deeper term is given a name, since the claim language limits nesting.
_MAX_DEPTH: Final = 30


class Phrase(NamedTuple):
    """A term that can stand as an operand as it is."""

    text: str
    sort: Sort
    depth: int = 0


def claim_name(wish: str) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", wish).strip("_")[:100]
    return name if name[:1].isalpha() and name.lower() not in _RESERVED else f"v_{name}".rstrip("_")


class Draft:
    """`assertions` are those of the script. `definitions` only fix the values of names that the translation adds."""

    def __init__(self) -> None:
        self.clauses: list[str] = []
        self.assertions: list[Phrase] = []
        self.definitions: list[Phrase] = []
        self._taken: set[str] = set()
        self._suffixes = count(1)
        self._shared: dict[str, Phrase] = {}

    def _new_name(self, wish: str) -> str:
        name = stem = claim_name(wish)
        while name in self._taken:
            name = f"{stem}_{next(self._suffixes)}"
        self._taken.add(name)
        return name

    def given(self, wish: str, sort: Sort) -> Phrase:
        self.clauses.append(f"given {(name := self._new_name(wish))} in {sort}")
        return Phrase(name, sort)

    def shared(self, phrase: Phrase, wish: str = "t") -> Phrase:
        """A name for the term, so that it can be repeated at no cost."""
        if phrase.depth == 0:
            return phrase
        if phrase.text not in self._shared:
            self.clauses.append(f"let {(name := self._new_name(wish))} = {phrase.text}")
            self._shared[phrase.text] = Phrase(name, phrase.sort)
        return self._shared[phrase.text]._replace(sort=phrase.sort)

    def form(self, template: str, sort: Sort, *operands: Phrase) -> Phrase:
        parts = [self.shared(operand) if operand.depth >= _MAX_DEPTH else operand for operand in operands]
        text = template.format(*(part.text for part in parts))
        return Phrase(f"({text})", sort, 1 + max((part.depth for part in parts), default=0))

    def joined(self, operator: str, sort: Sort, *operands: Phrase) -> Phrase:
        return (
            operands[0]
            if len(operands) == 1
            else self.form(f" {operator} ".join(["{}"] * len(operands)), sort, *operands)
        )

    def text(self, stem: str) -> str:
        """An `assume` would make an unsatisfiable script vacuous, so everything stands in the `show`."""
        whole = self.joined("and", "bool", *self.definitions, *self.assertions or [Phrase("true", "bool")])
        title = re.sub(r"[^\w .+-]", "_", stem)
        return "\n  ".join([f'claim {claim_name(stem)} "{title}"', *self.clauses, f"show not {whole.text}"]) + "\n"
