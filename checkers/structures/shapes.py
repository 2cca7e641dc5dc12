"""What the provers and the search for counterexamples both read off a formula about structures."""

from functools import cache
from itertools import pairwise
from typing import Final

from lemmacheck.claims.core.binders import integer_range, is_recursive_call
from lemmacheck.claims.core.terms import Term, subterms
from lemmacheck.claims.theories.graphs import RELATION

_TYPICAL_RANGE: Final = 8


@cache
def structural_parts(formula: Term) -> list[Term]:
    """The operations of the theories, and the edges of graphs that vary."""
    return [t for t in subterms(formula) if t.op == "theory" or (t.op == "named" and t.data == "graph")]


@cache
def graph_orders(formula: Term) -> dict[Term, Term]:
    """The variables that range over graphs, each with its order."""
    pairs = (pair for part in structural_parts(formula) for pair in pairwise(part.args))
    return {graph: order for order, graph in pairs if graph.op == "var" and graph.sort == RELATION}


@cache
def copies(term: Term) -> int:
    """About how many times writing the term out repeats its innermost part."""
    inner = max(map(copies, term.args), default=1)
    if is_recursive_call(term):
        depth = term.args[1 + term.args[0].data]
        return inner * (max(int(depth.data), 1) ** 2 if depth.op == "num" else _TYPICAL_RANGE)
    if term.op in ("sum", "prod", "largest"):
        low, high = term.args[:2]
    elif term.op in ("forall", "exists") and (ends := integer_range(term)):
        low, high = ends
    else:
        return inner
    return inner * (max(int(high.data - low.data) + 1, 1) if low.op == high.op == "num" else _TYPICAL_RANGE)


def varying_size(formula: Term) -> int:
    """The number of parts outside the closed ones, which are evaluated only once."""
    seen, waiting = {formula}, [formula]
    while waiting:
        new = {part for part in waiting.pop().args if part.free or part.loose} - seen
        seen |= new
        waiting += new
    return len(seen)
