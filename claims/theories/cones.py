"""Convex polyhedra in any dimension, exactly, by the double description method.

The point x is the ray through (1, x), and the direction v that through (0, v). So a polyhedron is a cone, bounded or
not, and an affine function is a linear form whose first coefficient is its constant.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from flint import fmpq

Vector: TypeAlias = tuple[fmpq, ...]


def exact(number: Fraction | int) -> fmpq:
    return fmpq(number.numerator, number.denominator)


def dot(form: Sequence[fmpq], ray: Vector) -> fmpq:
    return sum(map(operator.mul, form, ray), fmpq(0))


def negated(form: Sequence[fmpq]) -> Vector:
    return tuple(-coefficient for coefficient in form)


class Cone(NamedTuple):
    """Where no wall is negative; also, all sums of multiples of the rays. `tight` has the walls at each ray, as bits.

    Rays may have further coordinates that are linear on the cone, which `cut` carries along.
    """

    dimension: int
    walls: tuple[Vector, ...]
    rays: tuple[Vector, ...]
    tight: tuple[int, ...]

    @staticmethod
    def corner(apex: Sequence[fmpq], signs: Sequence[int]) -> Cone:
        """The orthant that starts at a point."""
        size = len(apex) + 1
        axes = [tuple(fmpq(sign * (j == k)) for j in range(size)) for k, sign in enumerate([1, *signs])]
        sides = [(-sign * start, *axis[1:]) for sign, start, axis in zip(signs, apex, axes[1:], strict=True)]
        all_but_one = tuple(2**size - 1 - 2**k for k in range(size))
        return Cone(size, (axes[0], *sides), ((fmpq(1), *apex), *axes[1:]), all_but_one)

    def values(self, form: Sequence[fmpq]) -> list[fmpq]:
        return [dot(form, ray) for ray in self.rays]

    def cut(self, form: Sequence[fmpq]) -> Cone:
        """The part where the form is not negative."""
        values, wall = self.values(form), 2 ** len(self.walls)
        outside = [k for k, value in enumerate(values) if value < 0]
        if not outside:
            return self
        kept = [(self.rays[k], self.tight[k] | wall * (value == 0)) for k, value in enumerate(values) if value >= 0]
        for p in (k for k, value in enumerate(values) if value > 0):
            for n in outside:
                # Two rays span an edge just if no third lies on all the walls that they share.
                shared = self.tight[p] & self.tight[n]
                if shared.bit_count() >= self.dimension - 2 and sum(t & shared == shared for t in self.tight) == 2:
                    share = values[p] / (values[p] - values[n])
                    crossing = tuple(a + share * (b - a) for a, b in zip(self.rays[p], self.rays[n], strict=True))
                    kept.append((crossing, shared | wall))
        return Cone(self.dimension, (*self.walls, tuple(form)), tuple(r for r, _ in kept), tuple(t for _, t in kept))


def centre(rays: Sequence[Vector]) -> Vector:
    """A point in the relative interior of their cone, which must hold a point."""
    total = [sum(coordinates, fmpq(0)) for coordinates in zip(*rays, strict=True)]
    return tuple(coordinate / total[0] for coordinate in total)
