"""A statement as the search sees it: the ways in which it can fail, and how near each point comes to each."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Final, Literal, NamedTuple

import numpy as np

from lemmacheck.checkers.numeric import bounds
from lemmacheck.checkers.numeric.arithmetic import FLOATS, SURE, Arithmetic, Array
from lemmacheck.checkers.numeric.evaluator import RULES, in_parts
from lemmacheck.checkers.numeric.frames import Frame, Meter, Run
from lemmacheck.checkers.numeric.guesses import nested_quantifiers
from lemmacheck.checkers.numeric.shapes import counters, examples, is_finite, numerals
from lemmacheck.checkers.numeric.space import Axis, Space
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, Term, between, conjuncts, disjuncts, forall, implies, not_, or_, subterms
from lemmacheck.claims.lowering import sets
from lemmacheck.claims.lowering.complex_sets import real_parts
from lemmacheck.claims.lowering.statement import Given, Statement

#: Scores order points by how near they come to a target. Below 0 is a hit; then come the points that meet the
#: hypotheses, those among them that say nothing, and from INFEASIBLE on the others.
SILENT: Final = 1000.0
INFEASIBLE: Final = 2000.0
_MAX_DIMENSION: Final = 20_000
_MAX_TARGETS: Final = 64


class Target(NamedTuple):
    """The verdict is due where the checks in `needs` hold and the check `breaks` does not."""

    verdict: Literal["refuted", "ill-defined"]
    stage: int
    needs: tuple[int, ...]
    breaks: int


class Extent(NamedTuple):
    """The indices along one axis of a table. An end that is None is infinite."""

    low: Term | None
    high: Term | None


def extents(domain: sets.Set) -> list[Extent]:
    """One for each integer argument of the term that stands for a member of the domain."""
    match domain := sets.unrestricted(domain):
        case sets.Arrays():
            return [Extent(ONE, size) for size in domain.shape]
        case sets.Functions() if isinstance(source := sets.unrestricted(domain.source), sets.Range):
            return [Extent(source.low, source.high), *extents(domain.target)]
    return []


def tables(given: Given) -> list[tuple[tuple[Term, ...], sets.Set]]:
    """The variables and the domain of a real input, or of each part of a complex one."""
    if not (parts := real_parts(given.domain)):
        return [(given.variables, given.domain)]
    half = len(given.variables) // 2
    return [(given.variables[:half], parts), (given.variables[half:], parts)]


def is_table(domain: sets.Set) -> bool:
    """Whether a point can hold the members of the domain. Other functions need templates."""
    if isinstance(hull := sets.unrestricted(real_parts(domain) or domain), sets.Functions):
        return isinstance(sets.unrestricted(hull.source), sets.Range) and is_table(hull.target)
    if isinstance(hull, sets.ExtendedInterval):
        return False
    return isinstance(hull, sets.Interval | sets.Finite | sets.Arrays | sets.Truths)


def first_terms(check: Term, space: Space) -> Term:
    """What a formula about sequences says until just after their tables end."""
    return _up_to(check, 1 + max((block.axes[0].length for block in space.blocks.values() if block.axes), default=4))


@cache
def _up_to(check: Term, count: int) -> Term:
    if check.op == "forall" and (region := examples(check)).variable.sort == INT and region.low and not region.high:
        index, rest = region.variable, or_(*(_up_to(case, count) for case in disjuncts(not_(region.rest))))
        return forall([index], implies(between(region.low, index, region.low + count), rest))
    return check


def _is_dear(check: Term) -> bool:
    """Whether it is about sequences, and a grid for it would run a recursion deep or have a second dimension."""
    parts = list(subterms(check))
    reads = any(part.op == "apply" and part.args[0].op == "var" for part in parts)
    return reads and (nested_quantifiers(check) > 1 or any(part.op == "fix" for part in parts))


@cache
def _is_irrational(term: Term) -> bool:
    if term.op == "pow" and term.args[1].sort != INT:
        return True
    return term.op in ("exp", "log", "sin", "cos", "atan", "erf", "pi") or any(map(_is_irrational, term.args))


class Landscape:
    def __init__(self, statement: Statement) -> None:
        self.statement, self.meter = statement, Meter()
        self.checks: list[Term] = []
        self.hypotheses = tuple(
            self._number(part)
            for stage in statement.stages
            if stage.role != "show"
            for formula in (stage.defined, stage.formula)
            for part in conjuncts(formula)
        )
        self.targets = sorted(self._targets(), key=lambda target: target.verdict != "refuted")[:_MAX_TARGETS]
        #: Which checks are only guessed at.
        self.guessed = np.array([not is_finite(check) for check in self.checks], bool)
        self._dear = set(filter(_is_dear, self.formulas(self.hypotheses)))
        inputs = [table for given in statement.givens.values() for table in tables(given)]
        self.extents = {
            variables[0]: extents(domain)
            for variables, domain in inputs
            if len(variables) == 1 and not isinstance(variables[0].sort, str)
        }
        self.sequences = [variable for variable, table in self.extents.items() if table and table[0].high is None]
        self._arrays = [
            (variables, tuple(int(high.data) for _, high in extents(domain) if high is not None))
            for variables, domain in inputs
            if len(variables) > 1
        ]
        ends = [end for table in self.extents.values() for extent in table for end in extent if end is not None]
        costly = counters(self.checks).union(*(end.free for end in ends))
        self.counters = [variable for variable in statement.variables if variable in costly and variable.sort == INT]
        self.landmarks = numerals(self.checks)
        self.unknowns = bounds.solve(statement.variables, [s.formula for s in statement.stages if s.role != "show"])
        self.has_equations = any(
            part.op == "eq" and part.args[0].sort != INT for part in subterms(*self.formulas(self.hypotheses))
        )

    def _number(self, check: Term) -> int:
        if check not in self.checks:
            self.checks.append(check)
        return self.checks.index(check)

    def _targets(self) -> Iterator[Target]:
        earlier: list[int] = []
        defined: list[int] = []
        for position, stage in enumerate(self.statement.stages):
            conditions = [self._number(part) for part in conjuncts(stage.defined)]
            yield from (Target("ill-defined", position, tuple(earlier), check) for check in conditions)
            said = [self._number(part) for part in conjuncts(stage.formula)]
            if stage.role == "show":
                defined += conditions
                yield from (Target("refuted", position, (*self.hypotheses, *defined), check) for check in said)
            earlier += conditions + said

    def formulas(self, numbers: tuple[int, ...]) -> list[Term]:
        return [self.checks[number] for number in numbers]

    def wanted(self, target: Target) -> list[Term]:
        """What holds at a hit."""
        return [*self.formulas(target.needs), not_(self.checks[target.breaks])]

    def moderate(self, values: Array) -> Array:
        """Which values are not far larger or smaller than 1 and the numbers of the claim, so that rounding is mild."""
        least, most = min([1e-4, *self.landmarks[:1]]), max([1e4, *self.landmarks[-1:]])
        return np.asarray((values == 0) | ((abs(values) >= least / 4) & (abs(values) <= most * 4)))

    # Spaces

    def space(self, caps: Mapping[Term, int], unknowns: list[bounds.Unknown] | None = None) -> Space | None:
        """None if its points would be too large."""
        frame, reach = Frame(Run(RULES, 1)), max(caps.values(), default=4)
        for variable, cap in caps.items():
            frame.define(variable, FLOATS.inputs(np.full(1, float(cap))))

        def at_caps(end: Term | None) -> float:
            return math.nan if end is None else float(np.ravel(frame.floats(end))[0])

        def axis(low: Term | None, high: Term | None) -> Axis:
            first = -reach if low is None else int(low.data) if low.op == "num" else 0
            last = at_caps(high)
            return Axis(first, int(max(min(last, 1e6) - first + 1, 1)) if last == last else max(-first, 0) + reach + 2)

        axes = {variable: [axis(*extent) for extent in table] for variable, table in self.extents.items()}
        # A sequence that is computed from others comes to rest later than they do.
        delays: dict[Term, int] = {}
        for unknown in unknowns or self.unknowns:
            if unknown.values and not unknown.recurrent and unknown.variable in self.sequences:
                delays[unknown.variable] = delay = 1 + max(delays.get(other, 0) for other in (*unknown.needs, ONE))
                first, length = axes[unknown.variable][0]
                axes[unknown.variable][0] = Axis(first, length + delay)
        if sum(math.prod(length for _, length in table) for table in axes.values()) > _MAX_DIMENSION:
            return None
        longest = max([4 * reach + 32, *(length for table in axes.values() for _, length in table)])
        literal = [x for x in self.landmarks if x <= 5000 and x.is_integer()]
        space = Space(unknowns or self.unknowns, caps, axes, max([longest, *(int(x) + 2 for x in literal)]))
        space.meter, space.arrays = self.meter, self._arrays
        return space

    @cached_property
    def steered(self) -> list[bounds.Unknown] | None:
        """Unknowns in which the states of recurrences are drawn and their inputs follow, if that is another way."""
        assumed = [stage.formula for stage in self.statement.stages if stage.role != "show"]
        unknowns = bounds.solve(self.statement.variables, assumed, for_inputs=True)
        recurrent = [{own.variable for own in some if own.recurrent} for some in (unknowns, self.unknowns)]
        return unknowns if recurrent[0] != recurrent[1] else None

    def ranges(self, space: Space, points: Array) -> dict[Term, list[tuple[Array, Array]]]:
        """For each table and axis, the first and the last index that is in use at each point."""
        frame = space.frame(points)

        def end(term: Term | None, otherwise: int) -> Array:
            values = np.ravel(otherwise if term is None else frame.floats(term))
            return np.broadcast_to(np.where(np.isfinite(values), values, otherwise), points.shape[1])

        return {
            variable: [
                (end(extent.low, first), end(extent.high, first + length - 1))
                for extent, (first, length) in zip(table, space.blocks[variable].axes, strict=True)
            ]
            for variable, table in self.extents.items()
        }

    def computed(self, space: Space, points: Array) -> Array:
        """Which coordinates an equation determines, if it may make them irrational."""
        found = np.zeros(points.shape, bool)
        blocks = [block for block in space.blocks.values() if any(map(_is_irrational, block.unknown.values))]
        low, high = space.limits(points) if blocks else (found, found)
        for block in blocks:
            found[block.rows] = low[block.rows] == high[block.rows]
        return found

    def in_use(self, space: Space, points: Array) -> Array:
        """Which coordinates lie within the shapes that their point gives its arrays."""
        used = np.ones(points.shape, bool)
        for variable, ranges in self.ranges(space, points).items():
            block = space.blocks[variable]
            grids = np.indices((*block.shape, 1), sparse=True)
            for grid, (first, _), (low, high) in zip(grids, block.axes, ranges, strict=False):
                block.of(used)[...] &= (low <= grid + first) & (grid + first <= high)
        return used

    # Scores

    def margins(
        self,
        space: Space,
        points: Array,
        arithmetic: Arithmetic = FLOATS,
        relative: bool = True,
        guessing: bool = True,
        checks: Sequence[Term] = (),
    ) -> Array:
        """One row for each check, or for each of those given."""
        checks = checks or [first_terms(check, space) if check in self._dear else check for check in self.checks]

        def compute(part: Array) -> Array:
            frame = space.frame(part, arithmetic=arithmetic, relative=relative, guessing=guessing)
            rows = np.empty((len(checks), part.shape[1]))
            for row, check in zip(rows, checks, strict=True):
                row[:] = np.ravel(frame[check])
            return rows

        return in_parts(compute, points, lambda: np.zeros((len(checks), 1)))

    def shortfall(self, margins: Array, needs: tuple[int, ...]) -> Array:
        """0 where no needed check is seen to fail. One that floats should settle and do not counts as failing."""
        rows = margins[list(needs)]
        silent = (rows == 0) & ~self.guessed[list(needs), None]
        return np.asarray(np.where(rows < 0, np.minimum(1e-12 - rows, 1e100), silent).sum(0))

    def scores(self, margins: Array, target: Target) -> Array:
        margin, shortfall = margins[target.breaks], self.shortfall(margins, target.needs)
        met = np.where((margin > -SURE) & (margin <= SURE), SILENT, np.arcsinh(np.clip(margin, -1e300, 1e300)))
        return np.where(shortfall > 0, INFEASIBLE + 30 + np.log(shortfall), met)

    def hits(self, margins: Array, target: Target) -> Array:
        """Ties count."""
        return np.asarray((margins[target.breaks] < 0) & (self.shortfall(margins, target.needs) == 0))
