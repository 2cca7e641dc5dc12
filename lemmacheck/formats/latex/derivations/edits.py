"""Mutation: the small edits that undo a slip of the pen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from lemmacheck.formats.latex.derivations.domains import constant, head
from lemmacheck.formats.latex.derivations.readings import Reading
from lemmacheck.formats.latex.maths.spelling import plain, spell
from lemmacheck.formats.latex.maths.terms import BINDERS, ONE, TWO, Term, add, function, label, mul, neg, number, parts

Kind = Literal["sign", "constant", "exponent", "index", "norm", "factor", "symbol", "transpose", "relation"]
#: The likeliest slip first.
KINDS: tuple[Kind, ...] = ("sign", "constant", "exponent", "index", "norm", "transpose", "factor", "symbol", "relation")
_MOST_FACTORS = 14


@dataclass(frozen=True)
class Edit:
    """`subject` is the factor or symbol that it brings in or takes out."""

    kind: Kind
    claim: Term
    old: Term
    new: Term
    side: int = 0
    subject: Term | None = None

    def __str__(self) -> str:
        if self.kind == "relation":
            return f"{self.old.name} becomes {self.new.name}"
        return plain(f"{spell(self.old)} becomes {spell(self.new)}") + f", on the {('left', 'right')[self.side]}"


_Change = tuple[Kind, Term, Term | None]


def reversal(claim: Term) -> Edit:
    reverse = Term("compare", *claim.args, name="≥" if claim.name in "<≤" else "≤")
    return Edit("relation", reverse, claim, reverse)


def edits(reading: Reading) -> Iterator[Edit]:
    """The likeliest first. What a definition or a bound brought in is left alone."""
    claim, editor = reading.claim, _Editor(reading)
    changes = []
    for side in (1, 0):

        def rebuild(term: Term, side: int = side) -> Term:
            return claim.with_args(term if index == side else arg for index, arg in enumerate(claim.args))

        for old, parent, put in _places(claim.args[side], claim, rebuild):
            changes += [
                (kind, new, subject, old, parent, put, side) for kind, new, subject in editor.changes(old, parent)
            ]
    changes.sort(key=lambda change: (KINDS.index(change[0]), change[1].size - change[3].size))
    seen = {claim}
    for kind, new, subject, old, parent, put, side in changes:
        if (edited := put(new)) not in seen:
            seen.add(edited)
            if old.op == "number" and parent.op != "compare" and parent.size < 12:
                yield Edit(
                    kind, edited, parent, parent.with_args(new if a is old else a for a in parent.args), side, subject
                )
            else:
                yield Edit(kind, edited, old, new, side, subject)


def _places(
    term: Term, parent: Term, put: Callable[[Term], Term]
) -> Iterator[tuple[Term, Term, Callable[[Term], Term]]]:
    if term.op == "label":
        return
    if term.op not in ("range", "interval", "row", "case", "compare", "and", "or"):
        yield term, parent, put
    for index, arg in enumerate(term.args if term.op not in ("let", "bound", "eye") else ()):
        if not (term.op in BINDERS and index == 0):

            def put_inside(new: Term, index: int = index) -> Term:
                return put(term.with_args([*term.args[:index], new, *term.args[index + 1 :]]))

            yield from _places(arg, term, put_inside)


class _Editor:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        every = list(reading.claim.walk())
        self._numbers = sorted({part.value for part in every if part.op == "number"} | {Fraction(2)})[:12]
        self._symbols = [part for part in every if part.op == "unknown"]
        self._indices = [part for part in every if part.op == "index"]
        factors = [factor for part in every if part.op in ("mul", "div") for factor in part.args]
        factors = [
            factor
            for factor in dict.fromkeys([*factors, *self._symbols])
            if "unknown" in factor.ops or "index" in factor.ops
        ]
        self._factors = sorted(factors, key=lambda factor: factor.size)[:_MOST_FACTORS]

    def changes(self, term: Term, parent: Term) -> Iterator[_Change]:
        is_exponent = parent.op == "pow" and term is parent.args[1]
        if parent.op in ("range", "unknown", "entry") or is_exponent:
            if not (parent.op == "entry" and term is parent.args[0]):
                yield from (("exponent" if is_exponent else "index", new, None) for new in _shifted(term))
            if term.op == "index":
                yield from (("index", other, None) for other in self._indices)
            if not is_exponent:
                return
        if is_exponent and constant(term) is None:
            yield from (("exponent", new, None) for new in (mul(TWO, term), Term("div", term, TWO)))
        if parent.op not in ("mul", "div", "neg"):
            yield "sign", neg(term), None
        if term.op == "number":
            yield from (("exponent" if is_exponent else "constant", new, None) for new in self._other_numbers(term))
        elif term.op == "pow" or term.name == "sqrt":
            yield "exponent", term.args[0], None
        if term.op != "neg" and parent.op != "transpose" and not is_exponent:
            yield from self._rescaled(term, parent)
        yield from self._structural(term)

    def _other_numbers(self, term: Term) -> Iterator[Term]:
        value = term.value
        for other in dict.fromkeys([2 * value, value / 2, value + 1, value - 1, 4 * value, value / 4, *self._numbers]):
            if other > 0:
                yield number(other)
        yield from (number(value**2), function("sqrt", term))

    def _rescaled(self, term: Term, parent: Term) -> Iterator[_Change]:
        if parent.op in ("mul", "div", "add", "neg", "compare") and term.op != "mul":
            yield "exponent", Term("pow", term, TWO), None
            yield "exponent", function("sqrt", term), None
            yield "exponent", Term("pow", term, neg(ONE)), None
        if parent.op != "mul" and term.op != "number":
            yield "constant", mul(TWO, term), None
            yield "constant", Term("div", term, TWO), None
        for factor in self._factors:
            if factor.letters <= term.letters and factor is not term:
                if parent.op != "mul":
                    yield "factor", mul(factor, term), factor
                    yield "factor", Term("div", term, factor), factor
                elif self._reading.has_arrays:
                    yield "factor", mul(factor, term), factor
                if self._reading.has_arrays and parent.op != "mul":
                    yield "factor", mul(term, factor), factor

    def _structural(self, term: Term) -> Iterator[_Change]:
        if term.op == "mul":
            for index, factor in enumerate(term.args):
                rest = mul(*term.args[:index], *term.args[index + 1 :])
                yield ("constant", rest, None) if factor.op == "number" else ("factor", rest, factor)
                if index and self._reading.has_arrays:
                    yield (
                        "transpose",
                        mul(*term.args[: index - 1], factor, term.args[index - 1], *term.args[index + 1 :]),
                        term,
                    )
        elif term.op == "norm":
            yield from (("norm", Term("norm", term.args[0], label(kind)), None) for kind in ("2", "1", "inf", "F"))
        elif term.op == "transpose":
            yield "transpose", term.args[0], term
        elif term.op == "unknown":
            if self._reading.shapes.kinds.get(term.name) == "matrix":
                yield "transpose", Term("transpose", term), term
            stem = head(self._reading[term.name].origin).stem
            for other in self._symbols:
                if other.letters <= term.letters and head(self._reading[other.name].origin).stem == stem:
                    yield "symbol", other, term


def _shifted(term: Term) -> Iterator[Term]:
    if (value := constant(term)) is not None:
        yield from (number(new) if new >= 0 else neg(number(-new)) for new in (value + 1, value - 1))
        return
    for step in (ONE, neg(ONE)):
        summands = parts(term, "add")
        yield add(*(part for part in summands if part is not neg(step))) if neg(step) in summands else add(term, step)
