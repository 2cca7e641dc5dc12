"""Writes a point as a witness: for each given name, the shortest exact term of the language."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Final

import numpy as np

from lemmacheck.checkers.numeric import numbers
from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.checkers.numeric.space import Space
from lemmacheck.claims.core.terms import Term
from lemmacheck.claims.lowering import sets
from lemmacheck.claims.lowering.complex_sets import real_parts
from lemmacheck.counterexamples.numeric.objective import Landscape, extents, tables
from lemmacheck.counterexamples.witness import patterns

_MOST_CASES: Final = 4


def _times(factor: str, text: str) -> str:
    if re.fullmatch(r"1/\d+", factor):
        return f"{text}{factor[1:]}"
    factor = f"({factor})" if " " in factor else factor
    return text if factor == "1" else f"-{text}" if factor == "-1" else f"{factor}*{text}"


def _cases(texts: Sequence[str], index: str, first: int) -> str:
    """A term in the index that takes these values from `first` on. The last holds for ever."""
    runs = [(text, len(list(run))) for text, run in groupby(texts)]
    if len(runs) == 3 and runs[0][0] == runs[2][0] and runs[1][1] == 1:
        return f"if {index} = {first + runs[0][1]} then {runs[1][0]} else {runs[0][0]}"
    result, last = "", first - 1
    for text, length in runs[:-1]:
        last += length
        result += f"if {index} {'=' if length == 1 and first >= 0 else '<='} {last} then {text} else "
    return result + runs[-1][0]


def _formula(values: Array, index: str, first: int) -> str | None:
    """Entry number `index`, if the values follow a pattern."""
    if np.iscomplexobj(values):
        return None
    following = patterns.followed(values[:, None], np.ones((len(values), 1), bool))[:, 0]
    if values[0] == 0 or not following.any():
        return None
    position = index if first == 1 else f"({index} {'+' if first < 1 else '-'} {abs(first - 1)})"
    text = re.sub(r"\bi\b", position, patterns.PATTERNS[int(following.argmax())].text)
    factor = numbers.write(float(values[0]))
    return _times(factor, text[4:]) if text.startswith("{c}*") else text.format(c=factor)


class _Writer:
    def __init__(self, exact: Mapping[float, str]) -> None:
        self._exact = exact

    def number(self, value: complex) -> str:
        if value.imag:
            return f"complex({self.number(value.real)}, {self.number(value.imag)})"
        return self._exact.get(value.real) or numbers.write(value.real)

    def vector(self, values: Array) -> str:
        texts = [self.number(x) for x in values.tolist()]
        listed = f"[{', '.join(texts)}]"
        if len(texts) <= _MOST_CASES:
            return listed
        if len(set(texts)) == 1:
            return f"zeros({len(texts)})" if texts[0] == "0" else _times(texts[0], f"ones({len(texts)})")
        entry = _formula(values, "i", 1) or _cases(texts, "i", 1)
        return min(listed, f"[{entry} for i in 1..{len(texts)}]", key=len)

    def matrix(self, values: Array) -> str:
        height, width = values.shape
        rows, corner = [self.vector(row) for row in values], self.number(complex(values[0, 0]))
        options = [f"[{', '.join(rows)}]", f"[{_cases(rows, 'r', 1)} for r in 1..{height}]"]
        if height == width > 1 and np.array_equal(values, np.diag(diagonal := np.diag(values))):
            is_scalar = corner != "0" and (diagonal == diagonal[0]).all()
            options.append(_times(corner, f"eye({height})") if is_scalar else f"diag({self.vector(diagonal)})")
        return min(options, key=len) if values.size > _MOST_CASES else options[0]

    def member(self, domain: sets.Set, table: Array, firsts: Sequence[int] = ()) -> str:
        """`firsts` has the index of the table's first entry, for each axis."""
        match domain := sets.unrestricted(domain):
            case sets.Truths():
                return "true" if table > 0.5 else "false"
            case sets.Arrays():
                if table.ndim > 2:
                    return f"[{', '.join(map(self.matrix, table))}]"
                return self.vector(table) if table.ndim == 1 else self.matrix(table)
            case sets.Functions():
                index = "l" if isinstance(sets.unrestricted(domain.target), sets.Functions) else "k"
                texts = [self.member(domain.target, entry, firsts[1:]) for entry in table]
                is_long = table.ndim == 1 and len(table) > _MOST_CASES and extents(domain)[0].high is not None
                return (
                    f"{index} => {(is_long and _formula(table, index, firsts[0])) or _cases(texts, index, firsts[0])}"
                )
        return self.number(complex(table))


def spell(landscape: Landscape, space: Space, point: Array, exact: Mapping[float, str] | None = None) -> dict[str, str]:
    """The givens that have variables. `exact` has terms for floats that are not to be taken for simple numbers."""
    ranges, writer, witness = landscape.ranges(space, point[:, None]), _Writer(exact or {}), {}

    def read(variables: Sequence[Term], domain: sets.Set) -> tuple[Array, list[int]]:
        if variables[0] not in ranges:
            values = np.array([point[space.blocks[variable].rows.start] for variable in variables])
            return values.reshape([int(high.data) for _, high in extents(domain) if high is not None]), []
        block = space.blocks[variables[0]]
        table, firsts = point[block.rows].reshape(block.shape), []
        for axis, ((low,), (high,)) in enumerate(ranges[variables[0]]):
            indices = np.arange(int(low), max(min(int(high), int(low) + space.longest), int(low)) + 1)
            table = table.take(indices - block.axes[axis].first, axis, mode="clip")
            firsts.append(int(low))
        return table, firsts

    for name, given in landscape.statement.givens.items():
        if given.variables:
            (table, firsts), *imaginary = (read(*part) for part in tables(given))
            if imaginary and imaginary[0][0].any():
                table = table + 1j * imaginary[0][0]
            witness[name] = writer.member(real_parts(given.domain) or given.domain, table, firsts)
    return witness
