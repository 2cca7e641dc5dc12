"""Further groups, graphs and regular languages for the interpreter, by brute force."""

import re
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement, permutations, product

from fuzzing import library, numbers
from fuzzing.library import graph, group, natural, size, table
from fuzzing.numbers import Unclear, require

_LARGEST_MONOID = 200


def _dicyclic(n):
    def compose(g, h):
        (s, a), (t, b) = divmod(g, 2 * n), divmod(h, 2 * n)
        return ((a - b if s else a + b) + n * s * t) % (2 * n) + 2 * n * (s ^ t) + 1

    return table(4 * (n := size(n)), compose)


def _permutation_group(n, only_even=False):
    if size(n) > 4:
        raise Unclear
    every = permutations(range(size(n)))
    members = [p for p in every if not only_even or sum(a > b for a, b in combinations(p, 2)) % 2 == 0]
    return table(len(members), lambda g, h: members.index(tuple(members[g][k] for k in members[h])) + 1)


def _irrep_dims(rows):
    """There is one for each conjugacy class, and one of dimension 1 for each coset of the commutators."""
    t = [[numbers.integer(x) - 1 for x in row] for row in group(rows)]
    n = len(t)
    conjugate = {(g, h): t[t[h][g]][t[h].index(0)] for g in range(n) for h in range(n)}
    classes = len({frozenset(conjugate[g, h] for h in range(n)) for g in range(n)})
    derived = {t[c][t[g].index(0)] for (g, _), c in conjugate.items()}
    linear = n // len({t[a][b] for a in derived for b in derived})
    higher = combinations_with_replacement(range(2, 4), classes - linear)
    (dims,) = (dims for dims in higher if linear + sum(d * d for d in dims) == n)
    return list(map(Fraction, [1] * linear + list(dims)))


def _fourier_sizes(rows, x):
    if group(rows) != library.FUNCTIONS["cyclic"](n := len(rows)):
        raise Unclear
    turn = 2 * library.CONSTANTS["pi"] * Fraction(1, n)
    return [abs(sum(numbers.cis(turn * Fraction(k * g)) * x[g] for g in range(n))) for k in range(n)]


def _graph6(text):
    n, bits = ord(text[0]) - 63, "".join(f"{ord(letter) - 63:06b}" for letter in text[1:])
    edges = dict(zip(((i, j) for j in range(n) for i in range(j)), map(int, bits), strict=False))
    return table(n, lambda i, j: edges.get((min(i, j), max(i, j)), 0))


def _wl_equivalent(a, b, k):
    """Both graphs are refined with one palette. A pair of vertices starts with its edge, and whether it is a loop."""
    require(natural(k) >= 1)
    if (n := len(graph(a))) != len(graph(b)):
        return False
    if k > 2:
        raise Unclear

    def around(colours, g, at):
        if k == 1:
            return sorted(colours[g, (w,)] for w in range(n) if (a, b)[g][at[0]][w])
        return sorted((colours[g, (at[0], w)], colours[g, (w, at[1])]) for w in range(n))

    places = list(product((0, 1), product(range(n), repeat=int(k))))
    colours = {(g, at): 2 * (at[0] == at[-1]) + int((a, b)[g][at[0]][at[-1]]) for g, at in places}
    for _ in range(n):
        palette = {}
        colours = {p: palette.setdefault((colours[p], *around(colours, *p)), len(palette)) for p in places}
    first, second = (Counter(colour for (g, _), colour in colours.items() if g == own) for own in (0, 1))
    return first == second


@cache
def _monoid(language):
    """The letters and all words, as maps of the left quotients. A quotient is told by its words of up to 7 letters."""
    pattern, alphabet = language
    if re.search(r"[*+?]{2}|\(\?", pattern) or alphabet not in ("a", "ab") or sum(map(str.isalpha, pattern)) > 6:
        raise Unclear
    ends = ["".join(letters) for k in range(8) for letters in product(alphabet, repeat=k)]

    def quotient(word):
        return tuple(bool(re.fullmatch(pattern, word + end)) for end in ends)

    words, states = [""], {quotient(""): 0}
    for word in words:  # It grows as we go.
        words += (word + x for x in alphabet if states.setdefault(quotient(word + x), len(words)) == len(words))
    letters = [tuple(states[quotient(word + x)] for word in words) for x in alphabet]
    return letters, _multiples(tuple(range(len(words))), letters)


def _then(f, g):
    return tuple(g[state] for state in f)


def _multiples(start, letters):
    found = [start]
    for f in found:  # It grows as we go.
        found += (h for g in letters if (h := _then(f, g)) not in found)
        if len(found) > _LARGEST_MONOID:
            raise Unclear
    return found


def _star_free(language):
    """No element has a cycle among its powers."""
    return all(_then(last := _multiples(f, [f])[-1], f) == last for f in _monoid(language)[1])


def _r_trivial(language):
    letters, monoid = _monoid(language)
    return len({frozenset(_multiples(f, letters)) for f in monoid}) == len(monoid)


NAMES = {
    "dicyclic": _dicyclic,
    "quaternion": _dicyclic(2),
    "symmetric_group": _permutation_group,
    "alternating_group": lambda n: _permutation_group(n, only_even=True),
    "irrep_dims": _irrep_dims,
    "fourier_opnorm": _fourier_sizes,
    "fourier_power": lambda rows, x: [size * size * Fraction(1, len(rows)) for size in _fourier_sizes(rows, x)],
    "graph6": _graph6,
    "wl_equivalent": _wl_equivalent,
    "monoid_size": lambda language: Fraction(len(_monoid(language)[1])),
}
PROPERTIES = {
    "star_free": _star_free,
    "r_trivial": _r_trivial,
    "commutative": lambda language: all(_then(f, g) == _then(g, f) for f, g in combinations(_monoid(language)[0], 2)),
}
