"""Eigenvalues, singular values and exponentials of batches of matrices, by LAPACK."""

from typing import Final

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import Array, Estimate
from lemmacheck.checkers.numeric.frames import Frame, Rule
from lemmacheck.checkers.numeric.matrices import Matrices, estimate, picked, tabulate
from lemmacheck.claims.core.terms import Term

_TAYLOR_TERMS: Final = 14
_MOST_HALVINGS: Final = 14


def _square(frame: Frame, term: Term) -> Matrices:
    matrices = tabulate(frame, term.args[0], term.args[0], term.args[1])
    frame.run.meter.charge(16, 12 * matrices.entries.size)
    return matrices


def _scale(matrices: Matrices) -> Array:
    return np.asarray(abs(matrices.entries).sum((-2, -1)))


def _padded(matrices: Matrices) -> Array:
    """The eigenvalues of the padding are below all others."""
    entries, inside, _ = matrices
    return np.where(inside, entries, np.eye(entries.shape[-1]) * (-2 * _scale(matrices) - 1e-300)[..., None, None])


def _eigenvalue(frame: Frame, term: Term) -> Estimate:
    padded = _padded(matrices := _square(frame, term))
    falling = np.linalg.eigvalsh((padded + padded.swapaxes(-2, -1)) / 2)[..., ::-1]
    return estimate(frame, picked(frame, falling, term.args[2]), 4 * matrices.error)


def _singular_value(frame: Frame, term: Term) -> Estimate:
    matrices = tabulate(frame, *term.args[:3])
    falling = np.linalg.svd(matrices.entries, compute_uv=False)
    return estimate(frame, picked(frame, falling, term.args[3]), matrices.error)


def _roots(entries: Array, matrices: Matrices) -> tuple[Array, Array]:
    """With an error: that of Bauer and Fike, or where the matrix is nearly defective, one like Elsner's."""
    try:
        roots, vectors = np.linalg.eig(entries)
    except np.linalg.LinAlgError:
        return np.zeros(entries.shape[:-1]), matrices.error * np.nan
    side, error = entries.shape[-1], 4 * matrices.error
    conditioned = error / np.fmax(np.linalg.svd(vectors, compute_uv=False)[..., -1], 1e-300)
    return roots, np.minimum(conditioned, error ** (1 / side) * _scale(matrices) ** (1 - 1 / side))


def _root(frame: Frame, term: Term) -> Estimate:
    matrices = _square(frame, term)
    roots, error = _roots(_padded(matrices), matrices)
    root = picked(frame, np.sort_complex(roots)[..., ::-1], term.args[2])
    return estimate(frame, root.real if term.op == "root_re" else root.imag, error)


def _spectral_radius(frame: Frame, term: Term) -> Estimate:
    matrices = _square(frame, term)
    roots, error = _roots(matrices.entries, matrices)
    return estimate(frame, abs(roots).max(-1), error)


def _matrix_exp(frame: Frame, term: Term) -> Estimate:
    """Scaling and squaring."""
    scale = _scale(matrices := _square(frame, term))
    halvings = np.clip(np.ceil(np.log2(scale + 1e-300)) + 1, 0, _MOST_HALVINGS)[..., None, None]
    small, identity = matrices.entries / 2**halvings, np.eye(matrices.entries.shape[-1])
    result = identity
    for k in range(_TAYLOR_TERMS, 0, -1):
        result = identity + small @ result / k
    for k in range(int(halvings.max())):
        result = np.where(k < halvings, result @ result, result)
    error = (1 + abs(result).sum((-2, -1))) * (matrices.error + 1e-14) * (1 + scale)
    is_known = np.isfinite(error) & (scale < 2 ** (_MOST_HALVINGS - 1))
    return estimate(frame, picked(frame, result, *term.args[2:]), np.where(is_known, error, np.nan))


OPERATORS: Final[dict[str, Rule]] = {
    "eigenvalue": _eigenvalue,
    "singular_value": _singular_value,
    "root_re": _root,
    "root_im": _root,
    "spectral_radius": _spectral_radius,
    "matrix_exp": _matrix_exp,
}
