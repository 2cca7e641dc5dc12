"""Random derivations in LaTeX whose truth is known: a law at random terms, perhaps with a slip in its last side."""

import re
from dataclasses import replace
from typing import NamedTuple

from fuzzing.forms import table
from fuzzing.mutating import changed
from fuzzing.typesetting import PREAMBLE, Typesetter
from lemmacheck.claims import syntax
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression, parse_problem
from lemmacheck.claims.syntax.traversal import free_names, rewrite, walk

#: S is any number, P a positive one, K a small natural number, V a vector and M a square matrix.
_TERMS = {
    "S": table("""
        x | y | x | y | a | 2 * x | x + y | x - a | -y | x * y | x / P | x^2 | 1 - S | P * S | S + S | sin(S) | log(P)
        abs(S) | max(S, S) | 3 | S / 2 | dot(V, V) | 0.5 * x
    """),
    "P": table("a | b | a | b | n | 2 | 2 * a | a + b | P * b | P / P | 1 + S^2 | exp(S) | sqrt(P) | a^2 | pi | n + 1"),
    "K": ["2", "3", "4"],
    "V": table("u | v | u | v | u + v | u - v | P * u | M @ v | 2 * v"),
    "M": table("A | B | A | B | A + B | A @ B | transpose(A) | a * B"),
}
_LAWS = table("""
    (S1 + S2)^2 = S1^2 + 2 * S1 * S2 + S2^2 >= 4 * S1 * S2 | (S1 - S2) * (S1 + S2) = S1^2 - S2^2 <= S1^2
    S1 * (S2 - S3) = S1 * S2 - S1 * S3 | S1 - (S2 - S3) = S1 - S2 + S3 | -(S1 - S2)^2 = 2 * S1 * S2 - S1^2 - S2^2 <= 0
    S1 / P1 + S2 / P2 = (S1 * P2 + S2 * P1) / (P1 * P2) | S1 / P1 / P2 = S1 / (P1 * P2) | S1 / (P1 / P2) = S1 * P2 / P1
    S1 / P1 * P2 = S1 * P2 / P1 | P1^(-1) * S1 = S1 / P1 | 1 / P1 - 1 / (P1 + 1) = 1 / (P1 * (P1 + 1)) < 1 / P1^2
    (P1^K1)^K2 = P1^(K1 * K2) | P1^K1 * P1^K2 = P1^(K1 + K2) | (P1 * P2)^K1 = P1^K1 * P2^K1 | 2^(n + 1) - 2^n = 2^n
    sqrt(P1 * P2) = sqrt(P1) * sqrt(P2) <= (P1 + P2) / 2 | sqrt(S1^2) = abs(S1) >= S1
    sqrt(P1 + P2) <= sqrt(P1) + sqrt(P2)
    exp(S1 + S2) = exp(S1) * exp(S2) >= 1 + S1 + S2 | exp(-S1) * exp(S1 - S2) = 1 / exp(S2) | exp(K1 * log(P1)) = P1^K1
    log(P1 * P2) = log(P1) + log(P2) <= P1 + P2 - 2 | log(P1 / P2) = log(P1) - log(P2) | log(P1^K1) = K1 * log(P1)
    log(P1)^2 = log(P1) * log(P1) >= 0 | log(1 + P1) * P2 <= P1 * P2 | sin(S1)^2 + cos(S1)^2 = 1 | tanh(-S1) = -tanh(S1)
    sin(2 * S1) = 2 * sin(S1) * cos(S1) <= 1 | abs(S1 + S2) <= abs(S1) + abs(S2) | abs(S1 * S2) = abs(S1) * abs(S2)
    abs(abs(S1) - abs(S2)) <= abs(S1 - S2) | max(S1, S2) + min(S1, S2) = S1 + S2 | S1 - 1 < floor(S1) <= ceil(S1)
    max(S1, S2) = (S1 + S2 + abs(S1 - S2)) / 2 >= S1 | factorial(n + 1) = (n + 1) * factorial(n)
    binomial(n + 1, 2) = n * (n + 1) / 2
    sum(S1 * i for i in 1..n) = S1 * sum(i for i in 1..n) = S1 * n * (n + 1) / 2
    sum(w[i] for i in 1..n) + S1 = S1 + sum(w[j] for j in 1..n)
    sum(w[i] + S1 for i in 1..n) = sum(w[i] for i in 1..n) + n * S1
    sum(w[i] for i in 1..n)^2 <= n * sum(w[i]^2 for i in 1..n)
    sum(1 / (k * (k + 1)) for k in 1..n) = 1 - 1 / (n + 1) < 1 | (1 - a) * sum(a^k for k in 0..n - 1) = 1 - a^n
    prod(2 * w[i] for i in 1..n) = 2^n * prod(w[i] for i in 1..n) | integral(S1 * t^2 for t in [0, a]) = S1 * a^3 / 3
    integral(t + x for t in [0, 1]) + S1 = 1 / 2 + x + S1
    prod(w[i]^2 for i in 1..n) = prod(w[i] for i in 1..n) * prod(w[j] for j in 1..n) >= 0
    norm(V1 + V2)^2 = norm(V1)^2 + 2 * dot(V1, V2) + norm(V2)^2 <= 2 * norm(V1)^2 + 2 * norm(V2)^2
    dot(V1, V2) <= abs(dot(V1, V2)) <= norm(V1) * norm(V2) | norm(S1 * V1) = abs(S1) * norm(V1)
    norm(V1)^2 = dot(V1, V1)
    dot(M1 @ V1, V2) = dot(V1, transpose(M1) @ V2) | norm(M1 @ V1) <= opnorm(M1) * norm(V1) <= frobenius(M1) * norm(V1)
    trace(M1 @ M2) = trace(M2 @ M1) | transpose(M1 @ M2) = transpose(M2) @ transpose(M1)
    det(M1 @ M2) = det(M1) * det(M2)
    frobenius(M1)^2 = trace(transpose(M1) @ M1) | (M1 + M2) @ V1 = M1 @ V1 + M2 @ V1
""")
_HOLE = re.compile(r"\b([SPKVM])(\d?)\b")
#: For each name, its domain and how a paper declares it.
_DECLARED = {
    "n": ("size", [r"$n \ge 1$ be an integer", r"$n \in \{1, 2, \dots\}$"]),
    "a": ("(0, inf)", ["$@ > 0$", r"$@ \in (0, \infty)$"]),
    "b": ("(0, inf)", ["$@ > 0$", r"$0 < @$"]),
    "x": ("real", [r"$@ \in \R$", r"$@ \in \mathbb{R}$"]),
    "y": ("real", [r"$@ \in \R$"]),
    "u": ("real^3", [r"$@ \in \R^d$"]),
    "v": ("real^3", [r"$@ \in \mathbb{R}^{d}$"]),
    "w": ("real^n", [r"$@_1, \dots, @_n \in \R$", r"$@ \in \R^n$"]),
    "A": ("real^(3, 3)", [r"$@ \in \R^{d \times d}$"]),
    "B": ("real^(3, 3)", [r"$@ \in \R^{d\times d}$"]),
}
_LETTERS = {
    "a": ["a", "a", r"\alpha ", r"\varepsilon ", "L"],
    "b": ["b", "b", r"\beta ", r"\eta ", "r_0"],
    "x": ["x", "x", r"\theta ", r"\hat{x}", "c"],
    "y": ["y", "y", "z", "y_1", r"\bar y"],
    "u": ["u", r"\mathbf{u}"],
    "v": ["v", r"\boldsymbol{v}"],
    "A": ["A", "W", r"\mathbf{A}"],
}


