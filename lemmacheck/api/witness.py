"""A counterexample's values, as text and as the numbers of other libraries."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from lemmacheck.claims.syntax import Problem
from lemmacheck.claims.syntax.grammar import room_to_recurse


class Witness(Mapping[str, str]):
    """For each given name, its value as an exact term of the claim language."""

    def __init__(self, _problem: Problem, _terms: Mapping[str, str]) -> None:
        self._problem, self._terms = _problem, dict(_terms)

    def __getitem__(self, name: str) -> str:
        return self._terms[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._terms)

    def __len__(self) -> int:
        return len(self._terms)

    def __repr__(self) -> str:
        return repr(self._terms)

    def sympy(self, name: str) -> Any:
        """An exact SymPy expression: a `Matrix` for an array (a column for a vector), and a `Lambda` for a function.

        A list of matrices is an `Array` of rank 3.
        """
        import sympy

        value = self._exact(name)
        if not isinstance(value, list):
            return value
        array = sympy.ImmutableDenseNDimArray(value)
        return array if array.rank() > 2 else sympy.ImmutableMatrix(value)

    def fraction(self, name: str) -> Any:
        """A `Fraction`, or lists of them for an array. Raises ValueError for a value that is not rational."""

        def rational(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(rational, value))
            if not getattr(value, "is_Rational", False):
                raise ValueError(f"{name} = {self[name]} is no fraction; ask for witness.sympy({name!r})")
            return Fraction(value.p, value.q)

        return rational(self._exact(name))

    def numpy(self, name: str) -> Any:
        """An array of the nearest floats, with no axis for a number. Rounding may spoil a tight counterexample."""
        import numpy

        value = self._exact(name)
        if callable(value):
            raise ValueError(f"{name} = {self[name]} is a function; ask for witness.sympy({name!r})")
        return numpy.array(value, dtype=float)

    def _exact(self, name: str) -> Any:
        from lemmacheck.formats.to_sympy import given_value

        if name not in self._terms:
            raise KeyError(f"the witness has no {name!r}; it has: {', '.join(self._terms)}")
        with room_to_recurse():
            return given_value(self._problem, self._terms, name)
