"""Rewrites with the paper's own facts, by one-way matching.

A rewritten subterm stays wrapped, so that it is told from what the link itself says: a `let` holds the value of a
definition, and a `bound` holds the bound that stands in for a term, and that term.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from lemmacheck.formats.latex.derivations.context import Fact
from lemmacheck.formats.latex.derivations.domains import INDICES, head
from lemmacheck.formats.latex.maths.spelling import spell
from lemmacheck.formats.latex.maths.terms import BINDERS, ZERO, Term, add, label, neg, parts, substitute, symbol

ATOMS = frozenset({"symbol", "call", "opaque", "chance", "order"})


@dataclass(frozen=True)
class Rule:
    """`left relation right`, for all values of `variables`."""

    left: Term
    relation: str
    right: Term
    variables: frozenset[Term]
    source: Fact

    @cached_property
    def letters(self) -> frozenset[str]:
        """Those that every match has."""
        return self.left.letters - {variable.name for variable in self.variables}

    def apply(self, term: Term, bound: frozenset[str] = frozenset()) -> Term:
        """At every outermost match."""
        if not self.letters <= term.letters:
            return term
        values: dict[Term, Term] = {}
        if not bound & self.letters:
            if matches(self.left, term, self.variables, values):
                return self._wrapped(term, values)
            if term.op == self.left.op and term.op in ("add", "mul") and (found := self._among_operands(term)):
                return found
        if term.op in ("symbol", "opaque", "bound") or (term.op == "call" and self.relation != "="):
            return term
        if term.op == "let" and self.relation == "=" and normal(self.left) is normal(term):  # It would only go back.
            return term
        if term.op == "call":
            return term.with_args([term.args[0], *(self.apply(arg, bound) for arg in term.args[1:])])
        if term.op in BINDERS:
            return term.with_args([*term.args[:2], self.apply(term.args[2], bound | {term.args[0].name})])
        return term.map(lambda arg: self.apply(arg, bound))

    def _among_operands(self, term: Term) -> Term | None:
        width = len(self.left.args)
        for start in range(len(term.args) - width + 1):
            values: dict[Term, Term] = {}
            if matches(self.left, run := term.with_args(term.args[start : start + width]), self.variables, values):
                return term.with_args([*term.args[:start], self._wrapped(run, values), *term.args[start + width :]])
        return None

    def _wrapped(self, term: Term, values: dict[Term, Term]) -> Term:
        value = substitute(self.right, values)
        if self.relation == "=":
            return Term("let", value, name=spell(term))
        return Term("bound", value, label(spell(term)), name=self.relation + "+" * _is_magnitude(term))


def rules(left: Term, relation: str, right: Term, source: Fact) -> Iterator[Rule]:
    """A definition holds for all its arguments and indices, and gives its function's derivative too."""
    if (
        (relation != "=" and right is ZERO)
        or not atoms(left)
        or right.op == "opaque"
        or "order" in right.ops
        or left in right.walk()
    ):
        return
    variables: set[Term] = set()
    for atom in (part for part in left.walk() if part.op in ("symbol", "call")) if left.size < 12 else ():
        scripts = (arg.args[0] if arg.op == "upper" else arg for arg in head(atom).args)
        variables |= {part for script in scripts for part in parts(script, "add") if part.name in INDICES}
        variables |= set(atom.args[1:]) if atom.op == "call" and (atom is left or relation != "=") else set()
    general = frozenset(variable for variable in variables if variable.is_letter)
    if relation == "=":  # `f(x) = 0` and `x_k = y` are about one x and one k.
        general = frozenset(variable for variable in general if variable.name in right.letters)
    yield Rule(left, relation, right, general, source)
    if relation == "=" and left.op == "call" and len(left.args) == 2 and (variable := left.args[1]) in general:
        for name in (f"{left.args[0].name}.prime", f"∇{left.args[0].name}"):
            derived = Term("call", symbol(name, *left.args[0].args), variable)
            yield Rule(derived, relation, Term("derivative", variable, variable, right), general, source)


def matches(pattern: Term, term: Term, variables: frozenset[Term], values: dict[Term, Term]) -> bool:
    if pattern in variables:
        return term.op not in ("label", "upper") and values.setdefault(pattern, term) is term
    if pattern.op != term.op or pattern.name != term.name or len(pattern.args) != len(term.args):
        return False
    if not any(variable.name in pattern.letters for variable in variables):
        return normal(pattern) is normal(term)
    return all(
        matches(general, special, variables, values) for general, special in zip(pattern.args, term.args, strict=True)
    )


@lru_cache(maxsize=1 << 16)
def normal(term: Term) -> Term:
    """The same for terms that differ in the order of a sum, or in the sign under a norm."""
    if term.op == "let":
        return normal(term.args[0])
    term = term.map(normal)
    if term.op == "add":
        return add(*sorted(term.args, key=lambda part: (not part.letters, spell(part).lstrip("-"))))
    if _is_magnitude(term) and term.op != "pow":
        inside = term.args[0]
        if parts(inside, "add")[0].op == "neg":
            inside = add(*map(neg, parts(inside, "add")))
        return term.with_args([inside, *(label("") if arg.name == "2" else arg for arg in term.args[1:])])
    return term


def _is_magnitude(term: Term) -> bool:
    is_square = term.op == "pow" and term.args[1].name == "2"
    return is_square or term.op == "norm" or (term.op, term.name) == ("function", "abs")


@lru_cache(maxsize=1 << 16)
def atoms(term: Term) -> frozenset[Term]:
    """What a term's value depends on. All members of a family that a binder runs through count as one."""
    if term.op in ATOMS:
        return frozenset({normal(term)})
    if term.op == "derivative":
        return atoms(term.args[1]) | (atoms(term.args[2]) - {term.args[0]})
    if term.op in BINDERS:
        bound, domain, body = term.args
        inside = {label(head(atom).name) if bound.name in atom.letters else atom for atom in atoms(body) - {bound}}
        return frozenset(inside) | (atoms(domain) if domain.op != "set" else frozenset())
    return frozenset().union(*map(atoms, term.args))
