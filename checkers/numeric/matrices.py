"""Determinants, inverses, ranks and spectra of batches of matrices, always in floats."""

import math
from functools import cache
from typing import Any, Final, NamedTuple

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import FLOATS, Array, Estimate
from lemmacheck.checkers.numeric.frames import Frame, Rule, along, opened_fully
from lemmacheck.claims.core.constants import DEFINED
from lemmacheck.claims.core.terms import Term, subterms

_LARGEST_SIDE: Final = 128


class Matrices(NamedTuple):
    """Matrices on the last two axes, padded to one shape. `error` bounds that of their entries, and is nan where
    they are not known."""

    entries: Array
    inside: Array
    error: Array

    def padded(self) -> Array:
        return np.where(self.inside, self.entries, np.eye(self.entries.shape[-1]))


def tabulate(frame: Frame, rows: Term, columns: Term, matrix: Term) -> Matrices:
    arithmetic, (indices, entry) = frame.run.arithmetic, opened_fully(matrix)
    sizes = [frame.floats(rows), frame.floats(columns)]
    limit = min(frame.run.longest, _LARGEST_SIDE)
    height, width = (int(np.max(size, where=size <= limit, initial=1)) for size in sizes)
    frame.spare_axis(matrix, height * width)
    rank = max(len(frame.shape(matrix)), *(size.ndim for size in sizes))
    i, j = along(-rank - 2, np.arange(1.0, height + 1)), along(-rank - 1, np.arange(1.0, width + 1))
    value, noise = frame.bind(indices, [arithmetic.inputs(i), arithmetic.inputs(j)])[entry]
    inside = (i <= sizes[0]) & (j <= sizes[1])
    parts = (np.where(inside, arithmetic.floats(x), 0) for x in (value, noise * arithmetic.tolerance))
    entries, errors, inside = (np.moveaxis(x, (0, 1), (-2, -1)) for x in np.broadcast_arrays(*parts, inside))
    frame.run.meter.charge(16, entries.size + 10 * entries.size // (height * width))
    error = (errors + abs(entries) * FLOATS.tolerance).sum((-2, -1))
    known = (error < 1e100) & (sizes[0] <= limit) & (sizes[1] <= limit)
    return Matrices(np.where(known[..., None, None], entries, 0), inside, np.where(known, error, math.nan))


def estimate(frame: Frame, values: Array, errors: Array) -> Estimate:
    return frame.run.arithmetic.rough(np.where(np.isnan(errors), math.nan, values), errors)


def picked(frame: Frame, arrays: Array, *indices: Term) -> Array:
    """The entries at these indices on the last axes."""
    batch, sides = arrays.shape[: -len(indices)], arrays.shape[-len(indices) :]
    places = (np.clip(frame.floats(i).astype(np.intp), 1, side) - 1 for i, side in zip(indices, sides, strict=True))
    return np.asarray(arrays[(*np.indices(batch, sparse=True), *places)])


def _determinant(frame: Frame, term: Term) -> Estimate:
    size, matrix = term.args
    matrices = tabulate(frame, size, size, matrix)
    lengths = np.linalg.norm(padded := matrices.padded(), axis=-1)
    cofactors = np.sort(lengths, axis=-1)[..., 1:].prod(-1)
    return estimate(frame, np.linalg.det(padded), matrices.error * cofactors * lengths.shape[-1])


def _inverse(frame: Frame, term: Term) -> Estimate:
    size, matrix, row, column = term.args
    matrices = tabulate(frame, size, size, matrix)
    padded, side = matrices.padded(), matrices.entries.shape[-1]
    regular = np.linalg.svd(padded, compute_uv=False)[..., -1] > matrices.error
    inverse = np.linalg.inv(np.where(regular[..., None, None], padded, np.eye(side)))
    error = np.where(regular, matrices.error * (inverse**2).sum((-2, -1)), math.nan)
    return estimate(frame, picked(frame, inverse, row, column), error)


def _spectral(frame: Frame, term: Term) -> Estimate:
    matrices = tabulate(frame, *term.args)
    singular = np.linalg.svd(matrices.entries, compute_uv=False)
    if term.op == "opnorm":
        return estimate(frame, singular[..., 0], matrices.error)
    error = matrices.error[..., None]
    # A singular value not far above the noise may or may not be zero.
    doubtful = ((singular > error) & (singular < error * 1e4)).sum(-1)
    return estimate(frame, (singular > error).sum(-1).astype(float), doubtful + matrices.error * 0)


def positive_semidefinite(frame: Frame, term: Term) -> Any:
    _, size, matrix = term.args
    entries, inside, error = tabulate(frame, size, size, matrix)
    mirrored, scale = entries.swapaxes(-2, -1), abs(entries).sum((-2, -1))
    padding = np.eye(entries.shape[-1]) * scale[..., None, None]
    least = np.linalg.eigvalsh(np.where(inside, (entries + mirrored) / 2, padding))[..., 0]
    skew = abs(entries - mirrored).max((-2, -1))
    slack = FLOATS.rough(np.where(skew > error, np.minimum(least, 0) - skew, least), error)
    return FLOATS.compare("le", Estimate(0.0, 0.0), slack, scale if frame.run.relative else None, integers=False)


OPERATORS: Final[dict[str, Rule]] = {"det": _determinant, "inverse": _inverse, "rank": _spectral, "opnorm": _spectral}


@cache
def needs_floats(term: Term) -> bool:
    """Whether it has one of these operators or a defined one, so that more precision would show nothing new."""
    return any(part.op in OPERATORS or part.op in DEFINED for part in subterms(term))
