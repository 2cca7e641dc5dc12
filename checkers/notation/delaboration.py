"""Delaboration, the inverse of lowering: abbreviations are folded, and what remains is written operator by operator."""

import re
from collections.abc import Sequence
from typing import Final

from lemmacheck.checkers.notation import arithmetic, arrays, binders, folding, logic
from lemmacheck.checkers.notation.abbreviations import Vocabulary, is_hole
from lemmacheck.checkers.notation.context import ELLIPSIS, Context, Unfit, call, number
from lemmacheck.checkers.notation.forms import split
from lemmacheck.checkers.notation.tidying import CUT
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import BOOL, INT, REAL, Arrow
from lemmacheck.claims.core.terms import ONE, Term, function, mul, num
from lemmacheck.claims.lowering.network_classes import on_vectors

UNNAMED_RECURSION: Final = "rec"
_ENTRYWISE: Final = frozenset(
    {"add", "mul", "pow", "apply", "abs", "floor", "exp", "log", "sin", "cos", "atan", "erf", "gamma", "max", "min"}
)
#: Each entry of a small array is a variable, with a name such as `A[1, 2]`.
_ENTRY: Final = re.compile(r"(.+)\[([0-9, ]+)\]")


class Delaborator(Context):
    def __init__(self, whole: Term, vocabulary: Vocabulary, parts: int) -> None:
        super().__init__(whole, vocabulary, parts)
        self._unfoldable: set[tuple[object, ...]] = set()

    def folded(self, term: Term) -> Term:
        if self.axes and term.free.isdisjoint(self.axes):
            with self.along():
                return self.folded(term)
        while term.args and (key := (term, self.shape, self.wants_arrays)) not in self._unfoldable:
            if (result := folding.fold(self, term) or self._as_minimum(term)) is None:
                self._unfoldable.add(key)
            else:
                term = result
        return term

    def _as_minimum(self, term: Term) -> Term | None:
        coefficient, factors = split(term)
        for k, factor in enumerate(factors if not self.axes else ()):
            is_sup = factor.op == "named" and factor.data == "sup"
            if (is_sup or factor.op == "largest") and binders.is_of_negatives(factor.args[2]):
                if is_sup:
                    text = binders.supremum(self, "inf", *factor.args[1:])
                else:
                    text = binders.over_range(self, "min", factor.args[0], factor.args[1], factor.args[2], sign=-1)
                return mul(num(-coefficient), *factors[:k], self.stand_in(text, factor.sort), *factors[k + 1 :])
        return None

    def domain(self, predicate: Term) -> syntax.Domain:
        return binders.domain(self, predicate)

    def expression(self, term: Term) -> syntax.Expr:
        if self.axes and term.free.isdisjoint(self.axes):
            with self.along():
                return self.expression(term)
        self.parts_left -= 1
        if self.parts_left < 0 and term.args:
            return ELLIPSIS
        term = self.folded(term)
        if self.axes and term.op not in _ENTRYWISE:
            raise Unfit
        if isinstance(term.sort, Arrow) and term.op == "lam":
            return binders.function(self, term)
        return self._proposition(term) if term.sort == BOOL else self._number(term)

    def _proposition(self, term: Term) -> syntax.Expr:
        match term.op, term.args:
            case "and" | "or", ():
                return syntax.Name("true" if term.op == "and" else "false")
            case "and" | "or", _:
                if (shorter := logic.without_finiteness(term)) is not term:
                    return self.expression(shorter)
                return logic.conjunction(self, term) if term.op == "and" else logic.disjunction(self, term)
            case "le" | "lt" | "eq", _:
                return logic.comparison(self, term)
            case "not", (inner,):
                if inner.op == "eq":
                    return logic.comparison(self, inner, negated=True)
                return syntax.Unary("not", self.expression(inner))
            case "forall" | "exists", _:
                return binders.quantifier(self, term)
            case "network" | "bounded_network", (inputs, outputs, *sizes, f):
                spaces = (_space(self.expression(size)) for size in (inputs, outputs))
                members = syntax.Members(call("networks", *spaces, *map(self.expression, sizes)))
                return syntax.Member(self.expression(_as_written(f, inputs, outputs)), members)
            case "named", (_, low, entry) if term.data == "converges":
                return syntax.Comparison((binders.over_range(self, "sum", low, None, entry), binders.INFINITY), ("<",))
            case "named", (_, region, values) if term.data == "bounded above":
                return syntax.Comparison((binders.supremum(self, "sup", region, values), binders.INFINITY), ("<",))
            case "named", (meaning, *_):
                return binders.limit(self, term) or self.expression(meaning)
        return self._application(term)

    def _number(self, term: Term) -> syntax.Expr:
        match term.op, term.args:
            case "num" | "add" | "mul", _:
                return arithmetic.total(arithmetic.summands(self, term))
            case "pow", _:
                return arithmetic.power(self, term)
            case "ite", (condition, then, otherwise):
                return syntax.Conditional(*map(self.expression, (condition, then, otherwise)))
            case "sum" | "prod" | "largest", (low, high, entry):
                return binders.over_range(self, "max" if term.op == "largest" else term.op, low, high, entry)
            case "series", (low, entry):
                return binders.over_range(self, "sum", low, None, entry)
            case "integral", (region, integrand, *shape):
                return binders.integral(self, region, integrand, shape)
            case "sup", (members,):
                return binders.supremum(self, "sup", members, function([REAL], lambda y: y))
            case "named", (_, region, values) if term.data == "sup":
                return binders.supremum(self, "sup", region, values)
            case "named", (meaning, *_):
                return self.expression(meaning)
            case "max" | "min", (first, *others) if first.op == "num":
                return call(term.op, *map(self.expression, (*others, first)))
            case "re_power" | "im_power", (a, b, k):
                base = call("complex", self.expression(a), self.expression(b))
                return call(term.op.removesuffix("_power"), syntax.Binary("^", base, self.expression(k)))
            case "root_re" | "root_im", (n, matrix, k):
                listed = call("spectrum", arrays.array(self, matrix, (n, n), wants_arrays=True, may_spell_out=True))
                return call(term.op.removeprefix("root_"), syntax.Index(listed, (self.expression(k),)))
        return self._application(term)

    def _application(self, term: Term) -> syntax.Expr:
        match term.op, term.args:
            case "var", _:
                return self._variable(term)
            case "choice", _:
                return self.name_of(term)
            case "fix", _:  # Only the statement knows its name.
                return syntax.Name(UNNAMED_RECURSION)
            case "apply", (head, *arguments):
                return self._applied(head, arguments)
        name = term.data[0] if term.op == "theory" else term.op
        return call(name, *map(self.expression, term.args)) if term.args else syntax.Name(name)

    def _variable(self, variable: Term) -> syntax.Expr:
        if is_hole(variable) or variable.data.startswith("%axis"):
            raise Unfit
        if variable.data.startswith(CUT):
            return ELLIPSIS
        if variable.data.startswith("%"):
            return self.name_of(variable)
        if found := _ENTRY.fullmatch(variable.data):
            return syntax.Index(syntax.Name(found[1]), tuple(number(int(index)) for index in found[2].split(",")))
        return syntax.Name(variable.data)

    def _applied(self, head: Term, arguments: Sequence[Term]) -> syntax.Expr:
        takes_indices = head.op != "fix" and all(argument.sort == INT for argument in arguments)
        if takes_indices and _is_array(head) and self.shapes.get(head, ()) is not None:
            return arrays.variable_entry(self, head, arguments)
        if self.axes:
            raise Unfit
        if head.op == "fix":
            return syntax.Call(self.expression(head), tuple(map(self.expression, arguments)))
        result = self.expression(head)
        for argument in arguments:
            result = syntax.Call(result, (self.expression(argument),))
        return result


def _space(size: syntax.Expr) -> syntax.Expr:
    return syntax.Name("real") if size == number(1) else syntax.Binary("^", syntax.Name("real"), size)


def _as_written(f: Term, inputs: Term, outputs: Term) -> Term:
    """A network's map by its name, or with numbers in place of vectors of one entry."""
    if named := next((x for x in f.free if x.sort == f.sort and on_vectors(inputs, x) is f), None):
        return named
    value = (lambda x: f(x, ONE)) if outputs is ONE else f
    return (
        function([REAL], lambda t: value(function([INT], lambda _: t))) if inputs is ONE else function([f.data], value)
    )


def _is_array(head: Term) -> bool:
    sort = head.sort
    while isinstance(sort, Arrow) and sort.source == INT:
        sort = sort.target
    return sort in (INT, REAL)
