"""Reads a .nnet file: dense layers with relus between them, inside the clipping and scaling that its header gives."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Final

from lemmacheck.claims.core.terms import ZERO, Term, add, mul, num
from lemmacheck.claims.lowering.values import Mismatch

MAX_PRODUCTS: Final = 1_000_000
_DECIMAL: Final = re.compile(r"[-+]?([0-9]{1,99}\.?[0-9]{0,99}|\.[0-9]{1,99})([eE][-+]?[0-9]{1,3})?")
_WHOLE_FILE: Final = "check that it is a whole .nnet file"


class Layers:
    """An input is clipped to its bounds, less its mean, over its range. The outputs share the last mean and range."""

    def __init__(self, content: bytes) -> None:
        lines = enumerate(content.decode("utf-8-sig", errors="replace").splitlines(), 1)
        self._lines = ((number, line) for number, line in lines if line.strip() and not line.lstrip().startswith("//"))
        depth = self._sizes(4)[0]
        sizes = self._sizes(depth + 1)
        if sum(a * b for a, b in pairwise(sizes)) > MAX_PRODUCTS:
            raise Mismatch(f"it has more than {MAX_PRODUCTS} weights", "check a smaller network")
        self.width = sizes[0]
        next(self._lines, None)  # A flag that the format no longer uses.
        self.bounds = list(zip(self._ends(r"-inf(inity)?"), self._ends(r"\+?inf(inity)?"), strict=True))
        self._means, self._ranges = (self._row(self.width + 1, is_header=True) for _ in range(2))
        if any(low and high and low.data > high.data for low, high in self.bounds) or ZERO in self._ranges[:-1]:
            raise Mismatch("its header gives an input a minimum above its maximum, or a range of 0", "mend the header")
        self._layers = [
            ([self._row(before) for _ in range(after)], [self._row(1)[0] for _ in range(after)])
            for before, after in pairwise(sizes)
        ]
        if extra := next(self._lines, None):
            raise Mismatch(f"line {extra[0]} comes after the last bias", "check the layer sizes in its header")

    def _entries(self, length: int, is_header: bool, also: str | None = None) -> list[str]:
        """Writers disagree on the length of a header's rows, which is harmless where all the entries are equal."""
        number, line = next(self._lines, (0, ""))
        entries = [entry.strip().lower() for entry in line.strip().removesuffix(",").split(",")]
        if is_header and len(set(entries)) == 1:
            entries = entries[:1] * length
        if len(entries) != length or not all(
            _DECIMAL.fullmatch(e) or (also and re.fullmatch(also, e)) for e in entries
        ):
            raise Mismatch(
                f"line {number} should have {length} numbers" if number else "it ends too early", _WHOLE_FILE
            )
        return entries

    def _row(self, length: int, is_header: bool = False) -> list[Term]:
        return [num(Fraction(entry)) for entry in self._entries(length, is_header)]

    def _ends(self, infinity: str) -> list[Term | None]:
        return [None if "inf" in entry else num(Fraction(entry)) for entry in self._entries(self.width, True, infinity)]

    def _sizes(self, length: int) -> list[int]:
        sizes = [size.data for size in self._row(length)]
        if any(size < 1 or size.denominator != 1 for size in sizes):
            raise Mismatch("the sizes in its header must be positive integers", "check that it is a .nnet file")
        return list(map(int, sizes))

    def outputs(self, inputs: Sequence[Term], relu: Callable[[Term], Term]) -> list[Term]:
        values = [(x - mean) / size for x, mean, size in zip(inputs, self._means[:-1], self._ranges[:-1], strict=True)]
        for depth, (weights, biases) in enumerate(self._layers):
            values = list(map(relu, values)) if depth else values
            values = [add(bias, *map(mul, row, values)) for row, bias in zip(weights, biases, strict=True)]
        return [value * self._ranges[-1] + self._means[-1] for value in values]
