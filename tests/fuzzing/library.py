"""The built-in functions and properties, written from the language reference and from nothing in the product."""

import math
import operator
import re
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations, permutations, product

from fuzzing import numbers
from fuzzing.numbers import Rough, Unclear, divide, exp, floor, integer, log, mp, power, require, sign, smooth, sqrt

LONGEST_ARRAY = 40
ONE, ZERO = Fraction(1), Fraction(0)


def finite(x):
    require(not numbers.is_infinite(x))
    return x


def side_by_side(*values):
    """The entries or rows of some arrays, among which a scalar is repeated."""
    lengths = {len(value) for value in values if isinstance(value, list)}
    if len(lengths) > 1:
        raise Unclear
    return zip(*(value if isinstance(value, list) else [value] * min(lengths) for value in values), strict=True)


def entrywise(function, *values):
    if not any(isinstance(value, list) for value in values):
        return function(*map(finite, values))
    kind = Row if any(isinstance(value, Row) for value in values) else list
    return kind(entrywise(function, *entries) for entries in side_by_side(*values))


def flat(x):
    return [entry for row in x for entry in flat(row)] if isinstance(x, list) else [finite(x)]


def size(n):
    require(integer(n) >= 1)
    if n > LONGEST_ARRAY:
        raise Unclear
    return int(n)


def natural(n, limit=300):
    require(integer(n) >= 0)
    if n > limit:
        raise Unclear
    return int(n)


def _through(function, domain=lambda _: True, zero=0):
    def call(x):
        require(domain(x))
        return ZERO if x == zero else smooth(function, x)

    return call


def _gamma(x):
    if not numbers.is_integer(x):
        return smooth(mp.gamma, x)
    return Fraction(math.factorial(natural(x - 1)))


def _binomial(n, k):
    return math.prod((divide(n - j, j + 1) for j in range(natural(k))), start=ONE) if integer(k) >= 0 else ZERO


def _sigmoid(x):
    return divide(1, 1 + exp(-x))


def _normal_cdf(x):
    return smooth(mp.ncdf, x)


SMOOTH = {
    "sqrt": sqrt,
    "exp": exp,
    "log": log,
    "log2": lambda x: divide(log(x), log(2)),
    "log10": lambda x: divide(log(x), log(10)),
    **{name: _through(getattr(mp, name)) for name in ("sin", "atan", "sinh", "tanh", "asinh", "erf")},
    **{name: partial(lambda f, x: ONE if x == 0 else smooth(f, x), getattr(mp, name)) for name in ("cos", "cosh")},
    "erfc": partial(smooth, mp.erfc),
    "tan": _through(mp.tan, lambda x: sign(smooth(mp.cos, x))),
    "asin": _through(mp.asin, lambda x: sign(abs(x) - 1) <= 0),
    "acos": _through(mp.acos, lambda x: sign(abs(x) - 1) <= 0, zero=1),
    "atanh": _through(mp.atanh, lambda x: sign(abs(x) - 1) < 0),
    "gamma": _gamma,
    "sigmoid": _sigmoid,
    "softplus": lambda x: log(1 + exp(x)),
    "silu": lambda x: x * _sigmoid(x),
    "gelu": lambda x: x * _normal_cdf(x),
    "normal_cdf": _normal_cdf,
    "normal_pdf": partial(smooth, mp.npdf),
}
PIECEWISE = {
    "abs": abs,
    "sign": lambda x: Fraction(sign(x)),
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "mod": lambda a, b: a - b * floor(divide(a, b)),
    "factorial": lambda n: Fraction(math.factorial(natural(n))),
    "binomial": _binomial,
    "relu": lambda x: numbers.largest([x, ZERO]),
    "leaky_relu": lambda x, slope: slope * x if sign(x) < 0 else x,
    "elu": lambda x: exp(x) - 1 if sign(x) < 0 else x,
}


def transpose(a):
    return [list(column) for column in zip(*a, strict=True)]


def dot(x, y):
    return sum(entrywise(operator.mul, x, y))


def cross(x, y):
    return [x[k - 2] * y[k - 1] - x[k - 1] * y[k - 2] for k in range(3)]


class Row(list):
    """The transpose of a vector."""


def _transposed(a):
    return transpose(a) if isinstance(a[0], list) else list(a) if isinstance(a, Row) else Row(a)


def matmul(a, b):
    if isinstance(b, Row):
        return [[x * y for y in b] for x in a]
    if isinstance(a, Row) and isinstance(b[0], list):
        return Row(matmul(list(a), b))
    if isinstance(a[0], list):
        return [matmul(row, b) for row in a]
    return [dot(a, column) for column in transpose(b)] if isinstance(b[0], list) else dot(a, b)


def norm(x, p=Fraction(2)):
    sizes = [abs(entry) for entry in flat(x)]
    if p == math.inf:
        return numbers.largest(sizes)
    require(sign(finite(p) - 1) >= 0)
    return sizes[0] if len(sizes) == 1 else power(sum(power(entry, p) for entry in sizes), divide(1, p))


