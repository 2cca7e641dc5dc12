"""Rules about finite structures: writing a formula out, and running through the graphs of a size."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, reduce
from itertools import product
from typing import Any, Final

from lemmacheck.checkers.kernel.evaluation import evaluate_function
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.reals import Undecided
from lemmacheck.checkers.kernel.theorem import Rejected, need, rule
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    Term,
    and_,
    disjuncts,
    function,
    iff,
    implies,
    ite,
    lam,
    le,
    lt,
    make,
    num,
    plain,
    rebuild,
    substitute,
)
from lemmacheck.claims.theories import adjacency, graphs
from lemmacheck.claims.theories.operations import written_out

MAX_ORDER: Final = 8
_MAX_CASES: Final = 2**21
_MAX_OPEN_CASES: Final = 2048


@rule
def writing_out(formula: Term) -> Term:
    """A formula is equivalent to itself with its literal ranges unrolled and its operations computed."""
    return iff(formula, written_out(formula))


@rule
def graph_cases(formula: Term, variables: Sequence[Term], orders: Sequence[int]) -> Term:
    """The formula, given those of its cases that evaluation leaves open.

    A case fixes each variable, a relation, at the pairs i < j up to its order, and leaves it alone elsewhere. So the
    labelled cases cover every value, whatever the orders are.
    """
    return implies(and_(*open_cases(formula, tuple(variables), tuple(orders))), formula)


@cache
def open_cases(formula: Term, variables: tuple[Term, ...], orders: tuple[int, ...]) -> list[Term]:
    need(all(v.sort == graphs.RELATION for v in variables), "graph_cases: a variable is no relation")
    need(len(set(variables)) == len(variables), "graph_cases: a variable is repeated")
    need(all(type(n) is int and 1 <= n <= MAX_ORDER for n in orders), "graph_cases: an order is out of range")
    codes = [sufficient_codes(formula, variable, order) for variable, order in zip(variables, orders, strict=True)]
    left: list[Term] = []
    for case, truth in truths(formula, variables, orders, codes):
        need(truth is not False, "graph_cases: a case is false")
        if truth is None:
            need(len(left) < _MAX_OPEN_CASES, "graph_cases: too many cases are left open")
            left.append(substitute(formula, dict(zip(variables, map(_fixed, variables, orders, case), strict=True))))
    return left


def _fixed(variable: Term, order: int, code: int) -> Term:
    joins = graphs.coded(order, code).joins
    return function([INT, INT], lambda i, j: ite(and_(le(1, i), lt(i, j), le(j, order)), joins(i, j), variable(i, j)))


@cache
def _relation(order: int, code: int) -> Callable[[int], Any]:
    def joins(i: Any, j: Any) -> bool:
        if isinstance(i, Term) or isinstance(j, Term) or not 1 <= i < j <= order:
            raise Undecided("a relation is read outside its graph")
        return graphs.has_edge(code, int(i), int(j))

    return lambda i: lambda j: joins(i, j)


def truths(
    formula: Term, variables: Sequence[Term], orders: Sequence[int], codes: Sequence[Sequence[int]]
) -> Iterator[tuple[tuple[int, ...], bool | None]]:
    """The formula's value at each choice of codes, where it does not plainly hold."""
    predicate = evaluate_function(lam(variables, formula))
    for case in _choices(formula, variables, orders, codes):
        try:
            yield case, bool(reduce(lambda f, x: f(x), map(_relation, orders, case), predicate))
        except Rejected:
            yield case, None


def _choices(
    formula: Term, variables: Sequence[Term], orders: Sequence[int], codes: Sequence[Sequence[int]]
) -> Iterable[tuple[int, ...]]:
    """If the formula assumes that two graphs are equivalent, only the pairs that colour refinement confuses."""
    graph_arguments = tuple(part for order, v in zip(orders, variables, strict=True) for part in (num(order), v))
    assumed = [part.args[0] for part in disjuncts(formula) if part.op == "not"]
    if not any(kind.heads(a) and a.args[:4] == graph_arguments for a in assumed for kind in graphs.EQUIVALENCES):
        need(reduce(lambda size, listed: size * len(listed), codes, 1) <= _MAX_CASES, "there are too many graphs")
        return product(*codes)
    alike: dict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side in (0, 1):
        need(len(codes[side]) <= _MAX_CASES, "there are too many graphs")
        for code in codes[side]:
            alike[adjacency.fingerprint(adjacency.from_code(orders[side], code))][side].append(code)
    return (pair for sides in alike.values() for pair in product(*sides))


@cache
def sufficient_codes(formula: Term, variable: Term, order: int) -> Sequence[int]:
    """One graph of each isomorphism class if the formula cannot tell isomorphic ones apart, and otherwise all."""
    same, swap, shift = list(range(order)), [*range(order)[1::-1], *range(2, order)], [*range(1, order), 0]
    try:
        # The swap and the shift generate all permutations.
        forms = {normal(_renumbered(written_out(plain(formula)), variable, image)) for image in (same, swap, shift)}
    except Rejected:
        forms = set()
    return adjacency.representatives(order) if len(forms) == 1 else range(2 ** len(adjacency.pairs(order)))


def _renumbered(formula: Term, variable: Term, image: list[int]) -> Term:
    """What the formula says of the graph that joins u and v where the variable joins image[u] and image[v].

    An invariant lets its argument be numbered back, which is what makes the result comparable with the formula.
    """

    def numbered_back(size: Term, table: Term) -> Term:
        if variable not in table.free:
            return table
        need(size.op == "num" and len(image) <= size.data <= 8 * MAX_ORDER and not table.loose, "no literal table")
        source = [*map(image.index, range(len(image))), *range(len(image), int(size.data))]
        if table.sort == graphs.RELATION:
            places = [sorted((source[u], source[v])) for u, v in adjacency.pairs(len(source))]
        else:
            places = [[u, v] for u in source for v in source]
        entries = (visit(written_out(table(u + 1, v + 1))) for u, v in places)
        return make("theory", *entries, data=("entries", table.sort))

    @cache
    def visit(term: Term) -> Term:
        if variable not in term.free:
            return term
        need(term is not variable, "the relation is used whole")
        match term.op, term.args:
            case "apply", (head, i, j) if head is variable:
                need(i.op == j.op == "num" and 1 <= i.data < j.data <= len(image), "no literal pair")
                return variable(*sorted(image[int(k.data) - 1] + 1 for k in (i, j)))
            case "theory", args if any(invariant.heads(term) for invariant in graphs.INVARIANTS):
                tables = (visit(x) if x.sort == INT else numbered_back(args[k - 1], x) for k, x in enumerate(args))
                return rebuild(term, tables)
            case "det" | "rank" | "opnorm", (*sizes, table) if len(set(sizes)) == 1 and not sizes[0].free:
                return rebuild(term, [*sizes, numbered_back(sizes[0], table)])
        return rebuild(term, map(visit, term.args))

    return visit(formula)