class Chain(NamedTuple):
    paper: str
    #: Its last link, as a claim.
    last: syntax.Problem
    links: int


def _filled(form, depth, random):
    shared = {}

    def term(hole):
        if not hole[2] or hole[0] not in shared:
            forms = [form for form in _TERMS[hole[1]] if depth > 0 or not _HOLE.search(form)]
            shared[hole[0]] = f"({_filled(random.choice(forms), depth - 1, random)})"
        return shared[hole[0]]

    return _HOLE.sub(term, form)


def _slipped(side, random):
    target, names = random.choice(list(walk(side))), random.choice([["a", "b", "x", "y"], ["u", "v"], ["A", "B"]])
    return rewrite(side, lambda node: changed(node, names, random) if node is target else node)


def random_chain(random, has_slip):
    """A slip may leave it true, and may raise InputError, KeyError or ValueError."""
    chain = parse_expression(_filled(random.choice(_LAWS), random.choice([0, 0, 1, 1, 2]), random))
    if has_slip:
        chain = replace(chain, operands=(*chain.operands[:-1], _slipped(chain.operands[-1], random)))
    used = free_names(chain)
    names = [name for name in _DECLARED if name in used or (name == "n" and "w" in used)]
    letters = {name: random.choice(_LETTERS.get(name, [name])) for name in _DECLARED}
    declarations = ", ".join(random.choice(_DECLARED[name][1]).replace("@", letters[name]) for name in names)
    body = f"Let {declarations}. " * bool(names) + f"We have\n{Typesetter(random, letters).display(chain)}\n"
    if random.random() < 0.3:
        body = f"\\begin{{proof}}\n{body}\\end{{proof}}\n"
    givens = [f"given {name} in {_DECLARED[name][0]}" for name in names]
    link = show(syntax.Comparison(chain.operands[-2:], chain.relations[-1:]))
    last = parse_problem("\n".join(["claim c", *givens, f"show {link}"]))
    return Chain(f"{PREAMBLE}\\begin{{document}}\n{body}\\end{{document}}\n", last, len(chain.relations))
