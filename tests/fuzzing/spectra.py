"""Complex numbers and spectra for the interpreter, by mpmath's eigenvalues."""

from dataclasses import dataclass
from functools import partial

from fuzzing import library, numbers
from fuzzing.domains import Domain, Line, Listed
from fuzzing.library import entrywise
from fuzzing.numbers import Complex, Rough, Unclear, as_complex, mp, require


@dataclass
class Plane(Domain):
    """Its name also makes a number from two parts."""

    def __call__(self, re, im):
        return entrywise(Complex, re, im)

    def contains(self, z):
        return not numbers.is_infinite(z)

    def propose(self, random):
        return Complex(Line().propose(random), Line().propose(random))


def _conj(z):
    return entrywise(lambda x: x.conjugate() if isinstance(x, Complex) else x, z)


def _adjoint(a):
    return _conj(library.FUNCTIONS["transpose"](a))


def _roots(a):
    """A repeated root moves by a root of the error."""
    matrix, error = library.in_floats(a)
    if len(a) > 4:
        raise Unclear
    noise = 10 * (1 + mp.mnorm(matrix, 1)) * (error + mp.mpf(10) ** -80) ** (mp.mpf(1) / len(a))
    roots = [matrix[0, 0]] if len(a) == 1 else mp.eig(matrix, left=False, right=False)
    return [Complex(Rough(mp.re(z), noise), Rough(mp.im(z), noise)) for z in roots]


def _eigenvalues(a):
    require(library.same(a, _adjoint(a)))
    return sorted((z.re for z in _roots(a)), key=numbers.middle, reverse=True)


def _radius(a):
    sizes = (Rough(mp.hypot(z.re.value, z.im.value), 2 * z.re.error) for z in _roots(a))
    return numbers.largest(sizes)


def _matrix_exp(a):
    matrix, error = library.in_floats(a)
    if (size := mp.mnorm(matrix, 1)) > 50:
        raise Unclear
    noise, rows = (error + mp.mpf(10) ** -70) * mp.exp(size + 2), mp.expm(matrix).tolist()
    found = entrywise(lambda z: Complex(Rough(mp.re(z), noise), Rough(mp.im(z), noise)), rows)
    return found if any(isinstance(x, Complex) for x in library.flat(a)) else entrywise(lambda z: z.re, found)


NAMES = {
    "complex": Plane(),
    "cis": partial(entrywise, numbers.cis),
    "re": partial(entrywise, lambda z: as_complex(z).re),
    "im": partial(entrywise, lambda z: as_complex(z).im),
    "conj": _conj,
    "adjoint": _adjoint,
    "eigenvalues": _eigenvalues,
    "singular_values": library.singular_values,
    "spectrum": lambda a: Listed(_roots(a)),
    "spectral_radius": _radius,
    "matrix_exp": _matrix_exp,
}
