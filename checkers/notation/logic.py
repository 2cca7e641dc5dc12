"""Comparisons and connectives. The core has neither `implies` nor `iff`, and its normal form compares with 0."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Final

from lemmacheck.checkers.notation import arithmetic
from lemmacheck.checkers.notation.context import ELLIPSIS, Context
from lemmacheck.checkers.notation.forms import is_negative, size, split
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ZERO, Term, add, and_, conjuncts, disjuncts, iff, not_, num, or_

COMPARISONS: Final = {"le": "<=", "lt": "<", "eq": "="}
_MIRRORED: Final = {"<=": ">=", "<": ">"}
#: For each notion that may be infinite, the label or the operator which says that it is not.
_FINITE: Final = {"series": "converges", "integral": "integrable", "sup": "bounded above"}


def comparison(context: Context, formula: Term, negated: bool = False) -> syntax.Expr:
    (left, right), relation = formula.args, "!=" if negated else COMPARISONS[formula.op]
    if ZERO not in formula.args:
        sides = [context.expression(left), context.expression(right)]
        starts_with_number = left.op == "num"
    else:
        total, sign = (right, 1) if left is ZERO else (left, -1)
        # Among integers, `0 <= n - i - 1` is `i < n`.
        shift = num(sign * {"<=": -1, "<": 1}.get(relation, 0))
        if total.sort == INT and total.op == "add" and len(total.args) > 2 and total.args[0] is shift:
            total, relation = add(*total.args[1:]), "<" if relation == "<=" else "<="
        summands = arithmetic.summands(context, context.folded(total))
        small, large = ([s._replace(is_negative=False) for s in summands if s.is_negative == n] for n in (True, False))
        if summands[-1].size is ELLIPSIS:  # What was cut may belong on either side.
            small.append(summands[-1])
        sides = [arithmetic.total(small), arithmetic.total(large)][::sign]
        starts_with_number = _is_numeral(sides[0]) and not _is_numeral(sides[1])
    if starts_with_number and (ZERO in formula.args or relation in _MIRRORED):
        return syntax.Comparison(tuple(sides[::-1]), (_MIRRORED.get(relation, relation),))
    return syntax.Comparison(tuple(sides), (relation,))


def _is_numeral(text: syntax.Expr) -> bool:
    if isinstance(text, syntax.Binary):
        return text.operator == "/" and _is_numeral(text.left) and _is_numeral(text.right)
    return isinstance(text, syntax.Number)


def conjunction(context: Context, formula: Term) -> syntax.Expr:
    for k in range(1, len(first := disjuncts(formula.args[0]))) if len(formula.args) == 2 else ():
        if iff(left := not_(or_(*first[:k])), right := or_(*first[k:])) is formula:
            return syntax.Binary("iff", context.expression(left), context.expression(right))
    chains: list[list[Term]] = []
    for part in formula.args:
        follows = chains and {chains[-1][-1].op, part.op} <= {"le", "lt"} and chains[-1][-1].args[1] is part.args[0]
        if follows and part.args[0].op != "num":
            chains[-1].append(part)
        else:
            chains.append([part])
    match text := _joined(context, "and", chains):
        case syntax.Binary(_, syntax.Limit(kind="O") as upper, lower) if lower == replace(upper, kind="Omega"):
            return replace(upper, kind="Theta")
    return text


def _joined(context: Context, word: str, chains: Sequence[Sequence[Term]]) -> syntax.Expr:
    written: list[syntax.Expr] = []
    for chain in chains:
        if context.parts_left < 0:
            written.append(ELLIPSIS)
            break
        if len(chain) == 1:
            written.append(context.expression(chain[0]))
        else:
            operands = map(context.expression, [chain[0].args[0], *(link.args[1] for link in chain)])
            written.append(syntax.Comparison(tuple(operands), tuple(COMPARISONS[link.op] for link in chain)))
    return reduce(partial(syntax.Binary, word), written)


def disjunction(context: Context, formula: Term, is_implication: bool = False) -> syntax.Expr:
    """Without a reason to think otherwise, comparisons are alternatives and anything else is an implication."""
    *others, conclusion = conclusion_last(formula.args)
    if (
        is_implication
        or conclusion.op in ("and", "forall", "exists")
        or any(_is_denial(context, part) for part in others)
    ):
        return syntax.Binary("implies", context.expression(not_(or_(*others))), context.expression(conclusion))
    return _joined(context, "or", [[part] for part in formula.args])


def _is_denial(context: Context, part: Term) -> bool:
    return part.op in ("not", "exists", "forall") or isinstance(context.texts.get(part), syntax.Unary)


def conclusion_last(clauses: Sequence[Term]) -> list[Term]:
    """The normal form sorts the parts of a connective, and then the largest is most likely the point of it."""
    compared = [part for part in clauses if part.op in ("le", "lt")]
    if not compared or not all(ZERO in part.args for part in compared):
        return list(clauses)
    largest = max(reversed(clauses), key=size)
    return [*(part for part in clauses if part is not largest), largest]


def without_finiteness(formula: Term) -> Term:
    """Leaves out the cases of infinite values that lowering adds to the comparison of a series, integral or sup."""
    if formula.op == "and":
        implied = {value for part in formula.args for value in _kept_finite(part)}
        return and_(*(part for part in formula.args if _finite_value(part) not in implied))
    if formula.op != "or" or not (infinite := {part for part in formula.args if _finite_value(not_(part))}):
        return formula
    cases = (and_(*(part for part in conjuncts(case) if not_(part) not in infinite)) for case in formula.args)
    return not_(without_finiteness(not_(or_(*map(without_finiteness, cases)))))


def _finite_value(formula: Term) -> tuple[object, ...] | None:
    notion, arguments = (formula.data, formula.args[1:]) if formula.op == "named" else (formula.op, formula.args)
    return (notion, *arguments) if notion in _FINITE.values() else None


def _kept_finite(formula: Term) -> list[tuple[object, ...]]:
    """The values that cannot be infinite if the comparison holds."""
    found = []
    for position, side in enumerate(formula.args if formula.op in COMPARISONS else ()):
        coefficient, factors = split(side)
        if abs(coefficient) == 1 and len(factors) == 1 and (formula.op == "eq" or position == is_negative(side)):
            (value,) = factors
            notion, arguments = (value.data, value.args[1:]) if value.op == "named" else (value.op, value.args)
            found += [(_FINITE[notion], *arguments)] if notion in _FINITE else []
    return found
