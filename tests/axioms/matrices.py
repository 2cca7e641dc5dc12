"""The built-in functions and properties of matrices, on NumPy arrays of balls."""

import numpy as np
from flint import arb, arb_mat

from axioms.balls import ONE, ZERO, order, require, whole

_ROUNDING = 1e-9


def _through_arb(function):
    return lambda a: np.array(function(arb_mat(a.tolist())).tolist(), object)


def _through_floats(function):
    return lambda a: np.array([arb(x, _ROUNDING) for x in function(a.astype(float))], object)


def _det(a):
    return arb_mat(a.tolist()).det()


def _is_symmetric(a):
    return not any(map(order, a.flat, a.T.flat))


def _eigenvalues(a):
    require(_is_symmetric(a))
    return _through_floats(np.linalg.eigvalsh)(a)[::-1]


def _inverse(a):
    require(order(_det(a), ZERO))
    return _through_arb(arb_mat.inv)(a)


_singular_values = _through_floats(lambda a: np.linalg.svd(a, compute_uv=False))

FUNCTIONS = {
    "dot": np.dot,
    "transpose": np.transpose,
    "eye": lambda n: np.where(np.eye(whole(n)), ONE, ZERO),
    "det": _det,
    "inv": _inverse,
    "rank": lambda a: arb(sum(x > 0 for x in _singular_values(a))),
    "eigenvalues": _eigenvalues,
    "singular_values": _singular_values,
    "opnorm": lambda a: _singular_values(a)[0],
    "matrix_exp": _through_arb(arb_mat.exp),
}
PROPERTIES = {
    "symmetric": _is_symmetric,
    "psd": lambda a: _is_symmetric(a) and not _eigenvalues(a)[-1] < 0,
    "invertible": lambda a: bool(order(_det(a), ZERO)),
}
