"""The part that a term plays in its claim: the quantity being bounded, its bound, a choice, or the setting."""

from collections.abc import Mapping
from enum import Enum, auto
from itertools import pairwise
from typing import Final

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Assume, Comparison, Expr, Let, Name, Node, Show
from lemmacheck.claims.syntax.traversal import children, free_names, walk
from lemmacheck.counterexamples.repairs.variants import Variant, is_scalar, literal

_OF_DATA: Final = (syntax.Binder, syntax.Vector, syntax.Comprehension, syntax.Lambda, syntax.Index)
_REAL: Final = syntax.NamedDomain("real")


class Role(Enum):
    #: What an inequality is about, or a `let` that builds it from the claim's arrays and functions.
    SUBJECT = auto()
    #: The left side of an equation to be shown, or a `let` of data in a claim that shows only equations.
    CONSTRUCTION = auto()
    #: The other side of a conclusion.
    BOUND = auto()
    #: A formula for a parameter, in a `let` or an assumption: `N = ceil(L / eps)`, `m >= C^2 / eps^2`.
    CHOICE = auto()
    #: A side of an assumption that describes the setting: an equation, one on data, or a lone name or number.
    MODEL = auto()
    #: A comparison as a whole, or what lies outside any.
    LOGIC = auto()


class Roles:
    def __init__(self, base: Variant) -> None:
        self._base = base
        self._data = {name for name, domain in base.domains().items() if not is_scalar(domain)}
        for clause in base.clauses:
            if isinstance(clause, Let) and self._has_data(clause.value):
                self._data.add(clause.name)
        shown = [node for clause in base.clauses if isinstance(clause, Show) for node in walk(clause)]
        self._is_equational = not any(isinstance(n, Comparison) and "=" not in n.relations for n in shown)

    def of(self, path: tuple[Node, ...]) -> Role:
        clause = path[0]
        if isinstance(clause, Let):
            if clause.name not in self._data:
                return Role.CHOICE
            return Role.CONSTRUCTION if self._is_equational else Role.SUBJECT
        for parent, side in pairwise(path):
            if isinstance(parent, Comparison):
                if side is self._subject(parent):
                    is_built = isinstance(clause, Show) and "=" in parent.relations
                    return Role.CONSTRUCTION if is_built else Role.SUBJECT
                if isinstance(clause, Show):
                    return Role.BOUND
                is_plain = isinstance(side, Name) or literal(side) is not None or "=" in parent.relations
                return Role.MODEL if is_plain or self._has_data(parent) else Role.CHOICE
            if isinstance(parent, syntax.Limit):
                return Role.BOUND if side is parent.target else Role.SUBJECT
            if isinstance(parent, syntax.Property):
                return Role.SUBJECT
        return Role.LOGIC

    def visible(self, position: int, path: tuple[Node, ...]) -> Mapping[str, syntax.Domain]:
        """The names that a term may use, with their domains. A `let` of numbers counts as a real."""
        lets = (clause.name for clause in self._base.clauses[:position] if isinstance(clause, Let))
        domains = self._base.domains(before=position) | {name: _REAL for name in lets if name not in self._data}
        for parent, child in pairwise(path):
            if (
                isinstance(parent, Comparison)
                and isinstance(subject := self._subject(parent), Name)
                and subject is not child
            ):
                domains.pop(subject.name, None)  # It is not to be bounded by itself.
            for binding in children(parent):
                if binding is child and isinstance(child, syntax.Binding):
                    break
                if isinstance(binding, syntax.Binding):
                    domains[binding.name] = binding.domain
        return domains

    def _subject(self, comparison: Comparison) -> Expr:
        """The middle of a chain, and else the left side, unless only the right one speaks of data, or of anything."""
        left, right, *others = comparison.operands
        if others or not free_names(left):
            return right
        return right if self._has_data(right) and not self._has_data(left) and not isinstance(left, Name) else left

    def _has_data(self, node: Node) -> bool:
        return not self._data.isdisjoint(free_names(node)) or any(isinstance(part, _OF_DATA) for part in walk(node))


def is_premise(path: tuple[Node, ...]) -> bool:
    """Whether the term is assumed, by an `assume` or by the left side of a conclusion's `implies`."""
    implications = ((parent, child) for parent, child in pairwise(path) if isinstance(parent, syntax.Binary))
    return isinstance(path[0], Assume) or any(p.operator == "implies" and c is p.left for p, c in implications)