def _extreme(choose, *values):
    return choose(flat(values[0])) if len(values) == 1 else entrywise(lambda *entries: choose(entries), *values)


def _softmax(x):
    total = sum(map(exp, x))
    return entrywise(lambda entry: divide(exp(entry), total), x)


def _minor(a, i, j):
    return [row[:j] + row[j + 1 :] for row in a[:i] + a[i + 1 :]]


def det(a):
    if len(a) > 6:
        raise Unclear
    return sum((-1) ** j * x * det(_minor(a, 0, j)) for j, x in enumerate(a[0]) if x != 0) + ZERO if a else ONE


def _inverse(a):
    whole = det(a)
    return [[divide((-1) ** (i + j) * det(_minor(a, j, i)), whole) for j in range(len(a))] for i in range(len(a))]


def _rank(a):
    rows = [row for row in a if any(map(sign, row))]
    if not rows:
        return ZERO
    (first, *rest), j = rows, next(j for j, x in enumerate(rows[0]) if sign(x))
    return 1 + _rank([[x - divide(row[j] * y, first[j]) for x, y in zip(row, first, strict=True)] for row in rest])


def _opnorm(a, p=2):
    if p not in (1, 2, math.inf):
        raise Unclear
    if p != 2:
        return numbers.largest(norm(row, ONE) for row in (transpose(a) if p == 1 else a))
    if len(a) + len(a[0]) > 8:
        raise Unclear
    return singular_values(a)[0]


def in_floats(a):
    """mpmath's matrix, and a bound on its error."""
    parts = entrywise(numbers.as_complex, a)
    error = sum(numbers.rough(part).error for z in flat(parts) for part in (z.re, z.im))
    return mp.matrix(entrywise(lambda z: mp.mpc(numbers.middle(z.re), numbers.middle(z.im)), parts)), error


def singular_values(a):
    matrix, error = in_floats(a)
    found = sorted(mp.svd_c(matrix, compute_uv=False), reverse=True)
    return [Rough(value, error + found[0] * mp.mpf(10) ** -60) for value in found]


def _diag(x):
    if isinstance(x[0], list):
        return [row[k] for k, row in enumerate(x)]
    return table(len(x), lambda i, j: x[i] * (i == j))


def table(n, entry):
    return [[entry(i, j) + ZERO for j in range(n)] for i in range(n)]


def same(a, b):
    return not any(map(sign, flat(entrywise(operator.sub, a, b))))


def _psd(a):
    subsets = (chosen for k in range(len(a)) for chosen in combinations(range(len(a)), k + 1))
    return same(a, transpose(a)) and all(sign(det([[a[i][j] for j in s] for i in s])) >= 0 for s in subsets)


def _filled(entry, n, width=None):
    return [entry if width is None else _filled(entry, width) for _ in range(size(n))]


def _unit(n, i):
    return entry(table(size(n), operator.eq), i)


def _columns(a):
    return transpose([a] if isinstance(a, Row) else a) if isinstance(a, Row) or isinstance(a[0], list) else a


def _vstack(*blocks):
    return [row for block in blocks for row in (block if isinstance(block[0], list) else [block])]


def _winners(x):
    top = numbers.largest(x)
    return [Fraction(entry is top or not sign(entry - top)) for entry in x]


def _hardmax(x):
    return type(x)(wins / sum(_winners(x)) for wins in _winners(x))


def matrix_power(a, k):
    return reduce(matmul, [a if k >= 0 else _inverse(a)] * natural(abs(k), limit=40), table(len(a), operator.eq))


def is_group(rows):
    n = len(rows)
    if n > 16:
        raise Unclear
    elements = list(range(1, n + 1))
    if any(sorted(map(numbers.middle, line)) != elements for line in (*rows, *transpose(rows))):
        return False
    t = [[integer(x) - 1 for x in row] for row in rows]
    associative = all(t[t[a][b]][c] == t[a][t[b][c]] for a, b, c in product(range(n), repeat=3))
    return associative and all(t[0][g] == g == t[g][0] for g in range(n))


def group(rows):
    require(is_group(rows))
    return rows


def entry(array, index):
    require(1 <= integer(index) <= len(array))
    return array[int(index) - 1]


def _dihedral(n):
    n = size(n)
    return table(2 * n, lambda g, h: (g - h if g >= n else g + h) % n + n * ((g >= n) != (h >= n)) + 1)


