"""Exact linear arithmetic: the general simplex method on bounds, with an infinitesimal for the strict ones."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Final, Literal, NamedTuple, TypeAlias

from flint import fmpq

from lemmacheck.checkers import work

#: How a polynomial compares with zero.
Relation: TypeAlias = Literal[">=", ">", "="]
#: A number plus a multiple of a positive infinitesimal. Tuples compare in just the right order.
Value: TypeAlias = tuple[fmpq, fmpq]

ZERO: Final[Value] = (fmpq(0), fmpq(0))


class Bound(NamedTuple):
    """A limit on a variable, from below (side 1) or from above. Its constraint is `scale` times the difference."""

    variable: int
    scale: fmpq
    limit: Value
    sides: tuple[int, ...]

    @staticmethod
    def of(variable: int, scale: fmpq, constant: fmpq, relation: Relation) -> "Bound":
        """`scale * variable + constant` stands in the relation to zero."""
        side = 1 if scale > 0 else -1
        limit = -constant / scale, fmpq(side if relation == ">" else 0)
        return Bound(variable, scale, limit, (1, -1) if relation == "=" else (side,))


class Simplex:
    """The tableau and its point are kept between questions, so that similar ones are answered in a few pivots."""

    def __init__(self) -> None:
        self._variables: dict[Hashable, int] = {}
        self._values: list[Value] = []
        #: Each basic variable as a linear form in the others.
        self._rows: dict[int, dict[int, fmpq]] = {}

    def _variable(self, key: Hashable) -> int:
        if key not in self._variables:
            self._variables[key] = len(self._values)
            self._values.append(ZERO)
        return self._variables[key]

    def bound(self, form: Mapping[Any, fmpq], constant: fmpq, relation: Relation) -> Bound:
        terms = sorted((self._variable(key), coefficient) for key, coefficient in form.items())
        if len(terms) == 1:
            return Bound.of(*terms[0], constant, relation)
        scale = terms[0][1] if terms else fmpq(1)
        scaled = tuple((variable, coefficient / scale) for variable, coefficient in terms)
        if (key := ("form", scaled)) not in self._variables:
            slack, row = self._variable(key), dict[int, fmpq]()
            for variable, coefficient in scaled:
                _add_multiple(row, coefficient, self._rows.get(variable, {variable: fmpq(1)}))
                self._values[slack] = _moved(self._values[slack], coefficient, self._values[variable])
            self._rows[slack] = row
        return Bound.of(self._variables[key], scale, constant, relation)

    def value(self, key: Hashable) -> Value:
        return self._values[self._variable(key)]

    def holds(self, bound: Bound) -> bool:
        """At the present point."""
        return not any(_falls_short(self._values[bound.variable], bound.limit, side) for side in bound.sides)

    def conflict(self, bounds: Sequence[Bound]) -> dict[int, fmpq] | None:
        """Farkas's multipliers, by position. If there are none, the point is moved to where all the bounds hold."""
        #: On each side (1 from below, -1 from above), a variable's tightest limit and the position that gave it.
        limits: dict[int, dict[int, tuple[Value, int]]] = {1: {}, -1: {}}
        work.charge("pivot", len(bounds))
        for position, (variable, _, limit, sides) in enumerate(bounds):
            for side in sides:
                if variable not in limits[side] or _falls_short(limits[side][variable][0], limit, side):
                    limits[side][variable] = limit, position

        def multipliers(weights: Sequence[tuple[int, fmpq]]) -> dict[int, fmpq]:
            found = ((limits[1 if weight > 0 else -1][variable][1], weight) for variable, weight in weights)
            return {position: weight / bounds[position].scale for position, weight in found}

        for variable, (low, _) in limits[1].items():
            if variable in limits[-1] and limits[-1][variable][0] < low:
                return multipliers([(variable, fmpq(1)), (variable, fmpq(-1))])
        for side, limited in limits.items():
            for variable, (limit, _) in limited.items():
                if variable not in self._rows and _falls_short(self._values[variable], limit, side):
                    self._move(variable, _moved(limit, fmpq(-1), self._values[variable]))

        def can_move(variable: int, side: int) -> bool:
            return variable not in limits[-side] or self._values[variable] != limits[-side][variable][0]

        # Bland's rule: always the first variable, so that the search ends.
        while violated := [
            (variable, side)
            for side, limited in limits.items()
            for variable, (limit, _) in limited.items()
            if _falls_short(self._values[variable], limit, side)
        ]:
            basic, side = min(violated)
            row = self._rows[basic]
            entering = min((v for v, c in row.items() if can_move(v, side if c > 0 else -side)), default=None)
            if entering is None:
                return multipliers([(basic, fmpq(side)), *((v, -side * c) for v, c in row.items())])
            shortfall = _moved(limits[side][basic][0], fmpq(-1), self._values[basic])
            self._move(entering, _moved(ZERO, 1 / row[entering], shortfall))
            self._pivot(basic, entering)
        return None

    def _move(self, variable: int, step: Value) -> None:
        self._values[variable] = _moved(self._values[variable], fmpq(1), step)
        for basic, row in self._rows.items():
            if variable in row:
                self._values[basic] = _moved(self._values[basic], row[variable], step)

    def _pivot(self, leaving: int, entering: int) -> None:
        work.charge("pivot", len(self._rows) * len(self._rows[leaving]))
        old = self._rows.pop(leaving)
        pivot = old.pop(entering)
        new = {variable: -coefficient / pivot for variable, coefficient in old.items()} | {leaving: 1 / pivot}
        for row in self._rows.values():
            if entering in row:
                _add_multiple(row, row.pop(entering), new)
        self._rows[entering] = new


def _moved(start: Value, factor: fmpq, step: Value) -> Value:
    return start[0] + factor * step[0], start[1] + factor * step[1]


def _falls_short(value: Value, limit: Value, side: int) -> bool:
    return value < limit if side == 1 else value > limit


def _add_multiple(row: dict[int, fmpq], factor: fmpq, other: Mapping[int, fmpq]) -> None:
    for variable, coefficient in other.items():
        if total := row.get(variable, 0) + factor * coefficient:
            row[variable] = total
        else:
            del row[variable]
