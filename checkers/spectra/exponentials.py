"""The matrix exponential: its laws as equations of unknown matrices, and its growth by the logarithmic norm."""

from collections.abc import Iterator
from itertools import permutations

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import assumptions
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import closed_parts
from lemmacheck.checkers.spectra.views import Argument, among
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ZERO, Term, and_, function


def _exponents(goal: Goal) -> list[tuple[Term, ...]]:
    """Each with its size before it."""
    entries = among(["matrix_exp"], goal.claim, closed=False)
    return list(dict.fromkeys(entry.args[:2] for entry in entries if not (entry.args[0].loose or entry.args[1].loose)))


def _cite_if_likely(argument: Argument, name: str, **values: Term) -> bool:
    if is_likely := argument.goal.is_likely(and_(*assumptions(name, **values))):
        argument.known += argument.cite(name, **values)
    return is_likely


def _with_variables(argument: Argument) -> Step:
    entries = among(["matrix_exp"], argument.goal.claim, *argument.known, closed=False)
    general = argument.as_arrays(argument.goal, (e for e in entries if not any(a.loose for a in e.args[:2])), axes=2)
    return Step([*argument.conditions, argument.generalised(general)], argument.reasons, share=0.7)


@rule(3.68, on=["le", "lt"], when=_exponents, nests="never", is_logic=True, share=0.6)
def growth(goal: Goal) -> Iterator[Step]:
    """The rate is 0, or the argument of an exponential of the claim."""
    rates = [*(part.args[0] for part in closed_parts(goal.claim) if part.op == "exp"), ZERO]
    argument = Argument.about(goal)
    for n, matrix in _exponents(goal):
        any(_cite_if_likely(argument, "logarithmic_norm", n=n, A=matrix, c=rate) for rate in rates)
    if argument.known:
        yield _with_variables(argument)


@rule(3.69, on=["eq", "le", "lt"], when=_exponents, nests="never", is_logic=True, share=0.7)
def exponential_laws(goal: Goal) -> Iterator[Step]:
    """The laws that hold among its exponents, their negatives if those are their transposes, and zero."""
    argument, (n, _) = Argument.about(goal), _exponents(goal)[0]
    matrices, zero = [matrix for size, matrix in _exponents(goal) if size is n], function([INT, INT], lambda *_: ZERO)
    for matrix in list(matrices):
        opposite = function([INT, INT], lambda i, j, matrix=matrix: -matrix(i, j))
        if _cite_if_likely(argument, "matrix_exp_of_zero", n=n, A=matrix):
            matrices.remove(matrix)
        elif not any(_cite_if_likely(argument, "matrix_exp_of_transpose", n=n, A=matrix, B=b) for b in matrices):
            matrices += [opposite] * _cite_if_likely(argument, "matrix_exp_of_transpose", n=n, A=matrix, B=opposite)
    for a, b in [*permutations(matrices, 2), *((matrix, matrix) for matrix in matrices)]:
        if _cite_if_likely(argument, "matrix_exp_of_sum", n=n, A=a, B=b, C=zero):
            argument.known += argument.cite("matrix_exp_of_zero", n=n, A=zero)
        else:
            any(_cite_if_likely(argument, "matrix_exp_of_sum", n=n, A=a, B=b, C=c) for c in matrices)
    if argument.known:
        yield _with_variables(argument)
