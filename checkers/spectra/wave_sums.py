"""Sums of waves and of complex powers, in closed form: by orthogonality of characters, and as geometric sums.

A product of sums is read as one sum over a box. Any index of that can be the innermost, since the kernel's normal form
exchanges sums.
"""

from collections.abc import Iterator, Sequence
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import force
from lemmacheck.checkers.engine.shapes import Range, gap, mentions, slope_and_rest, solved
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, monomial_term
from lemmacheck.checkers.rules.rewriting import Rewrite
from lemmacheck.checkers.rules.trigonometry import WAVES, phase
from lemmacheck.checkers.spectra.waves import POWERS, Waves, as_fraction, divisibility
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import ONE, PI, ZERO, Term, eq, function, implies, lam, mul, num, subterms

#: The normal form exchanges no more than this many.
_MAX_INDICES: Final = 4


def _factors(term: Term) -> Iterator[Term]:
    """With powers of sums written out."""
    if term.op == "mul":
        yield from (factor for part in term.args for factor in _factors(part))
    elif term.op == "pow" and term.args[0].op == "sum" and term.args[1] is num(2):
        yield from [term.args[0]] * 2
    else:
        yield term


class WaveSums(Waves):
    def _patterns(self, factors: Monomial) -> Iterator[Monomial]:
        coupled = tuple(factor for factor in factors if factor[0].op in ("sum", *WAVES, *POWERS))
        if any(atom.op == "sum" for atom, _ in coupled):
            yield coupled
        yield from super()._patterns(factors)

    def _product(self, pattern: Monomial) -> Rewrite | None:
        if any(atom.op == "sum" for atom, _ in pattern):
            return self._over_box(monomial_term(pattern))
        return super()._product(pattern)

    def _atom(self, atom: Term) -> Rewrite | None:
        return self._over_box(atom) if atom.op == "sum" else super()._atom(atom)

    def _within(self, axes: Sequence[Range]) -> "WaveSums":
        return wave_sums_of(self._context.assuming(*(axis.inside for axis in axes)))

    def _over_box(self, term: Term) -> Rewrite | None:
        axes, waiting, factors = list[Range](), list(_factors(term)), list[Term]()
        goal = Goal(self._context, eq(term, 0))
        while waiting:
            part, indices = waiting.pop(), [axis.variable for axis in axes]
            if part.op == "sum" and (part.args[0].free | part.args[1].free).isdisjoint(indices):
                axes.append(Range(goal.variable(INT, *indices), *part.args[:2]))
                waiting += _factors(part.args[2](axes[-1].variable))
            else:
                factors.append(part)
        if not 0 < len(axes) <= _MAX_INDICES:
            return None
        summand = mul(*factors)
        if all(axis.low is ONE for axis in axes) and (inner := self._within(axes).number(summand)).theorems:
            return self._lifted(axes, summand, inner)
        # A sum is taken as late as it can be, so that what would cancel has cancelled.
        for law in (WaveSums._shifted, WaveSums._evaluated, WaveSums._rotated):
            for axis in axes:
                others = [other for other in axes if other is not axis]
                moving = mul(*(factor for factor in factors if axis.variable in factor.free))
                if found := law(self._within(others), axis, normal(moving)):
                    scaled = function([REAL], lambda x: mul(x, *(f for f in factors if axis.variable not in f.free)))  # noqa: B023
                    same = rules.congruence(scaled, axis.over(moving), found.result)
                    whole = Rewrite(scaled(found.result), (*found.theorems, same))
                    return self._lifted(others, scaled(axis.over(moving)), whole)
        return None

    def _lifted(self, axes: Sequence[Range], term: Term, rewrite: Rewrite) -> Rewrite:
        """From a summand to its sum over the axes."""
        for position, axis in reversed(list(enumerate(axes))):
            context = self._within(axes[:position])._context
            each = context.for_all(axis.variable, implies(axis.inside, eq(term, rewrite.result)), *rewrite.theorems)
            a, b = (lam([axis.variable], side) for side in (term, rewrite.result))
            same = facts.instance("equal_terms", a=a, b=b, low=axis.low, high=axis.high)
            term, rewrite = axis.over(term), Rewrite(axis.over(rewrite.result), (force(each), same))
        return rewrite

    # Laws of one sum, of a term that has no factor without the index

    def _shifted(self, axis: Range, term: Term) -> Rewrite | None:
        """Every range starts at 1."""
        if axis.low is ONE:
            return None
        same = facts.instance(
            "shift_range", a=lam([axis.variable], term), low=axis.low, high=axis.high, step=axis.low - 1
        )
        return Rewrite(same.formula.args[0], (same,)) if same.formula.op == "eq" else None

    def _evaluated(self, axis: Range, term: Term) -> Rewrite | None:
        index, n = axis.variable, axis.high
        if term is ONE:
            return self._law(axis.over(term), "sum_of_ones", low=ONE, high=n)
        for delta in (factor for factor in _factors(term) if factor.op == "ite" and factor.args[0].op == "eq"):
            if (k := solved(gap(delta.args[0]), index, ZERO)) and k.sort == INT:
                rest = lam([index], mul(*(factor for factor in _factors(term) if factor is not delta)))
                return self._law(axis.over(term), "single_term", a=rest, low=ONE, high=n, k=k)
        if len(p := polynomial(term)) != 1 or len(p.atoms) != 1 or normal(p.leading * (atom := p.atoms[0])) is not term:
            return None
        if atom.op in WAVES and (
            line := slope_and_rest(polynomial(phase(atom) if p.leading > 0 else phase(atom) + PI), index)
        ):
            return self._wave(axis.over(term), n, *line)
        if (
            atom.op in POWERS
            and (line := slope_and_rest(polynomial(atom.args[2]), index))
            and index not in (atom.args[0] + atom.args[1]).free
        ):
            name = {ONE: "complex_geometric_sum", -ONE: "falling_geometric_sum"}.get(line[0])
            return self._law(axis.over(term), name, a=atom.args[0], b=atom.args[1], c=line[1], n=n) if name else None
        return None

    def _wave(self, total: Term, n: Term, t: Term, b: Term) -> Rewrite | None:
        if turn := as_fraction(polynomial(t / (2 * PI))):
            periods = Polynomial.number(polynomial(n).leading / polynomial(turn[1]).leading).term()
            if (m := normal(turn[0] * periods)).sort == INT and normal(periods * turn[1]) is n:
                # Where the sum is not 0 all its terms are equal, so the shortest stands for them.
                j = min((ZERO, ONE), key=lambda j: len(polynomial(t * j + b)))
                return self._law(total, "character_sum", n=n, m=m, t=t, b=b, j=j)
        laws = (self._law(total, name, n=n, t=t, b=b) for name in ("dirichlet_kernel", "sum_of_cosines"))
        return next(filter(None, laws), None)

    def _rotated(self, axis: Range, term: Term) -> Rewrite | None:
        """So that a test of divisibility, or else the first array, sees the index itself in place of a residue."""
        index, n = axis.variable, axis.high
        parts = [part for part in subterms(term) if not part.loose and index in part.free]
        reads = [part for part in parts if part.op == "apply"]
        first = min((read.args[0].digest for read in reads), default=0)
        reads = [read for read in reads if read.args[0].digest == first]
        residues = [pair for part in parts if (pair := divisibility(part))]
        if not residues and all(mentions(read, "floor") for read in reads):
            floors = (part for part in subterms(*reads) if part.op == "floor")
            residues = [pair for part in floors if (pair := as_fraction(polynomial(part.args[0])))]
        for m, modulus in residues:
            if normal(modulus) is n and (line := slope_and_rest(polynomial(m), index)) and line[0] in (ONE, -ONE):
                # At the new index j, the residue of m is j - 1.
                s, c = line[0], -line[0] * (line[1] + 1) - 1
                return self._law(axis.over(term), "rotated_sum", a=lam([index], term), n=n, s=s, c=c)
        return None


def wave_sums_of(context: Context) -> WaveSums:
    return context.kept(WaveSums, lambda: WaveSums(context))
