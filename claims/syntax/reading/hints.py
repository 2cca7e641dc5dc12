"""The ways out that error messages offer. Nothing here changes what a text means."""

from collections.abc import Iterable

FOR_SYMBOL = {
    "!": "write `factorial(n)` for n!, and `not P` for a negation",
    "%": "write `mod(a, b)` for a remainder, and start a comment with `#`",
    "&": "write `and`",
    "\\": "LaTeX is not read here: write `<=` for \\le and `a/b` for \\frac{a}{b}",
    "$": "LaTeX is not read here: leave out the dollar signs",
    ";": "start each clause on a line of its own, and separate items with commas",
    ".": "a clause ends without a full stop, and a product is written with `*`",
    "...": "write a range as `1..n`",
    "…": "write a range as `1..n`",
    "₁": "write `norm(x, 1)`",
    "₂": "write `norm(x, 2)`",
    "√": "write `sqrt(x)`",
    "∑": "write `sum(t for i in 1..n)`",
    "∏": "write `prod(t for i in 1..n)`",
    "∫": "write `integral(t for x in [a, b])`",
    "⌊": "write `floor(x)`",
    "⌈": "write `ceil(x)`",
    "⟨": "write `dot(x, y)`",
    "≈": "state the error, as in `abs(a - b) <= 1e-3`",
    "'": 'a prime is part of a name; write `transpose(A)`, `deriv(f, x)`, or a string in "double quotes"',
    "=>": "`=>` makes a function, as in `x => x^2`; between statements write `implies`",
    "..": "a range stands after `in` or `on`, or inside an index",
    "for": "`for` stands inside `[…]` or `{…}`, or in a binder such as `sum`, `max`, `integral` or `expectation`",
    "if": "write `if P then a else b`, or `P implies Q`",
    "~": "`x ~ law` follows the `for` of `expectation`, `prob`, `variance` or `law`",
}

FOR_UNDECLARED = dict.fromkeys(
    ("O", "o", "Omega", "Theta", "Ω", "Θ"), "a growth bound needs its limit, as in `t = O(n) as n -> inf`"
)

_USUAL_WORDS = {"R": "real", "Z": "int", "N": "nat", "integer": "int", "natural": "nat"}


def nearest(word: str, candidates: Iterable[str], cutoff: float = 0.6) -> list[str]:
    """Up to three of the candidates that look most like `word`, whatever their letter case."""
    from difflib import get_close_matches  # Only an error needs it.

    by_lower = {candidate.lower(): candidate for candidate in sorted(candidates)}
    wanted = _USUAL_WORDS[word] if _USUAL_WORDS.get(word) in by_lower else word[:100].lower()
    return [by_lower[match] for match in get_close_matches(wanted, by_lower, n=3, cutoff=cutoff)]


def listed(words: Iterable[str], joint: str = "or") -> str:
    *rest, last = [f"`{word}`" for word in words]
    return f"{', '.join(rest)} {joint} {last}" if rest else last


def did_you_mean(word: str, candidates: Iterable[str], otherwise: str) -> str:
    matches = nearest(word, candidates)
    return f"did you mean {listed(matches)}?" if matches else otherwise


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 80 else f"{text[:38]} … {text[-38:]}"