def _direct_product(first, second):
    n = len(group(second))
    return table(len(group(first)) * n, lambda g, h: (first[g // n][h // n] - 1) * n + second[g % n][h % n])


def is_graph(a):
    return all(not sign(x * (1 - x)) for x in flat(a)) and same(a, transpose(a)) and same(_diag(a), ZERO)


def graph(a):
    require(is_graph(a))
    if len(a) > 8:
        raise Unclear
    return a


def _cycle(n):
    require(size(n) >= 3)
    return table(int(n), lambda i, j: abs(i - j) in (1, n - 1))


def _cliques(a, k):
    subsets = combinations(range(len(graph(a))), natural(k))
    return Fraction(sum(all(a[i][j] for i, j in combinations(subset, 2)) for subset in subsets))


def _isomorphic(a, b):
    if len(graph(a)) != len(graph(b)):
        return False
    if len(a) > 6:
        raise Unclear
    return any(all(a[i][j] == b[p[i]][p[j]] for i in p for j in p) for p in permutations(range(len(a))))


def _union(a, b):
    return [row + [ZERO] * len(b) for row in graph(a)] + [[ZERO] * len(a) + row for row in graph(b)]


def _connected(a):
    reached = {0}
    for _ in graph(a):
        reached |= {j for i in reached for j, edge in enumerate(a[i]) if edge}
    return len(reached) == len(a)


def _bipartite(a):
    edges = [(i, j) for i, row in enumerate(graph(a)) for j, edge in enumerate(row) if edge]
    return any(all(side[i] != side[j] for i, j in edges) for side in product((0, 1), repeat=len(a)))


def _accepts(language, word):
    pattern, alphabet = language
    # Python reads a second repetition sign as a modifier of the first.
    if re.search(r"[*+?]{2}|\(\?", pattern) or not alphabet.isalnum():
        raise Unclear
    return bool(re.fullmatch(pattern, "".join(entry(alphabet, letter) for letter in word)))


FUNCTIONS = {
    **{name: partial(entrywise, function) for name, function in (SMOOTH | PIECEWISE).items()},
    "max": partial(_extreme, numbers.largest),
    "min": partial(_extreme, numbers.least),
    "dot": dot,
    "norm": norm,
    "frobenius": norm,
    "sum": lambda x: sum(flat(x)),
    "prod": lambda x: reduce(operator.mul, flat(x)),
    "mean": lambda x: divide(sum(flat(x)), len(flat(x))),
    "softmax": _softmax,
    "softmax_rows": lambda a: list(map(_softmax, a)),
    "softmax_cols": lambda a: transpose(map(_softmax, transpose(a))),
    "logsumexp": lambda x: log(sum(map(exp, x))),
    "ones": partial(_filled, ONE),
    "zeros": partial(_filled, ZERO),
    "len": lambda x: Fraction(len(x)),
    "transpose": _transposed,
    "trace": lambda a: sum(_diag(a)),
    "det": det,
    "rank": _rank,
    "inv": _inverse,
    "diag": _diag,
    "unit": _unit,
    "concat": lambda *parts: flat(list(parts)),
    "vstack": _vstack,
    "hstack": lambda *blocks: transpose(_vstack(*(_columns(b) for b in blocks))),
    "flatten": flat,
    "argmax": lambda x: Fraction(_winners(x).index(1) + 1),
    "argmin": lambda x: Fraction(_winners([-entry for entry in x]).index(1) + 1),
    "hardmax": _hardmax,
    "hardmax_rows": lambda a: list(map(_hardmax, a)),
    "hardmax_cols": lambda a: transpose(map(_hardmax, transpose(a))),
    "matrix_power": matrix_power,
    "outer": lambda x, y: [[a * b for b in y] for a in x],
    "eye": lambda n: table(size(n), operator.eq),
    "hadamard": partial(entrywise, operator.mul),
    "opnorm": _opnorm,
    "cyclic": lambda n: table(size(n), lambda g, h: (g + h) % n + 1),
    "dihedral": _dihedral,
    "direct_product": _direct_product,
    "order": lambda rows: Fraction(len(group(rows))),
    "compose": lambda rows, g, h: entry(entry(group(rows), g), h),
    "inverse": lambda rows, g: Fraction(entry(group(rows), g).index(1) + 1),
    "path": lambda n: table(size(n), lambda i, j: abs(i - j) == 1),
    "cycle": _cycle,
    "complete": lambda n: table(size(n), operator.ne),
    "disjoint_union": _union,
    "isomorphic": _isomorphic,
    "cliques": _cliques,
    "regex": lambda pattern, alphabet: (pattern, alphabet),
    "accepts": _accepts,
}
CONSTANTS = {"pi": Rough(+mp.pi), "e": Rough(+mp.e), "inf": math.inf, "true": True, "false": False}
PROPERTIES = {
    "symmetric": lambda a: same(a, transpose(a)),
    "psd": _psd,
    "invertible": lambda a: bool(sign(det(a))),
    "orthogonal": lambda a: same(matmul(transpose(a), a), table(len(a), operator.eq)),
    "abelian": lambda rows: same(group(rows), transpose(rows)),
    "connected": _connected,
    "bipartite": _bipartite,
    "regular": lambda a: len({sum(row) for row in graph(a)}) == 1,
}
