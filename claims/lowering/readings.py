"""Type-directed disambiguation of notation that has two readings on arrays.

A statement is lowered in the usual reading, and once more for each kind of such notation that it holds. Where only one
reading type-checks, that is the meaning. Where both do, the statement is refused.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from lemmacheck.claims.core.terms import Term, fresh
from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.lowering.values import Shape

#: bars: `|x|` is a number. choice: `if x > 0` chooses at each entry. call: a function of numbers takes a whole array.
Kind: TypeAlias = Literal["bars", "choice", "call"]


class ArrayTest(NamedTuple):
    """A comparison with an array, other than an equation between two of them."""

    shape: Shape
    is_order: bool
    is_row: bool = False
    #: Where the arrays stand among the sides of its chain.
    arrays: tuple[Place, ...] = ()


@dataclass
class Readings:
    """`other` is the kind that this lowering reads in the unusual way."""

    other: Kind | None = None
    #: The kinds met so far, each with the refusal that is due if its other reading type-checks too.
    refusals: dict[Kind, InputError] = field(default_factory=dict)
    #: Whether some call was read entry by entry.
    has_mapped: bool = False
    #: Each call of a written function on an array, and whether it was read entry by entry.
    calls: set[tuple[Hashable, bool]] = field(default_factory=set)
    #: The comparisons with arrays so far, and those of them that decided an `if` or an `indicator`.
    compared: list[ArrayTest] = field(default_factory=list)
    deciding: list[ArrayTest] = field(default_factory=list)
    #: Numbers that stand where an array may be meant. `max` and `norm`, which take numbers too, must not take these.
    stand_ins: set[Term] = field(default_factory=set)

    def agree_with(self, other: "Readings") -> bool:
        """Of two lowerings of one tree. A test of an array in a witness can sway the reading of a call around it."""
        return all((call, not is_mapped) not in other.calls for call, is_mapped in self.calls)

    def stand_in(self) -> Term:
        self.stand_ins.add(number := fresh())
        return number
